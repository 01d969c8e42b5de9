"""Sittings: runs of saves from one open page, which count as one edit in a memory's history."""

from superclawd_ls.model.record import Record
from superclawd_ls.store.database import Table

_PAUSE_SECONDS = 600  # a longer one ends the sitting


class Sittings(Table):
    def continues(self, record: Record, name: str, now: float) -> bool:
        """Return whether the memory's latest change was a recent save of this sitting."""
        return bool(
            self._database.rows(
                """SELECT 1 FROM sittings
                WHERE memory = ? AND name = ? AND revision = ? AND abs(saved_at - ?) < ?""",
                [record.key, name, record.revision, now, _PAUSE_SECONDS],
            )
        )

    def note_save(self, record: Record, name: str, now: float) -> None:
        self._database.rows(
            """DELETE FROM sittings WHERE abs(saved_at - :now) >= :pause;
            INSERT OR REPLACE INTO sittings VALUES (:key, :name, :revision, :now)""",
            {
                "key": record.key,
                "name": name,
                "revision": record.revision,
                "now": now,
                "pause": _PAUSE_SECONDS,
            },
        )

    def any_saved_within(self, seconds: float, now: float) -> bool:
        sql = "SELECT 1 FROM sittings WHERE abs(saved_at - ?) < ?"
        return bool(self._database.rows(sql, [now, seconds]))
