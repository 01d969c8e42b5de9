"""The usage meter's ledger. It has a file of its own, so that a read never waits for the store."""

from pathlib import Path
from typing import NamedTuple

from superclawd_ls.store.database import Database

FILE_NAME = "usage.db"


class Charge(NamedTuple):
    at: float
    profile: str
    repository: str
    memories: int
    cents: int


class Ledger(Database):
    def __init__(self, home: Path) -> None:
        super().__init__(home / FILE_NAME, "usage")

    def add(self, charge: Charge) -> None:
        with self.write():
            self.rows("INSERT INTO charges VALUES (?, ?, ?, ?, ?)", charge)

    def totals(self) -> tuple[int, int]:
        """Return the number of calls and their cost in cents."""
        calls, cents = self.rows("SELECT count(*), coalesce(sum(cents), 0) FROM charges")[0]
        return calls, cents

    def latest(self, limit: int) -> list[Charge]:
        rows = self.rows("SELECT * FROM charges ORDER BY rowid DESC LIMIT ?", [limit])
        return [Charge(*row) for row in rows]
