"""Ids that memories no longer have, but that a person or an assistant may still hold."""

from superclawd_ls.store.database import Database


class FormerIds:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, former_id: str, key: int) -> None:
        self._database.rows("INSERT OR REPLACE INTO former_ids VALUES (?, ?)", [former_id, key])

    def keys(self, prefix: str) -> tuple[int, ...]:
        """Of the memories that once had an id which starts so."""
        sql = "SELECT memory FROM former_ids WHERE id >= ?1 AND id < ?1 || char(1114111)"
        return tuple(self._database.column(sql, [prefix]))
