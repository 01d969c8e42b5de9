"""Detecting garbled rows, and copying the readable ones out of a damaged database."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import apsw
import msgspec

from superclawd_ls.model.guard import Guard, GuardClearance
from superclawd_ls.model.record import HistoryEvent, digest
from superclawd_ls.model.sharing import HeldChange, Overrule
from superclawd_ls.store.database import Database
from superclawd_ls.store.memories import JSON_COLUMNS

_Row = Mapping[str, Any]

UNREADABLE = (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError)

_ROOT_PAGE = "SELECT rootpage FROM sqlite_schema WHERE name = ?"
_ROWS_SKIPPED = 20_000  # consecutive unreadable rows, before the rest of a table is given up


class Salvage:
    """Fills `target` from `damaged`, and any gaps from `backup`. All need the same schema.

    Rows are read by rowid, so no table of a restorable database may be WITHOUT ROWID.
    """

    def __init__(
        self,
        target: apsw.Connection,
        damaged: apsw.Connection,
        backup: apsw.Connection | None,
    ) -> None:
        self.gaps: set[str] = set()  # the tables that could not be read in full
        self.read: Counter[str] = Counter()  # rows from the damaged one, by table
        self.filled: Counter[str] = Counter()  # rows from the backup
        self._target = target
        self._damaged = damaged
        self._backup = backup

    def run(self, leave_out: Sequence[str]) -> None:
        for table in tables_of(self._target):
            self._target.execute(f"DELETE FROM {table}")  # what a migration put there
            if table not in leave_out:
                self._fill(table)

    def _fill(self, table: str) -> None:
        columns = [row[1] for row in self._target.execute(f"PRAGMA table_info({table})")]
        names = ", ".join(columns)
        insert = f"INSERT INTO {table} ({names}) VALUES (:{', :'.join(columns)})"
        for values in self._readable(table, names):
            row = dict(zip(columns, values, strict=True))
            if is_intact(table, row) and self._insert(insert, row):
                self.read[table] += 1
            else:
                self.gaps.add(table)
        if self._has_bad_pages(table):
            self.gaps.add(table)
        # Only a table with gaps uses the backup, which also has rows that were since deleted.
        if self._backup and table in self.gaps:
            for values in self._backup.execute(f"SELECT {names} FROM {table}"):
                self.filled[table] += self._insert(insert, dict(zip(columns, values, strict=True)))

    def _insert(self, insert: str, row: _Row) -> bool:
        try:
            self._target.execute(insert, row)
        except (apsw.ConstraintError, apsw.MismatchError):
            return False
        return True

    def _readable(self, table: str, names: str) -> Iterator[Sequence[Any]]:
        """Yield the rows that can be read. After a damaged page, the scan resumes further on."""
        sql = f"SELECT rowid, {names} FROM {table} NOT INDEXED WHERE rowid >= ? ORDER BY rowid"
        start = skipped = 0
        while skipped < _ROWS_SKIPPED:
            try:
                for rowid, *values in self._damaged.execute(sql, [start]):
                    yield values
                    start, skipped = max(start, min(rowid, start + _ROWS_SKIPPED) + 1), 0
                return
            except UNREADABLE:
                self.gaps.add(table)
                start, skipped = start + 1, skipped + 1

    def _has_bad_pages(self, table: str) -> bool:
        """Return whether the table's own pages are damaged, which can hide rows silently."""
        with suppress(*UNREADABLE):
            root = self._damaged.execute(_ROOT_PAGE, [table]).get
            for (problem,) in self._damaged.execute(f"PRAGMA integrity_check({table})"):
                if f"Tree {root} " in problem or "Fragmentation" in problem:
                    return True
        return False


def tables_of(connection: apsw.Connection) -> list[str]:
    """Return the table names, except SQLite's own and those of a full-text index."""
    sql = """SELECT name FROM pragma_table_list
        WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'"""
    return [name for (name,) in connection.execute(sql)]


def drop_orphans(connection: apsw.Connection) -> None:
    """Delete the rows that refer to a row which was lost."""
    while orphans := connection.execute("PRAGMA foreign_key_check").fetchall():
        for table, rowid, *_ in orphans:
            connection.execute(f"DELETE FROM {table} WHERE rowid = ?", [rowid])


_JSON_BY_TABLE: dict[str, dict[str, type]] = {
    "memories": JSON_COLUMNS,
    "history": {"event": HistoryEvent},
    "log_entries": {"event": HistoryEvent},
    "overrules": {"overrule": Overrule},
    "held_changes": {"change": HeldChange},
    "guards": {"guard": Guard, "clearance": GuardClearance},
}


def is_intact(table: str, row: Mapping[str, Any]) -> bool:
    """Return whether a row's JSON parses and a memory's text matches its digest."""
    try:
        for column, shape in _JSON_BY_TABLE.get(table, {}).items():
            if row[column] is not None:
                msgspec.json.decode(row[column], type=shape)
        return table != "memories" or digest(row["text"]) == row["digest"]
    except (msgspec.DecodeError, TypeError):
        return False


def has_garbled_rows(store: Database) -> bool:
    """Return whether any row has damage inside it, which SQLite's own check cannot see."""
    for table in _JSON_BY_TABLE:
        sql = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 500"
        names, after = store.column("SELECT name FROM pragma_table_info(?)", [table]), 0
        while page := store.rows(sql, [after]):
            rows = (dict(zip(names, values, strict=True)) for _, *values in page)
            if not all(is_intact(table, row) for row in rows):
                return True
            after = page[-1][0]
    return False
