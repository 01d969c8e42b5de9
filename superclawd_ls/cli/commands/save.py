"""The commands that write a memory's text and anchors: remember, edit, attach and detach."""

import os
import sys
import time
from functools import partial
from typing import Any

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command, warn
from superclawd_ls.cli.options import FileRange
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.terminal import say
from superclawd_ls.model import decay, limits
from superclawd_ls.model.errors import InvalidInput, SuperclawdError
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.pins import Target
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact
from superclawd_ls.presentation import proposal_notice, wording
from superclawd_ls.service import transfer
from superclawd_ls.service.core import Session, find, matches_nothing
from superclawd_ls.service.memories import (
    Captured,
    Changes,
    Edited,
    Lesson,
    attach,
    capture,
    detach_lost,
    edit,
)
from superclawd_ls.system.text_files import decode

_STDIN_BYTES = 4 * limits.TEXT_BYTES  # enough for the longest text in any encoding


@command("remember")
@click.argument("text")
@options.memory_details
@click.option(
    "--lock", "locked", is_flag=True, help="Keep it from decaying, and from assistants' changes."
)
@click.option("--supersedes", metavar="ID", help="The memory that this one corrects.")
def remember_command(
    invocation: Invocation,
    /,
    text: str,
    file: FileRange | None,
    symbol: str | None,
    glob: str | None,
    supersedes: str | None,
    **fields: Any,
) -> None:
    """Save a lesson. A TEXT of - is read from stdin."""
    session = invocation.session(file.path if file else None)
    lesson = Lesson(
        text=_text_or_stdin(text),
        targets=_targets(session, file, symbol, glob),
        supersedes=supersedes and find(session, supersedes).id,
        **{name: value for name, value in fields.items() if value is not None},
    )
    captured = capture(session, lesson)
    corrected = find(session, lesson.supersedes) if lesson.supersedes else None
    invocation.finish(captured, partial(_render_captured, corrected=corrected))


@command("edit")
@options.one_id
@click.option("--text", help="The new text; - reads stdin.")
@options.memory_details
@click.option("--detach", is_flag=True, help="Remove all its anchors.")
@click.option("--confirm", is_flag=True, help="Also say that it is true for its changed code.")
@click.option("--write", is_flag=True, help="Change it in the rule file that it came from.")
@options.whole_profile
def edit_command(
    invocation: Invocation,
    /,
    memory_id: str,
    text: str | None,
    file: FileRange | None,
    symbol: str | None,
    glob: str | None,
    detach: bool,
    confirm: bool,
    write: bool,
    **fields: Any,
) -> None:
    """Change a memory; with no option, in $EDITOR.

    --tier moves it, and --file or --glob replaces all its anchors.
    """
    session = invocation.session()
    targets = _targets(session, file, symbol, glob) or (() if detach else None)
    changes = Changes(text=text and _text_or_stdin(text), targets=targets, **fields)
    if write:
        edited = transfer.write_edit(session, memory_id, changes, confirms=confirm)
    elif changes == Changes() and not invocation.actor.agent:
        edited = _edit_in_editor(session, memory_id, confirm)
    else:
        edited = edit(session, memory_id, changes, confirms=confirm)
    invocation.finish(edited, _render_edited)


@command("attach")
@options.one_id
@options.file
@options.symbol
@options.glob
@options.places("--replace", "The anchor to replace.")
def attach_command(
    invocation: Invocation,
    memory_id: str,
    file: FileRange | None,
    symbol: str | None,
    glob: str | None,
    places: tuple[str, ...],
) -> None:
    """Anchor a memory to other code, and keep its sound anchors.

    The new anchor replaces a range that it overlaps, or else the only stale one.
    """
    session = invocation.session()
    targets = _targets(session, file, symbol, glob)
    if len(targets) != 1:
        raise click.UsageError("give either --file or --glob")
    attached = attach(session, memory_id, targets[0], options.to_targets(session, places))
    invocation.finish(attached, partial(_render_anchors, "Attached"))


@command("detach")
@options.one_id
@options.places("--only", "Remove only this lost anchor.")
def detach_command(invocation: Invocation, memory_id: str, places: tuple[str, ...]) -> None:
    """Remove a memory's lost anchors, and keep the others."""
    session = invocation.session()
    revision = find(session, memory_id).revision
    detached = detach_lost(session, memory_id, options.to_targets(session, places))
    verb = "No lost code for" if detached.memory.revision == revision else "Detached"
    invocation.finish(detached, partial(_render_anchors, verb))


def _edit_in_editor(session: Session, memory_id: str, confirms: bool) -> Edited:
    record = find(session, memory_id)
    try:
        text = click.edit(f"{record.text}\n", extension=".md", require_save=False)
    except UnicodeError:
        raise InvalidInput("the editor did not save the text as UTF-8") from None
    except click.ClickException as error:
        raise InvalidInput(f"{error.message}; the memory is as it was") from None
    changes = Changes(text=text, revision=record.revision)
    try:
        return edit(session, record.id, changes, confirms=confirms)
    except SuperclawdError:
        if text and text.strip():
            warn(f"Your text was not saved. Here it is:\n\n{redact(text).text}")
        raise


def _text_or_stdin(text: str) -> str:
    if text != "-":
        return text
    data = sys.stdin.buffer.read(_STDIN_BYTES + 1)
    if len(data) > _STDIN_BYTES:
        raise InvalidInput(f"the text is longer than {limits.TEXT_BYTES // 1024} KB")
    try:
        return decode(data)
    except InvalidInput:
        raise InvalidInput("stdin does not hold text") from None


def _targets(
    session: Session, file: FileRange | None, symbol: str | None, glob: str | None
) -> tuple[Target, ...]:
    if symbol and not file:
        raise click.UsageError("--symbol needs --file")
    if file and os.path.isdir(file.path):  # noqa: PTH112 (is_dir raises on long names)
        inside = f"{session.location.relative(file.path)}/**".removeprefix("./")
        raise InvalidInput(f"{file.path.name} is a folder; use --glob '{inside}' for its files")
    if glob and matches_nothing(session, glob):
        warn(f"No file matches {glob} now. A glob starts at the root of the repository.")
    on_file = [file.target(session, symbol)] if file else []
    return (*on_file, *([Target(glob=glob)] if glob else []))


def _render_captured(captured: Captured, corrected: Record | None) -> None:
    memory = captured.memory
    if memory.proposal:
        for sentence in proposal_notice.sentences(memory, captured.beside):
            say(sentence)
        memory_text.redactions(captured.redactions)
        return
    memory_text.outcome(
        "Remembered" if captured.outcome == "created" else "Already known as", memory
    )
    where = [f"{wording.tier_label(memory)} tier", *map(memory_text.place, memory.anchors)]
    say(f"  {' · '.join(where)}", dim=True)
    if corrected and corrected.superseded_by == memory.id:
        say(f"  supersedes {corrected.id}", dim=True)
    elif corrected and (notice := wording.branch_only(memory)):
        say(f"  {notice}", dim=True)
    for remark in filter(None, [captured.notice, captured.destination]):
        say(f"  {remark}", dim=True)
    _render_last_day(memory)
    memory_text.redactions(captured.redactions)
    if captured.similar:
        say("\nSimilar memories. If this corrects one, repeat the command with --supersedes ID.")
        for other in captured.similar:
            say(f"  {other.id}  {other.title}")


def _render_edited(edited: Edited) -> None:
    memory_text.outcome("Saved", edited.memory)
    _render_last_day(edited.memory)
    memory_text.redactions(edited.redactions)
    if edited.notice:
        say(edited.notice, fg="yellow")
    elif any(anchor.state == "changed" for anchor in edited.memory.anchors):
        advice = f"`superclawd confirm {edited.memory.id}`"
        say(f"Its code has changed, so it is stale until you run {advice}.", fg="yellow")


def _render_last_day(memory: Memory) -> None:
    if decay.is_past(memory.until, time.time()):
        say(f"{memory.until} has passed, so it is retired.", fg="yellow")
    elif memory.until:
        say(f"  holds until {memory.until}", dim=True)


def _render_anchors(verb: str, edited: Edited) -> None:
    memory_text.outcome(verb, edited.memory)
    memory_text.anchor_list(edited.memory, dim=True)
    memory_text.redactions(edited.redactions)
