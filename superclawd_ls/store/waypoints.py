"""Where each checkout last found the code of each memory. See model/waypoint.py."""

from collections.abc import Iterable

import msgspec

from superclawd_ls.model.waypoint import Waypoint, WaypointsByPin
from superclawd_ls.store.database import Database, as_json

_WAYPOINTS = msgspec.json.Decoder(tuple[Waypoint, ...])


class WaypointTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def in_checkout(self, checkout: str) -> WaypointsByPin:
        rows = self._database.rows(
            "SELECT pin, found FROM waypoints WHERE checkout = ?", [checkout]
        )
        return {pin: _WAYPOINTS.decode(found) for pin, found in rows}

    def put(self, checkout: str, rows: Iterable[tuple[int, str, tuple[Waypoint, ...]]]) -> None:
        """Store them by memory key and pin, except for memories that were forgotten meanwhile."""
        self._database.rows(
            """INSERT OR REPLACE INTO waypoints
            SELECT memories.key, ?, given.value ->> 1, given.value -> 2
            FROM json_each(?) AS given JOIN memories ON memories.key = given.value ->> 0""",
            [checkout, as_json(list(rows))],
        )
