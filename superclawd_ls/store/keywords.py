"""The full-text index."""

from collections.abc import Iterable, Sequence

import apsw

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Table, as_json
from superclawd_ls.store.scope_sql import in_scope

_HEAD = 4  # fetch this many times the limit, as some top hits are out of scope
_ALL = -1
_BARE_TOKENS = {"include_offsets": False, "include_colocated": False}
_TOKENIZER = [  # as in the schema
    *("unicode61", "remove_diacritics", "2"),
    *("categories", "L* N* Co Mn Mc", "separators", "\ufe0e\ufe0f"),
]


class Keywords(Table):
    def put(self, key: int, words: str, pieces: str) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO keywords (rowid, words, pieces) VALUES (?, ?, ?)",
            [key, words, pieces],
        )

    def search(self, scope: Scope, phrases: Iterable[str], limit: int) -> dict[int, float]:
        """Return BM25 scores by key, best first, for memories with any of the phrases."""
        if not (query := _any_of(phrases)):
            return {}
        # Keeping only the best few halves the cost of ranking, and they are usually enough.
        found = self._best_in_scope(scope, query, limit, head=_HEAD * limit)
        if len(found) < limit and self._count(query) > _HEAD * limit:
            found = self._best_in_scope(scope, query, limit, head=_ALL)
        return found

    def search_among(self, keys: Sequence[int], phrases: Iterable[str], limit: int) -> list[int]:
        """Return the best of these keys. Only they are ranked, which is quick if they are few."""
        if not (keys and (query := _any_of(phrases))):
            return []
        return self._database.column(
            """SELECT rowid FROM keywords
            WHERE keywords MATCH ? AND +rowid IN (SELECT value FROM json_each(?))
            ORDER BY bm25(keywords), rowid DESC LIMIT ?""",
            [query, as_json(keys), limit],
        )

    def _best_in_scope(self, scope: Scope, query: str, limit: int, head: int) -> dict[int, float]:
        condition, bindings = in_scope(scope)
        # The scope is only checked until enough are in it. The inner LIMIT, even of -1, keeps
        # SQLite from merging the two steps.
        rows = self._database.rows(
            f"""SELECT hit, score FROM (
                SELECT rowid AS hit, -bm25(keywords) AS score FROM keywords
                WHERE keywords MATCH :query ORDER BY score DESC, hit DESC LIMIT :head
            ) CROSS JOIN memories ON key = hit
            WHERE {condition} ORDER BY score DESC, hit DESC LIMIT :limit""",
            bindings | {"query": query, "head": head, "limit": limit},
        )
        return dict(rows)

    def _count(self, query: str) -> int:
        sql = "SELECT count(*) FROM keywords WHERE keywords MATCH ?"
        return int(self._database.value(sql, [query]))

    def terms_in(self, keys: Sequence[int], terms: Sequence[str]) -> dict[int, list[str]]:
        """Return, for each memory, those of the terms that it contains after stemming."""
        rows = self._database.rows(
            """SELECT rowid, words || ' ' || pieces FROM keywords
            WHERE rowid IN (SELECT value FROM json_each(?))""",
            [as_json(keys)],
        )
        tokenizer = self._database.connection.fts5_tokenizer("porter", _TOKENIZER)

        def stems(text: str) -> set[object]:
            reason = apsw.FTS5_TOKENIZE_DOCUMENT
            return set(tokenizer(text.encode(), reason, None, **_BARE_TOKENS))

        wanted = {term: stems(term) for term in terms}
        held = {key: stems(text) for key, text in rows}
        return {
            key: [term for term, parts in wanted.items() if parts and parts <= held[key]]
            for key in held
        }

    def is_sound(self) -> bool:
        try:
            verdict = self._database.column("PRAGMA integrity_check(keywords)")
            lacks_rows = self._database.value(
                "SELECT 1 FROM memories WHERE key NOT IN (SELECT rowid FROM keywords)"
            )
        except StoreError:
            return False
        return verdict == ["ok"] and not lacks_rows

    def recreate(self) -> None:
        """Replace the index with an empty one.

        Unlike deleting rows, this works if it is damaged.
        """
        schema = self._database.value("SELECT sql FROM sqlite_schema WHERE name = 'keywords'")
        self._database.rows(
            f"""DROP TABLE keywords; {schema};
            INSERT INTO keywords (keywords, rank) VALUES ('secure-delete', 1)"""
        )


def _any_of(phrases: Iterable[str]) -> str:
    """Return a query in which each phrase is quoted, so that none can act as an operator."""
    return " OR ".join('"' + each.replace('"', '""') + '"' for each in phrases).replace("\0", " ")
