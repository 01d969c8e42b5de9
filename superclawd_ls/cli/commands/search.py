"""The commands that find and show memories: recall, get, list and show."""

import sys
from pathlib import Path
from typing import Any

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command, warn
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.terminal import say
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import ORIGINS, STATES
from superclawd_ls.model.settings import Settings
from superclawd_ls.presentation import briefing
from superclawd_ls.service.check import differences
from superclawd_ls.service.memories import Memories, get_memories, list_memories
from superclawd_ls.service.retrieval import RECALL_LIMIT, recall, show

_ROWS_AT_A_TERMINAL = 50


@command("recall")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@options.limit(RECALL_LIMIT)
@click.option("--cluster", metavar="NAME", help="Search only this topic of the graph.")
@options.tier
@options.tags
@options.agent
@options.whole_profile
def recall_command(
    invocation: Invocation, /, words: tuple[str, ...], tags: tuple[str, ...] | None, **limits: Any
) -> None:
    """Search by keyword and by meaning."""
    recalled = recall(invocation.session(), " ".join(words), tags=tags or (), **limits)
    invocation.finish(recalled, lambda r: memory_text.hit_list(r.results, "No memory matches."))
    for line in briefing.unused_notice(recalled.unused):
        warn(line)


@command("get")
@options.many_ids
@options.whole_profile
def get_command(invocation: Invocation, ids: tuple[str, ...]) -> None:
    """Print memories in full. The start of an id is enough."""
    session = invocation.session()
    found = get_memories(session, ids)
    invocation.finish(
        found, lambda r: memory_text.cards(r.memories, differences(session, r.memories))
    )


@command("list")
@options.tier
@options.kind
@click.option("--origin", type=click.Choice(ORIGINS), help="Who wrote it.")
@options.agent
@options.tags
@click.option("--state", type=click.Choice([*STATES, "all"]), default="active", show_default=True)
@click.option("--limit", type=options.LIMIT, metavar="N", help="By default 50 at a terminal.")
@options.whole_profile
def list_command(
    invocation: Invocation,
    /,
    tags: tuple[str, ...] | None,
    state: str,
    limit: int | None,
    **filters: Any,
) -> None:
    """List memories, newest first."""
    is_capped = limit is None and not invocation.as_json and sys.stdout.isatty()
    session = invocation.session()
    listed = list_memories(
        session,
        **filters,
        states=[each for each in STATES if state in (each, "all")],
        tags=tags or (),
        limit=_ROWS_AT_A_TERMINAL if is_capped else limit,
    )

    def render(result: Memories) -> None:
        if not result.memories and (tags or any(filters.values())):
            warn("No memory here matches.")
            return
        if not result.memories:
            profile = session.settings.profile
            where = "here" if profile == Settings().profile else f"here in the profile {profile}"
            warn(f'No memories {where}. Save one with: superclawd remember "..."')
            return
        memory_text.memory_table(result.memories, with_repo=invocation.whole_profile)
        if is_capped and len(result.memories) == _ROWS_AT_A_TERMINAL:
            say(f"These are the newest {_ROWS_AT_A_TERMINAL}; --limit shows more.", dim=True)

    invocation.finish(listed, render)


@command("show")
@click.argument("file", type=click.Path(path_type=Path))
def show_command(invocation: Invocation, file: Path) -> None:
    """Print the memories that an editor shows for a file."""
    session = invocation.session(invocation.directory / file)
    shown = show(session, session.location.relative(file))
    if not (shown.results or file.is_file()):  # a deleted file may still have lost memories
        raise InvalidInput(f"there is no file {file}")
    invocation.finish(
        shown, lambda s: memory_text.hit_list(s.results, f"No memories about {file}.")
    )
