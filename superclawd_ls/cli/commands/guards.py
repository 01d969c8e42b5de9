"""The commands that add, remove and list guards."""

from datetime import UTC, datetime
from typing import Any

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.terminal import echo, paragraphs, say, screen_width, styled, table
from superclawd_ls.model.guard import GUARD_KINDS, GUARD_LEVELS
from superclawd_ls.model.guard_json import read_guard
from superclawd_ls.presentation import guard_summary, wording
from superclawd_ls.service.guards import (
    Guarded,
    GuardList,
    GuardRow,
    Unguarded,
    add_guard,
    list_guards,
    remove_guards,
)
from superclawd_ls.service.transfer import write_guard

_PLACES_SHOWN = 5


@command("guard")
@options.one_id
@click.option("--on", type=click.Choice(GUARD_KINDS), help="What it watches.")
@click.option(
    "--pattern",
    help="Code with $A and $$$A for any part, a regular expression, a command's words, a glob "
    "or printed text.",
)
@click.option("--bad", metavar="EXAMPLE", help="A mistake that it must match.")
@click.option("--good", metavar="EXAMPLE", help="Something that it must spare.")
@click.option("--unless", metavar="PATTERN", help="A pattern that excuses a match.")
@click.option("--language", metavar="NAME", help="Of a code guard; usually worked out.")
@click.option(
    "--glob", "globs", metavar="PATTERN", multiple=True, help="Only these files; ! excludes."
)
@click.option("--fix", help="What to write instead. It may use the pattern's variables.")
@click.option("--level", type=click.Choice(GUARD_LEVELS), help="How firm it is; warn by default.")
@click.option("--write", is_flag=True, help="Put it in the rule file that the memory came from.")
@click.option("--remove", is_flag=True, help="Remove the guard ID, or those of the memory ID.")
@options.agent
def guard_command(
    invocation: Invocation, /, memory_id: str, write: bool, remove: bool, **fields: Any
) -> None:
    """Make a memory stop the mistake that it warns of.

    \b
    superclawd guard ID --on command --pattern 'yarn add' --bad 'yarn add x'
    superclawd guard ID --on code --pattern 'print($$$A)' --bad 'print(1)' --glob 'src/**/*.py'

    Adding the same pattern again changes the guard.
    """
    given = {name: value for name, value in fields.items() if value not in (None, ())}
    if remove:
        if given or write:
            raise click.UsageError("--remove takes only an ID")
        invocation.finish(remove_guards(invocation.session(), memory_id), _render_removed)
        return
    missing = [f"--{name}" for name in ("on", "pattern", "bad") if name not in given]
    if missing and (given or not write):
        raise click.UsageError(f"A guard needs {', '.join(missing)}.")
    session = invocation.session()
    if write:
        guarded = write_guard(session, memory_id, read_guard(given) if given else None)
    else:
        guarded = add_guard(session, memory_id, read_guard(given))
    invocation.finish(guarded, _render_guarded)


@command("guards")
def guards_command(invocation: Invocation) -> None:
    """List the guards, how often each fired, and which can no longer match."""
    invocation.finish(list_guards(invocation.session()), _render_list)


def _render_guarded(guarded: Guarded) -> None:
    memory_text.guarded(guarded.memory, guarded.guard)
    if now := guard_summary.matches_now(guarded.guard, guarded.matches, complete=guarded.complete):
        say(now)
    for place in guarded.places[:_PLACES_SHOWN]:
        if guarded.guard.on == "path":
            say(f"  {place.path}", fg="blue")
        else:
            echo(styled(f"  {place.path}:{place.start_line}", fg="blue"), styled(f"  {place.text}"))
    if guarded.matches > _PLACES_SHOWN:
        say(f"  and {guarded.matches - _PLACES_SHOWN:,} more", dim=True)


def _render_removed(unguarded: Unguarded) -> None:
    removed = wording.count(len(unguarded.removed), "guard")
    memory_text.outcome(f"Removed {removed} from", unguarded.memory)
    for guard in unguarded.memory.guards:
        paragraphs(f"Kept: {guard_summary.described(guard)}", 2, dim=True)


def _render_list(listed: GuardList) -> None:
    if screen_width() is None:
        table((), [_cells(row) for row in listed.guards])
    else:
        _render_by_memory(listed.guards)
    if not listed.guards:
        say("No guards here yet. `superclawd guard --help` shows how to add one.")
    for problem in listed.problems:
        paragraphs(f"⚠ {problem}", 0, fg="yellow")


def _cells(row: GuardRow) -> list[str]:
    summary = guard_summary.summary(row.guard)
    return [row.guard.id, row.id, row.title, summary, _facts(row), _problem(row)]


def _render_by_memory(rows: list[GuardRow]) -> None:
    by_memory: dict[str, list[GuardRow]] = {}
    for row in rows:
        by_memory.setdefault(row.id, []).append(row)
    for position, (memory_id, its_rows) in enumerate(by_memory.items()):
        if position:
            say()
        echo(styled(memory_id, fg="cyan"), styled(f"  {its_rows[0].title}", bold=True))
        for row in its_rows:
            paragraphs(guard_summary.summary(row.guard), 2, fg="magenta")
            paragraphs(f"{row.guard.id} · {_facts(row)}", 4, dim=True)
            paragraphs(_problem(row), 4, fg="yellow")


def _facts(row: GuardRow) -> str:
    fired = "never fired"
    if row.last_fired:
        last = wording.age(row.last_fired, datetime.now(UTC))
        fired = f"fired {wording.count(row.fired, 'time')}, last {last}"
    level = f"acts as a {row.acts_as} here" if row.acts_as else "guards are switched off"
    parts = [fired, guard_summary.standing(row.guard), row.acts_as != row.guard.level and level]
    return " · ".join(part for part in parts if part)


def _problem(row: GuardRow) -> str:
    return f"⚠ It can no longer match: {row.problem}" if row.problem else ""
