"""Scoring the memories in a scope against a text, by keyword and by meaning."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Literal, NamedTuple

from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput, ModelUnavailable
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.search import terms
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.search.ranking import Candidate, fuse
from superclawd_ls.service.core.embedding_model import PendingVector
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import fill_some_vectors
from superclawd_ls.service.retrieval.selection import Evidence

Mode = Literal["hybrid", "keyword"]

_POOL = 100
_KEYWORDS_SHOWN = 4
_CATCH_UP_SECONDS = 2.0
_WARM_CATCH_UP_SECONDS = 0.1  # a server's chore does the rest


class Candidates(NamedTuple):
    mode: Mode
    terms: dict[str, str]  # what was looked up, and how the query spelled it
    candidates: list[Candidate]  # best first


def find_candidates(
    session: Session, scope: Scope, query: str, embedder: Embedder | None, limit: int = 0
) -> Candidates:
    """Return the best candidates, at least `limit` if that many are relevant.

    Without an embedder, only keywords are searched.
    """
    if len(query.encode(errors="replace")) > limits.QUERY_BYTES:
        raise InvalidInput(f"the query is longer than {limits.QUERY_BYTES // 1024**2} MB")
    pool = max(_POOL, limit)
    embed = _start_embedding(session, embedder, query) if embedder else None
    looked_up = terms.query_terms(query)
    bm25 = session.store.keywords.search(scope, looked_up, pool)
    if embedder and embed:
        from superclawd_ls.service.retrieval.nearest import closest  # numpy comes with it

        seconds = _WARM_CATCH_UP_SECONDS if session.runtime.role.has_chores else _CATCH_UP_SECONDS
        fill_some_vectors(session, embedder, seconds)
        with suppress(ModelUnavailable):
            closeness = closest(session, scope, embed(), pool, also=bm25)
            return Candidates("hybrid", looked_up, fuse(bm25, closeness, pool))
    return Candidates("keyword", looked_up, fuse(bm25, {}, pool))


def expect_query(runtime: Runtime, query: str) -> None:
    """Let a server start to embed a query while the query's session is still being opened."""
    if model := runtime.only_model():
        model.expect(terms.bounded(query))


def _start_embedding(session: Session, embedder: Embedder, query: str) -> PendingVector:
    """Embed on a server's second thread, while the caller searches by keyword."""
    text = terms.bounded(query)
    if session.model and session.runtime.role.has_chores:
        return session.model.start_embedding(text)
    return partial(embedder.embed, text)


def matched_terms(
    session: Session, looked_up: dict[str, str], records: Sequence[Record]
) -> list[list[str]]:
    """Return for each record the query's terms that it holds, in the query's spelling."""
    found = session.store.keywords.terms_in([record.key for record in records], list(looked_up))
    spellings = ((looked_up[term] for term in found.get(record.key, ())) for record in records)
    return [list(dict.fromkeys(each)) for each in spellings]


def match_evidence(by_meaning: bool, keywords: Sequence[str]) -> tuple[Evidence, ...]:
    shown = (Evidence("keyword", keyword) for keyword in keywords[:_KEYWORDS_SHOWN])
    return (Evidence("meaning"), *shown) if by_meaning else tuple(shown)
