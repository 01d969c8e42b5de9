"""Finding damage inside a row, which SQLite's integrity check cannot see."""

from collections.abc import Mapping
from typing import Any

import msgspec

from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import HistoryEvent, digest
from superclawd_ls.store.database import Database

_JSON_COLUMNS: dict[str, dict[str, type]] = {
    "memories": {"tags": tuple[str, ...], "pins": tuple[Pin, ...]},
    "history": {"event": HistoryEvent},
}


def is_intact(table: str, row: Mapping[str, Any]) -> bool:
    """SQLite has no checksums, but a memory carries a digest of its text."""
    try:
        for column, shape in _JSON_COLUMNS.get(table, {}).items():
            msgspec.json.decode(row[column], type=shape)
        return table != "memories" or digest(row["text"]) == row["digest"]
    except (msgspec.DecodeError, TypeError):
        return False


def has_garbled_rows(store: Database) -> bool:
    for table in _JSON_COLUMNS:
        sql = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 500"
        names, after = store.column("SELECT name FROM pragma_table_info(?)", [table]), 0
        while page := store.rows(sql, [after]):
            rows = (dict(zip(names, values, strict=True)) for _, *values in page)
            if not all(is_intact(table, row) for row in rows):
                return True
            after = page[-1][0]
    return False
