"""What was known of a shared memory when it was forgotten here, or moved to another tier."""

from superclawd_ls.model.record import digest
from superclawd_ls.model.sharing import Channel
from superclawd_ls.store.database import Database


class Departures:
    def __init__(self, database: Database, channel: Channel) -> None:
        self._database = database
        self._channel = channel.key

    def had_text(self, memory_id: str, text: str) -> bool:
        """Return whether the memory had this text when it was forgotten."""
        sql = "SELECT 1 FROM departures WHERE channel = ? AND id = ? AND digest = ?"
        return bool(self._database.rows(sql, [self._channel, memory_id, digest(text)]))

    def unseen_from(self, memory_id: str) -> int | None:
        """Return the first version of its file whose text arrived after it had left, if any."""
        sql = "SELECT unseen_from FROM departures WHERE channel = ? AND id = ?"
        version: int | None = self._database.value(sql, [self._channel, memory_id])
        return version

    def note_unseen(self, memory_id: str, version: int) -> None:
        self._database.rows(
            """INSERT INTO departures VALUES (?1, ?2, NULL, ?3)
            ON CONFLICT DO UPDATE SET unseen_from = coalesce(unseen_from, ?3)""",
            [self._channel, memory_id, version],
        )

    def drop(self, memory_id: str) -> None:
        sql = "DELETE FROM departures WHERE channel = ? AND id = ?"
        self._database.rows(sql, [self._channel, memory_id])
