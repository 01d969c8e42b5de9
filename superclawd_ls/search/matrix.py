"""Many vectors in memory, and finding the nearest among them."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from superclawd_ls.search.vector_math import Float32s, as_rows

_KeyArray = NDArray[np.intp]

_GROWTH = 1.25
_BLOCK_ROWS = 256  # this many rows of floats fit in the processor's cache
_PIVOT_SAMPLE = 512
# The Hamming search keeps this many times the limit, to be scored exactly.
_SHORTLIST = 10


class KeySet:
    """A set of keys, held as a mask over the rows of a Matrix."""

    def __init__(self) -> None:
        self.mask = np.zeros(0, np.bool_)

    def set_present(self, keys: Sequence[int], present: bool) -> None:
        if keys:
            self.mask.resize(max(len(self.mask), max(keys) + 1), refcheck=False)
            self.mask[keys] = present

    def keys(self) -> list[int]:
        return list(np.flatnonzero(self.mask).tolist())


class Matrix:
    """Vectors quantised to int8, each in the row of its key.

    That takes a quarter of the memory of float32, and changes a cosine by about 0.001.
    """

    def __init__(self) -> None:
        self._rows: NDArray[np.int8] = np.zeros((0, 0), np.int8)
        self._scales: Float32s = np.zeros(0, np.float32)  # 0 for a key without a vector
        self._sketches: _Sketches | None = None  # made when a large search first needs them

    def put(self, keys: Sequence[int], vectors: Collection[bytes]) -> None:
        rows = as_rows(vectors)
        if max(keys) >= len(self._rows):
            # Resizing in place lets the allocator extend the block without a second copy.
            size = int(max(keys) * _GROWTH) + 1
            self._rows.resize((size, rows.shape[1]), refcheck=False)
            self._scales.resize(size, refcheck=False)
            self._sketches = None
        scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / 127
        self._rows[keys] = np.rint(rows / scales[:, None])
        self._scales[keys] = scales
        if self._sketches:
            self._sketches.put(keys, rows)

    def drop(self, keys: Iterable[int]) -> None:
        self._scales[self.held(keys)] = 0

    def held(self, keys: Iterable[int]) -> list[int]:
        """Return those of the keys that have a vector."""
        asked = np.fromiter(keys, np.intp)
        asked = asked[asked < len(self._scales)]
        return list(asked[self._scales[asked] > 0].tolist())

    def rows(self, keys: Sequence[int] | _KeyArray) -> Float32s:
        rows = self._unscaled(keys)
        rows *= self._scales.take(keys)[:, None]
        return rows

    def nearest(self, vector: bytes, centre: bytes, allowed: KeySet, limit: int) -> list[int]:
        """Return the allowed keys nearest to the vector, once `centre` is subtracted from it."""
        asked, middle = as_rows([vector, centre])
        size = min(len(self._rows), len(allowed.mask))
        keys = np.flatnonzero(allowed.mask[:size] & (self._scales[:size] > 0))
        if len(keys) > _SHORTLIST * limit:
            keys = _lowest(keys, self._sketched().distances(asked)[keys], _SHORTLIST * limit)
            keys.sort()  # rows are quicker to read in the order in which they lie
        if len(keys) > limit:
            direction = asked - middle
            # Scaling each product, not each row, saves a pass over the rows.
            products = [self._unscaled(block) @ direction for block in _blocks(keys)]
            keys = _lowest(keys, -np.concatenate(products) * self._scales.take(keys), limit)
        return list(keys.tolist())

    def _unscaled(self, keys: Sequence[int] | _KeyArray) -> Float32s:
        return self._rows.take(keys, axis=0).astype(np.float32)

    def _sketched(self) -> "_Sketches":
        if self._sketches is None:
            keys = np.flatnonzero(self._scales)
            pivot = self.rows(keys[:: len(keys) // _PIVOT_SAMPLE + 1]).mean(axis=0)
            self._sketches = _Sketches(pivot, len(self._rows))
            for block in _blocks(keys):
                self._sketches.put(block, self.rows(block))
        return self._sketches


class _Sketches:
    """Binary quantisation around a pivot. Similar vectors have a small Hamming distance."""

    def __init__(self, pivot: Float32s, size: int) -> None:
        self._pivot = pivot
        self._words = np.zeros((-(-len(pivot) // 64), size), np.uint64)  # a column for each key

    def put(self, keys: Sequence[int] | _KeyArray, rows: Float32s) -> None:
        self._words[:, keys] = self._sketch(rows)

    def distances(self, vector: Float32s) -> NDArray[np.int32]:
        differences = np.bitwise_count(self._words ^ self._sketch(vector[None]))
        return np.asarray(differences.sum(axis=0, dtype=np.uint16), np.int32)

    def _sketch(self, rows: Float32s) -> NDArray[np.uint64]:
        bits = np.zeros((len(rows), 64 * len(self._words)), np.bool_)
        bits[:, : len(self._pivot)] = rows > self._pivot
        return np.packbits(bits, axis=1).view(np.uint64).T


def _blocks(keys: _KeyArray) -> Iterable[_KeyArray]:
    return (keys[start : start + _BLOCK_ROWS] for start in range(0, len(keys), _BLOCK_ROWS))


def _lowest(keys: _KeyArray, values: Float32s | NDArray[np.int32], number: int) -> _KeyArray:
    return keys[np.argpartition(values, number)[:number]]
