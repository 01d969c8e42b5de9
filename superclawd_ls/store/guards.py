"""The table of guards."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from superclawd_ls.model.guard import Guard, GuardClearance, StoredGuard
from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Table, as_json
from superclawd_ls.store.scope_sql import in_scope

_GUARD = msgspec.json.Decoder(Guard)
_CLEARANCE = msgspec.json.Decoder(GuardClearance)
_SELECT = """SELECT guard, memory, file, checkout, from_teammate, changed_at, fired, last_fired_at,
    coalesce(clearance, '{}') FROM guards"""
_APPLIES = "guard IS NOT NULL AND checkout IN ('', :checkout)"


class GuardTable(Table):
    """`checkout` selects which checkout's rule files count. Callers record the change."""

    def put(self, stored: StoredGuard) -> None:
        """Insert a guard, or replace the one with its id, which keeps its count of firings."""
        self._database.rows(
            """INSERT INTO guards
                (id, memory, file, checkout, from_teammate, changed_at, guard, clearance)
            VALUES (:id, :memory, :file, :checkout, :from_teammate, :changed_at, :guard, :clearance)
            ON CONFLICT DO UPDATE SET memory = :memory, file = :file, guard = :guard,
                from_teammate = :from_teammate, changed_at = :changed_at, clearance = :clearance""",
            msgspec.structs.asdict(stored)
            | {"id": stored.guard.id, "guard": as_json(stored.guard)}
            | {"clearance": as_json(stored.clearance)},
        )

    def remove(self, stored: StoredGuard, now: float) -> None:
        """Erase a guard, and keep only its id. One from a rule file leaves nothing."""
        erase = "UPDATE guards SET guard = NULL, clearance = NULL, changed_at = :now"
        self._database.rows(
            f"{'DELETE FROM guards' if stored.file else erase} "
            "WHERE id = :id AND checkout = :checkout",
            {"id": stored.guard.id, "checkout": stored.checkout, "now": now},
        )

    def mark_fired(self, ids: Iterable[str], checkout: str, now: float) -> None:
        self._database.rows(
            f"""UPDATE guards SET fired = fired + 1, last_fired_at = :now
            WHERE id IN (SELECT value FROM json_each(:ids)) AND {_APPLIES}""",
            {"ids": as_json(list(ids)), "checkout": checkout, "now": now},
        )

    def of_memories(self, keys: Iterable[int], checkout: str) -> list[StoredGuard]:
        return self._select(
            f"WHERE memory IN (SELECT value FROM json_each(:keys)) AND {_APPLIES}",
            {"keys": as_json(list(keys)), "checkout": checkout},
        )

    def in_scope(self, scope: Scope, checkout: str) -> list[StoredGuard]:
        # A guard holds only in its own repository, not in those inside or around it.
        condition, bindings = in_scope(replace(scope, inner=(), outer=()))
        return self._select(
            f"CROSS JOIN memories ON memories.key = memory WHERE {_APPLIES} AND {condition}",
            bindings | {"checkout": checkout},
        )

    def of_file(self, file: int, checkout: str | None = None) -> list[StoredGuard]:
        """Return a rule file's guards in one checkout, or in all of them."""
        return self._select(
            "WHERE file = :file AND checkout = coalesce(:checkout, checkout)",
            {"file": file, "checkout": checkout},
        )

    def knows(self, guard_id: str) -> bool:
        """Return whether a guard has this id, or had it until it was removed."""
        return bool(self._database.rows("SELECT 1 FROM guards WHERE id = ?", [guard_id]))

    def _select(self, tail: str, bindings: dict[str, Any]) -> list[StoredGuard]:
        rows = self._database.rows(f"{_SELECT} {tail} ORDER BY guards.key", bindings)
        return [
            replace(
                StoredGuard(self._decoded(_GUARD, guard), key, file, checkout, bool(theirs), *rest),
                clearance=self._decoded(_CLEARANCE, clearance),
            )
            for guard, key, file, checkout, theirs, *rest, clearance in rows
        ]
