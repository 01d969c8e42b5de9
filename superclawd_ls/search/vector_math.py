"""Arithmetic on unit-length float32 vectors, which travel as bytes."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from superclawd_ls.search.ranking import Closeness

Floats = NDArray[np.float32]

# The mean of a few memories is those memories, not what they have in common. It counts half
# at this many.
_HALF_TRUST = 50
_GROWTH = 1.25


def as_rows(vectors: Collection[bytes]) -> Floats:
    return np.frombuffer(b"".join(vectors), np.float32).reshape(len(vectors), -1)


def centre_of(vectors: Collection[bytes]) -> bytes:
    trust = np.float32(len(vectors) / (len(vectors) + _HALF_TRUST))
    return bytes((as_rows(vectors).mean(axis=0) * trust).tobytes())


def subtract(vector: bytes, centre: bytes) -> bytes:
    first, second = as_rows([vector, centre])
    return bytes((first - second).tobytes())


def compare(query: bytes, centre: bytes, vectors: Mapping[int, bytes]) -> dict[int, Closeness]:
    if not vectors:
        return {}
    rows = as_rows(vectors.values())
    asked, middle = as_rows([query, centre])
    shifted, direction = rows - middle, asked - middle
    lengths = np.linalg.norm(shifted, axis=1) * np.linalg.norm(direction)
    centred = shifted @ direction / np.maximum(lengths, 1e-9)
    pairs = map(Closeness, (rows @ asked).tolist(), centred.tolist())
    return dict(zip(vectors, pairs, strict=True))


class KeySet:
    """Keys as a mask over the rows of a Matrix."""

    def __init__(self) -> None:
        self.mask = np.zeros(0, np.bool_)

    def mark(self, keys: Sequence[int], present: bool) -> None:
        if keys:
            self.mask = np.pad(self.mask, (0, max(0, max(keys) + 1 - len(self.mask))))
            self.mask[keys] = present

    def keys(self) -> list[int]:
        return list(np.flatnonzero(self.mask).tolist())


class Matrix:
    """Vectors in memory, each in the row of its key."""

    def __init__(self) -> None:
        self._rows: Floats = np.zeros((0, 0), np.float32)

    def put(self, keys: Sequence[int], vectors: Collection[bytes]) -> None:
        rows = as_rows(vectors)
        if max(keys) >= len(self._rows):
            # Resizing in place lets the allocator extend the block without a second copy.
            self._rows.resize((int(max(keys) * _GROWTH) + 1, rows.shape[1]), refcheck=False)
        self._rows[keys] = rows

    def nearest(self, vector: bytes, allowed: KeySet, limit: int) -> list[int]:
        size = min(len(self._rows), len(allowed.mask))
        keys = np.flatnonzero(allowed.mask[:size])
        if len(keys) > limit:
            scores = (self._rows[:size] @ as_rows([vector])[0])[keys]
            keys = keys[np.argpartition(-scores, limit)[:limit]]
        return list(keys.tolist())
