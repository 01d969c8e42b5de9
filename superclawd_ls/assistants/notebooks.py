"""Jupyter notebooks. Guards see their cells, and not the JSON that holds them."""

from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct, field

from superclawd_ls.assistants.edits import current_text
from superclawd_ls.assistants.events import HookEvent
from superclawd_ls.model.tool_call import FileWrite


class _Cell(Struct):
    cell_type: str = "code"
    source: str | list[str] = ""
    id: str | None = None


class _CellLanguage(Struct):
    file_extension: str = ".py"


class _NotebookMetadata(Struct):
    language_info: _CellLanguage = field(default_factory=_CellLanguage)


class _Notebook(Struct):
    cells: list[_Cell] = []
    metadata: _NotebookMetadata = field(default_factory=_NotebookMetadata)


def as_cells(change: FileWrite) -> list[FileWrite]:
    """Return the change of a notebook's text as changes of its cells."""
    before, after = _notebook(change.before), _notebook(change.after)
    return _cell_changes(change.path, before, after)


def cell_edit(path: Path, event: HookEvent) -> list[FileWrite]:
    """Return what Claude Code's `NotebookEdit` changes."""
    before, wanted = _notebook(current_text(path)), event.argument("cell_id")
    mode, cells = event.argument("edit_mode") or "replace", list(before.cells)
    named = (at for at, cell in enumerate(cells) if wanted in (cell.id, f"cell-{at}", str(at)))
    at = next(named, None)
    old = cells.pop(at) if at is not None and mode != "insert" else _Cell()
    if mode != "delete":
        new = _Cell(event.argument("cell_type") or old.cell_type, event.argument("new_source"))
        cells.insert(0 if at is None else at + (mode == "insert"), new)
    return _cell_changes(path, before, _Notebook(cells, before.metadata))


def _notebook(text: str) -> _Notebook:
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=_Notebook)
    return _Notebook()


def _cell_changes(path: Path, before: _Notebook, after: _Notebook) -> list[FileWrite]:
    """Return one change for all the code cells, and one for the prose."""

    def joined(notebook: _Notebook, is_code: bool) -> str:
        cells = (cell for cell in notebook.cells if (cell.cell_type == "code") == is_code)
        return "".join("".join(cell.source) + "\n\n" for cell in cells)

    suffixes = {True: after.metadata.language_info.file_extension, False: ".md"}
    return [
        FileWrite(path, joined(before, is_code), joined(after, is_code), suffix)
        for is_code, suffix in suffixes.items()
    ]
