"""Reading a tool's event as the `ToolCall` that guards judge."""

import os
from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.assistants.adapters.base import Adapter
from superclawd_ls.assistants.events import PATCH_TOOL, Fields, HookEvent, text_in
from superclawd_ls.model.tool_call import FileWrite, ToolCall
from superclawd_ls.system.deadline import OutOfTime
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.shell import ShellCommand, commands_in
from superclawd_ls.system.shell_files import files_written, files_written_by

_PATCH_START = "*** Begin Patch"


def planned_call(adapter: Adapter, event: HookEvent, directory: Path) -> ToolCall:
    """Return what a call that is about to run would do."""
    folder, line = _folder(event, directory), _shell_line(adapter, event)
    changes: list[FileWrite] = []
    with best_effort("work out all that a call changes", OutOfTime):
        planned = _shell_changes(line, folder) if line else _edit_changes(adapter, event, folder)
        for change in planned:
            changes += _for_guards(change)
    return ToolCall(folder, line, tuple(changes))


def finished_call(adapter: Adapter, event: HookEvent, directory: Path) -> ToolCall:
    """Return what a call printed, and what it did if the client could not be told beforehand."""
    folder, line = _folder(event, directory), _shell_line(adapter, event)
    output = event.output() if line else ""
    if adapter.takes_notes_before:
        return ToolCall(folder, output=output)
    if line:
        return planned_call(adapter, event, directory)._replace(output=output)
    if event.tool_name not in adapter.edit_tools or not (texts := adapter.edited_texts(event)):
        return ToolCall(folder)
    change = FileWrite(_absolute(event.path, folder), *texts)
    return ToolCall(folder, changes=tuple(_for_guards(change)))


def _edit_changes(adapter: Adapter, event: HookEvent, folder: Path) -> Iterator[FileWrite]:
    if event.tool_name not in adapter.edit_tools:
        return
    from superclawd_ls.assistants import edits

    path = _absolute(event.path, folder)
    if event.tool_name == PATCH_TOOL:
        from superclawd_ls.assistants.patches import patch_changes

        yield from patch_changes(event.argument("command"), folder)
    elif event.tool_name == "NotebookEdit":
        from superclawd_ls.assistants.notebooks import cell_edit

        yield from cell_edit(path, event)
    elif content := event.argument("content"):
        yield FileWrite(path, edits.current_text(path), content)
    else:
        for name, given in event.edits().items():
            yield _replaced(adapter, _absolute(name, folder), given)


def _replaced(adapter: Adapter, path: Path, given: list[Fields]) -> FileWrite:
    from superclawd_ls.assistants import edits

    replacements = (
        edits.Replacement(
            text_in(each, "old_string"),
            text_in(each, "new_string"),
            everywhere=adapter.replaces_all or bool(each.get("replace_all")),
        )
        for each in given
    )
    before = edits.current_text(path)
    after = edits.replaced(before, replacements, guess=adapter.guesses_edits)
    return FileWrite(path) if after is None else FileWrite(path, before, after)


def _shell_changes(line: str, folder: Path) -> Iterator[FileWrite]:
    """Yield the files that a line would write, with the text of a patch or a here-document."""
    for path in files_written_by(line):
        if not path.startswith("$"):  # a variable could lead anywhere
            yield FileWrite(_absolute(path, folder))
    if "<<" in line or _PATCH_START in line:
        commands = commands_in(line)
        for command in commands:
            if command.program in ("apply_patch", "applypatch"):
                yield from _patched(command, commands, folder)
            elif command.words in (("cat",), ("cat", "-")) or command.program == "tee":
                yield from _filled(command, folder)


def _patched(
    command: ShellCommand, commands: list[ShellCommand], folder: Path
) -> Iterator[FileWrite]:
    from superclawd_ls.assistants.patches import patch_changes

    for source in (command, *commands):  # another command may pipe the patch to it
        for text in (*source.words, *(target for _, target in source.redirects)):
            if text.lstrip().startswith(_PATCH_START):
                return patch_changes(text, _absolute(command.folder, folder))
    return iter(())


def _filled(command: ShellCommand, folder: Path) -> Iterator[FileWrite]:
    """Yield the files that `cat` or `tee` fills from a here-document."""
    from superclawd_ls.assistants.edits import current_text

    given = dict(command.redirects)
    appends = ">>" in given or not {"-a", "--append"}.isdisjoint(command.words)
    if text := given.get("<<") or given.get("<<<"):
        for name in files_written(command):
            if not name.startswith("$"):
                before = current_text(path := _absolute(name, folder))
                yield FileWrite(path, before, before + text if appends else text)


def _for_guards(change: FileWrite) -> list[FileWrite]:
    """Return the change itself, or for a notebook the changes to its cells."""
    if change.path.suffix != ".ipynb" or change.cell_suffix:
        return [change]
    from superclawd_ls.assistants.notebooks import as_cells

    return as_cells(change)


def _shell_line(adapter: Adapter, event: HookEvent) -> str:
    return event.argument("command") if event.tool_name in adapter.shell_tools else ""


def _folder(event: HookEvent, directory: Path) -> Path:
    return directory / event.argument("dir_path")


def _absolute(name: str, folder: Path) -> Path:
    return folder / os.path.expanduser(name)  # noqa: PTH111
