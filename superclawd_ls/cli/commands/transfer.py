"""The `import` and `export` commands."""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command, print_json, warn
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.markdown_export import export_markdown
from superclawd_ls.cli.output.terminal import Highlighted, echo, say, styled, table
from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Tier
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session
from superclawd_ls.service.transfer import (
    AgentsBlock,
    Imported,
    SourceReport,
    Undone,
    export,
    export_agents,
    import_files,
    undo_import,
)
from superclawd_ls.system.folders import shown_name

_STDIN = Path("-")
_CHUNK_BYTES = 2**20
_IDS_NAMED = 10


@command("import")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@options.tier
@options.agent
@click.option("--dry-run", is_flag=True, help="Only say what would be imported.")
@click.option("--undo", is_flag=True, help="Forget what came from these Markdown files.")
@click.option("--yes", is_flag=True, help="Undo without asking.")
def import_command(
    invocation: Invocation,
    paths: tuple[Path, ...],
    tier: Tier | None,
    dry_run: bool,
    undo: bool,
    yes: bool,
) -> None:
    """Import rule files, Markdown, JSON Lines or another tool's store.

    With no PATH, it finds the rule files of this repository, such as AGENTS.md. A PATH is a file,
    a folder, or - for JSON Lines on stdin.
    """
    session = invocation.session(follow=False)

    if undo:
        _undo(invocation, session, paths, dry_run=dry_run, yes=yes)
        return

    def render(report: Imported) -> None:
        if report.sources:
            print_summary(report, session.profile.name, dry_run=dry_run)
        elif paths:
            say("There is nothing to import there.")
        else:
            say("There are no rule files here, such as AGENTS.md or .cursor/rules.")
            say("Name any Markdown file or folder to import it.", dim=True)
        if report.offered:
            here = (os.path.relpath(session.location.root / name) for name in report.offered)
            say("These were written for people, and may hold lessons too:")
            say(f"  superclawd import {shlex.join(here)}")

    with _stdin_as_file(paths) as files:
        report = import_files(session, files, tier=tier, dry_run=dry_run)
    if _STDIN in paths:
        copy = shown_name(str(files[paths.index(_STDIN)]))
        for source in report.sources:
            source.name = "stdin" if source.name == copy else source.name
    invocation.finish(report, render)


@command("export")
@options.tier
@options.whole_profile
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "markdown", "agents"]),
    default="jsonl",
    help="jsonl loses nothing; markdown is for reading; agents is a block for AGENTS.md.",
)
@click.option("--write", is_flag=True, help="With --format agents, keep the block in AGENTS.md.")
def export_command(invocation: Invocation, tier: Tier | None, form: str, write: bool) -> None:
    """Write memories to stdout, as JSON Lines or Markdown."""
    if write and form != "agents":
        raise InvalidInput("--write needs --format agents")
    session = invocation.session()
    if form == "agents":
        exported = export_agents(session, tier, write=write)
        invocation.finish(exported, lambda result: _print_block(result, write))
    elif form == "jsonl":
        for line in export(session, tier):
            print_json(line)
    elif invocation.as_json:
        print_json({"markdown": "".join(export_markdown(session, tier))})
    else:
        for piece in export_markdown(session, tier):
            sys.stdout.buffer.write(piece.encode())


def _print_block(exported: AgentsBlock, write: bool) -> None:
    lessons = wording.count(len(exported.lessons), "lesson")
    if not write:
        sys.stdout.buffer.write(exported.block.encode())
    elif exported.written:
        say(f"Wrote {lessons} to AGENTS.md.")
    else:
        say(f"AGENTS.md is up to date, with {lessons} of superclawd's.")
    if exported.kept:
        kept = wording.count(len(exported.kept), "lesson")
        warn(f"Kept in the block, though not in your store: {kept}.")
    if exported.from_workspace:
        warn(
            "From the workspace, for all who can read this repository: "
            f"{wording.count(exported.from_workspace, 'lesson')}. --tier repo leaves them out."
        )
    if omitted := exported.omitted:
        some = wording.some_of(omitted, _IDS_NAMED)
        warn(f"Left out for lack of room: {len(omitted):,} ({some}). Locked lessons go first.")
    if exported.unapproved:
        warn(f"Left out, as no person has approved them: {exported.unapproved:,} by assistants.")


def print_summary(report: Imported, profile: str, *, dry_run: bool = False) -> None:
    for source in report.sources:
        if source.preview:
            _print_preview(source)
    rows = [(source.name, _outcome(source, profile)) for source in report.sources]
    table(("File", "Result"), rows, wrapped=("File", "Result"))
    counts = {"updated": report.updated, "retired": report.retired, "skipped": report.skipped}
    rest = ", ".join(f"{number:,} {what}" for what, number in counts.items() if number)
    verb = "Would import" if dry_run else "Imported"
    say(f"{verb} {wording.count_memories(report.imported)}{f'; {rest}' if rest else ''}.")
    memory_text.redactions(report.redactions)
    if not dry_run:
        for other in sorted({each.profile for each in report.sources if each.imported} - {profile}):
            say(f"To see the profile {other}: superclawd switch-profile {other}", dim=True)


def _undo(
    invocation: Invocation, session: Session, paths: Sequence[Path], *, dry_run: bool, yes: bool
) -> None:
    def described(undone: Undone) -> str:
        files = wording.count(len(undone.files), "file")
        return f"{wording.count_memories(undone.forgotten)} from {files}"

    def render(undone: Undone) -> None:
        say(f"{'Would forget' if dry_run else 'Forgot'} {described(undone)}.")
        if undone.kept:
            say(f"Kept {undone.kept:,} that a person changed or another file also has.")

    undone = undo_import(session, paths, dry_run=True)
    if undone.files and not dry_run:
        invocation.require_consent(f"Forget {described(undone)}?", yes=yes)
        undone = undo_import(session, paths)
    invocation.finish(undone, render)


def _print_preview(source: SourceReport) -> None:
    shown = source.preview or []
    say(source.name, bold=True)
    for each in shown:
        anchors = f"  {', '.join(each.anchors)}" if each.anchors else ""
        echo(styled(f"  {each.title}"), styled(anchors, fg="cyan"))
    if more := sum(source.imported.values()) - len(shown):
        say(f"  and {more:,} more", dim=True)
    say()


def _outcome(source: SourceReport, profile: str) -> str:
    if source.problem:
        return Highlighted(f"⚠ skipped: {source.problem}")
    parts = [f"{number:,} to {tier}" for tier, number in source.imported.items()]
    parts += [f"{source.updated:,} updated"] if source.updated else []
    parts += [f"{source.retired:,} retired"] if source.retired else []
    parts += [f"{number:,} skipped ({reason})" for reason, number in source.skipped.items()]
    where = "" if source.profile == profile else f"profile {source.profile}: "
    return where + (", ".join(parts) or "no lessons of its own")


@contextmanager
def _stdin_as_file(paths: Sequence[Path]) -> Iterator[Sequence[Path]]:
    """Replace `-` with a temporary copy of stdin, as importers read a file more than once."""
    if _STDIN not in paths:
        yield paths
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "stdin.jsonl")
        _copy_stdin(copy)
        try:
            yield [copy if path == _STDIN else path for path in paths]
        except InvalidInput as error:
            raise InvalidInput(str(error).replace(str(copy), "stdin")) from None


def _copy_stdin(copy: Path) -> None:
    limit = limits.IMPORTED_FILE_BYTES
    try:
        with copy.open("wb") as file:
            while chunk := sys.stdin.buffer.read(_CHUNK_BYTES):
                if file.tell() + len(chunk) > limit:
                    raise InvalidInput(f"stdin is larger than the limit of {limit / 2**20:g} MB")
                file.write(chunk)
    except OSError as error:
        raise InvalidInput(f"cannot copy stdin to {copy.parent}: {error.strerror}") from None
