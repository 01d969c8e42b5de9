"""Answering a question with the best memories, and the reasons for each."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Hit, Memory, Tier
from superclawd_ls.model.record import Record
from superclawd_ls.model.words import content_words
from superclawd_ls.search import ranking
from superclawd_ls.search.paraphrases import are_alike
from superclawd_ls.search.ranking import Candidate
from superclawd_ls.service.core.presenter import present, present_afresh
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.graph.report import find_topic
from superclawd_ls.service.retrieval.absence import retired_in_absence
from superclawd_ls.service.retrieval.candidates import (
    Mode,
    find_candidates,
    match_evidence,
    matched_terms,
)
from superclawd_ls.service.retrieval.graph_expansion import Route, expand, explain
from superclawd_ls.service.retrieval.persons_word import PersonsWord
from superclawd_ls.service.retrieval.selection import Evidence, Scored, ungrouped

RECALL_LIMIT = 10

_USED_HITS = 3
_RESERVES = 3  # extra candidates, to take the places that stale hits lose
_TWIN_SCORE_GAP = 0.1


class Recalled(Struct, frozen=True, omit_defaults=True):
    mode: Mode
    results: list[Hit]
    unused: int = 0  # memories that were not searched, as they retired during a long absence


class _Found(NamedTuple):
    record: Record
    memory: Memory
    score: float
    by_meaning: bool
    keywords: list[str]


def recall(
    session: Session,
    query: str,
    *,
    limit: int = RECALL_LIMIT,
    tier: Tier | None = None,
    tags: Sequence[str] = (),
    cluster: str | None = None,
    counts_as_use: bool = True,
    with_reasons: bool = True,
) -> Recalled:
    """Return the best memories for a query. `cluster` limits them to one topic."""
    if not query.strip():
        raise InvalidInput("the query is empty")
    if limit < 1:
        raise InvalidInput("the limit must be 1 or more")
    among = None if cluster is None else tuple(find_topic(session, cluster).keys)
    scope = session.scope(tier, tags=tuple(tags), among=among)
    matches = find_candidates(session, scope, query, session.embedder(), limit + _RESERVES)
    candidates, routes = expand(session, scope, matches.candidates)
    found = _newer_twin_first(_best(session, candidates, matches.terms, limit))[:limit]
    reasons = partial(_reasons, session, routes) if with_reasons else lambda _: ()
    selection = ungrouped([Scored(it.record, it.memory, it.score, reasons(it)) for it in found])
    best = [it[0] for it in PersonsWord(session, scope).first_in(selection, limit).lessons[:limit]]
    if counts_as_use:
        mark_used(session, (each.record.key for each in best[:_USED_HITS]))
    return Recalled(matches.mode, [each.hit for each in best], retired_in_absence(session))


def _best(
    session: Session, candidates: list[Candidate], terms: dict[str, str], limit: int
) -> list[_Found]:
    """Load the leading candidates, and the reserves too if one of those is stale or gone."""
    leading = max(limit, min(limit + _RESERVES, RECALL_LIMIT))  # twins are sought among these
    found = _loaded(session, candidates[:leading], terms)
    reserves = candidates[leading : limit + _RESERVES]
    if reserves and sum(not each.memory.is_doubted for each in found) < leading:
        found += _loaded(session, reserves, terms)
    return sorted(found, key=lambda each: -each.score)


def _loaded(session: Session, chosen: list[Candidate], terms: dict[str, str]) -> list[_Found]:
    candidates = {candidate.key: candidate for candidate in chosen}
    records = session.store.memories.by_keys(candidates)
    keywords = matched_terms(session, terms, records)
    found = []
    # A server keeps doubts current in the background, and a command has to ask.
    memories = (present if session.runtime.role.has_chores else present_afresh)(session, records)
    for record, memory, words in zip(records, memories, keywords, strict=True):
        candidate = candidates[record.key]
        score = max(candidate.score, 0.0) * (ranking.STALE_WEIGHT if memory.is_doubted else 1)
        needed = ranking.CLOSE_COSINE if candidate.bm25 else ranking.RELATED_COSINE
        by_meaning = candidate.cosine >= needed
        found.append(_Found(record, memory, score, by_meaning, words))
    return found


def _newer_twin_first(found: list[_Found]) -> list[_Found]:
    """Put the newer first of two near-twins that the query does not tell apart."""
    for high, low in combinations(range(min(len(found), RECALL_LIMIT)), 2):
        upper, lower = found[high], found[low]
        if (
            lower.record.created_at > upper.record.created_at
            and upper.score - lower.score < _TWIN_SCORE_GAP
            and upper.keywords == lower.keywords
            and not lower.memory.is_doubted
            and are_alike(content_words(upper.record.text), content_words(lower.record.text))
        ):
            found[high] = lower._replace(score=upper.score)
            found[low] = upper._replace(score=lower.score)
    return found


def _reasons(session: Session, routes: dict[int, Route], found: _Found) -> tuple[Evidence, ...]:
    why = list(match_evidence(found.by_meaning, found.keywords))
    if route := routes.get(found.record.key):
        why.append(Evidence(explain(session, found.record, route)))
    return tuple(why)
