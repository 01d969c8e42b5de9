"""Naming topics by the terms that set their members apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from superclawd_ls.graph.entities import usual
from superclawd_ls.graph.table import Ints, TermTable, best_of_each
from superclawd_ls.graph.terms import Kind, Term, distinct, stems_in
from superclawd_ls.model.graph import NO_TOPIC

_CONSIDERED = 16
_TOP_ENTITIES = 8
_IN_A_NAME = 3
_SPELLING_SAMPLE = 5
_NEARLY_ALWAYS = 0.7
_APPEAL = np.array([0.0, 1.0, 1.5, 0.9, 1.3, 1.3, 0.8])  # by Kind: phrases and names read best

Reader = Callable[[int], Mapping[int, tuple[Term, float]]]  # the terms of the memory in a row
_Sample = tuple[int, list[int]]  # a term's id, and a few of the rows that hold it


class Label(NamedTuple):
    name: str
    top_entities: list[str]


def label_topics(table: TermTable, topics: Ints, read: Reader) -> dict[int, Label]:
    """Return a unique name and the top entities for each topic."""
    samples = _distinctive_terms(table, topics)
    labels: dict[int, Label] = {}
    taken: set[str] = set()
    for topic in sorted(set(topics.tolist()) - {NO_TOPIC}):
        name, top_entities = _label(samples[topic], cache(read))
        if name.casefold() in taken:
            name = f"{name} ({topic})"
        taken.add(name.casefold())
        labels[topic] = Label(name, top_entities)
    return labels


def _label(samples: list[_Sample], read: Reader) -> Label:
    """Label one topic. It stops as early as it can, as reading memories is slow."""
    texts: list[str] = []
    named: list[str] = []
    top: list[str] = []
    for term_id, rows in samples:
        mentions = [terms[term_id][0] for terms in map(read, rows) if term_id in terms]
        if mentions and (text := _spelled(mentions)):
            texts.append(text)
            named = distinct(texts, _IN_A_NAME)
            top = _without_repeats([*named, *texts])
            if len(named) == _IN_A_NAME and len(top) >= _TOP_ENTITIES:
                break
    return Label(", ".join(named) or "topic", top[:_TOP_ENTITIES])


def _spelled(mentions: list[Term]) -> str | None:
    """Return a term's usual spelling, or the longer phrase that it nearly always occurs in."""
    term = usual(mentions)
    if term.kind == Kind.PLAIN:
        return None
    whole, count = Counter(each.whole for each in mentions).most_common(1)[0]
    return whole if whole and count > max(1, len(mentions) * _NEARLY_ALWAYS) else term.text


def _without_repeats(texts: list[str]) -> list[str]:
    """Drop each text whose words are all in one earlier text."""
    stems = [stems_in(text) for text in texts]
    return [
        text
        for position, text in enumerate(texts)
        if not any(stems[position] <= earlier for earlier in stems[:position])
    ]


def _distinctive_terms(table: TermTable, topics: Ints) -> dict[int, list[_Sample]]:
    """Return for each topic the terms that many of its members have, and few other memories."""
    found: defaultdict[int, list[_Sample]] = defaultdict(list)
    # A cell is one term within one topic. Sorted, the entries of each cell lie side by side.
    cells = topics[table.rows].astype(np.int64) * len(table.ids) + table.columns
    order = np.argsort(cells, stable=True)
    starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    if not len(starts):
        return found
    counts = np.diff(starts, append=len(order))
    topic, column = np.divmod(cells[order[starts]], len(table.ids))
    appeal = np.add.reduceat(_APPEAL[table.entries["kind"][order]], starts) / counts
    coverage = (counts - 0.5) / np.bincount(topics)[topic]
    exclusiveness = counts / table.frequencies[column]
    scores = coverage * exclusiveness**0.8 * appeal / _APPEAL.max()
    for cell in best_of_each(topic, scores, _CONSIDERED)[0].tolist():
        holders = table.rows[order[starts[cell] : starts[cell] + counts[cell]]]
        sample = holders[:: len(holders) // _SPELLING_SAMPLE + 1].tolist()
        found[int(topic[cell])].append((int(table.ids[column[cell]]), sample))
    return found
