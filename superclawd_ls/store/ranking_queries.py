"""The queries behind choosing which memories to send to an assistant."""

from collections.abc import Collection, Iterable

from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Database, as_json
from superclawd_ls.store.scope_sql import in_scope

STANDING_KINDS = ("command", "convention", "preference")

_ORDERS = (
    "of_agent DESC, standing DESC, of_person DESC, preferred DESC, locked DESC, clock_at DESC",
    "anchored, locked DESC, standing, of_person DESC, gotcha DESC, clock_at DESC",
    "uses DESC",
)
# Rules from one import share a clock, so ties go by the line number at the end of `source`.
_TIES = "anchored, line, key DESC"


def leading_keys(store: Database, scope: Scope, left_out: Collection[int], each: int) -> set[int]:
    """Return the top `each` keys by each measure of relevance, without loading any record."""
    condition, bindings = in_scope(scope)
    bindings |= {"left_out": as_json(list(left_out)), "each": each}
    leaders = " UNION ALL ".join(
        f"SELECT * FROM (SELECT key FROM here ORDER BY {order}, {_TIES} LIMIT :each)"
        for order in _ORDERS
    )
    # The table is read once, newest first: few rows then displace one of the leaders.
    sql = f"""WITH here AS MATERIALIZED (
        SELECT key, tier = 'agent' AS of_agent, kind = 'preference' AS preferred,
            kind IN {STANDING_KINDS} AS standing, kind = 'gotcha' AS gotcha,
            origin = 'human' OR locked AS of_person, locked, uses, clock_at,
            pins != '[]' AS anchored,
            CAST(substr(source, length(rtrim(source, '0123456789')) + 1) AS INTEGER) AS line
        FROM memories WHERE {condition} AND key NOT IN (SELECT value FROM json_each(:left_out))
        ORDER BY key DESC LIMIT -1) {leaders}"""
    return set(store.column(sql, bindings))


def captured_since(store: Database, repo: str, since: float) -> bool:
    """Return whether an assistant has since saved a memory that applies in this repository."""
    return bool(
        store.value(
            """SELECT 1 FROM memories
            WHERE origin = 'assistant' AND created_at >= ? AND coalesce(repo, ?2) = ?2""",
            [since, repo],
        )
    )


def holders(store: Database, terms: Iterable[str]) -> tuple[int, dict[str, int]]:
    """Return the number of memories in the profile, and each term's document frequency."""
    counts = {
        term: store.value("SELECT count(*) FROM keywords WHERE keywords MATCH ?", [f'"{term}"'])
        for term in terms
    }
    return store.value("SELECT count(*) FROM memories"), counts
