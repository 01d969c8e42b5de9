"""Options and arguments that several commands take."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click
from click.shell_completion import CompletionItem

from superclawd_ls.model.errors import InvalidInput, SuperclawdError
from superclawd_ls.model.memory import KINDS, TIERS
from superclawd_ls.model.pins import Target
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Runtime, Session, open_session
from superclawd_ls.system.logs import best_effort

_LINES = re.compile(r"(.+?):(\d{1,9})(?:-(\d{1,9})|:\d{1,9})?", re.DOTALL)  # a column is ignored
_COMPLETIONS = 50

Command = TypeVar("Command", bound=Callable[..., Any])

LIMIT = click.IntRange(1, 2**31)


class FileRange(NamedTuple):
    """The value of --file: a path, with an optional range of lines."""

    path: Path
    first: int | None = None
    last: int | None = None

    def target(self, session: Session, symbol: str | None = None) -> Target:
        path = session.location.relative(self.path)
        return Target(path=path, start_line=self.first, end_line=self.last, symbol=symbol)


def _to_file_range(
    ctx: click.Context, param: click.Parameter, values: tuple[str, ...]
) -> FileRange | None:
    value = _only_one(ctx, param, values)
    return None if value is None else _file_range(value)


def _only_one(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> str | None:
    """Refuse a repeated option, of which click would silently keep the last."""
    if len(values) > 1:
        raise click.UsageError(f"give {param.opts[0]} only once")
    return next(iter(values), None)


def _file_range(value: str) -> FileRange:
    lines = _LINES.fullmatch(value)
    with suppress(OSError):  # a name too long to exist
        if lines and not Path(value).exists():
            return FileRange(Path(lines[1]).absolute(), int(lines[2]), int(lines[3] or lines[2]))
    return FileRange(Path(value).absolute())


def places(flag: str, purpose: str) -> Callable[[Command], Command]:
    """Return an option that names some of a memory's anchors. `to_targets` reads its values."""
    explanation = f"{purpose} A PLACE is PATH[:LINE[-LINE]], a symbol or a glob."
    return click.option(flag, "places", metavar="PLACE", multiple=True, help=explanation)


def to_targets(session: Session, typed: Sequence[str]) -> list[Target] | None:
    """Return everything that these places may mean, or None if none was given."""
    targets = [t for each in typed if each for t in (Target(symbol=each), Target(glob=each))]
    for each in typed:
        with suppress(InvalidInput):  # it is no path in this repository
            targets.append(_file_range(each).target(session))
    return targets if typed else None


def _to_tags(
    ctx: click.Context, param: click.Parameter, value: str | None
) -> tuple[str, ...] | None:
    if value is None:
        return None
    return tuple(filter(None, (tag.strip() for tag in value.split(","))))


def _complete_id(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    records = []
    with best_effort("complete an id", SuperclawdError, OSError):
        session = open_session(Runtime(), Path.cwd())
        records = session.store.memories.by_id_prefix(session.id_scope(), typed, _COMPLETIONS)
    return [CompletionItem(r.id, help=wording.printable(wording.title_of(r))) for r in records]


def _complete_file(ctx: click.Context, param: click.Parameter, typed: str) -> list[CompletionItem]:
    return [CompletionItem(typed, type="file")]


one_id = click.argument("memory_id", metavar="ID", shell_complete=_complete_id)
many_ids = click.argument(
    "ids", metavar="ID...", nargs=-1, required=True, shell_complete=_complete_id
)
any_ids = click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=_complete_id)
tier = click.option("--tier", type=click.Choice(TIERS), help="The tier.")
kind = click.option("--kind", type=click.Choice(KINDS), help="What sort of lesson it is.")
agent = click.option("--agent", metavar="NAME", help="Act as this named agent.")
tags = click.option("--tags", metavar="A,B", callback=_to_tags, help="Tags, with commas between.")
title = click.option("--title", help="A short title; by default the text's first line.")
glob = click.option(
    "--glob",
    metavar="PATTERN",
    multiple=True,
    callback=_only_one,
    help="Anchor it to the files that match.",
)
symbol = click.option(
    "--symbol",
    metavar="NAME",
    multiple=True,
    callback=_only_one,
    help="With --file: anchor it to this function or class.",
)
until = click.option(
    "--until", metavar="DATE", help="The last day on which it holds, such as 2027-01-31, or never."
)
yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
whole_profile = click.option(
    "--all", "whole_profile", is_flag=True, help="Take in every repository of the profile."
)


def limit(default: int) -> Callable[[Command], Command]:
    return click.option("--limit", type=LIMIT, metavar="N", default=default, show_default=True)


def file_option(purpose: str) -> Callable[[Command], Command]:
    return click.option(
        "--file",
        metavar="PATH[:LINE[-LINE]]",
        multiple=True,
        callback=_to_file_range,
        shell_complete=_complete_file,
        help=purpose,
    )


def memory_details(command: Command) -> Command:
    """Add the options that `remember` and `edit` have in common."""
    for option in reversed((title, kind, tier, agent, tags, until, file, symbol, glob)):
        command = option(command)
    return command


file: Callable[[Command], Command] = file_option("Anchor it to a file, or to some of its lines.")
