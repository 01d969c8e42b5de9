"""How sharing looks on the command line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from superclawd_ls.cli.invocation import warn
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.terminal import fields, paragraphs, say
from superclawd_ls.presentation import wording

if TYPE_CHECKING:  # so that `status` and `decay` do not import the sync code
    from superclawd_ls.service.review import DecayReview
    from superclawd_ls.service.sharing import ChannelStatus, Preview, Sharing, Synced

_PREVIEWED = 30
_SKIPPED_SHOWN = 10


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
    sent = f"{wording.count_memories(len(memories))} now, and each later one as it is saved"
    waiting = f"{preview.waiting:,}, until you approve them" if preview.waiting else None
    left_out = {
        "from rule files that git tracks": preview.in_tracked_files,
        "with code from files that git does not track": preview.with_untracked_code,
    }
    fields(
        [
            ("Sends", sent),
            ("With", "authors, and the anchored code of files that git tracks"),
            ("Holds back", waiting),
            ("Leaves out", "; ".join(f"{n:,} {why}" for why, n in left_out.items() if n) or None),
            ("To", f"{preview.remote} ({', '.join(preview.refs)})"),
            ("Readers", preview.readers),
        ]
    )


def synced(result: Synced) -> None:
    if result.sharing is None:
        say("Nothing is shared here. `superclawd share` or `superclawd workspace join` starts it.")
        return
    if result.sent or result.received:
        say(f"Sent {wording.count(result.sent, 'change')}, received {result.received:,}.")
    elif not result.errors:
        say("Up to date.")
    warnings(result.sharing, with_errors=False)
    for error in result.errors:
        warn(f"Error: {error}")


def status_fields(sharing: Sharing | None) -> list[tuple[str, str | None]]:
    channels = sharing.channels if sharing else []
    return [(f"Shared {channel.tier}", _channel_state(channel)) for channel in channels]


def warnings(sharing: Sharing | None, *, with_errors: bool = True) -> None:
    if sharing is None:
        return
    lines: list[str] = []
    for channel in sharing.channels:
        lines += filter(None, [channel.error if with_errors else None, channel.notice])
        shown, more = channel.skipped[:_SKIPPED_SHOWN], channel.skipped[_SKIPPED_SHOWN:]
        lines += [f"Skipped the {channel.tier} file {f.path}: {f.reason}" for f in shown]
        lines += [f"Skipped {len(more):,} more; --json lists them"] if more else []
    if sharing.waiting:
        lines.append(f"{sharing.waiting:,} waiting for your approval; see `superclawd decay`")
    if sharing.conflicts:
        lines.append(f"{wording.count(sharing.conflicts, 'conflict')}; see `superclawd decay`")
    for line in dict.fromkeys(lines):
        say(f"⚠ {line}", fg="yellow")


def review(due: DecayReview) -> None:
    if due.waiting:
        say("\nWaiting to be shared (`approve ID` or `decline ID`)", bold=True)
        memory_text.cards(due.waiting)
    if due.conflicts:
        say("\nEdited twice at once (`resolve ID` keeps the text; --take N another)", bold=True)
    for conflict in due.conflicts:
        memory_text.card(conflict.memory)
        for number, rival in enumerate(conflict.rivals, 1):
            who = wording.who(rival.origin, rival.author)
            say(f"  Text {number}, by {who}:", fg="yellow")
            paragraphs(rival.text, 4)


def _channel_state(channel: ChannelStatus) -> str:
    at = channel.synced_at
    parts = [
        channel.remote,
        "receive only" if channel.receive_only else f"{channel.pending:,} pending",
        f"synced {at.astimezone():%Y-%m-%d %H:%M}" if at else "not synced yet",
    ]
    return ", ".join(parts)
