"""The commands that review memories: confirm, lock, retire, forget and the like."""

from collections.abc import Sequence
from functools import partial

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command, warn
from superclawd_ls.cli.output import memory_text, sharing_text
from superclawd_ls.cli.output.terminal import say
from superclawd_ls.model import decay
from superclawd_ls.model.actor import require_person
from superclawd_ls.presentation import wording
from superclawd_ls.service import transfer
from superclawd_ls.service.core import find_all
from superclawd_ls.service.forget import forget_all
from superclawd_ls.service.memories import (
    Memories,
    Retired,
    Updated,
    Withdrawn,
    change_all,
    confirm,
    restore,
    restore_unused,
    retire_all,
    set_locked,
    withdraw,
)
from superclawd_ls.service.review import DecayReview, decay_review
from superclawd_ls.service.sharing import forget_warning


@command("confirm")
@options.many_ids
@options.places("--only", "Confirm only this anchor.")
def confirm_command(invocation: Invocation, ids: tuple[str, ...], places: tuple[str, ...]) -> None:
    """Say that memories are still true for their changed code."""
    session = invocation.session()
    revisions = {record.id: record.revision for record in find_all(session, ids)}

    def render(confirmed: Memories) -> None:
        for memory in confirmed.memories:
            is_unchanged = memory.revision == revisions[memory.id]
            memory_text.outcome("No changed code for" if is_unchanged else "Confirmed", memory)
            if len(memory.anchors) > 1:
                memory_text.anchor_list(memory, dim=True)

    invocation.finish(confirm(session, ids, options.to_targets(session, places)), render)


@command("lock")
@options.many_ids
@options.whole_profile
def lock_command(invocation: Invocation, ids: tuple[str, ...]) -> None:
    """Keep memories from decaying, and from assistants' changes."""
    locked = change_all(invocation.session(), ids, partial(set_locked, locked=True))
    _finish_all(invocation, ids, "Locked", locked)


@command("unlock")
@options.many_ids
@options.whole_profile
def unlock_command(invocation: Invocation, ids: tuple[str, ...]) -> None:
    """Undo a lock."""
    unlocked = change_all(invocation.session(), ids, partial(set_locked, locked=False))
    _finish_all(invocation, ids, "Unlocked", unlocked)


@command("retire")
@options.many_ids
@click.option("--reason", help="Why they no longer hold.")
@click.option("--write", is_flag=True, help="Remove them from the rule files that they came from.")
@options.whole_profile
def retire_command(
    invocation: Invocation, ids: tuple[str, ...], reason: str | None, write: bool
) -> None:
    """Take memories out of recall. They can be restored."""
    apply = transfer.write_retirements if write else retire_all
    _finish_all(invocation, ids, "Retired", apply(invocation.session(), ids, reason))


@command("withdraw")
@options.one_id
def withdraw_command(invocation: Invocation, memory_id: str) -> None:
    """Take back a capture or proposal that your assistant made."""

    def render(withdrawn: Withdrawn) -> None:
        memory_text.outcome("Withdrew", withdrawn.memory)
        for memory in withdrawn.restored:
            memory_text.outcome("Restored", memory)

    invocation.finish(withdraw(invocation.session(), memory_id), render)


@command("restore")
@options.any_ids
@click.option("--unused", is_flag=True, help="Bring back all that retired for lack of use.")
@options.whole_profile
def restore_command(invocation: Invocation, ids: tuple[str, ...], unused: bool) -> None:
    """Bring back retired or superseded memories."""
    if unused == bool(ids):
        raise click.UsageError("Give either an ID or --unused.")
    if ids:
        _finish_all(invocation, ids, "Restored", change_all(invocation.session(), ids, restore))
        return
    invocation.finish(
        restore_unused(invocation.session()),
        lambda restored: say(f"Restored {wording.count_memories(len(restored.memories))}."),
    )


@command("forget")
@options.many_ids
@options.yes
@options.whole_profile
def forget_command(invocation: Invocation, ids: tuple[str, ...], yes: bool) -> None:
    """Erase memories and their history for good."""
    session = invocation.session()
    require_person(session.actor, "forget a memory")  # before it asks for --yes
    records = find_all(session, ids)
    for warning in dict.fromkeys(filter(None, (forget_warning(session, r) for r in records))):
        warn(warning)
    titles = ", ".join(f'"{wording.title_of(record)}"' for record in records)
    invocation.require_consent(f"Erase {titles} for good?", yes=yes)
    done = forget_all(session, {record.id: record.revision for record in records})
    gone = [each.forgotten for each in done]
    result = done[0] if len(ids) == 1 else {"forgotten": gone, "erased": done[0].erased}
    invocation.finish(result, lambda _: say(f"Forgot {', '.join(gone)}."))


@command("review")
@options.whole_profile
def review_command(invocation: Invocation) -> None:
    """Show what awaits your verdict: proposals, captures to share, and teammates' changes."""

    def render(review: DecayReview) -> None:
        if not _awaiting_verdict(review):
            say("Nothing awaits your verdict.")
        sharing_text.review(review)

    invocation.finish(decay_review(invocation.session()), render)


@command("decay")
@options.whole_profile
def decay_command(invocation: Invocation) -> None:
    """Show the memories that retire soon, and those that have."""

    def render(review: DecayReview) -> None:
        if review.expiring:
            say(f"Expiring within {decay.REVIEW_DAYS} days (`lock ID` keeps one)", bold=True)
            memory_text.memory_table(review.expiring, with_repo=invocation.whole_profile)
        else:
            say(f"Nothing expires within {decay.REVIEW_DAYS} days.")
        if review.retired:
            say("\nRetired (`restore ID` brings one back)", bold=True)
            memory_text.memory_table(review.retired, with_repo=invocation.whole_profile)
        if due := _awaiting_verdict(review):
            say(f"\nAwaiting your verdict: {due:,}; see `superclawd review`.")

    invocation.finish(decay_review(invocation.session()), render)


def _awaiting_verdict(review: DecayReview) -> int:
    return len([*review.proposals, *review.overruled, *review.waiting, *review.conflicts])


def _finish_all(
    invocation: Invocation, ids: tuple[str, ...], verb: str, results: Sequence[Updated | Retired]
) -> None:
    """Print each result. The JSON has `memory` for one id, and `memories` for several."""

    def render(_: object) -> None:
        for result in results:
            memory_text.outcome(verb, result.memory)
            if notice := getattr(result, "notice", None):
                say(notice, fg="yellow")

    memories = Memories([result.memory for result in results])
    invocation.finish(results[0] if len(ids) == 1 else memories, render)
