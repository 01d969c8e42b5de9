"""What a team's policy needs: where it is in force, and which memories it holds back."""

import msgspec
from msgspec.structs import asdict, replace

from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import HeldChange
from superclawd_ls.store.database import Table, as_json

_CHANGE = msgspec.json.Decoder(HeldChange)


class PolicyTable(Table):
    def asks_for_review(self, clone: str) -> bool:
        """Return whether the clone's committed policy did, when it last synced."""
        return bool(self._database.rows("SELECT 1 FROM reviewing_clones WHERE clone = ?", [clone]))

    def set_asks_for_review(self, clone: str, asks: bool) -> None:
        add = "INSERT OR IGNORE INTO reviewing_clones VALUES (?)"
        self._database.rows(
            add if asks else "DELETE FROM reviewing_clones WHERE clone = ?", [clone]
        )

    def unapproved(self) -> tuple[int, ...]:
        """Return the keys of what teammates' assistants wrote, and no person has approved."""
        return tuple(self._database.column("SELECT memory FROM unapproved_arrivals"))

    def is_unapproved(self, key: int) -> bool:
        sql = "SELECT 1 FROM unapproved_arrivals WHERE memory = ?"
        return bool(self._database.rows(sql, [key]))

    def set_unapproved(self, key: int, is_unapproved: bool) -> None:
        add = "INSERT OR IGNORE INTO unapproved_arrivals VALUES (?)"
        remove = "DELETE FROM unapproved_arrivals WHERE memory = ?"
        self._database.rows(add if is_unapproved else remove, [key])

    def with_held_changes(self) -> tuple[int, ...]:
        return tuple(self._database.column("SELECT memory FROM held_changes"))

    def held_change(self, key: int) -> HeldChange | None:
        stored = self._database.value("SELECT change FROM held_changes WHERE memory = ?", [key])
        return self._decoded(_CHANGE, stored) if stored else None

    def set_held_change(self, key: int, change: HeldChange | None) -> None:
        self._database.rows("DELETE FROM held_changes WHERE memory = ?", [key])
        if change:
            self._database.rows("INSERT INTO held_changes VALUES (?, ?)", [key, as_json(change)])

    def as_received(self, record: Record) -> Record:
        """Return the record with the change that is held back from it, if there is one."""
        change = self.held_change(record.key)
        return replace(record, **asdict(change)) if change else record

    def approved_title(self, key: int) -> str | None:
        sql = "SELECT title FROM approved_titles WHERE memory = ?"
        title: str | None = self._database.value(sql, [key])
        return title

    def set_approved_title(self, key: int, title: str | None) -> None:
        self._database.rows("DELETE FROM approved_titles WHERE memory = ?", [key])
        if title:
            self._database.rows("INSERT INTO approved_titles VALUES (?, ?)", [key, title])
