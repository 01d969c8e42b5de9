"""Chooses the reader for a file, and the files to import from a folder."""

import re
from pathlib import Path
from typing import Literal, NamedTuple

from superclawd_ls.importers import mcp_memory, rule_files, superlocalmemory
from superclawd_ls.importers.decision_records import is_index_or_template
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.system.locations import Location, real_path
from superclawd_ls.system.text_files import read_chunks

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_PROSE_SUFFIXES = (".txt", ".rst", "")
_STARTS_AS_JSON = re.compile(r"\s*(?:\{|\[\s*[{\]])")
_SQLITE = b"SQLite format 3\0"


class DataFile(NamedTuple):
    format: Literal["jsonl", "mcp-memory", "superlocalmemory"]
    path: Path
    profile: str | None = None  # for SuperLocalMemory rows that name no profile
    is_private: bool = False  # the default for entries that name no tier


Readable = RuleFile | DataFile


class FolderContents(NamedTuple):
    files: list[Readable]
    other_projects: set[Path]  # Claude Code project folders that were skipped
    clutter: list[Path]  # files in a tool's folder that are no rules or memories


def in_folder(folder: Path, location: Location) -> FolderContents:
    if stores := superlocalmemory.find_stores(folder):
        return FolderContents([DataFile("superlocalmemory", *each) for each in stores], set(), [])
    folder, root, found = real_path(folder), location.root, FolderContents([], set(), [])
    notes = rule_files.auto_memory_folder(location.main_folder)
    allowed = root if folder.is_relative_to(root) else folder
    for name in rule_files.walk(folder):
        path = folder / name
        is_readable = _is_markdown(path) or _holds_memories(path)
        if not is_readable or is_index_or_template(path.as_posix()):
            continue
        if rule_files.is_tool_clutter(folder, name) and not path.is_relative_to(notes):
            found.clutter.append(path)
            continue
        if project := rule_files.project_around(path):
            if not path.is_relative_to(project / "memory"):  # a conversation's transcript
                continue
            own = rule_files.project_folder(project.parent, location.main_folder)
            if project != own and not folder.is_relative_to(project):
                found.other_projects.add(project)
                continue
        if _is_markdown(path):
            found.files.append(_markdown(path, root))
        elif real_path(path).is_relative_to(allowed):
            found.files.append(_json(path, root)._replace(is_private=allowed != root))
    return found


def of_file(path: Path, root: Path) -> Readable:
    """Detect a file's format from its name, or else from its first bytes."""
    if _is_markdown(path):
        _first_chunk(path)  # raises if it is not text
        return _markdown(path, root)
    if stores := superlocalmemory.find_stores(path):
        return DataFile("superlocalmemory", *stores[0])
    if _is_database(path):
        return DataFile("superlocalmemory", path, superlocalmemory.DEFAULT_PROFILE)
    if path.suffix.lower() in _JSON_SUFFIXES or _STARTS_AS_JSON.match(_first_chunk(path)):
        return _json(path, root)
    if path.suffix.lower() in _PROSE_SUFFIXES:
        return _markdown(path, root)
    raise InvalidInput(f"{path} is not Markdown, JSON Lines or a SuperLocalMemory 2 store")


def _is_markdown(path: Path) -> bool:
    is_rule = rule_files.describe_name(path.as_posix()).format != "markdown"
    return is_rule or path.suffix.lower() in rule_files.MARKDOWN_SUFFIXES


def _holds_memories(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson") or path.name == "memory.json"


def _markdown(path: Path, root: Path) -> RuleFile:
    file = rule_files.describe(path, root)
    # A copy of Claude Code's auto memory is recognised by its index file.
    is_copy = file.format == "markdown" and not file.is_inside
    if is_copy and (path.parent / "MEMORY.md").is_file():
        return rule_files.as_auto_memory(file.name)
    return file


def _json(path: Path, root: Path) -> DataFile:
    if mcp_memory.is_graph(path):
        return DataFile("mcp-memory", path, is_private=not real_path(path).is_relative_to(root))
    return DataFile("jsonl", path)


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


def _first_chunk(path: Path) -> str:
    """Return the start of a file. Raise InvalidInput if it is missing or is not text."""
    return next(read_chunks(path), "")
