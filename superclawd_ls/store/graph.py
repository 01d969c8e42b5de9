"""A profile's knowledge graph. It has a file of its own, so a build never holds up a save."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import apsw
import msgspec

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.graph import Census, GraphState, Link, Node, StoredTopic
from superclawd_ls.store.database import Database, as_json, delete

FILE_NAME = "graph.db"

_WAIT_SECONDS = 60.0  # writing a very large graph takes a while
_LISTED = "(SELECT value FROM json_each(:keys))"
_LINK_PAGE = 20_000  # keys
_HOLDERS_READ = 500


class GraphDamaged(StoreError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"{folder / FILE_NAME} is damaged; run `superclawd build-graph --force`")


class GraphStore(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / FILE_NAME, "graph", wait_seconds=_WAIT_SECONDS)

    def state(self) -> GraphState | None:
        stored = self.value("SELECT json FROM state")
        try:
            return msgspec.json.decode(stored, type=GraphState) if stored else None
        except msgspec.DecodeError:
            raise GraphDamaged(self.path.parent) from None

    def set_state(self, state: GraphState) -> None:
        self.rows("DELETE FROM state; INSERT INTO state VALUES (?)", [as_json(state)])

    def size(self) -> int:
        return int(self.value("SELECT count(*) FROM nodes"))

    def nodes(self, keys: Iterable[int] | None = None) -> list[Node]:
        """Return the nodes with these keys, or all nodes, ordered by key."""
        if keys is None:
            return list(map(Node._make, self.rows("SELECT * FROM nodes ORDER BY key")))
        sql = f"SELECT * FROM nodes WHERE key IN {_LISTED} ORDER BY key"
        return list(map(Node._make, self.rows(sql, {"keys": as_json(list(keys))})))

    def topics(self) -> list[StoredTopic]:
        return list(map(StoredTopic._make, self.rows("SELECT * FROM topics")))

    def topic_by_key(self) -> dict[int, int]:
        return dict(self.rows("SELECT key, topic FROM nodes"))

    def censuses(self) -> list[Census]:
        """Return the counts for each workspace or repository, and for the global memories."""
        rows = self.rows(
            """SELECT count(*), sum(NOT founder), sum(NOT founder AND NOT topic)
            FROM nodes GROUP BY home"""
        )
        return list(map(Census._make, rows))

    def without_vector(self, keys: Sequence[int]) -> list[int]:
        sql = f"SELECT key FROM nodes WHERE key IN {_LISTED} AND NOT embedded"
        return self.column(sql, {"keys": as_json(keys)})

    def frequencies(self, terms: Sequence[int]) -> list[int]:
        """Return each term's document frequency."""
        return self.column(
            "SELECT (SELECT count(*) FROM postings WHERE term = value) FROM json_each(?)",
            [as_json(terms)],
        )

    def sharing_terms(
        self, weights: Mapping[int, float], homes: Sequence[str] | None, limit: int
    ) -> list[int]:
        """Return the keys of the memories that share the most term weight with `weights`.

        Only memories in `homes`, or without a home, count. If `homes` is None, all do.
        """
        return self.column(
            """SELECT memory FROM (
                SELECT holder.value AS memory, sum(wanted.value) AS shared
                FROM json_each(:weights) AS wanted, json_each((
                    SELECT json_group_array(memory) FROM (
                        SELECT memory FROM postings WHERE term = CAST(wanted.key AS INTEGER)
                        ORDER BY memory DESC LIMIT :holders))) AS holder
                GROUP BY holder.value)
            CROSS JOIN nodes ON key = memory
            WHERE :homes IS NULL OR home IS NULL OR home IN (SELECT value FROM json_each(:homes))
            ORDER BY shared DESC, memory DESC LIMIT :limit""",
            {
                "weights": as_json(weights),
                "homes": None if homes is None else as_json(homes),
                "holders": _HOLDERS_READ,
                "limit": limit,
            },
        )

    def links_of(self, keys: Iterable[int]) -> list[Link]:
        rows = self.rows(
            f"""SELECT * FROM links WHERE older IN {_LISTED}
            UNION SELECT * FROM links WHERE newer IN {_LISTED}""",
            {"keys": as_json(list(keys))},
        )
        return list(map(Link._make, rows))

    def link_pages(self) -> Iterator[list[tuple[int, int, int, float]]]:
        last = self.value("SELECT max(older) FROM links") or 0
        for start in range(0, last + 1, _LINK_PAGE):
            yield self.rows(
                "SELECT * FROM links WHERE older >= ? AND older < ?", [start, start + _LINK_PAGE]
            )

    def add_nodes(self, nodes: Iterable[Node]) -> None:
        self.run_many("INSERT INTO nodes VALUES (?, ?, ?, ?, ?, ?, ?)", nodes)

    def add_topics(self, topics: Iterable[StoredTopic]) -> None:
        self.run_many("INSERT INTO topics VALUES (?, ?, ?)", topics)

    def drop_unused_names(self) -> None:
        """Erase the hash of each topic's name that no memory has any more."""
        self.rows(
            """UPDATE topics SET term = NULL WHERE term IS NOT NULL
            AND NOT EXISTS (SELECT 1 FROM postings WHERE postings.term = topics.term)"""
        )

    def add_postings(self, terms: Sequence[int], keys: Sequence[int]) -> None:
        # One statement over an array is several times faster than one for each row.
        packed = [term << 31 | key for term, key in zip(terms, keys, strict=True)]
        self.rows(
            "INSERT INTO postings SELECT value >> 31, value & 0x7FFFFFFF FROM json_each(?)",
            [as_json(packed)],
        )

    def add_links(self, links: Iterable[tuple[int, int, int, float]]) -> None:
        self.run_many("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?)", links)

    def remove(self, key: int, terms: Iterable[int]) -> None:
        self.run_many(
            "DELETE FROM postings WHERE term = ? AND memory = ?", ((t, key) for t in terms)
        )
        self.rows(
            "DELETE FROM links WHERE older = :key OR newer = :key;"
            "DELETE FROM nodes WHERE key = :key",
            {"key": key},
        )

    def clear(self) -> None:
        for table in ("state", "nodes", "postings", "links", "topics"):
            self.rows(f"DELETE FROM {table}")

    def is_damaged(self) -> bool:
        return self.column("PRAGMA quick_check") != ["ok"]

    def _explain(self, error: apsw.Error) -> StoreError:
        if isinstance(error, apsw.CorruptError | apsw.NotADBError):
            return GraphDamaged(self.path.parent)
        return super()._explain(error)


def delete_files(folder: Path) -> None:
    delete(folder / FILE_NAME)
