"""Reading a tool's event as the `ToolCall` that guards judge."""

import os
from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.assistants.adapters.base import Adapter
from superclawd_ls.assistants.events import PATCH_TOOL, Fields, HookEvent, text_in
from superclawd_ls.assistants.shell_commands import shell_changes
from superclawd_ls.model.tool_call import FileWrite, ToolCall
from superclawd_ls.system.deadline import OutOfTime
from superclawd_ls.system.logs import best_effort


def planned_call(adapter: Adapter, event: HookEvent, directory: Path) -> ToolCall:
    """Return what a call that is about to run would do."""
    folder, line = _folder(event, directory), _shell_line(adapter, event)
    changes: list[FileWrite] = []
    with best_effort("work out all that a call changes", OutOfTime):
        for change in shell_changes(line, folder) if line else _planned(adapter, event, folder):
            changes += _readable(change)
    return ToolCall(folder, line, tuple(changes))


def finished_call(adapter: Adapter, event: HookEvent, directory: Path) -> ToolCall:
    """Return what a call printed, and what it did if the client takes notes only afterwards."""
    folder, line = _folder(event, directory), _shell_line(adapter, event)
    output = event.output() if line else ""
    if adapter.takes_notes_before:
        return ToolCall(folder, output=output)
    if line:
        return planned_call(adapter, event, directory)._replace(output=output)
    if event.tool_name not in adapter.edit_tools or not (texts := adapter.edited_texts(event)):
        return ToolCall(folder)
    return ToolCall(folder, changes=tuple(_readable(FileWrite(_file(event.path, folder), *texts))))


def _planned(adapter: Adapter, event: HookEvent, folder: Path) -> Iterator[FileWrite]:
    if event.tool_name not in adapter.edit_tools:
        return
    from superclawd_ls.assistants import edits

    path = _file(event.path, folder)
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
            yield _replaced(adapter, _file(name, folder), given)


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
    after = edits.replaced(before, replacements, guess=adapter.mends_edits)
    return FileWrite(path) if after is None else FileWrite(path, before, after)


def _readable(change: FileWrite) -> list[FileWrite]:
    if change.path.suffix != ".ipynb" or change.cell_suffix:
        return [change]
    from superclawd_ls.assistants.notebooks import as_cells

    return as_cells(change)


def _shell_line(adapter: Adapter, event: HookEvent) -> str:
    return event.argument("command") if event.tool_name in adapter.shell_tools else ""


def _folder(event: HookEvent, directory: Path) -> Path:
    return directory / event.argument("dir_path")


def _file(name: str, folder: Path) -> Path:
    return folder / os.path.expanduser(name)  # noqa: PTH111
