"""The queries about memories that have retired because nobody used them."""

from msgspec.structs import replace

from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Database
from superclawd_ls.store.scope_sql import HAS_ENDED, in_scope


def has_any_expired(store: Database, now: float) -> bool:
    """Return whether any memory of the profile is past its expiry. This is one index lookup."""
    return bool(store.value("SELECT 1 FROM memories WHERE expires_at <= ? LIMIT 1", [now]))


def decayed_keys(store: Database, scope: Scope) -> list[int]:
    """Return the keys of the scope's decayed memories. Those that a person retired are left out."""
    condition, bindings = in_scope(replace(scope, states=("retired",)))
    return store.column(
        f"""SELECT key FROM memories INDEXED BY memories_by_expiry
        WHERE expires_at <= :now AND state = 'active' AND NOT {HAS_ENDED} AND {condition}""",
        bindings,
    )


def has_survivor(store: Database, scope: Scope, created_before: float) -> bool:
    """Return whether an older memory that could have decayed is still active.

    Private ones do not count, as use in any project keeps them.
    """
    condition, bindings = in_scope(scope)
    return bool(
        store.value(
            f"""SELECT 1 FROM memories INDEXED BY memories_by_expiry
            WHERE expires_at > :now AND created_at < :before AND tier != 'private' AND {condition}
            LIMIT 1""",
            bindings | {"before": created_before},
        )
    )
