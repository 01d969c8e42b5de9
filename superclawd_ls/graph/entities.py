"""Choosing the terms that are entities, and finding the entities that occur together."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from superclawd_ls.graph.table import Floats, Ints, TermTable, best_of_each
from superclawd_ls.graph.terms import Term, TermKind

_PER_MEMORY = 8
_SMALL_STORE = 20  # too few memories for repetition to tell what matters
_OPENING_VOTE = 0.01


class CoOccurrences(NamedTuple):
    ends: Ints  # two entities for each edge
    scores: Floats


class Entities:
    """Each memory's top terms by TF-IDF, among those that are names or that recur."""

    def __init__(self, table: TermTable) -> None:
        needed = 1 if table.size < _SMALL_STORE else 2
        repeated = table.frequencies[table.columns] >= needed
        kinds = table.entries["kind"]
        is_name = kinds >= TermKind.IDENTIFIER
        eligible = np.flatnonzero(is_name | (repeated & (kinds != TermKind.PLAIN)))
        best, ranks = best_of_each(table.rows[eligible], table.weights[eligible], _PER_MEMORY)
        chosen = eligible[best]
        self.columns, self.mentioned = np.unique(table.columns[chosen], return_inverse=True)
        self.mentioners = table.rows[chosen]
        self.weights = table.weights[chosen]
        self.ids = table.ids[self.columns]
        self._by_memory = np.full((table.size, _PER_MEMORY), -1)
        self._by_memory[self.mentioners, ranks] = self.mentioned

    def __len__(self) -> int:
        return len(self.ids)

    def importance(self) -> Floats:
        """Return each entity's summed TF-IDF weight, as a share of the highest."""
        totals = np.bincount(self.mentioned, self.weights, len(self))
        shares: Floats = totals / totals.max(initial=1e-9)
        return shares

    def co_occurrences(self, min_score: float) -> CoOccurrences:
        """Return the pairs that share memories, scored by the cosine of their memory sets."""
        ordered = np.sort(self._by_memory, axis=1)
        low, high = (ordered[:, side].ravel() for side in np.triu_indices(_PER_MEMORY, 1))
        pairs, together = np.unique((low * len(self) + high)[low >= 0], return_counts=True)
        repeated = together >= (1 if len(ordered) < _SMALL_STORE else 2)
        ends = np.column_stack(np.divmod(pairs[repeated], max(1, len(self))))
        mentions = np.bincount(self.mentioned, minlength=len(self))
        scores = together[repeated] / np.sqrt(mentions[ends].prod(axis=1))
        return CoOccurrences(ends[scores >= min_score], scores[scores >= min_score])


def usual_spelling(spellings: Sequence[Term]) -> Term:
    """Return the commonest spelling. One that opens a sentence only breaks ties."""
    # "optional" and "options" share a stem, but only the latter can name an entity.
    named = [term for term in spellings if term.kind != TermKind.PLAIN]
    votes: dict[str, float] = {}
    kinds: Counter[TermKind] = Counter()
    is_ordinary = False  # a word that is also written in lower case is no product's name
    for term in named or spellings:
        is_ordinary |= term.kind == TermKind.CONCEPT and term.text.islower()
        votes[term.text] = votes.get(term.text, 0) + (_OPENING_VOTE if term.opens_sentence else 1)
        kinds[term.kind] += 1
    kind = max(kinds, key=kinds.__getitem__)
    if kind == TermKind.TECHNOLOGY and is_ordinary:
        kind = TermKind.CONCEPT
    return Term(max(votes, key=votes.__getitem__), kind)
