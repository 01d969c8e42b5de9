"""The questions that choosing memories for an assistant asks of a store."""

from collections.abc import Collection, Iterable

from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Database
from superclawd_ls.store.scoping import as_json, in_scope

_ORDERS = (
    "tier = 'agent' DESC, kind = 'preference' DESC, locked DESC, clock_at DESC",
    "uses DESC",
    "clock_at DESC",
)


def leading_keys(store: Database, scope: Scope, left_out: Collection[int], each: int) -> set[int]:
    """The first few by each measure of relevance, so that a large store is never read whole."""
    condition, bindings = in_scope(scope)
    bindings |= {"left_out": as_json(list(left_out)), "each": each}
    return {
        key
        for order in _ORDERS
        for key in store.column(
            f"""SELECT key FROM memories
            WHERE {condition} AND key NOT IN (SELECT value FROM json_each(:left_out))
            ORDER BY {order}, key DESC LIMIT :each""",
            bindings,
        )
    }


def captured_since(store: Database, repo: str, since: float) -> bool:
    """Whether an assistant has saved anything that applies in this repository."""
    return bool(
        store.value(
            """SELECT 1 FROM memories
            WHERE origin = 'assistant' AND created_at >= ? AND coalesce(repo, ?2) = ?2""",
            [since, repo],
        )
    )


def holders(store: Database, terms: Iterable[str]) -> tuple[int, dict[str, int]]:
    """How many memories the profile has, and how many of them hold each term."""
    counts = {
        term: store.value("SELECT count(*) FROM keywords WHERE keywords MATCH ?", [f'"{term}"'])
        for term in terms
    }
    return store.value("SELECT count(*) FROM memories"), counts
