"""The `check` command: find memories whose code has changed or is gone."""

import os
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import click

from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.terminal import echo, say, styled
from superclawd_ls.model.memory import Anchor, AnchorState, Memory
from superclawd_ls.presentation import wording
from superclawd_ls.service.check import Checked, check, differences

# Worst first. A memory is counted under the worst state among its anchors.
_STATES: tuple[AnchorState, ...] = ("lost", "changed", "current", "elsewhere")


@command("check")
@click.option("--since", metavar="REV", help="Only what the changes since REV put in doubt.")
@click.option("--verbose", "-v", is_flag=True, help="Also show what changed, and what is fine.")
def check_command(invocation: Invocation, since: str | None, verbose: bool) -> None:
    """Find memories whose code has changed or is gone. Exit 1 if there are any."""
    session = invocation.session()

    def render(checked: Checked) -> None:
        unverified = {(each.id, each.path) for each in checked.unverified}
        changes = differences(session, checked.memories) if verbose else {}
        for memory in checked.memories:
            for anchor, difference in zip_longest(memory.anchors, changes.get(memory.id, ())):
                is_unverified = (memory.id, anchor.path) in unverified
                if anchor.is_stale or is_unverified or (verbose and anchor.path):
                    _print_finding(memory, anchor, session.location.root)
                    memory_text.difference(difference)
        _print_summary(checked, since)

    checked = check(session, since)
    invocation.finish(checked, render, failed=bool(checked.stale or checked.unverified))


def _print_finding(memory: Memory, anchor: Anchor, root: Path) -> None:
    """Print `path:line: message`, the compiler format that terminals and editors can jump to."""
    path = Path(os.path.relpath(root / (anchor.path or ""))).as_posix()
    echo(
        styled(f"{path}:{anchor.start_line or 1}: ", bold=True),
        styled(anchor.state, fg="yellow" if anchor.is_stale else None),
        styled(f" ({anchor.symbol}): " if anchor.symbol else ": "),
        styled(f"{memory.title} "),
        styled(f"[{memory.id}]", fg="cyan"),
    )


def _print_summary(checked: Checked, since: str | None) -> None:
    anchored = wording.count(checked.anchored, "anchored memory", "anchored memories")
    states = Counter(
        min((anchor.state for anchor in memory.anchors if anchor.path), key=_STATES.index)
        for memory in checked.memories
    )
    counts = ", ".join(f"{states[state]:,} {state}" for state in _STATES if states[state])
    if not checked.anchored:
        say("Nothing to check: no memory is anchored to a file or range in this repository.")
    elif since is None:
        say(f"Checked {anchored}: {counts}.")
    else:
        say(f"Checked {anchored} against the changes since {since}: {counts or 'none in doubt'}.")
    for reason, count in Counter(each.reason for each in checked.unverified).items():
        say(f"Could not tell what became of {wording.count(count, 'anchor')}: {reason}.")
    if states["changed"]:
        say("If one still holds, `superclawd confirm ID`; else `edit ID` or `retire ID`.", dim=True)
    if states["lost"]:
        say(
            "For a lost one, `superclawd attach ID --file PATH:LINE`, `detach ID` or `retire ID`.",
            dim=True,
        )
