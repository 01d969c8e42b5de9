"""Arithmetic on unit-length float32 vectors, which are passed as bytes."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from superclawd_ls.search.ranking import Closeness

Float32s = NDArray[np.float32]

# The mean of a few vectors is a poor centre, so it is shrunk towards zero: by half at this count.
_SHRINKAGE = 50


def as_rows(vectors: Collection[bytes]) -> Float32s:
    return np.frombuffer(b"".join(vectors), np.float32).reshape(len(vectors), -1)


def centre_of(vectors: Collection[bytes]) -> bytes:
    trust = np.float32(len(vectors) / (len(vectors) + _SHRINKAGE))
    return bytes((as_rows(vectors).mean(axis=0) * trust).tobytes())


def subtract(vector: bytes, centre: bytes) -> bytes:
    first, second = as_rows([vector, centre])
    return bytes((first - second).tobytes())


def compare(
    query: bytes, centre: bytes, keys: Collection[int], rows: Float32s
) -> dict[int, Closeness]:
    asked, middle = as_rows([query, centre])
    shifted, direction = rows - middle, asked - middle
    lengths = np.sqrt(np.einsum("ij,ij->i", shifted, shifted) * (direction @ direction))
    centred = shifted @ direction / np.maximum(lengths, 1e-9)
    pairs = map(Closeness, (rows @ asked).tolist(), centred.tolist())
    return dict(zip(keys, pairs, strict=True))
