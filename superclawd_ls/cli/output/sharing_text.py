"""How sharing looks on the command line."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from superclawd_ls.cli.invocation import warn
from superclawd_ls.cli.output import history_text, memory_text
from superclawd_ls.cli.output.terminal import cautions, fields, local_time, paragraphs, say
from superclawd_ls.presentation import proposal_notice, wording

if TYPE_CHECKING:  # so that `status` and `decay` do not import the sync code
    from superclawd_ls.service.core import LoggedChange
    from superclawd_ls.service.review import DecayReview, Overruled, Proposed
    from superclawd_ls.service.sharing import ChannelStatus, Held, Preview, Sharing, Synced

_PREVIEWED = 30
_SKIPPED_SHOWN = 10
_CHANGES_SHOWN = 10


def preview(preview: Preview, *, in_full: bool = False) -> None:
    memories = preview.memories
    if in_full:
        memory_text.cards(memories)
    elif memories:
        memory_text.memory_table(memories[:_PREVIEWED])
        if len(memories) > _PREVIEWED:
            say(f"… and {len(memories) - _PREVIEWED:,} more; --dry-run shows them all.")
    if memories:
        say()
    guards = f" and {wording.count(preview.guards, 'guard')}" if preview.guards else ""
    sent = f"{wording.count_memories(len(memories))}{guards} now, and each later one as it is saved"
    code = "authors, and each anchor's path and lines"
    if preview.carries_code:
        code += "; its code once this remote has that code"
    fields(
        [
            ("Sends", sent),
            ("With", code),
            *(("Holds back", _held(each)) for each in preview.held),
            *(("Holds back", _held_guards(each)) for each in preview.held_guards),
            ("To", f"{preview.remote} ({', '.join(preview.refs)})"),
            ("Readers", preview.readers),
        ]
    )
    cautions(preview.advice)


def synced(result: Synced, apart_from: Collection[str] = ()) -> None:
    if result.sharing is None:
        say("Nothing is shared here. `superclawd share` or `superclawd workspace join` starts it.")
        return
    if result.sent or result.received:
        guards = result.guards_sent + result.guards_received
        of_guards = f" ({guards:,} to guards)" if guards else ""
        say(
            f"Sent {wording.count(result.sent, 'change')}, received {result.received:,}{of_guards}."
        )
        _received(result.changes)
    elif not (result.errors or any(channel.paused for channel in result.sharing.channels)):
        say("Up to date.")
    if result.overruled:
        lessons = wording.count(result.overruled, "lesson")
        cautions([f"Teammates changed {lessons}, yours or locked; see `superclawd review`"])
    warnings(result.sharing, with_errors=False, apart_from=apart_from)
    for error in result.errors:
        warn(f"Error: {error}")


def _received(changes: Sequence[LoggedChange]) -> None:
    """Print a few of the changes in their order. New memories are the first to be left out."""
    shown = sorted(changes, key=lambda each: each.action == "created")[:_CHANGES_SHOWN]
    for change in reversed(changes):
        if change in shown:
            history_text.change(change)
    if len(shown) < len(changes):
        say("  … and more; `superclawd log` lists them", dim=True)


def status_fields(sharing: Sharing | None) -> list[tuple[str, str | None]]:
    channels = sharing.channels if sharing else []
    return [(f"Shared {channel.tier}", _channel_state(channel)) for channel in channels]


def warnings(
    sharing: Sharing | None, *, with_errors: bool = True, apart_from: Collection[str] = ()
) -> None:
    if sharing is None:
        return
    lines: list[str] = []
    for channel in sharing.channels:
        error = channel.error if with_errors else None
        lines += filter(None, [error, channel.notice, channel.paused])
        lines += [f"Held back: {_held(e)}" for e in channel.held if e.reason != "unapproved"]
        lines += [f"Held back: {_held_guards(each)}" for each in channel.held_guards]
        shown, more = channel.skipped[:_SKIPPED_SHOWN], channel.skipped[_SKIPPED_SHOWN:]
        lines += [f"Skipped the {channel.tier} file {f.path}: {f.reason}" for f in shown]
        lines += [f"Skipped {len(more):,} more; --json lists them"] if more else []
    held = (each for channel in sharing.channels for each in channel.held)
    own = sum(each.count for each in held if each.reason == "unapproved")
    if captures := own + sharing.arrivals_waiting:
        lines.append(f"{captures:,} waiting for approval; see `superclawd review`")
    if sharing.conflicts:
        lines.append(f"{wording.count(sharing.conflicts, 'conflict')}; see `superclawd review`")
    lines += filter(None, [sharing.advice])
    cautions([line for line in lines if line not in apart_from])


def review(due: DecayReview) -> None:
    if due.overruled:
        say("\nChanged by teammates (`resolve ID` accepts one; --undo takes it back)", bold=True)
    for each in due.overruled:
        _overruled(each)
    if due.proposals:
        say("\nProposed by an assistant (`approve ID` or `decline ID`)", bold=True)
    for proposed in due.proposals:
        _proposal(proposed)
    if due.waiting:
        say("\nWaiting for approval (`approve ID`, `approve --all` or `decline ID`)", bold=True)
        memory_text.cards([each for each in due.waiting if each.id not in due.in_force])
    for edited in (each for each in due.waiting if each.id in due.in_force):
        memory_text.card(edited)
        paragraphs(f"In force until then: {due.in_force[edited.id]}", 2, fg="yellow")
    if due.conflicts:
        say("\nEdited twice at once (`resolve ID` keeps the text; --take N another)", bold=True)
    for conflict in due.conflicts:
        memory_text.card(conflict.memory)
        for number, rival in enumerate(conflict.rivals, 1):
            who = wording.who(rival.origin, rival.author)
            say(f"  Text {number}, by {who}:", fg="yellow")
            paragraphs(rival.text, 4)


def _overruled(each: Overruled) -> None:
    history_text.change(each.change, "")
    if each.former_text:
        paragraphs(f"Before: {each.former_text}", 2, fg="yellow")
    elif each.memory is None:
        say("  Its text is gone.", dim=True)
    if each.memory and (state := wording.lifetime(each.memory)):
        say(f"  {state}", dim=True)
    if each.successor:
        paragraphs(f"Now: {each.successor.text}", 2, fg="yellow")
    elif each.memory and each.former_text and each.memory.text != each.memory.title:
        paragraphs(f"Now: {each.memory.text}", 2)


def _proposal(proposed: Proposed) -> None:
    memory_text.card(proposed.memory)
    if proposed.beside is None:
        say("  The memory that it is about was forgotten.\n", fg="yellow")
        return
    since = ", which now reads" if proposed.outdated else ""
    say(f"  Proposed {proposal_notice.request(proposed.memory)}{since}:", fg="yellow")
    paragraphs(proposed.beside.text, 4)
    say(f"    {wording.facts(proposed.beside, datetime.now(UTC))}\n", dim=True)


def _held(held: Held) -> str:
    return f"{held.count:,} {held.explanation}"


def _held_guards(held: Held) -> str:
    return f"{wording.count(held.count, 'guard')}, {held.explanation}"


def _channel_state(channel: ChannelStatus) -> str:
    at = channel.synced_at
    parts = [
        channel.remote,
        "receive only" if channel.receive_only else f"{channel.pending:,} pending",
        *([wording.count(channel.guards, "guard")] if channel.guards else []),
        *(["paused"] if channel.paused else []),
        f"synced {local_time(at)}" if at else "not synced yet",
    ]
    return ", ".join(parts)
