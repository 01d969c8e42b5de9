"""Naming topics by the terms that set their members apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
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

# For the memories in these rows, their terms.
Reader = Callable[[Sequence[int]], Mapping[int, Mapping[int, tuple[Term, float]]]]


class Label(NamedTuple):
    name: str
    top_entities: list[str]


def label_topics(table: TermTable, topics: Ints, read: Reader) -> dict[int, Label]:
    """No two get the same name."""
    samples = _telling_terms(table, topics)
    terms = read(sorted({row for found in samples.values() for _, rows in found for row in rows}))
    labels: dict[int, Label] = {}
    taken: set[str] = set()
    for topic in sorted(set(topics.tolist()) - {NO_TOPIC}):
        spellings = (
            [terms[row][term_id][0] for row in rows if term_id in terms.get(row, ())]
            for term_id, rows in samples[topic]
        )
        texts = [text for each in spellings if each and (text := _spelled(each))]
        named = distinct(texts, _IN_A_NAME)
        name = ", ".join(named) or "topic"
        if name.casefold() in taken:
            name = f"{name} ({topic})"
        taken.add(name.casefold())
        labels[topic] = Label(name, _without_repeats([*named, *texts])[:_TOP_ENTITIES])
    return labels


def _spelled(mentions: list[Term]) -> str | None:
    """A term that nearly always stands in one longer phrase is spelled as that phrase."""
    term = usual(mentions)
    if term.kind == Kind.PLAIN:
        return None
    whole, count = Counter(each.whole for each in mentions).most_common(1)[0]
    return whole if whole and count > max(1, len(mentions) * _NEARLY_ALWAYS) else term.text


def _without_repeats(texts: list[str]) -> list[str]:
    """Each has a word that no single earlier one has."""
    stems = [stems_in(text) for text in texts]
    return [
        text
        for position, text in enumerate(texts)
        if not any(stems[position] <= earlier for earlier in stems[:position])
    ]


def _telling_terms(table: TermTable, topics: Ints) -> dict[int, list[tuple[int, list[int]]]]:
    """For each topic its best terms, each with a few of the rows that hold it."""
    found: defaultdict[int, list[tuple[int, list[int]]]] = defaultdict(list)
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
