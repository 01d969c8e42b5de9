"""What doubt is worked out from: each lesson's basis, and the latest inquiry into it."""

from collections.abc import Iterable, Mapping

import msgspec

from superclawd_ls.model.doubt import Basis, Inquiry
from superclawd_ls.store.database import Database, as_json

_BASIS = msgspec.json.Decoder(Basis)
_INQUIRY = msgspec.json.Decoder(Inquiry)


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

    def inquiries(self, checkout: str, keys: Iterable[int]) -> dict[int, Inquiry]:
        rows = self._database.rows(
            """SELECT memory, inquiry FROM inquiries
            WHERE checkout = ? AND memory IN (SELECT value FROM json_each(?))""",
            [checkout, as_json(list(keys))],
        )
        return {key: _INQUIRY.decode(inquiry) for key, inquiry in rows}

    def put_inquiries(self, checkout: str, inquiries: Mapping[int, Inquiry]) -> None:
        """Store them, except for memories that were forgotten meanwhile."""
        self._database.rows(
            """INSERT OR REPLACE INTO inquiries SELECT memories.key, ?, given.value -> 1
            FROM json_each(?) AS given JOIN memories ON memories.key = given.value ->> 0""",
            [checkout, as_json(list(inquiries.items()))],
        )
