"""The similarity score of two memories. Incremental updates use it too, so it needs no scipy."""

import numpy as np

from superclawd_ls.graph.table import Floats

CANDIDATES = 24  # found by their terms, and then scored in full
NEIGHBOURS = 6  # the links that each memory makes; it may receive more
LEADING_TERMS = 12  # a memory's top terms by weight, which find its candidates


def likeness(term_cosines: Floats, first: Floats, second: Floats) -> Floats:
    """Score each pair from 0 to 1. A row of zeros stands for a memory without a vector."""
    # Related texts share few terms. The square root brings that to the embeddings' scale.
    by_terms = np.sqrt(np.clip(term_cosines, 0, 1))
    by_meaning = np.einsum("ij,ij->i", first, second)
    scores: Floats = np.where(by_meaning == 0, by_terms, (by_terms + by_meaning) / 2)
    return np.clip(scores, 0, 1)
