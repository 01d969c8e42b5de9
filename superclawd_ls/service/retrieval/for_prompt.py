"""The few memories that clearly bear on a prompt."""

from typing import NamedTuple

from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.record import Record
from superclawd_ls.search import prompts, ranking
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.search.gate import Gate
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.candidates import match
from superclawd_ls.store import ranking_queries

_WEIGHED = 40  # enough to see past many wordings of one lesson
_KEYWORDS_SHOWN = 4


class PromptMatch(NamedTuple):
    record: Record
    score: float
    why: tuple[str, ...]


def clear_matches(session: Session, prompt: str, embedder: Embedder | None) -> list[PromptMatch]:
    """Best first."""
    if len(prompt.encode(errors="replace")) > limits.QUERY_BYTES:
        raise InvalidInput(f"the prompt is longer than {limits.QUERY_BYTES // 1024**2} MB")
    best: dict[int, PromptMatch] = {}
    for part in prompts.parts_of(prompt):
        for found in _matches_of(session, part, embedder):
            key = found.record.key
            if key not in best or best[key].score < found.score:
                best[key] = found
    return sorted(best.values(), key=lambda found: -found.score)


def _matches_of(session: Session, text: str, embedder: Embedder | None) -> list[PromptMatch]:
    store, scope = session.store, session.scope()
    matches = match(session, scope, text, embedder)
    candidates = {candidate.key: candidate for candidate in matches.candidates[:_WEIGHED]}
    if not candidates:
        return []
    in_scope = session.profile.until_changed(("count", scope), lambda: store.memories.count(scope))
    gate = Gate(in_scope, *ranking_queries.holders(store, matches.terms))
    held = store.keywords.terms_in(list(candidates), list(matches.terms))
    clear = [
        key
        for key, candidate in candidates.items()
        if gate.lets_through(candidate.cosine, held.get(key, ()))
    ]
    found = []
    for record in store.memories.by_keys(clear):
        candidate = candidates[record.key]
        why = ["meaning"] if (candidate.cosine or 0) >= ranking.CLOSE_COSINE else []
        rarest = sorted(held.get(record.key, ()), key=lambda term: -gate.rarity[term])
        why += [f"keyword: {matches.terms[term]}" for term in rarest[:_KEYWORDS_SHOWN]]
        found.append(PromptMatch(record, round(candidate.score, 4), tuple(why)))
    return found
