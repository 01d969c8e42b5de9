"""Grouping linked memories into topics, by Leiden community detection."""

import random
from typing import Any

import igraph
import numpy as np

from superclawd_ls.graph.table import Floats, Ints
from superclawd_ls.model.graph import NO_TOPIC

_SEED = 42
_ROUNDS = 2
_SMALLEST_TOPIC = 2
_SMALLEST_SHARE = 0.002
_SMALLEST_AT_MOST = 10
_FITTING_ROUNDS = 3


def find_topics(realms: Ints, ends: Ints, scores: Floats) -> Ints:
    """Return each memory's topic, numbered from 1 by size. `ends` has each link's two rows.

    Each realm is clustered by itself, or a large repository would turn a small one into one topic.
    """
    realms = fit(realms, ends, scores)  # a global memory joins the realm that it links to
    groups = np.zeros(len(realms), np.int64)
    for realm in np.unique(realms):
        rows = np.flatnonzero(realms == realm)
        inside = (realms[ends] == realm).all(axis=1)
        found = _leiden(network(len(rows), np.searchsorted(rows, ends[inside])), scores[inside])
        smallest = np.clip(len(rows) * _SMALLEST_SHARE, _SMALLEST_TOPIC, _SMALLEST_AT_MOST)
        large = np.bincount(found)[found] >= smallest
        groups[rows[large]] = found[large] + groups.max() + 1
    return _numbered_by_size(fit(groups, ends, scores))


def fit(topics: Ints, ends: Ints, scores: Floats) -> Ints:
    """Give each memory without a topic the one that it is most strongly linked to."""
    topics = topics.copy()
    here, there = np.concatenate([ends, ends[:, ::-1]]).T
    pulls, count = np.tile(scores, 2), int(topics.max(initial=0)) + 1
    for _ in range(_FITTING_ROUNDS):
        open_links = (topics[here] == NO_TOPIC) & (topics[there] != NO_TOPIC)
        choices, choice_of = np.unique(
            here[open_links] * count + topics[there[open_links]], return_inverse=True
        )
        weakest_first = choices[np.argsort(np.bincount(choice_of, pulls[open_links]), stable=True)]
        for row, topic in (divmod(choice, count) for choice in weakest_first.tolist()):
            topics[row] = topic
    return topics


def modularity(topics: Ints, ends: Ints, scores: Floats) -> float | None:
    if not (len(ends) and topics.any()):
        return None
    alone = np.arange(len(topics)) + topics.max() + 1
    _, groups = np.unique(np.where(topics == NO_TOPIC, alone, topics), return_inverse=True)
    return float(network(len(topics), ends).modularity(groups.tolist(), scores.tolist()))


def components(size: int, ends: Ints) -> Ints:
    """Return the number of each memory's connected component."""
    return np.array(network(size, ends).connected_components().membership)


def network(size: int, ends: Ints) -> Any:
    return igraph.Graph(size, list(zip(*ends.T.tolist(), strict=True)))


def _leiden(graph: Any, scores: Floats) -> Ints:
    weights = scores.tolist()
    if not weights:
        return np.arange(graph.vcount())
    # leidenalg reaches the same modularity, but takes 17 times as long (3.5 s for 20,000 nodes).
    igraph.set_random_number_generator(random.Random(_SEED))
    found = graph.community_leiden("modularity", weights, n_iterations=_ROUNDS)
    return np.array(found.membership)


def _numbered_by_size(groups: Ints) -> Ints:
    sizes = np.bincount(groups, minlength=1)
    numbers = np.zeros(len(sizes), np.int64)
    numbers[1 + np.argsort(-sizes[1:], stable=True)] = np.arange(1, len(sizes))
    return numbers[groups]
