"""The commands that give a person's verdict: approve, decline and resolve."""

from collections.abc import Callable

import click
from msgspec.structs import astuple

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, at_terminal, command, warn
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.terminal import say
from superclawd_ls.model.proposal import CARRIED_OUT
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session, find_all, present
from superclawd_ls.service.review import (
    Answered,
    Decided,
    approve,
    decline,
    list_proposals,
    resolve,
    waiting,
)


@command("approve")
@options.any_ids
@click.option("--all", "everything", is_flag=True, help="All that wait. At a terminal, it asks.")
@options.yes
def approve_command(
    invocation: Invocation, ids: tuple[str, ...], everything: bool, yes: bool
) -> None:
    """Take an assistant's proposals or guards, or let its captures be shared.

    With --yes, a proposal also replaces a text that is newer than it.
    """
    if everything == bool(ids):
        raise click.UsageError("give either ids or --all")
    session = invocation.session()
    if everything:
        ids = _all_to_approve(invocation, session, yes=yes)
    seen = _beside_proposals(session, ids) if yes and not everything else None
    invocation.finish(approve(session, ids, seen), _printer("Approved", ids))


@command("decline")
@options.many_ids
def decline_command(invocation: Invocation, ids: tuple[str, ...]) -> None:
    """Keep captures on this machine, or undo their unsent changes.

    The id of an assistant's proposal or guard drops that.
    """
    invocation.finish(decline(invocation.session(), ids), _printer("Declined", ids))


@command("resolve")
@options.one_id
@click.option("--take", type=options.LIMIT, metavar="N", help="Take the Nth of the other texts.")
@click.option("--undo", is_flag=True, help="Take back a teammate's change, for everyone.")
def resolve_command(invocation: Invocation, memory_id: str, take: int | None, undo: bool) -> None:
    """Settle a conflict or a teammate's change; by default as it stands."""
    if undo and take:
        raise click.UsageError("give either --take or --undo")

    def render(done: Answered) -> None:
        if done.memory:
            memory_text.outcome("Undid the change to" if undo else "Resolved", done.memory)
        else:
            say(f"Resolved {memory_id}.")

    invocation.finish(resolve(invocation.session(), memory_id, take, undo=undo), render)


def _beside_proposals(session: Session, ids: tuple[str, ...]) -> dict[str, int]:
    """Return the present revision of each memory that a named proposal is about."""
    named = (it for it in list_proposals(session).proposals if it.memory.id.startswith(ids))
    return {it.beside.id: it.beside.revision for it in named if it.beside}


def _all_to_approve(invocation: Invocation, session: Session, *, yes: bool) -> tuple[str, ...]:
    """Return the ids of the captures that wait, and of uncertain ones that a person agrees to."""
    captures, uncertain = astuple(waiting(session))
    asks = at_terminal() and not (yes or invocation.as_json)
    if not (captures or uncertain or invocation.as_json):
        say("No capture waits for approval.")
    if not invocation.as_json and (proposed := len(list_proposals(session).proposals)):
        left = wording.count(proposed, "proposal")
        warn(f"Left out: {left}, to approve by id; see `superclawd review`.")
    if captures and asks:
        memory_text.cards(captures)
        invocation.require_consent(f"Share {wording.count_memories(len(captures))}?", yes=False)
    chosen = list(captures)
    for why, memories in uncertain.items():
        what = f"{wording.count_memories(len(memories))}, {why}"
        if asks:
            memory_text.cards(memories)
            chosen += memories if click.confirm(f"Share {what}?", err=True) else []
        else:
            warn(f"Not approved: {what}. `superclawd review` lists the ids to `approve`.")
    shown = {(each.id, each.revision, each.guards) for each in chosen}
    now = present(session, find_all(session, [each.id for each in chosen])) if asks else chosen
    ids = tuple(each.id for each in now if (each.id, each.revision, each.guards) in shown)
    if len(ids) < len(now):
        warn(f"Still waiting, as changed since it was listed: {len(now) - len(ids):,}.")
    return ids


def _printer(verb: str, ids: tuple[str, ...]) -> Callable[[Decided], None]:
    def render(result: Decided) -> None:
        for guard_id in result.guards:
            say(f"{verb} guard {guard_id}.")
        for memory in result.memories:
            if any(memory.id.startswith(each) for each in ids) or not result.guards:
                memory_text.outcome(verb, memory)
                asked = memory.proposal if memory.retired_reason == CARRIED_OUT else None
                if asked and asked.action == "retire":
                    say(f"  It asked to retire {asked.of}, which is done.")

    return render
