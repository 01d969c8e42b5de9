"""What `check` has to say, in a form that each of its formats can print."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from superclawd_ls.model.memory import Anchor, AnchorState, Memory
from superclawd_ls.presentation import wording
from superclawd_ls.service.check import Checked, FailOn, memory_fails

# Worst first. A memory is counted under the worst state among its anchors.
_STATES: tuple[AnchorState, ...] = ("lost", "changed", "current", "elsewhere")

Severity = Literal["error", "warning"]


class CheckNotice(NamedTuple):
    topic: Literal["guard", "stale", "unchecked"]
    severity: Severity
    label: str  # a guard's level, an anchor's state, or "not checked"
    message: str
    memory: Memory | None
    path: str | None  # from the top of the checkout
    start_line: int = 1
    end_line: int = 1


def notices(checked: Checked, fail_on: FailOn) -> list[CheckNotice]:
    return [*broken_guards(checked), *_anchors(checked, fail_on), *unsearched(checked)]


def broken_guards(checked: Checked) -> Iterator[CheckNotice]:
    lessons = {memory.id: memory for memory in checked.lessons}
    for each in checked.findings:
        severity, lines = _severity(each.level == "block"), (each.start_line, each.end_line)
        yield CheckNotice(
            "guard", severity, each.level, each.message, lessons[each.id], each.path, *lines
        )


def unsearched(checked: Checked) -> Iterator[CheckNotice]:
    for each in checked.unsearched:
        severity = _severity(each.level != "warn")
        yield CheckNotice("unchecked", severity, "not checked", each.reason, None, each.path)


def _anchors(checked: Checked, fail_on: FailOn) -> Iterator[CheckNotice]:
    reasons = {(each.id, each.path): each.reason for each in checked.unverified}
    for memory in checked.memories:
        for anchor in memory.anchors:
            if anchor.is_stale:
                severity = _severity(memory_fails(memory, fail_on))
                message = f"{wording.staleness(anchor)}: {memory.title}"
                yield CheckNotice("stale", severity, anchor.state, message, memory, *_place(anchor))
            elif reason := reasons.get((memory.id, anchor.path)):
                message = f"could not tell what became of the code of {memory.id}: {reason}"
                yield CheckNotice(
                    "unchecked", "error", "not checked", message, memory, *_place(anchor)
                )


def _place(anchor: Anchor) -> tuple[str | None, int, int]:
    return anchor.path, anchor.start_line or 1, anchor.end_line or anchor.start_line or 1


def _severity(is_error: bool) -> Severity:
    return "error" if is_error else "warning"


def anchor_states(checked: Checked) -> Counter[AnchorState]:
    return Counter(
        min((anchor.state for anchor in memory.anchors if anchor.path), key=_STATES.index)
        for memory in checked.memories
    )


def summary(checked: Checked, since: str | None) -> list[str]:
    """Return a sentence about the guards and one about the anchors, where there are any."""
    against = "" if since is None else f" against the changes since {since}"
    sentences = []
    if checked.guards:
        levels = Counter(finding.level for finding in checked.findings)
        found = f"broken in {wording.count(levels.total(), 'place')}" if levels else "none broken"
        found += f", {levels['block']:,} blocking" if levels["block"] else ""
        gaps = ", but not everything could be searched" if checked.unsearched else ""
        guards = wording.count(checked.guards, "guard")
        sentences.append(f"Checked {guards}{against}: {found}{gaps}.")
    if checked.anchored:
        anchored = wording.count(checked.anchored, "anchored memory", "anchored memories")
        states = anchor_states(checked)
        counts = ", ".join(f"{states[state]:,} {state}" for state in _STATES if states[state])
        sentences.append(f"Checked {anchored}{against}: {counts or 'none in doubt'}.")
    return sentences or [
        "Nothing to check: no memory is anchored to a file or range in this repository, "
        "and no guard applies."
    ]
