"""What the gate knows: who agreed to a channel, where memories were written, what code may go."""

import hashlib
from collections.abc import Iterable, Mapping

import msgspec

from superclawd_ls.model.clones import Clone
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.sharing import Channel
from superclawd_ls.store.database import Database, Table, as_json

_PIN = msgspec.json.Decoder(Pin)


class Agreements(Table):
    def of(self, channel: Channel) -> list[Clone]:
        sql = "SELECT clone, remotes FROM agreements WHERE channel = ?"
        return [_clone(*row) for row in self._database.rows(sql, [channel.key])]

    def has_repository(self, channel: Channel, repository: str) -> bool:
        sql = "SELECT 1 FROM agreements WHERE channel = ? AND repository = ?"
        return bool(self._database.rows(sql, [channel.key, repository]))

    def put(self, channel: Channel, clone: Clone, repository: str) -> None:
        sql = "INSERT OR REPLACE INTO agreements VALUES (?, ?, ?, ?)"
        self._database.rows(sql, [channel.key, *_row(clone), repository])

    def clear(self, channel: Channel) -> None:
        self._database.rows(
            """DELETE FROM agreements WHERE channel = :key;
            DELETE FROM cleared_pins WHERE channel = :key;
            UPDATE channels SET predates_agreements = 0, cleared_through = 0 WHERE key = :key""",
            {"key": channel.key},
        )


class UnsentWrites(Table):
    """The clones in which each memory was written since it was last sent."""

    def of(self, key: int) -> list[Clone]:
        sql = "SELECT clone, remotes FROM unsent_writes WHERE memory = ?"
        return [_clone(*row) for row in self._database.rows(sql, [key])]

    def add(self, key: int, clone: Clone) -> None:
        sql = "INSERT OR IGNORE INTO unsent_writes VALUES (?, ?, ?)"
        self._database.rows(sql, [key, *_row(clone)])

    def put(self, key: int, clones: Iterable[Clone]) -> None:
        self._database.rows("DELETE FROM unsent_writes WHERE memory = ?", [key])
        for clone in clones:
            self.add(key, clone)


def outside_imports(database: Database) -> set[int]:
    """Return the keys of what 0.1.0 imported from outside, and nobody has chosen to share."""
    return set(
        database.column(
            """SELECT memory FROM outside_imports LEFT JOIN rule_files ON rule_files.key = file
            WHERE followed ->> '$.given.tier' IS NULL
                AND memory NOT IN (SELECT memory FROM verdicts WHERE verdict = 'approved')"""
        )
    )


class ClearedPins:
    """The form in which one channel may carry each version of a memory's pins."""

    def __init__(self, database: Database, channel: Channel) -> None:
        self._database = database
        self._channel = channel.key

    def of(self, key: int, versions: Iterable[Pin]) -> dict[Pin, Pin | None]:
        """Return the versions that were examined. One that has no such form yet maps to None."""
        sql = "SELECT digest, pin FROM cleared_pins WHERE memory = ? AND channel = ?"
        rows = dict(self._database.rows(sql, [key, self._channel]))
        digests = {version: _digest(version) for version in versions} if rows else {}
        return {
            version: rows[digest] and _PIN.decode(rows[digest])
            for version, digest in digests.items()
            if digest in rows
        }

    def put(self, key: int, forms: Mapping[Pin, Pin | None], latest: Iterable[Pin]) -> None:
        """Replace a memory's rows. `latest` are the versions that no later one has succeeded."""
        sql = "DELETE FROM cleared_pins WHERE memory = ? AND channel = ?"
        self._database.rows(sql, [key, self._channel])
        newest = set(latest)
        for version, form in forms.items():
            self._database.rows(
                "INSERT INTO cleared_pins SELECT key, ?, ?, ?, ? FROM memories WHERE key = ?",
                [self._channel, _digest(version), version in newest, form and as_json(form), key],
            )

    def uncleared(self, *, only_latest: bool = False) -> list[int]:
        """Return the keys of the memories that have a version with no form yet."""
        return self._database.column(
            """SELECT DISTINCT memory FROM cleared_pins INDEXED BY pins_not_cleared
            WHERE channel = ? AND pin IS NULL AND is_latest >= ?""",
            [self._channel, only_latest],
        )


def _digest(version: Pin) -> str:
    return hashlib.sha256(msgspec.json.encode(version)).hexdigest()[:32]


def _row(clone: Clone) -> tuple[str, str]:
    return clone.id, "\n".join(clone.remotes)


def _clone(clone_id: str, remotes: str) -> Clone:
    return Clone(clone_id, tuple(filter(None, remotes.split("\n"))))
