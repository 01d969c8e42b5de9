"""Each memory's embedding as float32 bytes, stored for each model."""

import importlib.util
from collections.abc import Iterable, Iterator
from pathlib import Path

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Database, as_json
from superclawd_ls.store.scope_sql import in_scope

_PAGE = 500


class Vectors:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, record: Record, model: str, vector: bytes) -> None:
        """Store a vector, unless the memory was edited or forgotten while it was computed."""
        self._database.rows(
            """INSERT OR IGNORE INTO vectors (memory, model, vector)
            SELECT key, ?, ? FROM memories WHERE key = ? AND text = ? AND title IS ?""",
            [model, vector, record.key, record.text, record.title],
        )

    def by_keys(self, model: str, keys: Iterable[int]) -> dict[int, bytes]:
        rows = self._database.rows(
            """SELECT memory, vector FROM vectors
            WHERE model = ? AND memory IN (SELECT value FROM json_each(?))""",
            [model, as_json(list(keys))],
        )
        return dict(rows)

    def pages_since(self, model: str, serial: int) -> Iterator[list[tuple[int, int, bytes]]]:
        """Yield pages of (serial, key, vector), in the order in which they were stored."""
        while page := self._database.rows(
            """SELECT serial, memory, vector FROM vectors
            WHERE serial > ? AND +model = ? ORDER BY serial LIMIT ?""",
            [serial, model, _PAGE],
        ):
            yield page
            serial = page[-1][0]

    def missing(self, model: str, changed_since: int = 0) -> list[int]:
        """Return the keys of the memories that have no vector yet, newest first."""
        return self._database.column(
            """SELECT key FROM memories WHERE change > ? AND NOT EXISTS (
                SELECT 1 FROM vectors WHERE memory = key AND model = ?)
            ORDER BY change DESC""",
            [changed_since, model],
        )

    def nearest(self, scope: Scope, model: str, vector: bytes, limit: int) -> list[int]:
        self._load_sqlite_vec()
        condition, bindings = in_scope(scope)
        return self._database.column(
            f"""SELECT key FROM memories CROSS JOIN vectors ON memory = key AND model = :model
            WHERE {condition} ORDER BY vec_distance_cosine(vector, :vector) LIMIT :limit""",
            bindings | {"model": model, "vector": vector, "limit": limit},
        )

    def clear(self) -> None:
        self._database.rows("DELETE FROM vectors")

    def _load_sqlite_vec(self) -> None:
        if self._database.value("SELECT 1 FROM pragma_function_list WHERE name = 'vec_version'"):
            return
        # Only the extension's file is needed, not the Python package around it.
        package = importlib.util.find_spec("sqlite_vec")
        if package is None or package.origin is None:
            raise StoreError("sqlite-vec is missing; reinstall superclawd-ls")
        connection = self._database.connection
        connection.enable_load_extension(True)
        connection.load_extension(str(Path(package.origin).with_name("vec0")))
        connection.enable_load_extension(False)
