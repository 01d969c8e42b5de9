"""What `check` has to say, in a form that each of its formats can print."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from superclawd_ls.model.memory import Anchor, AnchorState, Memory
from superclawd_ls.presentation import wording
from superclawd_ls.service.check import Checked, FailOn, memory_fails

# Worst first. A memory is counted under the worst state among its anchors.
_STATES: tuple[AnchorState, ...] = ("lost", "changed", "current", "elsewhere")

_IN_DOUBT = "in doubt"

Severity = Literal["error", "warning"]


class CheckNotice(NamedTuple):
    topic: Literal["guard", "stale", "unchecked"]
    severity: Severity
    label: str  # a guard's level, an anchor's state, "in doubt" or "not checked"
    message: str
    memory: Memory | None
    path: str | None  # from the top of the checkout
    start_line: int = 1
    end_line: int = 1


def notices(checked: Checked, fail_on: FailOn) -> list[CheckNotice]:
    return [*broken_guards(checked), *_lessons(checked, fail_on), *unsearched(checked)]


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


def _lessons(checked: Checked, fail_on: FailOn) -> Iterator[CheckNotice]:
    """Yield what fails the check, or would by default. Low doubt is only counted."""
    for memory in checked.memories:
        severity = _severity(memory_fails(memory, fail_on))
        if memory.doubt and is_reported(memory, fail_on):
            message = f"{memory.doubt.reason}: {memory.title}"
            for label, anchor in doubted_places(checked, memory):
                yield CheckNotice("stale", severity, label, message, memory, *_place(anchor))
    memories = {memory.id: memory for memory in checked.memories}
    for each in checked.unverified:
        known = memories.get(each.id)
        there = next((a for a in (known.anchors if known else ()) if a.path == each.path), None)
        if not (known and there and there.is_stale and is_reported(known, fail_on)):
            message = f"could not tell what became of the code of {each.id}: {each.reason}"
            place = _place(there or Anchor())
            yield CheckNotice("unchecked", "error", "not checked", message, known, *place)


def is_reported(memory: Memory, fail_on: FailOn) -> bool:
    return memory.is_doubted or memory_fails(memory, fail_on)


def doubted_places(checked: Checked, memory: Memory) -> list[tuple[str, Anchor]]:
    """Return where to report a memory, with a label: its rule's line, or else stale anchors."""
    rules = (each for each in checked.rules if each.id == memory.id)
    places = [(_IN_DOUBT, Anchor(path=rule.path, start_line=rule.line)) for rule in rules]
    places = places or [(anchor.state, anchor) for anchor in memory.anchors if anchor.is_stale]
    here = (each for each in memory.anchors if each.path and each.state == "current")
    return places or [(_IN_DOUBT, next(here, Anchor(path=checked.last_seen.get(memory.id))))]


def _place(anchor: Anchor) -> tuple[str | None, int, int]:
    return anchor.path, anchor.start_line or 1, anchor.end_line or anchor.start_line or 1


def _severity(is_error: bool) -> Severity:
    return "error" if is_error else "warning"


def _anchor_states(checked: Checked) -> Counter[AnchorState]:
    return Counter(
        min((anchor.state for anchor in memory.anchors if anchor.path), key=_STATES.index)
        for memory in checked.memories
        if any(anchor.path for anchor in memory.anchors)
    )


def summary(checked: Checked, since: str | None) -> list[str]:
    """Return a sentence each about the guards, anchors, names and doubts, where there are any."""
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
        states = _anchor_states(checked)
        counts = ", ".join(f"{states[state]:,} {state}" for state in _STATES if states[state])
        none = "none changed" if checked.memories else "none in doubt"
        sentences.append(f"Checked {anchored}{against}: {counts or none}.")
    if checked.unanchored:
        other = "other " if checked.anchored else ""
        others = wording.count(checked.unanchored, f"{other}memory", f"{other}memories")
        sentences.append(f"Checked the names in {others}{against}.")
    if doubts := Counter(memory.doubt.level for memory in checked.memories if memory.doubt):
        counts = ", ".join(f"{doubts[level]:,} {level}" for level in sorted(doubts))
        sentences.append(f"Doubt: {counts}.")
    return sentences or [
        "Nothing to check: no memory is anchored to a file or range in this repository, "
        "and no guard applies."
    ]
