"""What happened to each memory."""

import msgspec

from superclawd_ls.model.record import HistoryEvent
from superclawd_ls.store.database import Database, NeedsRestoring, as_json

_EVENT = msgspec.json.Decoder(HistoryEvent)


class HistoryTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: int, event: HistoryEvent) -> None:
        self._database.rows(
            "INSERT INTO history (memory, event) VALUES (?, ?)", [key, as_json(event)]
        )

    def of(self, key: int) -> list[HistoryEvent]:
        """Oldest first."""
        events = self._database.column(
            "SELECT event FROM history WHERE memory = ? ORDER BY step", [key]
        )
        try:
            return [_EVENT.decode(event) for event in events]
        except (msgspec.DecodeError, TypeError) as error:
            raise NeedsRestoring(self._database.path) from error
