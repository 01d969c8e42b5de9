"""Grouping linked memories into topics, by Leiden community detection."""

import random
from collections.abc import Iterable
from typing import Any, NamedTuple

import igraph
import numpy as np

from superclawd_ls.graph.table import Floats, Ints
from superclawd_ls.model.graph import NO_TOPIC, StoredTopic

_SEED = 42
_ROUNDS = 2
_SMALLEST_TOPIC = 2
_SMALLEST_SHARE = 0.002
_SMALLEST_AT_MOST = 10
_PROPAGATION_ROUNDS = 3
_SMALLEST_SUBTOPIC = 4
_SMALLEST_DIVIDED = 16  # a smaller topic is read at a glance
_RESOLUTION = 0.25  # for subtopics; it is multiplied by the square root of the store's size
_HIGHEST_RESOLUTION = 20  # as each subtopic takes time to name


class Levels(NamedTuple):
    """Each memory's topic and subtopic. Either is NO_TOPIC if it has none."""

    top: Ints
    sub: Ints

    @property
    def smallest(self) -> Ints:
        return np.where(self.sub == NO_TOPIC, self.top, self.sub)

    def of_rows(self, rows: Ints) -> "Levels":
        return Levels(self.top[rows], self.sub[rows])

    def parents(self) -> dict[int, int]:
        """Return each topic's parent, which is NO_TOPIC for those at the top."""
        tops = self.top.tolist()
        found = dict.fromkeys(tops, NO_TOPIC) | dict(zip(self.sub.tolist(), tops, strict=True))
        found.pop(NO_TOPIC, None)
        return found


def levels_of(smallest: Ints, topics: Iterable[StoredTopic]) -> Levels:
    """Return each memory's topic and subtopic, given the innermost topic that it is in."""
    parent_of = {topic.id: topic.parent for topic in topics}
    parents = np.array([parent_of.get(topic, NO_TOPIC) for topic in smallest.tolist()], np.int64)
    is_top = parents == NO_TOPIC
    return Levels(np.where(is_top, smallest, parents), np.where(is_top, NO_TOPIC, smallest))


def find_topics(realms: Ints, ends: Ints, scores: Floats) -> Levels:
    """Return topics numbered from 1 by size, and then subtopics. `ends` has each link's two rows.

    Each realm is clustered by itself, or a large repository would turn a small one into one topic.
    """
    top, sub = np.zeros((2, len(realms)), np.int64)
    for realm in np.unique(realms):
        rows = np.flatnonzero(realms == realm)
        inside = (realms[ends] == realm).all(axis=1)
        found = _topics_of_realm(len(rows), np.searchsorted(rows, ends[inside]), scores[inside])
        top[rows], sub[rows] = _after(found.top, top), _after(found.sub, sub)
    numbered = _numbered_by_size(top)
    return Levels(numbered, _after(_numbered_by_size(sub), numbered))


def propagate(topics: Ints, ends: Ints, scores: Floats) -> Ints:
    """Give each memory without a topic the one most strongly linked to it (label propagation)."""
    topics = topics.copy()
    here, there = np.concatenate([ends, ends[:, ::-1]]).T
    pulls, count = np.tile(scores, 2), int(topics.max(initial=0)) + 1
    for _ in range(_PROPAGATION_ROUNDS):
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
    return float(_network(len(topics), ends).modularity(groups.tolist(), scores.tolist()))


def components(size: int, ends: Ints) -> Ints:
    """Return the number of each memory's connected component."""
    return np.array(_network(size, ends).connected_components().membership)


def _network(size: int, ends: Ints) -> Any:
    return igraph.Graph(size, list(zip(*ends.T.tolist(), strict=True)))


def _topics_of_realm(size: int, ends: Ints, scores: Floats) -> Levels:
    """Find the large topics, and then divide them at a resolution that grows with `size`."""
    degrees = np.bincount(ends.ravel(), np.repeat(scores, 2), size).astype(np.float64)
    smallest = np.clip(size * _SMALLEST_SHARE, _SMALLEST_TOPIC, _SMALLEST_AT_MOST)
    top = propagate(_leiden(degrees, ends, scores, 1, smallest), ends, scores)
    is_large = (top != NO_TOPIC) & (np.bincount(top)[top] >= _SMALLEST_DIVIDED)
    within = (top[ends[:, 0]] == top[ends[:, 1]]) & is_large[ends[:, 0]]
    ends, scores = ends[within], scores[within]
    resolution = np.clip(_RESOLUTION * size**0.5, 1, _HIGHEST_RESOLUTION)
    sub = propagate(_leiden(degrees, ends, scores, resolution, _SMALLEST_SUBTOPIC), ends, scores)
    # A topic is divided only if it has two subtopics or more, and they hold all its members.
    parts = np.bincount(np.unique(np.column_stack([top, sub]), axis=0)[:, 0])
    is_divided = (parts[top] > 1) & ~np.isin(top, top[sub == NO_TOPIC])
    return Levels(top, np.where(is_divided, sub, NO_TOPIC))


def _leiden(degrees: Floats, ends: Ints, scores: Floats, resolution: float, least: float) -> Ints:
    """Return each memory's community from 1, or NO_TOPIC if it has fewer than `least` members."""
    if not (len(ends) and degrees.any()):
        return np.zeros(len(degrees), np.int64)
    # leidenalg reaches the same modularity, but takes 17 times as long (3.5 s for 20,000 nodes).
    igraph.set_random_number_generator(random.Random(_SEED))
    # This is modularity, with the degrees of the whole graph even if `ends` is only a part of it.
    communities = _network(len(degrees), ends).community_leiden(
        "CPM",
        scores.tolist(),
        resolution / degrees.sum(),
        node_weights=degrees.tolist(),
        n_iterations=_ROUNDS,
    )
    found = np.array(communities.membership)
    return np.where(np.bincount(found)[found] >= least, found + 1, NO_TOPIC)


def _after(groups: Ints, earlier: Ints) -> Ints:
    """Return the groups with numbers that follow those in `earlier`."""
    return np.where(groups == NO_TOPIC, NO_TOPIC, groups + earlier.max(initial=0))


def _numbered_by_size(groups: Ints) -> Ints:
    sizes = np.bincount(groups, minlength=1)
    numbers = np.zeros(len(sizes), np.int64)
    numbers[1 + np.argsort(-sizes[1:], stable=True)] = np.arange(1, len(sizes))
    return numbers[groups]
