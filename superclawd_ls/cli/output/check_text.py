"""`check` for a terminal: `path:line: message`, the compiler format that editors can jump to."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from superclawd_ls.cli.output import check_notices, memory_text
from superclawd_ls.cli.output.terminal import echo, say, styled
from superclawd_ls.model.memory import Anchor, Memory
from superclawd_ls.presentation import wording
from superclawd_ls.service.check import Checked, Differences, FailOn

_COLOURS = {"error": "red", "warning": "yellow"}


def print_report(
    checked: Checked,
    fail_on: FailOn,
    since: str | None,
    root: Path,
    changes: Mapping[str, Differences] | None,
) -> None:
    """Print the report. With `changes` it is verbose: diffs, low doubts and sound anchors too."""
    for notice in (*check_notices.broken_guards(checked), *check_notices.unsearched(checked)):
        echo(
            _location(root, notice.path, notice.start_line) if notice.path else "",
            styled(notice.label, fg=_COLOURS[notice.severity]),
            styled(f": {notice.message}"),
            styled(f" [{notice.memory.id}]", fg="cyan") if notice.memory else "",
        )
    unverified = {(each.id, each.path) for each in checked.unverified}
    for memory in checked.memories:
        is_shown = memory.doubt and (changes or check_notices.is_reported(memory, fail_on))
        places = check_notices.doubted_places(checked, memory) if is_shown else []
        doubted = {anchor for _, anchor in places}
        places += (
            (anchor.state, anchor)
            for anchor in memory.anchors
            if anchor.path and anchor not in doubted
            if changes or (memory.id, anchor.path) in unverified
        )
        differences = dict(zip(memory.anchors, (changes or {}).get(memory.id, ()), strict=False))
        for label, anchor in places:
            _print_place(memory, label, anchor, root)
            memory_text.difference(differences.get(anchor))
        if is_shown:
            say(f"  {''.join(filter(None, wording.doubt_lines(memory.doubt)))}", dim=True)
    for sentence in check_notices.summary(checked, since):
        say(sentence)
    gaps = Counter((each.reason, bool(each.path)) for each in checked.unverified)
    for (reason, is_anchor), count in gaps.items():
        names = f"the names in {wording.count_memories(count)}"
        what = wording.count(count, "anchor") if is_anchor else names
        say(f"Could not tell what became of {what}: {reason}.")
    _print_advice(checked, fail_on)


def _location(root: Path, path: str, line: int) -> str:
    relative = Path(os.path.relpath(root / path)).as_posix().replace("\n", "\ufffd")
    return styled(f"{relative}:{line}: ", bold=True)


def _print_place(memory: Memory, label: str, anchor: Anchor, root: Path) -> None:
    echo(
        _location(root, anchor.path, anchor.start_line or 1) if anchor.path else "",
        styled(label, fg=None if label in ("current", "elsewhere") else "yellow"),
        styled(f" ({anchor.symbol}): " if anchor.symbol else ": "),
        styled(f"{memory.title} "),
        styled(f"[{memory.id}]", fg="cyan"),
    )


def _print_advice(checked: Checked, fail_on: FailOn) -> None:
    reported = [each for each in checked.memories if check_notices.is_reported(each, fail_on)]
    rules = {each.id for each in checked.rules}
    are_lost = [any(a.state == "lost" for a in m.anchors) for m in reported]
    if any(guard.on in ("code", "text") for each in checked.lessons for guard in each.guards):
        say("To allow a line, put `superclawd: allow` in a comment on it or above it.", dim=True)
    if any(each.id in rules for each in reported):
        say("To mend a rule, edit its file.", dim=True)
    if not all(are_lost):
        say("If one still holds, `superclawd confirm ID`; else `edit ID` or `retire ID`.", dim=True)
    if any(are_lost):
        say(
            "For a lost one, `superclawd attach ID --file PATH:LINE`, `detach ID` or `retire ID`.",
            dim=True,
        )
