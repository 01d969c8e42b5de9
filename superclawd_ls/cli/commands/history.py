"""The commands that say who did what: history and log."""

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output import history_text
from superclawd_ls.model.memory import ORIGINS, Origin
from superclawd_ls.service.core import LOG_LIMIT, change_log
from superclawd_ls.service.memories import history


@command("history")
@options.one_id
@options.whole_profile
def history_command(invocation: Invocation, memory_id: str) -> None:
    """Print what happened to a memory, with its earlier texts."""
    invocation.finish(history(invocation.session(), memory_id), history_text.steps)


@command("log")
@click.option("--origin", type=click.Choice(ORIGINS), help="Who made the change.")
@options.limit(LOG_LIMIT)
@options.whole_profile
def log_command(invocation: Invocation, origin: Origin | None, limit: int) -> None:
    """List who changed what, teammates too, newest first."""
    invocation.finish(change_log(invocation.session(), limit, origin), history_text.log)
