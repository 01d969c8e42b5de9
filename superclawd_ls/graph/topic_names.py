"""Naming topics by the terms that set their members apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from superclawd_ls.graph.entities import usual_spelling
from superclawd_ls.graph.table import Ints, TermTable, best_of_each
from superclawd_ls.graph.terms import Term, TermKind, stems_in
from superclawd_ls.graph.topics import Levels
from superclawd_ls.model.graph import NO_TOPIC

_CONSIDERED = 16
_TOP_ENTITIES = 8
_TOP_ENTITIES_OF_SUBTOPIC = 3
_SPELLING_SAMPLE = 5
_NEARLY_ALWAYS = 0.7
# A memory's subject is in its title or opening words. Later terms are often from an example.
_OPENING_TERMS = 14
_LATER_WEIGHT = 0.2
_STILL_APT = 0.3  # a name is kept while its score is this share of the best
_APPEAL = np.array([0.0, 0.7, 1.8, 0.9, 1.3, 1.6, 0.8])  # by TermKind: phrases and names read best

Reader = Callable[[int], Mapping[int, tuple[Term, float]]]  # the terms of the memory in a row
Names = Mapping[int, int | None]  # the id of the term that names each topic


class Label(NamedTuple):
    name: str
    top_entities: list[str]


class _Candidate(NamedTuple):
    term: int
    score: float
    rows: list[int]  # the first few members that hold it


def naming_terms(table: TermTable, levels: Levels, kept: Names) -> dict[int, int]:
    """Choose a different term to name each topic. A name in `kept` stays while it is apt."""
    return _unique_terms(_candidates(table, levels, kept), kept)


def label_topics(table: TermTable, levels: Levels, kept: Names, read: Reader) -> dict[int, Label]:
    """Return a unique name and the top entities for each topic, from the table's memories alone."""
    candidates = _candidates(table, levels, kept)
    names = _unique_terms(candidates, kept)
    labels: dict[int, Label] = {}
    taken: set[str] = set()
    for topic, parent in levels.parents().items():
        terms = sorted(candidates.get(topic, []), key=lambda each: each.term != names.get(topic))
        limit = _TOP_ENTITIES if parent == NO_TOPIC else _TOP_ENTITIES_OF_SUBTOPIC
        top = _top_entities(terms, limit, cache(read))
        free = (text for text in top if text.casefold() not in taken)
        name = next(free, f"{top[0] if top else 'topic'} ({topic})")
        taken.add(name.casefold())
        labels[topic] = Label(name, top)
    return labels


def _unique_terms(candidates: Mapping[int, list[_Candidate]], kept: Names) -> dict[int, int]:
    """Give each topic its first free term. Those that keep their names choose first."""
    names: dict[int, int] = {}
    taken: set[int] = set()
    keepers = [topic for topic, terms in candidates.items() if terms[0].term == kept.get(topic)]
    for topic in dict.fromkeys([*keepers, *candidates]):
        if free := [each.term for each in candidates[topic] if each.term not in taken]:
            names[topic] = free[0]
            taken.add(free[0])
    return names


def _top_entities(candidates: list[_Candidate], limit: int, read: Reader) -> list[str]:
    """Spell one topic's best terms. It stops as early as it can, as reading memories is slow."""
    top: list[str] = []
    for term_id, _, rows in candidates:
        mentions = [terms[term_id][0] for terms in map(read, rows) if term_id in terms]
        if mentions and (text := _spelled(mentions)):
            top = _without_repeats([*top, text])
            if len(top) == limit:
                break
    return top


def _spelled(mentions: list[Term]) -> str | None:
    """Return a term's usual spelling, or the longer phrase that it nearly always occurs in."""
    term = usual_spelling(mentions)
    if term.kind == TermKind.PLAIN:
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


def _candidates(table: TermTable, levels: Levels, kept: Names) -> dict[int, list[_Candidate]]:
    """Return each topic's terms, led by its name if that is still apt, and then best first."""
    found: defaultdict[int, list[_Candidate]] = defaultdict(list)
    for level in levels:
        for topic, candidate in _distinctive_terms(table, level):
            terms = found[topic]
            least = terms[0].score * _STILL_APT if terms else 0
            leads = candidate.term == kept.get(topic) and candidate.score >= least
            terms.insert(0 if leads else len(terms), candidate)
    return found


def _distinctive_terms(table: TermTable, topics: Ints) -> Iterator[tuple[int, _Candidate]]:
    """Yield for each topic the terms that many of its members have, and few other memories."""
    # A cell is one term within one topic. Sorted, the entries of each cell lie side by side.
    cells = topics[table.rows].astype(np.int64) * len(table.ids) + table.columns
    order = np.argsort(cells, stable=True)
    starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    if not (len(starts) and topics.any()):
        return
    counts = np.diff(starts, append=len(order))
    topic, column = np.divmod(cells[order[starts]], len(table.ids))
    appeal = np.add.reduceat(_APPEAL[table.entries["kind"][order]], starts) / counts
    is_opening = order - table.starts[table.rows[order]] < _OPENING_TERMS
    mentions = np.add.reduceat(np.where(is_opening, 1, _LATER_WEIGHT), starts)
    coverage = mentions * (1 - 0.5 / counts) / np.bincount(topics)[topic]
    exclusiveness = counts / table.frequencies[column]
    scores = coverage * exclusiveness**0.6 * appeal / _APPEAL.max()
    for cell in best_of_each(topic, scores, _CONSIDERED)[0].tolist():
        if topic[cell] != NO_TOPIC and scores[cell] > 0:
            entries = order[starts[cell] : starts[cell] + min(counts[cell], _SPELLING_SAMPLE)]
            term = int(table.ids[column[cell]])
            yield int(topic[cell]), _Candidate(term, scores[cell], table.rows[entries].tolist())
