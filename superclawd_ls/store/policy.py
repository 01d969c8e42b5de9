"""What a team's policy needs: where it is in force, and which memories it holds back."""

from superclawd_ls.store.database import Table


class PolicyTable(Table):
    def asks_for_review(self, clone: str) -> bool:
        """Return whether the clone's committed policy did, when it last synced."""
        return bool(self._database.rows("SELECT 1 FROM reviewing_clones WHERE clone = ?", [clone]))

    def set_asks_for_review(self, clone: str, asks: bool) -> None:
        add = "INSERT OR IGNORE INTO reviewing_clones VALUES (?)"
        self._database.rows(
            add if asks else "DELETE FROM reviewing_clones WHERE clone = ?", [clone]
        )

    def unapproved(self) -> tuple[int, ...]:
        """Return the keys of what teammates' assistants wrote, and no person has approved."""
        return tuple(self._database.column("SELECT memory FROM unapproved_arrivals"))

    def is_unapproved(self, key: int) -> bool:
        sql = "SELECT 1 FROM unapproved_arrivals WHERE memory = ?"
        return bool(self._database.rows(sql, [key]))

    def set_unapproved(self, key: int, is_unapproved: bool) -> None:
        add = "INSERT OR IGNORE INTO unapproved_arrivals VALUES (?)"
        remove = "DELETE FROM unapproved_arrivals WHERE memory = ?"
        self._database.rows(add if is_unapproved else remove, [key])
