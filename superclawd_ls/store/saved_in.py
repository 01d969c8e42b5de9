"""The clone that each memory came from."""

from superclawd_ls.store.database import Database


class SavedIn:
    def __init__(self, database: Database) -> None:
        self._database = database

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
