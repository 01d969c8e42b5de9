"""How changes to memories look on the command line."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from superclawd_ls.cli.output.terminal import echo, local_time, paragraphs, say, styled
from superclawd_ls.presentation import wording

if TYPE_CHECKING:
    from superclawd_ls.service.core import ChangeLog, LoggedChange
    from superclawd_ls.service.memories import MemoryHistory


def steps(history: MemoryHistory) -> None:
    for step in history.history:
        who = wording.who(step.origin, step.author)
        detail = f" ({step.detail})" if step.detail else ""
        echo(_when(step.at), styled(step.id, fg="cyan"), styled(f"  {step.action}{detail}, {who}"))
        paragraphs(step.text or "", 4)


def log(logged: ChangeLog) -> None:
    for each in logged.changes:
        change(each, _when(each.at))
    if not logged.changes:
        say("Nothing has changed here yet.")


def change(logged: LoggedChange, prefix: str = "  ") -> None:
    deed = wording.deed(logged.action, logged.origin, logged.author)
    title = f": {logged.title}" if logged.title else ""
    echo(prefix, styled(f"{deed} "), styled(logged.id, fg="cyan"), styled(title))


def _when(at: datetime) -> str:
    return styled(f"{local_time(at)}  ", dim=True)
