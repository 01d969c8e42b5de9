"""The `setup` command: connect an assistant."""

import shutil
from pathlib import Path
from typing import Any, Literal

import click
from msgspec import Struct

from superclawd_ls.assistants.adapters import adapter_for
from superclawd_ls.assistants.setup import exclusions, plans
from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, at_terminal, command
from superclawd_ls.cli.output.terminal import say
from superclawd_ls.system.clients import CLIENTS
from superclawd_ls.system.locations import locate

_TRACKED = "Git tracks {}, which now names paths on this machine. Keep that out of shared commits."
_NOT_WIDENED = "--yes would also do this: {}."
_NOT_APPROVED = "The tools are not pre-approved, so a capture may ask first; --approve does that."


class FileChange(Struct, frozen=True):
    path: str
    action: Literal["create", "edit", "delete"]
    diff: str


class SetupResult(Struct, frozen=True):
    client: str
    scope: Literal["user", "project"]
    applied: bool
    changes: list[FileChange]
    notes: list[str]


@command("setup")
@click.argument("client", type=click.Choice(list(CLIENTS)))
@click.option(
    "--project/--user", "in_project", help="For this repository alone, or by default for all."
)
@click.option(
    "--approve/--no-approve", default=None, help="Let our own tools run without asking each time."
)
@click.option("--dry-run", is_flag=True, help="Only show what would change.")
@click.option("--remove", is_flag=True, help="Take our entries out again.")
@options.yes
def setup_command(invocation: Invocation, /, client: str, in_project: bool, **how: Any) -> None:
    """Connect an assistant: install its hooks and the MCP server.

    At a terminal it shows the changes and asks first. --yes agrees to all, --approve too.
    """
    project = locate(invocation.directory).root if in_project else None
    invocation.finish(set_up(invocation, client, project, **how), lambda _: None)


def unconnected_clients(invocation: Invocation) -> dict[str, str]:
    """Return name -> title for each installed assistant that is not set up here."""
    scopes = (None, locate(invocation.directory).root)
    return {
        name: client.title
        for name, client in CLIENTS.items()
        if (client.folder().is_dir() or shutil.which(client.program))
        and not any(plans.is_set_up(name, each, invocation.runtime.home) for each in scopes)
    }


def set_up(
    invocation: Invocation,
    name: str,
    project: Path | None = None,
    *,
    approve: bool | None = None,
    dry_run: bool = False,
    remove: bool = False,
    yes: bool = False,
) -> SetupResult:
    """Install or remove an assistant's entries, printing the changes unless --json is given."""
    client, prints = CLIENTS[name], not invocation.as_json
    asks = prints and at_terminal() and not (yes or dry_run)
    adapter, home = adapter_for(name), invocation.runtime.home
    location = project and locate(project)

    def plan(approve: bool | None, wider: bool = False) -> plans.Plan:
        return plans.plan(name, project, home, approve=approve, remove=remove, wider=wider)

    def agrees(question: str, default: bool) -> bool:
        return yes or (asks and click.confirm(question, default=default, err=True))

    can_pre_approve = plan(True).changes != plan(None).changes
    if can_pre_approve and approve is None:
        question = f"Let {client.title} use superclawd's own tools without asking each time?"
        approve = agrees(question, default=True) or None
    can_widen = bool(adapter.wider_change) and plan(None, True).changes != plan(None).changes
    wider = can_widen and agrees(f"{adapter.wider_change}?", default=False)
    planned = plan(approve, wider)
    planned.changes.extend(exclusions.exclusion(name, location, remove=remove) if location else ())
    changes = list(map(_file_change, planned.changes))
    if prints:
        _print_changes(changes)
    if changes and asks:
        click.confirm("Make these changes?", default=True, abort=True, err=True)
    if not dry_run:
        planned.apply()
    notes = [_NOT_APPROVED] if can_pre_approve and not approve else []
    notes += [_NOT_WIDENED.format(adapter.wider_change)] if can_widen and not wider else []
    notes += adapter.setup_notes
    notes += map(_TRACKED.format, exclusions.tracked_files(name, location) if location else ())
    notes = [] if remove else notes
    result = SetupResult(name, "project" if project else "user", not dry_run, changes, notes)
    if prints:
        say(_outcome(result, client.title, remove), bold=True)
        for note in notes:
            say(f"· {note}")
        if remove and not project and _is_set_up_in_project(invocation, name):
            say("It is set up for this repository: add --project to remove that.")
    return result


def _is_set_up_in_project(invocation: Invocation, name: str) -> bool:
    return plans.is_set_up(name, locate(invocation.directory).root, invocation.runtime.home)


def _file_change(change: plans.FileEdit) -> FileChange:
    if change.before is None:
        return FileChange(str(change.path), "create", change.diff())
    return FileChange(str(change.path), "delete" if change.after is None else "edit", change.diff())


def _print_changes(changes: list[FileChange]) -> None:
    for change in changes:
        say(f"{change.action.capitalize()} {change.path}", bold=True)
        for line in change.diff.splitlines():
            say(line, fg="green" if line.startswith("+") else "red")
        say()


def _outcome(result: SetupResult, title: str, is_removal: bool) -> str:
    where = "this repository" if result.scope == "project" else "your user"
    if not result.changes:
        return f"{title} is {'not' if is_removal else 'already'} set up for {where}."
    if not result.applied:
        return "This was a dry run: nothing was changed."
    if is_removal:
        return f"Removed from {title} for {where}. Your memories are untouched."
    return f"{title} is set up for {where}, from its next start."
