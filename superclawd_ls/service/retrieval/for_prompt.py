"""The few memories that clearly bear on a prompt."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.settings import DEFAULT_MODEL
from superclawd_ls.search import prompts, ranking
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.search.gate import Gate
from superclawd_ls.search.ranking import Candidate
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.candidates import find_candidates, match_evidence
from superclawd_ls.service.retrieval.filters import by_lesson, on_this_branch, without_manual_rules
from superclawd_ls.service.retrieval.selection import (
    Evidence,
    Rejected,
    Scored,
    Selection,
    ungrouped,
)
from superclawd_ls.store import ranking_queries

_WEIGHED = 40  # enough to see past many wordings of one lesson


class _Judged(NamedTuple):
    candidate: Candidate
    why_not: str | None
    evidence: tuple[Evidence, ...]


def for_prompt(session: Session, prompt: str, embedder: Embedder | None) -> Selection:
    """Return the lessons that clearly match a prompt. Without an embedder, keywords decide."""
    if len(prompt.encode(errors="replace")) > limits.QUERY_BYTES:
        raise InvalidInput(f"the prompt is longer than {limits.QUERY_BYTES // 1024**2} MB")
    judged = _best_for_each_memory(
        each for part in prompts.parts_of(prompt) for each in _judge_part(session, part, embedder)
    )
    clear = {each.candidate.key: each for each in judged if not each.why_not}
    records = session.store.memories.by_keys(clear)
    scored = [
        Scored(record, memory, clear[record.key].candidate.score, clear[record.key].evidence)
        for record, memory in zip(records, present(session, records), strict=True)
    ]
    weak = [
        Rejected(candidate.key, candidate.score, why_not)
        for candidate, why_not, _ in judged
        if why_not and candidate.is_direct
    ]
    return by_lesson(
        session, on_this_branch(session, without_manual_rules(session, ungrouped(scored, weak)))
    )


def _judge_part(session: Session, text: str, embedder: Embedder | None) -> list[_Judged]:
    store, scope = session.store, session.scope()
    if session.settings.model == DEFAULT_MODEL and prompts.is_in_another_script(text):
        embedder = None  # to an English model, any two texts in one foreign script are alike
    found = find_candidates(session, scope, text, embedder)
    if not (candidates := found.candidates[:_WEIGHED]):
        return []
    in_scope = session.profile.until_changed(("count", scope), lambda: store.memories.count(scope))
    gate = Gate(in_scope, *ranking_queries.holders(store, found.terms))
    shared = store.keywords.terms_in([each.key for each in candidates], list(found.terms))
    return [_judge(gate, each, shared.get(each.key, ()), found.terms) for each in candidates]


def _judge(
    gate: Gate, candidate: Candidate, shared: Collection[str], spellings: Mapping[str, str]
) -> _Judged:
    rarest_first = sorted(shared, key=lambda term: -gate.rarity[term])
    by_meaning = candidate.cosine >= ranking.CLOSE_COSINE
    evidence = match_evidence(by_meaning, [spellings[term] for term in rarest_first])
    return _Judged(candidate, gate.why_not(candidate.closeness, shared), evidence)


def _best_for_each_memory(judged: Iterable[_Judged]) -> list[_Judged]:
    """Return each memory's best result among the prompt's parts: clear ones first, by score."""
    best: dict[int, _Judged] = {}
    for each in sorted(judged, key=lambda each: (bool(each.why_not), -each.candidate.score)):
        best.setdefault(each.candidate.key, each)
    return list(best.values())
