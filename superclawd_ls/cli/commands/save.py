"""The commands that write a memory's text: remember and edit."""

import os
import sys
from functools import partial

import click
from msgspec.structs import replace

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command, warn
from superclawd_ls.cli.options import FileRange
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.terminal import say
from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput, SuperclawdError
from superclawd_ls.model.memory import Kind, Tier
from superclawd_ls.model.pins import Target
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session, find, matches_nothing
from superclawd_ls.service.memories import Captured, Changes, Edited, Lesson, capture, edit
from superclawd_ls.system.text_files import decode

_STDIN_BYTES = 4 * limits.TEXT_BYTES  # enough for the longest text in any encoding


@command("remember")
@click.argument("text")
@options.title
@options.kind
@options.tier
@options.agent
@options.tags
@options.file
@options.symbol
@options.glob
@click.option("--lock", is_flag=True, help="Keep it from decaying, and from assistants' changes.")
@click.option("--supersedes", metavar="ID", help="The memory that this one corrects.")
def remember_command(
    invocation: Invocation,
    text: str,
    title: str | None,
    kind: Kind | None,
    tier: Tier | None,
    tags: tuple[str, ...] | None,
    file: FileRange | None,
    symbol: str | None,
    glob: str | None,
    lock: bool,
    supersedes: str | None,
) -> None:
    """Save a lesson. A TEXT of - is read from stdin."""
    session = invocation.session(file.path if file else None)
    lesson = Lesson(
        text=_text_or_stdin(text),
        title=title,
        kind=kind,
        tier=tier,
        tags=tags or (),
        targets=_targets(session, file, symbol, glob),
        locked=lock,
        supersedes=supersedes and find(session, supersedes).id,
    )
    captured = capture(session, lesson)
    corrected = find(session, lesson.supersedes) if lesson.supersedes else None
    invocation.finish(captured, partial(_render_captured, corrected=corrected))


@command("edit")
@options.one_id
@click.option("--text", help="The new text; - reads stdin.")
@options.title
@options.kind
@options.tier
@options.agent
@options.tags
@options.file
@options.symbol
@options.glob
@click.option("--detach", is_flag=True, help="Remove its anchors.")
@options.whole_profile
def edit_command(
    invocation: Invocation,
    memory_id: str,
    text: str | None,
    title: str | None,
    kind: Kind | None,
    tier: Tier | None,
    tags: tuple[str, ...] | None,
    file: FileRange | None,
    symbol: str | None,
    glob: str | None,
    detach: bool,
) -> None:
    """Change a memory; with no option, in $EDITOR.

    --tier moves it, and --file or --glob replaces its anchors.
    """
    session = invocation.session()
    changes = Changes(
        text=text and _text_or_stdin(text),
        title=title,
        kind=kind,
        tier=tier,
        tags=tags,
        targets=_targets(session, file, symbol, glob) or (() if detach else None),
    )
    if changes == Changes() and not invocation.actor.agent:
        invocation.finish(_edit_in_editor(session, memory_id), _render_edited)
    else:
        invocation.finish(edit(session, memory_id, changes), _render_edited)


def _edit_in_editor(session: Session, memory_id: str) -> Edited:
    record = find(session, memory_id)
    try:
        text = click.edit(f"{record.text}\n", extension=".md", require_save=False)
    except UnicodeError:
        raise InvalidInput("the editor did not save the text as UTF-8") from None
    except click.ClickException as error:
        raise InvalidInput(f"{error.message}; the memory is as it was") from None
    changes = Changes(text=text)
    try:
        return edit(session, record.id, replace(changes, revision=record.revision))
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
    except UnicodeError:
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
    memory_text.outcome(
        "Remembered" if captured.outcome == "created" else "Already known as", memory
    )
    where = [f"{wording.tier_label(memory)} tier", *map(memory_text.place, memory.anchors)]
    say(f"  {' · '.join(where)}", dim=True)
    if corrected and corrected.superseded_by == memory.id:
        say(f"  supersedes {corrected.id}", dim=True)
    memory_text.redactions(captured.redactions)
    if captured.similar:
        say("\nSimilar memories. If this corrects one, repeat the command with --supersedes ID.")
        for other in captured.similar:
            say(f"  {other.id}  {other.title}")


def _render_edited(edited: Edited) -> None:
    memory_text.outcome("Saved", edited.memory)
    memory_text.redactions(edited.redactions)
