"""`check` for a terminal: `path:line: message`, the compiler format that editors can jump to."""

import os
from collections import Counter
from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path

from superclawd_ls.cli.output import check_notices, memory_text
from superclawd_ls.cli.output.terminal import echo, say, styled
from superclawd_ls.model.memory import Anchor, Memory
from superclawd_ls.presentation import wording
from superclawd_ls.service.check import Checked, Differences

_COLOURS = {"error": "red", "warning": "yellow"}


def print_report(
    checked: Checked, since: str | None, root: Path, changes: Mapping[str, Differences] | None
) -> None:
    """With `changes`, also print them, and the anchors that are fine."""
    for notice in (*check_notices.broken_guards(checked), *check_notices.unsearched(checked)):
        echo(
            _location(root, notice.path, notice.start_line) if notice.path else "",
            styled(notice.label, fg=_COLOURS[notice.severity]),
            styled(f": {notice.message}"),
            styled(f" [{notice.memory.id}]", fg="cyan") if notice.memory else "",
        )
    unverified = {(each.id, each.path) for each in checked.unverified}
    for memory in checked.memories:
        for anchor, difference in zip_longest(memory.anchors, (changes or {}).get(memory.id, ())):
            if (
                anchor.is_stale
                or (memory.id, anchor.path) in unverified
                or (changes and anchor.path)
            ):
                _print_anchor(memory, anchor, root)
                memory_text.difference(difference)
    for sentence in check_notices.summary(checked, since):
        say(sentence)
    for reason, count in Counter(each.reason for each in checked.unverified).items():
        say(f"Could not tell what became of {wording.count(count, 'anchor')}: {reason}.")
    _print_advice(checked)


def _location(root: Path, path: str, line: int) -> str:
    relative = Path(os.path.relpath(root / path)).as_posix().replace("\n", "\ufffd")
    return styled(f"{relative}:{line}: ", bold=True)


def _print_anchor(memory: Memory, anchor: Anchor, root: Path) -> None:
    echo(
        _location(root, anchor.path or "", anchor.start_line or 1),
        styled(anchor.state, fg="yellow" if anchor.is_stale else None),
        styled(f" ({anchor.symbol}): " if anchor.symbol else ": "),
        styled(f"{memory.title} "),
        styled(f"[{memory.id}]", fg="cyan"),
    )


def _print_advice(checked: Checked) -> None:
    states = check_notices.anchor_states(checked)
    if any(guard.on in ("code", "text") for each in checked.lessons for guard in each.guards):
        say("To allow a line, put `superclawd: allow` in a comment on it or above it.", dim=True)
    if states["changed"]:
        say("If one still holds, `superclawd confirm ID`; else `edit ID` or `retire ID`.", dim=True)
    if states["lost"]:
        say(
            "For a lost one, `superclawd attach ID --file PATH:LINE`, `detach ID` or `retire ID`.",
            dim=True,
        )
