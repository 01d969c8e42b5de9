"""Many memories' terms as arrays, and their TF-IDF weights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from superclawd_ls.graph.terms import ENTRY

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]

_ENTRY = np.dtype([("id", "<u4"), ("strength", "<f4"), ("weight", "<f4"), ("kind", "u1")])


class TermTable:
    """A sparse matrix with a row for each memory and a column for each term."""

    def __init__(self, stored: Sequence[bytes]) -> None:
        self.size = len(stored)
        self.entries = np.frombuffer(bytearray().join(stored), _ENTRY)
        lengths = np.fromiter(map(len, stored), np.int64, self.size) // ENTRY.size
        self.starts = np.concatenate([[0], np.cumsum(lengths)])
        self.rows = np.repeat(np.arange(self.size, dtype=np.int32), lengths)
        self.ids, columns, self.frequencies = np.unique(
            self.entries["id"], return_inverse=True, return_counts=True
        )
        self.columns = columns.astype(np.int32)
        self.weights = self.weigh(self.size, self.frequencies)

    def weigh(self, memories: int, frequencies: Ints) -> Floats:
        """Set and return TF-IDF weights, in unit rows. `frequencies` are document frequencies."""
        rarity = np.log(1 + memories / frequencies)
        # A term that only one memory has links nothing, so it must not outweigh those that do.
        rarity[frequencies == 1] /= 2
        weights = self.entries["strength"] * rarity[self.columns]
        lengths = np.sqrt(np.bincount(self.rows, weights**2, self.size))
        normalised: Floats = (weights / lengths[self.rows]).astype(np.float32)
        self.entries["weight"] = normalised
        return normalised

    def stored(self) -> list[bytes]:
        """Return each row, with its weights, in the form that is stored."""
        data, offsets = self.entries.tobytes(), (self.starts * ENTRY.size).tolist()
        return [data[start:end] for start, end in pairwise(offsets)]


def best_of_each(groups: Ints, scores: Floats, limit: int) -> tuple[Ints, Ints]:
    """Return the positions and ranks of each group's top `limit` scores, which are 0 to 1."""
    # Sorting one packed number is several times faster than an indirect sort by two keys.
    position_bits = max(1, len(groups).bit_length())
    score_bits = min(20, 63 - position_bits - int(groups.max(initial=0)).bit_length())
    packed = groups.astype(np.int64) << score_bits
    packed |= ((1 - np.clip(scores, 0, 1)) * (2**score_bits - 1)).astype(np.int64)
    packed <<= position_bits
    packed |= np.arange(len(groups))
    packed.sort()
    ranks = ranks_in(packed >> (score_bits + position_bits))
    kept = ranks < limit
    return packed[kept] & (2**position_bits - 1), ranks[kept]


def ranks_in(sorted_groups: Ints) -> Ints:
    """Number the members of each group from 0."""
    starts = np.flatnonzero(np.diff(sorted_groups, prepend=-1))
    lengths = np.diff(starts, append=len(sorted_groups))
    return np.arange(len(sorted_groups)) - np.repeat(starts, lengths)
