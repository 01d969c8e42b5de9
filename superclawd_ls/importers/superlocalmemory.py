"""Finds SuperLocalMemory 2 stores, and converts their rows to import entries."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, tzinfo
from pathlib import Path
from typing import Any, NamedTuple

from superclawd_ls.importers.values import to_tags, to_time
from superclawd_ls.model import limits
from superclawd_ls.model.entry import ImportEntry
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import KINDS

_STORE = "memory.db"
DEFAULT_PROFILE = "default"
_COMPACTED = "[COMPACTED]"


class ImportedRow(NamedTuple):
    entry: ImportEntry
    profile: str
    project_path: str | None
    project_name: str | None


def default_folder() -> Path:
    return Path.home() / ".claude-memory"


def find_stores(path: Path) -> list[tuple[Path, str]]:
    """Return each database at or under `path`, with the profile for rows that name none."""
    if path.is_dir():
        paths = [path / _STORE, *sorted(path.glob(f"profiles/*/{_STORE}"))]
    else:
        paths = [path] if path.suffix.lower() in (".db", ".sqlite", ".sqlite3") else []
    return [
        (each, each.parent.name if each.parent.parent.name == "profiles" else DEFAULT_PROFILE)
        for each in paths
        if each.is_file()
    ]


class RowReader:
    """Converts the rows of one database."""

    def __init__(self, database: Path, profile: str) -> None:
        self._profile = profile
        self._cold_storage = database.parent / "cold-storage"
        self._cold: dict[object, str] | None = None

    def read(self, row: Mapping[str, Any]) -> ImportedRow:
        """Convert a row. Its `original` key holds its text from the archive table, if any."""
        if row.get("lifecycle_state") == "tombstoned":
            raise InvalidInput("deleted in SuperLocalMemory")
        project_path, project_name = _text(row.get("project_path")), _text(row.get("project_name"))
        project = project_name or re.split(r"[\\/]", (project_path or "").rstrip("\\/"))[-1]
        tags = to_tags(row.get("tags") or [])
        by_assistant = str(row.get("created_by") or "").startswith(("mcp", "a2a"))
        summary = _text(row.get("summary")) or ""
        entry = ImportEntry(
            text=self._whole_text(row),
            title=summary if 0 < len(summary) <= limits.TITLE_CHARS else None,
            kind=next((kind for kind in KINDS if kind in tags and kind != "role"), "fact"),
            tier=None if row.get("access_level") in (None, "public") else "private",
            tags=tags,
            origin="assistant" if by_assistant else "human",
            source=f"SuperLocalMemory #{row.get('id')}" + (f" ({project})" if project else ""),
            created_at=_time(row.get("created_at"), UTC),
            last_used_at=_time(row.get("last_accessed"), None),
        )
        # In a per-profile store this column may just hold its default, so the folder's name wins.
        named = _text(row.get("profile")) if self._profile == DEFAULT_PROFILE else None
        return ImportedRow(
            entry, _profile_name(named or self._profile), project_path, project or None
        )

    def _whole_text(self, row: Mapping[str, Any]) -> str:
        content = _text(row.get("content")) or ""
        if row.get("tier") in (None, 1) and not content.startswith(_COMPACTED):
            return content
        if original := _text(row.get("original")):
            return original
        if self._cold is None:
            self._cold = dict(self._read_cold_storage())
        return self._cold.get(row.get("id")) or _from_summary(content)

    def _read_cold_storage(self) -> Iterator[tuple[object, str]]:
        for path in sorted(self._cold_storage.glob("archive-*.json.gz")):
            try:
                with gzip.open(path) as file:
                    items = json.loads(file.read(limits.IMPORTED_FILE_BYTES))
                texts = [(item["id"], _text(item.get("full_content"))) for item in items]
            except (OSError, EOFError, zlib.error, ValueError, TypeError, KeyError) as error:
                raise InvalidInput(f"its original may be in {path}, which is damaged") from error
            yield from ((number, text) for number, text in texts if text)


def _from_summary(content: str) -> str:
    """Return the text of a compressed row, whose JSON holds a summary, excerpts or bullets."""
    with suppress(ValueError, RecursionError):
        if isinstance(parts := json.loads(content), dict):
            lists = (parts.get(key) for key in ("excerpts", "bullets"))
            points = [f"- {point}" for each in lists if isinstance(each, list) for point in each]
            return "\n".join([str(parts.get("summary") or ""), *points]).strip() or content
    return content


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return None if value is None else str(value).strip() or None


def _time(value: object, zone: tzinfo | None) -> float | None:
    """Return None for a bad date, so that the memory is still imported."""
    with suppress(InvalidInput):
        return to_time(value, zone)
    return None


def _profile_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).lstrip(".-")[:64] or DEFAULT_PROFILE
