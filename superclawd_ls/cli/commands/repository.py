"""The `repository` commands, which say and change which checkouts see the same memories."""

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output.terminal import cautions, fields, say
from superclawd_ls.presentation import wording
from superclawd_ls.service import setup


@click.group("repository")
def repository_command() -> None:
    """Show or change which checkouts are one repository."""


@command("show", repository_command)
def show_command(invocation: Invocation) -> None:
    """List this repository's checkouts, and others with its first commit."""
    invocation.finish(setup.membership(invocation.session(even_if_off=True)), _render_membership)


@command("join", repository_command)
@click.argument("other", metavar="PATH|ID")
@options.yes
def join_command(invocation: Invocation, other: str, yes: bool) -> None:
    """Make this repository and another one, with the memories of both."""
    session = invocation.session(even_if_off=True)
    target = setup.find_repository(session, other, invocation.directory)
    if target.id != session.repository.id:
        question = f"Give {session.repository.name}'s memories and checkouts to {target.name}?"
        invocation.require_consent(question, yes=yes)
    invocation.finish(setup.join(session, target), _render_joined)


@command("part", repository_command)
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Only list what would go with it.")
@options.yes
def part_command(invocation: Invocation, ids: tuple[str, ...], dry_run: bool, yes: bool) -> None:
    """Make this checkout a repository of its own, with its memories and each ID."""
    session = invocation.session(even_if_off=True)
    plan = setup.plan_parting(session, ids)
    if (plan.folders or plan.keys) and not invocation.as_json:
        _render_parting(plan.preview)
    if dry_run:
        invocation.finish(plan.preview, lambda _: say("Nothing was changed."))
        return
    if plan.folders or plan.keys:
        invocation.require_consent("Part them?", yes=yes)
    invocation.finish(setup.part(session, plan), lambda _: say("This is a repository of its own."))


def _render_membership(found: setup.Membership) -> None:
    relatives = (
        ("Same first commit", f"{each.name} ({each.id}) {', '.join(each.checkouts)}".strip())
        for each in found.relatives
    )
    checkouts = (("Checkout", path) for path in found.checkouts)
    fields([("Repository", f"{found.name} ({found.id})"), *checkouts, *relatives])
    cautions(found.warnings)


def _render_joined(joined: setup.Joined) -> None:
    say(f"This checkout is part of {joined.name}.")
    if joined.stopped_sharing:
        say("Its own sharing is off now. `superclawd status` shows the repository's.")


def _render_parting(parting: setup.Parting) -> None:
    say(f"{', '.join(parting.checkouts)} takes {wording.count_memories(len(parting.memories))}.")
    for memory in parting.memories:
        say(f"  {memory.id}  {memory.title}")
    if parting.unattributed:
        say(
            f"Left behind, with no record of a checkout: {parting.unattributed:,}. "
            "`superclawd repository part ID...` takes any of them, now or later."
        )
