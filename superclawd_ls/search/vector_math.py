"""Arithmetic on unit-length float32 vectors, which travel as bytes."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from superclawd_ls.search.ranking import Closeness

Floats = NDArray[np.float32]

# The mean of a few memories is those memories, not what they have in common. It counts half
# at this many.
_HALF_TRUST = 50
_GROWTH = 1.25
_BLOCK_ROWS = 256  # as floats, they stay in the processor's cache


def as_rows(vectors: Collection[bytes]) -> Floats:
    return np.frombuffer(b"".join(vectors), np.float32).reshape(len(vectors), -1)


def centre_of(vectors: Collection[bytes]) -> bytes:
    trust = np.float32(len(vectors) / (len(vectors) + _HALF_TRUST))
    return bytes((as_rows(vectors).mean(axis=0) * trust).tobytes())


def subtract(vector: bytes, centre: bytes) -> bytes:
    first, second = as_rows([vector, centre])
    return bytes((first - second).tobytes())


def compare(
    query: bytes, centre: bytes, keys: Collection[int], rows: Floats
) -> dict[int, Closeness]:
    asked, middle = as_rows([query, centre])
    shifted, direction = rows - middle, asked - middle
    lengths = np.linalg.norm(shifted, axis=1) * np.linalg.norm(direction)
    centred = shifted @ direction / np.maximum(lengths, 1e-9)
    pairs = map(Closeness, (rows @ asked).tolist(), centred.tolist())
    return dict(zip(keys, pairs, strict=True))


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
    """Vectors in memory, each in the row of its key.

    A byte for each number takes a quarter of the room, and moves a cosine by about 0.001 at most.
    """

    def __init__(self) -> None:
        self._rows: NDArray[np.int8] = np.zeros((0, 0), np.int8)
        self._scales: Floats = np.zeros(0, np.float32)  # 0 for a key without a vector

    def put(self, keys: Sequence[int], vectors: Collection[bytes]) -> None:
        rows = as_rows(vectors)
        if max(keys) >= len(self._rows):
            # Resizing in place lets the allocator extend the block without a second copy.
            size = int(max(keys) * _GROWTH) + 1
            self._rows.resize((size, rows.shape[1]), refcheck=False)
            self._scales.resize(size, refcheck=False)
        scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / 127
        self._rows[keys] = np.rint(rows / scales[:, None])
        self._scales[keys] = scales

    def drop(self, keys: Iterable[int]) -> None:
        self._scales[self.held(keys)] = 0

    def held(self, keys: Iterable[int]) -> list[int]:
        """Those of the keys that have a vector."""
        asked = np.fromiter(keys, np.intp)
        asked = asked[asked < len(self._scales)]
        return list(asked[self._scales[asked] > 0].tolist())

    def rows(self, keys: Sequence[int]) -> Floats:
        return np.multiply(self._rows[keys], self._scales[keys][:, None], dtype=np.float32)

    def nearest(self, vector: bytes, allowed: KeySet, limit: int) -> list[int]:
        size = min(len(self._rows), len(allowed.mask))
        keys = np.flatnonzero(allowed.mask[:size] & (self._scales[:size] > 0))
        if len(keys) > limit:
            direction, scores = np.frombuffer(vector, np.float32), self._scales[keys]
            for start in range(0, len(keys), _BLOCK_ROWS):
                block = slice(start, start + _BLOCK_ROWS)
                scores[block] *= self._rows.take(keys[block], axis=0).astype(np.float32) @ direction
            keys = keys[np.argpartition(-scores, limit)[:limit]]
        return list(keys.tolist())
