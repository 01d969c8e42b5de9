"""Recall through the graph: the best hits lend some of their score to their neighbours."""

from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.graph import SAME_CODE, SEQUENTIAL, Link
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.search.ranking import Candidate
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.backlog import is_behind
from superclawd_ls.service.graph.storage import stored_graph
from superclawd_ls.service.graph.update import catch_up_for_reading
from superclawd_ls.service.retrieval.for_memory import neighbours, shared_entities, strength

_LENDERS = 3
_PULL = 0.5  # how far a link of full strength to the best hit closes the gap to it
_BEHIND = 0.99


class Route(NamedTuple):
    """How the graph reached a memory."""

    source: int
    links: list[Link]
    pull: float  # the share of the gap to the source's score that is closed


class Widened(NamedTuple):
    candidates: list[Candidate]  # best first
    routes: dict[int, Route]  # to those it helped that share no word with the query


def widen(session: Session, scope: Scope, candidates: list[Candidate]) -> Widened:
    routes = _routes(session, scope, [each for each in candidates[:_LENDERS] if each.is_direct])
    if not routes:
        return Widened(candidates, routes)
    direct = {candidate.key: candidate for candidate in candidates}
    last_direct = next(each.score for each in reversed(candidates) if each.is_direct)
    widened, lifted = dict(direct), {}
    for key, route in routes.items():
        if key not in direct and all(link.type == SEQUENTIAL for link in route.links):
            continue  # time alone is too little to bring a memory in
        own = direct.get(key, Candidate(key, 0.0, 0.0, None))
        score = own.score + route.pull * (direct[route.source].score - own.score)
        if not own.is_direct:
            score = min(score, last_direct * _BEHIND)
        if score > own.score:
            widened[key] = replace(own, score=score)
            if not own.bm25:
                lifted[key] = route
    return Widened(sorted(widened.values(), key=lambda candidate: -candidate.score), lifted)


def explain(session: Session, record: Record, route: Route) -> str:
    """Through which memory, and which entities, the record was reached."""
    for source in session.store.memories.by_keys([route.source]):
        types = {link.type for link in route.links}
        if SAME_CODE in types:
            return f"graph: same code as {source.id}"
        with suppress(StoreError):
            if shared := shared_entities(session.profile.graph, source, record):
                return f"graph: shares {' and '.join(shared[:2])} with {source.id}"
        return f"graph: {'written next' if types == {SEQUENTIAL} else 'similar'} to {source.id}"
    return "graph"


def _routes(session: Session, scope: Scope, lenders: list[Candidate]) -> dict[int, Route]:
    routes: dict[int, Route] = {}
    with suppress(StoreError):  # a damaged graph costs recall only these
        if stored := stored_graph(session):
            if is_behind(session, stored):
                catch_up_for_reading(session)
            around = neighbours(session, stored.graph, scope, [each.key for each in lenders])
            for rank, lender in enumerate(lenders, 1):
                for key, links in around[lender.key].items():
                    pull = _PULL * strength(links) ** 2 / rank
                    if key not in routes or pull > routes[key].pull:
                        routes[key] = Route(lender.key, links, pull)
    return routes
