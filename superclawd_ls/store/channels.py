"""The remotes that this profile shares with, and what each is known to hold."""

from collections.abc import Iterable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple

from superclawd_ls.model.memory import Tier
from superclawd_ls.model.sharing import Channel, RemoteCopy, Skipped
from superclawd_ls.store.database import Table, as_json

T = TypeVar("T", bound=msgspec.Struct)
_COPY = ", ".join(RemoteCopy.__struct_fields__)
AT_HOME = """memories.tier = :tier AND :home = CASE :tier
    WHEN 'repo' THEN memories.repo WHEN 'private' THEN '' ELSE memories.workspace END"""


class Channels(Table):
    def find(self, tier: Tier, home: str | None) -> Channel | None:
        """Return the channel for this tier and home, even if it is switched off."""
        return next(iter(self._select("tier = ? AND home = ?", tier, home)), None)

    def enabled(self) -> list[Channel]:
        return self._select("enabled")

    def were_ever_used(self) -> bool:
        return bool(self._database.rows("SELECT 1 FROM channels LIMIT 1"))

    def reread(self, channel: Channel) -> Channel:
        return self._select("key = ?", channel.key)[0]

    def switch_on(self, channel: Channel) -> None:
        """Add or enable a channel. An existing one keeps its sync state."""
        self._database.rows(
            """INSERT INTO channels (tier, home, url, ref, receive_only, enabled)
            VALUES (?, ?, ?, ?, ?, 1)
            ON CONFLICT DO UPDATE SET url = excluded.url, ref = excluded.ref, enabled = 1,
                receive_only = excluded.receive_only, failures = 0, error = NULL, notice = NULL""",
            [channel.tier, channel.home, channel.url, channel.ref, channel.receive_only],
        )
        self._count_change()

    def start_over(self, channel: Channel) -> None:
        """Reset the channel's sync state, as if the remote were empty."""
        self._database.rows(
            """UPDATE channels SET tip = NULL, guard_tip = NULL, sending = NULL, synced_at = NULL
            WHERE key = :key;
            DELETE FROM guard_copies WHERE channel = :key AND base IS NULL;
            UPDATE guard_copies SET blob = NULL, resend = 1, problem = NULL WHERE channel = :key;
            UPDATE copies SET path = NULL, resend = 1 WHERE channel = :key;
            DELETE FROM skipped_files WHERE channel = :key""",
            {"key": channel.key},
        )

    def update(self, channel: Channel, **fields: Any) -> None:
        if "queued" in fields:
            fields["queued"] = as_json(fields["queued"])
        assignments = ", ".join(f"{name} = :{name}" for name in fields)
        self._database.rows(
            f"UPDATE channels SET {assignments} WHERE key = :key", fields | {"key": channel.key}
        )

    def members(self, channel: Channel) -> list[int]:
        """Return the keys of the memories that belong on the channel."""
        return self._database.column(
            f"SELECT key FROM memories WHERE {AT_HOME} ORDER BY key",
            {"tier": channel.tier, "home": channel.home},
        )

    def touched(self, channel: Channel) -> list[str]:
        """Return the ids of the memories that may have changed on, or left, the channel."""
        # A plain UNION would tempt the planner to walk every id in order.
        return self._database.column(
            f"""WITH changed (id) AS (
                SELECT id FROM memories WHERE change > :change
                UNION ALL SELECT id FROM forgotten WHERE change > :change
                UNION ALL SELECT value FROM json_each(:queued)
                UNION ALL SELECT id FROM copies INDEXED BY copies_to_resend
                    WHERE channel = :key AND resend
            ), affected (id) AS (
                SELECT id FROM changed
                UNION ALL SELECT id FROM memories WHERE superseded_by IN changed
            )
            SELECT DISTINCT id FROM affected
            WHERE EXISTS (SELECT 1 FROM memories WHERE id = affected.id AND {AT_HOME})
                OR EXISTS (SELECT 1 FROM copies
                    WHERE channel = :key AND in_flight = 0 AND id = affected.id)""",
            {
                "key": channel.key,
                "tier": channel.tier,
                "home": channel.home,
                "change": channel.change,
                "queued": as_json(channel.queued),
            },
        )

    def copy(self, channel: Channel, memory_id: str) -> RemoteCopy | None:
        return self._copy("channel = ? AND in_flight = 0 AND id = ?", channel.key, memory_id)

    def copy_at(self, channel: Channel, path: str) -> RemoteCopy | None:
        return self._copy("+channel = ? AND +in_flight = 0 AND path = ?", channel.key, path)

    def is_known(self, memory_id: str) -> bool:
        """Return whether this id has been synced with any remote."""
        sql = "SELECT 1 FROM copies WHERE id = ? AND +in_flight = 0"
        return bool(self._database.rows(sql, [memory_id]))

    def paths(self, channel: Channel) -> list[str]:
        return self._database.column(
            "SELECT path FROM copies WHERE channel = ? AND in_flight = 0 AND path NOT NULL",
            [channel.key],
        )

    def put_copy(self, channel: Channel, copy: RemoteCopy, *, in_flight: bool = False) -> None:
        # A memory that was forgotten a moment ago must not get its text back here.
        self._database.rows(
            f"""INSERT OR REPLACE INTO copies (channel, in_flight, {_COPY})
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, (SELECT ?8 FROM memories WHERE id = ?3))""",
            [channel.key, in_flight, *astuple(copy)],
        )

    def drop_copy(self, channel: Channel, memory_id: str) -> None:
        self._database.rows(
            "DELETE FROM copies WHERE channel = ? AND in_flight = 0 AND id = ?",
            [channel.key, memory_id],
        )

    def resend_missing(self, channel: Channel) -> None:
        self._database.rows(
            """UPDATE copies SET resend = 1 WHERE channel = :key AND path IS NULL;
            UPDATE guard_copies SET resend = 1 WHERE channel = :key AND blob IS NULL""",
            {"key": channel.key},
        )

    def begin_push(
        self, channel: Channel, commit: str | None, copies: Iterable[RemoteCopy] = ()
    ) -> None:
        """Record what a push is about to send, replacing any earlier unconfirmed push."""
        for table in ("copies", "guard_copies"):
            self._database.rows(
                f"DELETE FROM {table} WHERE channel = ? AND in_flight", [channel.key]
            )
        for copy in copies:
            self.put_copy(channel, copy, in_flight=True)
        self.update(channel, sending=commit)

    def finish_push(self, channel: Channel) -> None:
        """Record that the push arrived: its commit is the tip, and its copies are current."""
        self._database.rows(
            """DELETE FROM unsent_writes WHERE memory IN (
                SELECT memories.key FROM copies JOIN memories USING (id), channels
                WHERE channels.key = :key AND channel = :key AND in_flight = 1 AND NOT gone
                    AND memories.change <= channels.change);
            UPDATE OR REPLACE guard_copies SET in_flight = 0 WHERE channel = :key AND in_flight = 1;
            UPDATE channels SET guard_tip = sending WHERE key = :key AND guard_tip IS tip
                -- The push may have made room for a guard that was skipped.
                AND NOT EXISTS (SELECT 1 FROM guard_copies
                    WHERE channel = :key AND problem NOT NULL);
            UPDATE channels SET tip = sending, sending = NULL, queued = (
                SELECT json_group_array(value) FROM json_each(queued) WHERE value NOT IN (
                    SELECT id FROM copies WHERE channel = :key AND in_flight = 1))
            WHERE key = :key;
            UPDATE OR REPLACE copies SET in_flight = 0 WHERE channel = :key AND in_flight = 1""",
            {"key": channel.key},
        )

    def unconfirmed_pushes_with(self, memory_id: str) -> list[Channel]:
        """Return the channels whose unconfirmed push holds this memory."""
        return self._select(
            "key IN (SELECT channel FROM copies WHERE id = ? AND in_flight)", memory_id
        )

    def skipped(self, channel: Channel) -> list[Skipped]:
        return self._read(Skipped, "skipped_files WHERE channel = ? ORDER BY path", channel.key)

    def skip(self, channel: Channel, file: Skipped) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO skipped_files VALUES (?, ?, ?, ?, ?)",
            [channel.key, *astuple(file)],
        )

    def unskip(self, channel: Channel, path: str) -> None:
        self._database.rows(
            "DELETE FROM skipped_files WHERE channel = ? AND path = ?", [channel.key, path]
        )

    def _select(self, condition: str, *bindings: object) -> list[Channel]:
        return self._read(Channel, f"channels WHERE {condition} ORDER BY key", *bindings)

    def _copy(self, condition: str, *bindings: object) -> RemoteCopy | None:
        return next(iter(self._read(RemoteCopy, f"copies WHERE {condition}", *bindings)), None)

    def _read(self, shape: type[T], source: str, *bindings: object) -> list[T]:
        """Return the rows of `source` as structs, whose fields are named as the columns are."""
        names = shape.__struct_fields__
        rows = self._database.rows(f"SELECT {', '.join(names)} FROM {source}", bindings)
        found = [dict(zip(names, row, strict=True)) for row in rows]
        for fields in found if shape is Channel else ():
            fields["queued"] = msgspec.json.decode(fields["queued"])
        return [msgspec.convert(fields, shape, strict=False) for fields in found]
