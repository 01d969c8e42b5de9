"""How far the store's owner has reviewed what others saved."""

from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Database
from superclawd_ls.store.scope_sql import in_scope


def newest_key(database: Database) -> int:
    key: int = database.value("SELECT coalesce(max(key), 0) FROM memories")
    return key


def unseen_keys(database: Database, scope: Scope, repo: str, owner: str | None) -> list[int]:
    """By order of arrival, not by date: a teammate's memory may be old when it gets here.

    One that the owner has approved or declined has been seen.
    """
    condition, bindings = in_scope(scope)
    return database.column(
        f"""SELECT key FROM memories WHERE {condition}
            AND key > coalesce((SELECT through FROM reviews WHERE repo = :reviewed), 0)
            AND (origin = 'assistant' OR author != coalesce(:owner, ''))
            AND key NOT IN (SELECT memory FROM verdicts WHERE verdict != 'waiting')""",
        bindings | {"reviewed": repo, "owner": owner},
    )


def mark_seen(database: Database, repo: str, through: int) -> None:
    database.rows(
        """INSERT INTO reviews VALUES (?, ?)
        ON CONFLICT DO UPDATE SET through = max(through, excluded.through)""",
        [repo, through],
    )
