"""Linking every memory to those most like it, without comparing all pairs."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from superclawd_ls.graph.likeness import CANDIDATES, LEADING_TERMS, NEIGHBOURS, likeness
from superclawd_ls.graph.table import Floats, Ints, TermTable, best_of_each, ranks_in
from superclawd_ls.graph.terms import TermKind
from superclawd_ls.model.progress import Advance

EVERYWHERE = 0  # the realm of memories that apply in every repository

_BLOCK = 96
_PAIRS_AT_ONCE = 1024  # their vectors then stay in the processor's cache


class Pairs(NamedTuple):
    """Scored pairs of TermTable rows, with the lower row first."""

    first: Ints
    second: Ints
    scores: Floats


def similar_pairs(
    table: TermTable, vectors: Floats, realms: Ints, chunk_size: int, advance: Advance
) -> Pairs:
    """Return each memory's most similar memories.

    A realm is a workspace or a lone repository. Memories in different realms are never linked.
    """
    shape = (table.size, len(table.ids))
    terms = sparse.csr_array((table.weights, (table.rows, table.columns)), shape=shape)
    leading = _leading_terms(table, realms)
    holders = leading.T.tocsr()
    found = [Pairs(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0, np.float32))]
    for start in range(0, table.size, chunk_size):
        overlaps = (leading[start : start + chunk_size] @ holders).tocoo()
        first, second = overlaps.row + start, overlaps.col
        one, other = realms[first], realms[second]
        allowed = (first != second) & ((one == other) | (one == EVERYWHERE) | (other == EVERYWHERE))
        best, _ = best_of_each(overlaps.row, overlaps.data * allowed, CANDIDATES)
        best = best[allowed[best]]
        found.append(_closest(terms, vectors, first[best], second[best]))
        advance(overlaps.shape[0])
    first, second, scores = map(np.concatenate, zip(*found, strict=True))
    low, high = np.minimum(first, second), np.maximum(first, second)
    _, once = np.unique(low * table.size + high, return_index=True)
    return Pairs(low[once], high[once], scores[once])


def shared_technologies(table: TermTable, ends: Ints) -> Floats:
    """Return for each pair of rows in `ends` the TF-IDF cosine of their technologies alone."""
    named = table.entries["kind"] == TermKind.TECHNOLOGY
    rows, weights = table.rows[named], table.weights[named]
    weights = weights / np.sqrt(np.bincount(rows, weights**2))[rows]
    shape = (table.size, len(table.ids))
    terms = sparse.csr_array((weights, (rows, table.columns[named])), shape=shape)
    cosines: Floats = terms[ends[:, 0]].multiply(terms[ends[:, 1]]).sum(axis=1)
    return cosines


def _leading_terms(table: TermTable, realms: Ints) -> Any:
    """Return a sparse matrix of each memory's top terms, among those that others have too.

    A common term is split into columns of _BLOCK memories that weigh it alike, so the work grows
    with the number of memories and not with its square.
    """
    shared = np.flatnonzero(table.frequencies[table.columns] > 1)
    best, _ = best_of_each(table.rows[shared], table.weights[shared], LEADING_TERMS)
    kept = shared[best]
    kept = kept[np.lexsort((-table.weights[kept], realms[table.rows[kept]], table.columns[kept]))]
    blocks = np.cumsum(ranks_in(table.columns[kept]) % _BLOCK == 0)
    shape = (table.size, int(blocks.max(initial=0)) + 1)
    return sparse.csr_array((table.weights[kept], (table.rows[kept], blocks)), shape=shape)


def _closest(terms: Any, vectors: Floats, first: Ints, second: Ints) -> Pairs:
    scores = terms[first].multiply(terms[second]).sum(axis=1)
    for start in range(0, len(first), _PAIRS_AT_ONCE):
        part = slice(start, start + _PAIRS_AT_ONCE)
        scores[part] = likeness(scores[part], vectors[first[part]], vectors[second[part]])
    best, _ = best_of_each(first, scores, NEIGHBOURS)
    return Pairs(first[best], second[best], scores[best])
