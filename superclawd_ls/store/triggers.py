"""The index of what memories quote."""

from collections.abc import Iterable

from superclawd_ls.model.scope import Scope
from superclawd_ls.model.trigger import Trigger, TriggerKind
from superclawd_ls.store.database import Table, as_json
from superclawd_ls.store.scope_sql import in_scope


class TriggerTable(Table):
    def put(self, key: int, triggers: Iterable[Trigger]) -> None:
        """Replace a memory's triggers."""
        self._database.rows(
            """DELETE FROM trigger_backlog WHERE memory = :key;
            DELETE FROM triggers WHERE memory = :key;
            INSERT INTO triggers
            SELECT :key, value ->> 0, value ->> 1, value ->> 2 FROM json_each(:triggers)""",
            {"key": key, "triggers": as_json(list(triggers))},
        )

    def backlog(self, limit: int) -> list[int]:
        """Return the keys of memories whose triggers have not been extracted, newest first."""
        sql = "SELECT memory FROM trigger_backlog ORDER BY memory DESC LIMIT ?"
        return self._database.column(sql, [limit])

    def with_words(
        self, scope: Scope, kinds: Iterable[TriggerKind], words: Iterable[str]
    ) -> dict[Trigger, list[int]]:
        """Return the triggers that have one of these words, each with its memories' keys."""
        condition, bindings = in_scope(scope)
        rows = self._database.rows(
            f"""SELECT triggers.kind, word, pattern, memory
            FROM triggers CROSS JOIN memories ON key = memory
            WHERE triggers.kind IN (SELECT value FROM json_each(:kinds))
                AND word IN (SELECT value FROM json_each(:words)) AND {condition}""",
            bindings | {"kinds": as_json(list(kinds)), "words": as_json(list(words))},
        )
        found: dict[Trigger, list[int]] = {}
        for kind, word, pattern, key in rows:
            found.setdefault(Trigger(kind, word, pattern), []).append(key)
        return found
