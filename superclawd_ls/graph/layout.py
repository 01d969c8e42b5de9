"""Placing memories on a plane: topics and subtopics are discs, and linked things lie close."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from superclawd_ls.graph.table import Floats, Ints
from superclawd_ls.model.graph import NO_TOPIC

_SEED = 42
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_MARGIN = 2.0  # around a topic; neighbouring memories are about 1.8 apart
_INNER_MARGIN = 1.3  # around a subtopic
_SMOOTHING_ROUNDS = 30
_SPOTS = 48
_NEAR_DISCS = 40
_COMPACTNESS = 0.7
_WIDESCREEN = 0.75


def lay_out(levels: Sequence[Ints], ends: Ints, scores: Floats) -> Floats:
    """Return an x and a y for each memory. No two are closer than about 1.5.

    `levels` has every memory's topic, and then every memory's subtopic.
    """
    size = len(levels[0])
    both = np.concatenate([ends, ends[:, ::-1]])
    links = sparse.csr_array((np.tile(scores, 2), both.T), shape=(size, size))
    return _discs(levels, links, _MARGIN, _WIDESCREEN) if size else np.zeros((0, 2))


def _discs(levels: Sequence[Ints], links: sparse.csr_array, margin: float, aspect: float) -> Floats:
    """Lay out each group of the first level by itself, and pack the groups around the origin."""
    if not levels:
        return _disc(links)
    groups, group_of = np.unique(levels[0], return_inverse=True)
    points, radii = np.zeros((len(group_of), 2)), np.zeros(len(groups))
    for group in range(len(groups)):
        rows = np.flatnonzero(group_of == group)
        inner = _discs([each[rows] for each in levels[1:]], links[rows][:, rows], _INNER_MARGIN, 1)
        points[rows] = inner - (inner.min(axis=0) + inner.max(axis=0)) / 2
        radii[group] = np.linalg.norm(points[rows], axis=1).max() + margin
    pairs = links.tocoo()
    ends = (group_of[pairs.row], group_of[pairs.col])
    between = sparse.csr_array((pairs.data, ends), shape=(len(groups), len(groups)))
    order = np.lexsort((-radii, groups == NO_TOPIC))
    placed: Floats = points + _pack(radii, order, between, aspect)[group_of]
    return placed


def _pack(radii: Floats, order: Ints, between: sparse.csr_array, aspect: float) -> Floats:
    """Return the discs' centres, placed greedily near the middle and near linked discs."""
    centres = np.zeros((len(radii), 2))
    angles = np.linspace(0, 2 * np.pi, _SPOTS, endpoint=False)
    around = np.column_stack([np.cos(angles), np.sin(angles)])
    for count, disc in enumerate(order[1:], 1):
        placed = order[:count]
        reach = radii[placed] + radii[disc]
        outermost = np.argmax(np.linalg.norm(centres[placed], axis=1) + reach)
        tried = np.append(np.arange(count)[-_NEAR_DISCS:], outermost)
        spots = (centres[placed[tried], None] + reach[tried, None, None] * around).reshape(-1, 2)
        spots = np.vstack([spots, [np.max(centres[placed, 0] + reach), 0]])  # always free
        distances = np.hypot(*(spots.T[:, :, None] - centres[placed].T[:, None, :]))
        pulls = between[[disc]].toarray()[0, placed]
        cost = _COMPACTNESS * np.hypot(spots[:, 0] * aspect, spots[:, 1])
        cost += (1 - _COMPACTNESS) * distances @ (pulls / max(pulls.sum(), 1e-9))
        cost[(distances < reach - 1e-6).any(axis=1)] = np.inf
        centres[disc] = spots[np.argmin(cost)]
    return centres


def _disc(links: sparse.csr_array) -> Floats:
    """Place memories on a sunflower (Vogel) spiral, ordered by a spectral layout of their links."""
    size = links.shape[0]
    turns = np.arange(size)
    spiral = np.sqrt(turns + 0.5)[:, None] * np.column_stack(
        [np.cos(turns * _GOLDEN_ANGLE), np.sin(turns * _GOLDEN_ANGLE)]
    )
    spectral = np.random.default_rng(_SEED).normal(size=(size, 2))
    totals = links.sum(axis=1)[:, None] + 1
    for _ in range(_SMOOTHING_ROUNDS if size > 2 else 0):
        spectral = (spectral + links @ spectral) / totals
        spectral, _ = np.linalg.qr(spectral - spectral.mean(axis=0))  # prevents collapse to a point
    points = np.zeros((size, 2))
    points[_in_strips(spectral)] = spiral[_in_strips(spiral)]
    return points


def _in_strips(points: Floats) -> Ints:
    """Return the points' order by vertical strip from the left, and upwards within each."""
    across = np.argsort(np.argsort(points[:, 0]))
    return np.lexsort((points[:, 1], across // max(1, round(len(points) ** 0.5))))
