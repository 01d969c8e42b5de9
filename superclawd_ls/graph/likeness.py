"""How alike two memories are. A whole build and a single update both score by this."""

import numpy as np

from superclawd_ls.graph.table import Floats

CANDIDATES = 24  # found by their terms, and then scored in full
NEIGHBOURS = 6  # the links that each memory makes; it may receive more
LEADING_TERMS = 12  # a memory's heaviest, by which its candidates are found


def likeness(term_cosines: Floats, first: Floats, second: Floats) -> Floats:
    """From 0 to 1 for each pair. A row of zeros stands for a memory without a vector."""
    # Texts on one subject share few of their terms. The root puts that on the scale of meaning.
    by_terms = np.sqrt(np.clip(term_cosines, 0, 1))
    by_meaning = np.einsum("ij,ij->i", first, second)
    scores: Floats = np.where(by_meaning == 0, by_terms, (by_terms + by_meaning) / 2)
    return np.clip(scores, 0, 1)
