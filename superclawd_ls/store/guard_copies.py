"""What each channel is known to hold of guards, beside the store's own guards for it."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec.structs import astuple

from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.model.sharing import Channel, GuardCopy
from superclawd_ls.store.channels import AT_HOME
from superclawd_ls.store.profile import Store

_FIELDS = GuardCopy.__struct_fields__


class LocalGuard(NamedTuple):
    id: str
    memory_id: str
    successor_id: str | None  # of the memory that supersedes its own
    stored: StoredGuard | None  # None once it is removed


def is_on_a_remote(store: Store, path: str) -> bool:
    """Return whether any channel held this guard file at its last sync."""
    return bool(store.rows("SELECT 1 FROM guard_copies WHERE path = ? AND blob NOT NULL", [path]))


class GuardCopies:
    def __init__(self, store: Store, channel: Channel) -> None:
        self._store = store
        self._channel = channel

    def by_path(self) -> dict[str, GuardCopy]:
        rows = self._store.rows(
            f"SELECT {', '.join(_FIELDS)} FROM guard_copies WHERE channel = ? AND in_flight = 0",
            [self._channel.key],
        )
        fields = [dict(zip(_FIELDS, row, strict=True)) for row in rows]
        return {each.path: each for each in msgspec.convert(fields, list[GuardCopy], strict=False)}

    def put(self, copies: Iterable[GuardCopy], *, in_flight: bool = False) -> None:
        for copy in copies:
            self._store.rows(
                f"""INSERT OR REPLACE INTO guard_copies (channel, in_flight, {", ".join(_FIELDS)})
                VALUES (?, ?{", ?" * len(_FIELDS)})""",
                [self._channel.key, in_flight, *astuple(copy)],
            )

    def drop(self, path: str) -> None:
        self._store.rows(
            "DELETE FROM guard_copies WHERE channel = ? AND in_flight = 0 AND path = ?",
            [self._channel.key, path],
        )

    def local(self, guard_id: str | None = None) -> dict[str, LocalGuard]:
        """Return the guards of the channel's memories by id: all, or the one with this id.

        Removed ones are included, and those that live in a rule file are not.
        """
        rows = self._store.rows(
            f"""SELECT guards.id, memories.id, superseded_by, memory
            FROM guards CROSS JOIN memories ON memories.key = memory
            WHERE file IS NULL AND {AT_HOME} {"AND guards.id = :id" if guard_id else ""}
            ORDER BY guards.key""",
            {"tier": self._channel.tier, "home": self._channel.home, "id": guard_id},
        )
        live = self._store.guards.of_memories({row[3] for row in rows}, "")
        stored = {each.guard.id: each for each in live}
        return {row[0]: LocalGuard(row[0], row[1], row[2], stored.get(row[0])) for row in rows}
