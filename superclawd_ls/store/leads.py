"""The leads that were accepted or dismissed."""

from collections.abc import Iterable

from superclawd_ls.store.database import Table, as_json


class ClosedLeads(Table):
    def ids(self, repos: Iterable[str]) -> set[str]:
        sql = "SELECT id FROM closed_leads WHERE repo IN (SELECT value FROM json_each(?))"
        return set(self._database.column(sql, [as_json(list(repos))]))

    def add(self, repo: str, lead_id: str) -> None:
        self._database.rows("INSERT OR IGNORE INTO closed_leads VALUES (?, ?)", [repo, lead_id])
