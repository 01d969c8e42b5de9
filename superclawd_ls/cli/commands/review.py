"""The commands that review memories: confirm, lock, retire, forget, history and the like."""

from collections.abc import Callable

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command, warn
from superclawd_ls.cli.output import memory_text, sharing_text
from superclawd_ls.cli.output.terminal import echo, paragraphs, say, styled
from superclawd_ls.model import decay
from superclawd_ls.model.actor import require_person
from superclawd_ls.presentation import wording
from superclawd_ls.service import transfer
from superclawd_ls.service.core import find, find_all
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import (
    Memories,
    MemoryHistory,
    Retired,
    Updated,
    confirm,
    history,
    restore,
    restore_unused,
    retire,
    set_locked,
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
            for anchor in memory.anchors if len(memory.anchors) > 1 else ():
                say(f"  {memory_text.place(anchor)}", dim=True)

    invocation.finish(confirm(session, ids, options.to_targets(session, places)), render)


@command("lock")
@options.one_id
@options.whole_profile
def lock_command(invocation: Invocation, memory_id: str) -> None:
    """Keep a memory from decaying, and from assistants' changes."""
    invocation.finish(set_locked(invocation.session(), memory_id, True), _printer("Locked"))


@command("unlock")
@options.one_id
@options.whole_profile
def unlock_command(invocation: Invocation, memory_id: str) -> None:
    """Undo a lock."""
    invocation.finish(set_locked(invocation.session(), memory_id, False), _printer("Unlocked"))


@command("retire")
@options.one_id
@click.option("--reason", help="Why it no longer holds.")
@click.option("--write", is_flag=True, help="Remove it from the rule file that it came from.")
@options.whole_profile
def retire_command(invocation: Invocation, memory_id: str, reason: str | None, write: bool) -> None:
    """Take a memory out of recall. It can be restored."""
    apply = transfer.write_retirement if write else retire
    invocation.finish(apply(invocation.session(), memory_id, reason), _render_retired)


@command("restore")
@options.optional_id
@click.option("--unused", is_flag=True, help="Bring back all that retired for lack of use.")
@options.whole_profile
def restore_command(invocation: Invocation, memory_id: str | None, unused: bool) -> None:
    """Bring back a retired or superseded memory."""
    if unused == (memory_id is not None):
        raise click.UsageError("Give either an ID or --unused.")
    if memory_id is not None:
        invocation.finish(restore(invocation.session(), memory_id), _printer("Restored"))
        return
    invocation.finish(
        restore_unused(invocation.session()),
        lambda restored: say(f"Restored {wording.count_memories(len(restored.memories))}."),
    )


@command("forget")
@options.one_id
@options.yes
@options.whole_profile
def forget_command(invocation: Invocation, memory_id: str, yes: bool) -> None:
    """Erase a memory and its history for good."""
    session = invocation.session()
    require_person(session.actor, "forget a memory")  # before it asks for --yes
    record = find(session, memory_id)
    if warning := forget_warning(session, record):
        warn(warning)
    invocation.require_consent(f'Erase "{wording.title_of(record)}" for good?', yes=yes)
    forgotten = forget(session, record.id, record.revision)
    invocation.finish(forgotten, lambda done: say(f"Forgot {done.forgotten}."))


@command("history")
@options.one_id
@options.whole_profile
def history_command(invocation: Invocation, memory_id: str) -> None:
    """Print what happened to a memory, with its earlier texts."""
    invocation.finish(history(invocation.session(), memory_id), _render_history)


@command("decay")
@options.whole_profile
def decay_command(invocation: Invocation) -> None:
    """Review the memories that retire soon or have, await approval, or conflict."""

    def render(review: DecayReview) -> None:
        if review.expiring:
            say(f"Expiring within {decay.REVIEW_DAYS} days (`lock ID` keeps one)", bold=True)
            memory_text.memory_table(review.expiring, with_repo=invocation.whole_profile)
        else:
            say(f"Nothing expires within {decay.REVIEW_DAYS} days.")
        if review.retired:
            say("\nRetired (`restore ID` brings one back)", bold=True)
            memory_text.memory_table(review.retired, with_repo=invocation.whole_profile)
        sharing_text.review(review)

    invocation.finish(decay_review(invocation.session()), render)


def _render_retired(retired: Retired) -> None:
    memory_text.outcome("Retired", retired.memory)
    if retired.notice:
        say(retired.notice, fg="yellow")


def _printer(verb: str) -> Callable[[Updated], None]:
    return lambda updated: memory_text.outcome(verb, updated.memory)


def _render_history(history: MemoryHistory) -> None:
    for step in history.history:
        who = wording.who(step.origin, step.author)
        detail = f" ({step.detail})" if step.detail else ""
        when = styled(f"{step.at.astimezone():%Y-%m-%d %H:%M}  ", dim=True)
        echo(when, styled(step.id, fg="cyan"), styled(f"  {step.action}{detail}, {who}"))
        paragraphs(step.text or "", 4)
