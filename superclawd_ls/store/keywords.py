"""The full-text index."""

from collections.abc import Iterable

import apsw

from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Database
from superclawd_ls.store.scoping import in_scope


class Keywords:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, key: int, words: str, pieces: str) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO keywords (rowid, words, pieces) VALUES (?, ?, ?)",
            [key, words, pieces],
        )

    def search(self, scope: Scope, phrases: Iterable[str], limit: int) -> dict[int, float]:
        """BM25 by key, best first, for memories with any of the phrases. All of them are data."""
        query = " OR ".join('"' + phrase.replace('"', '""') + '"' for phrase in phrases)
        if not query:
            return {}
        condition, bindings = in_scope(scope)
        rows = self._database.rows(
            f"""SELECT key, -bm25(keywords) AS score
            FROM keywords CROSS JOIN memories ON key = keywords.rowid
            WHERE keywords MATCH :query AND {condition}
            ORDER BY score DESC, key DESC LIMIT :limit""",
            bindings | {"query": query.replace("\0", " "), "limit": limit},
        )
        return dict(rows)

    def stems(self, texts: Iterable[str]) -> list[list[str]]:
        """Each text's tokens as the index holds them."""
        tokenize = self._database.connection.fts5_tokenizer(
            "porter", ["unicode61", "remove_diacritics", "2"]
        )
        return [
            tokenize(  # type: ignore[misc]
                text.encode(),
                apsw.FTS5_TOKENIZE_DOCUMENT,
                None,
                include_offsets=False,
                include_colocated=False,
            )
            for text in texts
        ]

    def count_missing(self) -> int:
        missing: int = self._database.value(
            "SELECT count(*) FROM memories WHERE key NOT IN (SELECT rowid FROM keywords)"
        )
        return missing

    def recreate(self) -> None:
        """Start empty. Unlike deleting rows, this also works on a damaged index."""
        schema = self._database.value("SELECT sql FROM sqlite_schema WHERE name = 'keywords'")
        self._database.rows(
            f"""DROP TABLE keywords; {schema};
            INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1)"""
        )
