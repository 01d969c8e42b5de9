"""Each memory's embedding as float32 bytes, stored for each model.

A vector has unit length, which serves as its checksum. A damaged one counts as missing.
"""

import importlib.util
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import Database, as_json
from superclawd_ls.store.scope_sql import in_scope

_PAGE = 500
_SIZE_SAMPLE = 15
_TOLERANCE = 1e-4  # of the squared length; rounding stays a hundred times below it


class Vectors:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._sizes: dict[str, int] = {}  # of each model's vectors, in bytes
        self._damaged: defaultdict[str, set[int]] = defaultdict(set)  # keys, as reads find them

    def expect_size(self, model: str, size: int) -> None:
        """Take vectors of any other size than this, which the model just gave, as damaged."""
        self._sizes[model] = size

    def put(self, record: Record, model: str, vector: bytes) -> None:
        """Store a vector, unless the memory was edited or forgotten while it was computed."""
        self.expect_size(model, len(vector))
        if record.key in self._damaged[model]:
            self._damaged[model].discard(record.key)
            sql = "DELETE FROM vectors WHERE memory = ? AND model = ?"
            self._database.rows(sql, [record.key, model])
        self._database.rows(
            """INSERT OR IGNORE INTO vectors (memory, model, vector)
            SELECT key, ?, ? FROM memories WHERE key = ? AND text = ? AND title IS ?""",
            [model, vector, record.key, record.text, record.title],
        )

    def by_keys(self, model: str, keys: Iterable[int]) -> dict[int, bytes]:
        rows = self._database.rows(
            """SELECT memory, vector FROM vectors
            WHERE model = ? AND memory IN (SELECT value FROM json_each(?))""",
            [model, as_json(list(keys))],
        )
        return self._sound(model, dict(rows))

    def pages_since(self, model: str, serial: int) -> Iterator[list[tuple[int, int, bytes]]]:
        """Yield pages of (serial, key, vector), in the order in which they were stored."""
        while page := self._database.rows(
            """SELECT serial, memory, vector FROM vectors
            WHERE serial > ? AND +model = ? ORDER BY serial LIMIT ?""",
            [serial, model, _PAGE],
        ):
            sound = self._sound(model, {key: vector for _, key, vector in page})
            if sound:
                yield [row for row in page if row[1] in sound]
            serial = page[-1][0]

    def missing(self, model: str, changed_since: int = 0) -> list[int]:
        """Return the keys with no vector, newest first, and then those found with a damaged one."""
        keys = self._database.column(
            """SELECT key FROM memories WHERE change > ? AND NOT EXISTS (
                SELECT 1 FROM vectors WHERE memory = key AND model = ?)
            ORDER BY change DESC""",
            [changed_since, model],
        )
        if damaged := list(self._damaged[model]):
            keys += self._database.column(
                """SELECT memory FROM vectors
                WHERE model = ? AND memory IN (SELECT value FROM json_each(?))""",
                [model, as_json(damaged)],
            )
        return keys

    def count_damaged(self, model: str) -> int:
        """Check every vector, so that `missing` names all the damaged ones, and count those."""
        for _ in self.pages_since(model, 0):
            pass
        return len(self._damaged[model])

    def nearest(self, scope: Scope, model: str, vector: bytes, limit: int) -> list[int]:
        self._load_sqlite_vec()
        condition, bindings = in_scope(scope)
        return self._database.column(
            f"""SELECT key FROM memories CROSS JOIN vectors ON memory = key AND model = :model
            WHERE {condition} AND length(vector) = length(:vector)
            ORDER BY vec_distance_cosine(vector, :vector) NULLS LAST LIMIT :limit""",
            bindings | {"model": model, "vector": vector, "limit": limit},
        )

    def clear(self) -> None:
        self._database.rows("DELETE FROM vectors")

    def _sound(self, model: str, vectors: dict[int, bytes]) -> dict[int, bytes]:
        """Return the undamaged ones of these vectors, and note the keys of the others."""
        if not vectors:
            return {}
        size = self._size(model)
        sound = _of_unit_length({key: each for key, each in vectors.items() if len(each) == size})
        damaged = self._damaged[model]
        damaged.difference_update(sound)
        damaged.update(vectors.keys() - sound.keys())
        return sound

    def _size(self, model: str) -> int | None:
        """Return the size of a model's vectors. Until it gives one, that is the commonest size."""
        if model not in self._sizes:
            sql = "SELECT vector FROM vectors WHERE +model = ? ORDER BY serial DESC LIMIT ?"
            sample = self._database.column(sql, [model, _SIZE_SAMPLE])
            sizes = Counter(len(each) for each in sample if _of_unit_length({0: each}))
            if sizes:
                self._sizes.setdefault(model, sizes.most_common(1)[0][0])
        return self._sizes.get(model)

    def _load_sqlite_vec(self) -> None:
        if self._database.value("SELECT 1 FROM pragma_function_list WHERE name = 'vec_version'"):
            return
        connection = self._database.connection
        connection.enable_load_extension(True)
        connection.load_extension(str(sqlite_vec_file()))
        connection.enable_load_extension(False)


@cache
def sqlite_vec_file() -> Path | None:
    """Return the extension that `nearest` needs, or None where there is no build of it."""
    package = importlib.util.find_spec("sqlite_vec")  # importing it would load much else
    return Path(package.origin).with_name("vec0") if package and package.origin else None


def _of_unit_length(vectors: dict[int, bytes]) -> dict[int, bytes]:
    """Return those that have unit length, of vectors that are all of one size."""
    import numpy as np

    data = b"".join(vectors.values())
    if not data or len(data) % (4 * len(vectors)):
        return {}
    rows = np.frombuffer(data, np.float32).reshape(len(vectors), -1)
    with np.errstate(all="ignore"):  # garbled bytes overflow
        is_unit = abs(np.einsum("ij,ij->i", rows, rows) - 1) < _TOLERANCE
    return {key: vectors[key] for key, keep in zip(vectors, is_unit.tolist(), strict=True) if keep}
