"""Who did what: every memory's history, with the steps that belong to no history."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from superclawd_ls.model.memory import Origin
from superclawd_ls.model.record import HistoryEvent, Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.model.sharing import Overrule, SharedStep
from superclawd_ls.store.database import Table, as_json
from superclawd_ls.store.scope_sql import in_scope, owned_within

_EVENT = msgspec.json.Decoder(HistoryEvent)
_OVERRULE = msgspec.json.Decoder(Overrule)
# A commit's message gives times to the millisecond.
_IS_THE_STEP = """event ->> 'commit' IS NULL AND event ->> 'action' = :action
    AND abs((event ->> 'at') - :at) < 0.002"""


class LogRow(NamedTuple):
    id: str
    memory: int | None  # its key, or None if it was forgotten
    event: HistoryEvent


class LogTable(Table):
    def add(self, record: Record, event: HistoryEvent) -> None:
        """Log a change to a memory's guards, or the forget or move that has taken its row away."""
        key = None if event.action in ("forgotten", "moved") else record.key
        self._database.rows(
            "INSERT INTO log_entries (id, memory, owner, event) VALUES (?, ?, ?, ?)",
            [record.id, key, record.owner, as_json(event)],
        )

    def of(self, memory_id: str) -> list[HistoryEvent]:
        """Return every step of a memory, even of a forgotten one, oldest first."""
        events = self._database.column(
            """SELECT event FROM (
                SELECT event, step FROM history JOIN memories ON key = memory WHERE id = ?1
                UNION ALL SELECT event, step FROM log_entries WHERE id = ?1
            ) ORDER BY event ->> 'at', step""",
            [memory_id],
        )
        return [self._decoded(_EVENT, event) for event in events]

    def latest(self, scope: Scope, limit: int, origin: Origin | None) -> list[LogRow]:
        """Return the newest steps, by `origin` if given, of what is in the scope, or was."""
        (condition, bindings), (owned, owners) = in_scope(scope), owned_within(scope)
        rows = self._database.rows(
            f"""SELECT id, memory, event FROM (
                SELECT id, memory, event, step FROM history JOIN memories ON key = memory
                WHERE {condition}
                UNION ALL SELECT id, memory, event, step FROM log_entries
                WHERE iif(memory IS NULL, {owned},
                    memory IN (SELECT key FROM memories WHERE {condition}))
            ) WHERE :actor IS NULL OR event ->> 'origin' = :actor
            ORDER BY event ->> 'at' DESC, step DESC LIMIT :limit""",
            bindings | owners | {"limit": limit, "actor": origin},
        )
        return [LogRow(id_, key, self._decoded(_EVENT, event)) for id_, key, event in rows]

    def note_sent(self, steps: Iterable[SharedStep], commit: str) -> None:
        """Record the commit in which these steps reached the remote."""
        for step in steps:
            self._database.rows(
                f"""UPDATE history SET event = json_set(event, '$.commit', :commit)
                WHERE memory = (SELECT key FROM memories WHERE id = :id) AND {_IS_THE_STEP};
                UPDATE log_entries SET event = json_set(event, '$.commit', :commit)
                WHERE id = :id AND {_IS_THE_STEP}""",
                {"commit": commit, "id": step.id, "action": step.event.action, "at": step.event.at},
            )

    def has_owner(self, owner: str) -> bool:
        return bool(
            self._database.rows("SELECT 1 FROM log_entries WHERE owner = ? LIMIT 1", [owner])
        )

    def change_owner(self, old: str, new: str) -> None:
        """Give another repository the steps and overrules that have outlived their memories."""
        self._database.rows(
            """UPDATE log_entries SET owner = :new WHERE owner = :old;
            UPDATE overrules SET owner = :new WHERE owner = :old""",
            {"old": old, "new": new},
        )


class Overrules(Table):
    def put(self, overrule: Overrule, owner: str | None) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO overrules VALUES (?, ?, ?, ?)",
            [overrule.id, overrule.memory, owner, as_json(overrule)],
        )

    def of(self, memory_id: str) -> Overrule | None:
        stored = self._database.value("SELECT overrule FROM overrules WHERE id = ?", [memory_id])
        return self._decoded(_OVERRULE, stored) if stored else None

    def in_scope(self, scope: Scope) -> list[Overrule]:
        """Return the unanswered ones, newest first."""
        (condition, bindings), (owned, owners) = in_scope(scope), owned_within(scope)
        stored = self._database.column(
            f"""SELECT overrule FROM overrules WHERE iif(memory IS NULL, {owned},
                EXISTS (SELECT 1 FROM memories WHERE key = memory AND {condition}))
            ORDER BY overrule ->> '$.event.at' DESC""",
            bindings | owners,
        )
        return [self._decoded(_OVERRULE, each) for each in stored]

    def drop(self, memory_id: str) -> None:
        self._database.rows("DELETE FROM overrules WHERE id = ?", [memory_id])
