"""What doubt is worked out from: each lesson's basis, latest inquiry, and watch on its names."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from superclawd_ls.model.doubt import Basis, Inquiry, NameWatch
from superclawd_ls.store.database import Database, as_json

_BASIS = msgspec.json.Decoder(Basis)
_INQUIRY = msgspec.json.Decoder(Inquiry)
_WATCH = msgspec.json.Decoder(NameWatch)


class Doubts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def bases(self, keys: Iterable[int]) -> dict[int, Basis]:
        rows = self._database.rows(
            "SELECT memory, basis FROM bases WHERE memory IN (SELECT value FROM json_each(?))",
            [as_json(list(keys))],
        )
        return {key: _BASIS.decode(basis) for key, basis in rows}

    def put_basis(self, key: int, basis: Basis) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO bases SELECT key, ? FROM memories WHERE key = ?",
            [as_json(basis), key],
        )
        self.drop_inquiries(key)

    def drop_inquiries(self, key: int) -> None:
        self._database.rows("DELETE FROM inquiries WHERE memory = ?", [key])
        self._database.rows("DELETE FROM name_watches WHERE memory = ?", [key])

    def inquiries(self, checkout: str, keys: Iterable[int]) -> dict[int, Inquiry]:
        rows = self._read("inquiries", "inquiry", checkout, keys)
        return {key: _INQUIRY.decode(inquiry) for key, inquiry in rows}

    def put_inquiries(self, checkout: str, inquiries: Mapping[int, Inquiry]) -> None:
        self._put("inquiries", checkout, inquiries)

    def watches(self, checkout: str, keys: Iterable[int]) -> dict[int, NameWatch]:
        rows = self._read("name_watches", "watch", checkout, keys)
        return {key: _WATCH.decode(watch) for key, watch in rows}

    def put_watches(self, checkout: str, watches: Mapping[int, NameWatch]) -> None:
        self._put("name_watches", checkout, watches)

    def _read(
        self, table: str, column: str, checkout: str, keys: Iterable[int]
    ) -> list[tuple[Any, ...]]:
        return self._database.rows(
            f"""SELECT memory, {column} FROM {table}
            WHERE checkout = ? AND memory IN (SELECT value FROM json_each(?))""",
            [checkout, as_json(list(keys))],
        )

    def _put(self, table: str, checkout: str, values: Mapping[int, msgspec.Struct]) -> None:
        """Store values by memory key, except for memories that were forgotten meanwhile."""
        self._database.rows(
            f"""INSERT OR REPLACE INTO {table} SELECT memories.key, ?, given.value -> 1
            FROM json_each(?) AS given JOIN memories ON memories.key = given.value ->> 0""",
            [checkout, as_json(list(values.items()))],
        )
