"""The leads that were last listed, and those that were accepted or dismissed."""

from collections.abc import Iterable, Mapping

from superclawd_ls.store.database import Table, as_json


class ListedLeads(Table):
    """By a lead's id, what it was found in: a commit's hash, or the id of a rule's memory."""

    def of(self, checkout: str) -> dict[str, str]:
        sql = "SELECT id, found_in FROM listed_leads WHERE checkout = ?"
        return dict(self._database.rows(sql, [checkout]))

    def replace(self, checkout: str, leads: Mapping[str, str]) -> None:
        self._database.rows("DELETE FROM listed_leads WHERE checkout = ?", [checkout])
        for row in leads.items():
            self._database.rows("INSERT INTO listed_leads VALUES (?, ?, ?)", [checkout, *row])


class ClosedLeads(Table):
    def ids(self, repos: Iterable[str]) -> set[str]:
        sql = "SELECT id FROM closed_leads WHERE repo IN (SELECT value FROM json_each(?))"
        return set(self._database.column(sql, [as_json(list(repos))]))

    def add(self, repo: str, lead_id: str) -> None:
        self._database.rows("INSERT OR IGNORE INTO closed_leads VALUES (?, ?)", [repo, lead_id])
