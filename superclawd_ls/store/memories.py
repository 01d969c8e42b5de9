"""The tables of memories, their history, former ids and clones, and the change counter."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from superclawd_ls.model import decay
from superclawd_ls.model.branches import Correction
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.proposal import Proposal
from superclawd_ls.model.record import HistoryEvent, PortableFields, Record, digest, field_values
from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Table, as_json
from superclawd_ls.store.scope_sql import in_scope

_FIELDS = Record.__struct_fields__
_COMPUTED = {
    "has_persons_guard": """EXISTS (SELECT 1 FROM guards WHERE memory = memories.key
        AND iif(json_valid(guard), guard ->> 'origin', NULL) = 'human')""",
    "is_note_in_a_file": """(memories.origin = 'assistant'
        AND EXISTS (SELECT 1 FROM rules WHERE memory = memories.key AND present))""",
}
_SELECT = f"SELECT {', '.join(_COMPUTED.get(field, field) for field in _FIELDS)} FROM memories"
_STORED = [field for field in _FIELDS if field != "key" and field not in _COMPUTED]
_WRITTEN = [*_STORED, "change", "digest", "expires_at"]
_INSERT = (
    f"INSERT INTO memories ({', '.join(_WRITTEN)}) VALUES (:{', :'.join(_WRITTEN)}) RETURNING key"
)
# The record may have been read before it got a guard or a file, which stops its decay.
_NEW_VALUES = {field: f":{field}" for field in _WRITTEN} | {
    "expires_at": f"iif({' OR '.join(_COMPUTED.values())}, NULL, :expires_at)"
}
_UPDATE = f"UPDATE memories SET {', '.join(map(' = '.join, _NEW_VALUES.items()))} WHERE key = :key"
JSON_COLUMNS: dict[str, Any] = {
    "tags": tuple[str, ...],
    "pins": tuple[Pin, ...],
    "correction": Correction | None,
    "absent": tuple[str, ...],
    "proposal": Proposal | None,
}
_DECODERS: dict[str, msgspec.json.Decoder[Any]] = {
    name: msgspec.json.Decoder(shape) for name, shape in JSON_COLUMNS.items()
}
_DEFAULTS = field_values(PortableFields(text=""))
_BOOLEANS = [name for name, value in _DEFAULTS.items() if type(value) is bool] + [*_COMPUTED]
_PAGE = 500


class MemoryTable(Table):
    def put(self, record: Record) -> Record:
        """Insert a record, or update the one with its key."""
        row = asdict(record) | {
            **{name: as_json(getattr(record, name)) for name in JSON_COLUMNS},
            "digest": digest(record.text),
            "expires_at": decay.expires_at(record),
            "change": self._count_change(),
        }
        if not record.key:
            return replace(record, key=self._database.value(_INSERT, row))
        self._database.rows(_UPDATE, row)
        return record

    def renew_expiry(self, key: int | None, now: float) -> None:
        """Stop a note's decay now that a file holds it, or start it afresh now that none does."""
        sql = "SELECT 1 FROM memories WHERE key = ? AND expires_at NOT NULL"
        record = self.by_key(key)
        if record and bool(self._database.rows(sql, [key])) != bool(decay.expires_at(record)):
            self.put(replace(record, clock_at=now))

    def delete(self, record: Record) -> None:
        """Delete a memory and every row that refers to it, and record it as forgotten."""
        self._database.rows("DELETE FROM memories WHERE key = ?", [record.key])
        self._database.rows(
            "INSERT OR IGNORE INTO forgotten VALUES (?, ?, ?)",
            [record.key, record.id, self._count_change()],
        )

    def mark_used(self, keys: Iterable[int], now: float) -> None:
        """Count a use, and restart the decay clock of active memories. No change is recorded."""
        self._database.rows(
            """UPDATE memories SET last_used_at = :now, clock_at = :now, uses = uses + 1,
                expires_at = iif(expires_at IS NULL, NULL, :now + :lifetime)
            WHERE key IN (SELECT value FROM json_each(:keys))
                AND state = 'active' AND (expires_at IS NULL OR expires_at > :now)""",
            {"now": now, "lifetime": decay.LIFETIME_DAYS * decay.DAY, "keys": as_json(list(keys))},
        )

    def by_keys(self, keys: Iterable[int]) -> list[Record]:
        """Return the records in the order of `keys`, skipping any that no longer exist."""
        wanted = list(keys)
        rows = self._database.rows(
            f"{_SELECT} WHERE key IN (SELECT value FROM json_each(?))", [as_json(wanted)]
        )
        found = {record.key: record for record in map(self._record, rows)}
        return [found[key] for key in wanted if key in found]

    def by_key(self, key: int | None) -> Record | None:
        return next(iter(self.by_keys([key])), None) if key else None

    def by_id(self, memory_id: str) -> Record | None:
        """Return the memory with this id, whatever its scope."""
        rows = self._database.rows(f"{_SELECT} WHERE id = ?", [memory_id])
        return self._record(rows[0]) if rows else None

    def by_id_prefix(self, scope: Scope, prefix: str, limit: int) -> list[Record]:
        tail = "AND id >= :prefix AND id < :prefix || char(1114111) ORDER BY id LIMIT :limit"
        return self._select(scope, tail, prefix=prefix, limit=limit)

    def with_text(self, scope: Scope, text: str) -> list[Record]:
        tail = "AND digest = :digest ORDER BY state != 'active', key"
        return self._select(scope, tail, digest=digest(text))

    def superseded_by(self, scope: Scope, memory_id: str) -> list[Record]:
        return self._select(scope, "AND superseded_by = :id", id=memory_id)

    def newest(self, scope: Scope, limit: int | None = None) -> list[Record]:
        tail = "ORDER BY created_at DESC, key DESC LIMIT :limit"
        return self._select(scope, tail, limit=-1 if limit is None else limit)

    def anchored(self, scope: Scope) -> list[Record]:
        return self._select(scope, "AND pins != '[]' ORDER BY key")

    def proposals(self, scope: Scope) -> list[Record]:
        return self._select(scope, "AND proposal != 'null' ORDER BY key")

    def has_proposals(self) -> bool:
        """Return whether the profile has any proposal, open or not. This is one index lookup."""
        return bool(self._database.value("SELECT 1 FROM memories WHERE proposal != 'null' LIMIT 1"))

    def expiring(self, scope: Scope, before: float) -> list[Record]:
        return self._select(scope, "AND expires_at <= :before ORDER BY expires_at", before=before)

    def stream(self, scope: Scope) -> Iterator[Record]:
        """Yield the records in the order in which they were saved, reading a page at a time."""
        after = 0
        while page := self._select(
            scope, "AND key > :after ORDER BY key LIMIT :page", after=after, page=_PAGE
        ):
            yield from page
            after = page[-1].key

    def keys(self, scope: Scope, *, changed_since: int | None = None) -> list[int]:
        condition, bindings = in_scope(scope)
        if changed_since is not None:
            condition += " AND change > :change"
        return self._database.column(
            f"SELECT key FROM memories WHERE {condition}", bindings | {"change": changed_since}
        )

    def retired_keys(self, scope: Scope) -> list[int]:
        """Return the keys of those that someone retired, without any that decayed or ended."""
        condition, bindings = in_scope(replace(scope, states=("retired",)))
        sql = f"SELECT key FROM memories WHERE state = 'retired' AND {condition}"
        return self._database.column(sql, bindings)

    def sources(self, scope: Scope) -> set[str | None]:
        condition, bindings = in_scope(scope)
        sql = f"SELECT DISTINCT source FROM memories WHERE {condition}"
        return set(self._database.column(sql, bindings))

    def keys_of_repository(self, repo: str) -> list[int]:
        return self._database.column("SELECT key FROM memories WHERE repo = ?", [repo])

    def count(self, scope: Scope) -> int:
        condition, bindings = in_scope(scope)
        sql = f"SELECT count(*) FROM memories WHERE {condition}"
        return int(self._database.value(sql, bindings))

    def latest_change(self) -> int:
        return int(self._database.value("SELECT latest FROM changes"))

    def changed_since(self, change: int) -> list[int]:
        return self._database.column("SELECT key FROM memories WHERE change > ?", [change])

    def forgotten_since(self, change: int) -> dict[int, str]:
        """Return the ids of the memories forgotten after this change, by key."""
        return dict(self._database.rows("SELECT key, id FROM forgotten WHERE change > ?", [change]))

    def next_expiry(self, now: float) -> float | None:
        """Return the next time at which a memory will decay or end."""
        [(expiry, last_day)] = self._database.rows(
            """SELECT (SELECT min(expires_at) FROM memories WHERE expires_at > ?),
                (SELECT min(until) FROM memories WHERE until >= ?)""",
            [now, decay.day_at(now)],
        )
        return min(filter(None, [expiry, last_day and decay.end_of(last_day)]), default=None)

    def _select(self, scope: Scope, tail: str, **bindings: object) -> list[Record]:
        condition, scoped = in_scope(scope)
        rows = self._database.rows(f"{_SELECT} WHERE {condition} {tail}", scoped | bindings)
        return [self._record(row) for row in rows]

    def _record(self, row: tuple[Any, ...]) -> Record:
        fields = dict(zip(_FIELDS, row, strict=True))
        for name, decoder in _DECODERS.items():
            fields[name] = self._decoded(decoder, fields[name])
        for name in _BOOLEANS:
            fields[name] = bool(fields[name])
        return Record(**fields)


_EVENT = msgspec.json.Decoder(HistoryEvent)


class HistoryTable(Table):
    def add(self, key: int, event: HistoryEvent) -> None:
        self._database.rows(
            "INSERT INTO history (memory, event) VALUES (?, ?)", [key, as_json(event)]
        )

    def of(self, key: int) -> list[HistoryEvent]:
        """Return a memory's history, oldest first."""
        sql = "SELECT event FROM history WHERE memory = ? ORDER BY step"
        return [self._decoded(_EVENT, event) for event in self._database.column(sql, [key])]

    def pop(self, key: int) -> HistoryEvent:
        """Remove and return a memory's latest step."""
        latest = self.of(key)[-1]
        self._database.rows(
            "DELETE FROM history WHERE step = (SELECT max(step) FROM history WHERE memory = ?)",
            [key],
        )
        return latest

    def rewrite(self, key: int, change: Callable[[HistoryEvent], HistoryEvent]) -> bool:
        """Pass each of a memory's steps through `change`, and return whether any differs."""
        before = self.of(key)
        after = [change(event) for event in before]
        if after != before:
            self._database.rows("DELETE FROM history WHERE memory = ?", [key])
            for event in after:
                self.add(key, event)
        return after != before


class FormerIds(Table):
    """Ids that a sync replaced, which a person or an assistant may still use."""

    def put(self, former_id: str, key: int) -> None:
        self._database.rows("INSERT OR REPLACE INTO former_ids VALUES (?, ?)", [former_id, key])

    def keys(self, prefix: str) -> tuple[int, ...]:
        """Return the keys of the memories that once had an id with this prefix."""
        sql = "SELECT memory FROM former_ids WHERE id >= ?1 AND id < ?1 || char(1114111)"
        return tuple(self._database.column(sql, [prefix]))


class SavedIn(Table):
    """The clone that each memory came from."""

    def put(self, key: int, clone: str) -> None:
        self._database.rows("INSERT OR REPLACE INTO saved_in VALUES (?, ?)", [key, clone])

    def clone_of(self, key: int) -> str | None:
        clone: str | None = self._database.value(
            "SELECT clone FROM saved_in WHERE memory = ?", [key]
        )
        return clone

    def unshared(self, clone: str, repo: str) -> list[int]:
        """Return the keys of a repository's memories from this clone that no teammate has."""
        return self._database.column(
            """SELECT key FROM saved_in JOIN memories ON key = memory
            WHERE clone = ? AND repo = ? AND workspace IS NULL AND (tier = 'private'
                OR NOT EXISTS (SELECT 1 FROM copies WHERE id = memories.id AND NOT gone))""",
            [clone, repo],
        )
