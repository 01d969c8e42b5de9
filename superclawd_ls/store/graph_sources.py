"""What the graph reads from a profile's store, without the cost of whole records."""

from collections.abc import Iterable

from superclawd_ls.model import decay
from superclawd_ls.model.graph import Creation
from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Database, as_json
from superclawd_ls.store.scope_sql import in_scope

_CREATIONS = "SELECT key, created_at, coalesce(workspace, repo), author FROM memories"
_NEARBY = 20


def identity(store: Database) -> str | None:
    """Return the id of the store's first memory, which tells this store from any other."""
    first: str | None = store.value(
        "SELECT id FROM memories WHERE key = 1 UNION ALL SELECT id FROM forgotten WHERE key = 1"
    )
    return first


def has_had_identity(store: Database, memory_id: str) -> bool:
    """Return whether the first memory has or had this id. A sync can change its id."""
    former = "SELECT 1 FROM former_ids WHERE id = ? AND memory = 1"
    return identity(store) == memory_id or bool(store.rows(former, [memory_id]))


def ids(store: Database, scope: Scope) -> dict[int, str]:
    condition, bindings = in_scope(scope)
    return dict(store.rows(f"SELECT key, id FROM memories WHERE {condition}", bindings))


def within(store: Database, scope: Scope, keys: Iterable[int]) -> set[int]:
    """Return those of the keys that are in the scope."""
    condition, bindings = in_scope(scope)
    sql = f"""SELECT key FROM memories
        WHERE key IN (SELECT value FROM json_each(:keys)) AND {condition}"""
    return set(store.column(sql, bindings | {"keys": as_json(list(keys))}))


def creations(store: Database, scope: Scope) -> list[Creation]:
    condition, bindings = in_scope(scope)
    rows = store.rows(f"{_CREATIONS} WHERE {condition} ORDER BY key", bindings)
    return list(map(Creation._make, rows))


def creations_around(store: Database, scope: Scope, key: int) -> list[Creation]:
    """Return the creation details of the memories saved just before and after this one."""
    condition, bindings = in_scope(scope)
    rows = store.rows(
        f"{_CREATIONS} WHERE key BETWEEN :key - :nearby AND :key + :nearby AND {condition}",
        bindings | {"key": key, "nearby": _NEARBY},
    )
    return list(map(Creation._make, rows))


def anchored_to(store: Database, scope: Scope, place: str) -> list[int]:
    """Return the keys of memories whose pins mention this path or glob. Some may not match."""
    condition, bindings = in_scope(scope)
    return store.column(
        f"SELECT key FROM memories WHERE pins != '[]' AND instr(pins, :place) AND {condition}",
        bindings | {"place": as_json(place)},
    )


def decayed(store: Database, now: float) -> int:
    """Return how many memories have retired by the clock."""
    sql = "SELECT count(*) FROM memories WHERE expires_at <= ? OR until < ?"
    return int(store.value(sql, [now, decay.day_at(now)]))


def latest_vector(store: Database) -> int:
    return store.value("SELECT max(serial) FROM vectors") or 0


def embedded_since(store: Database, model: str | None, serial: int) -> list[int]:
    sql = "SELECT memory FROM vectors WHERE serial > ? AND +model = ?"
    return store.column(sql, [serial, model])
