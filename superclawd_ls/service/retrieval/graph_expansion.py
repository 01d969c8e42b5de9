"""Graph expansion for recall: the top hits raise the scores of their neighbours."""

from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.graph import SAME_CODE, SEQUENTIAL, Link
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.search.ranking import BY_SCORE, Candidate
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.backlog import is_behind
from superclawd_ls.service.graph.storage import stored_graph
from superclawd_ls.service.graph.update import catch_up_for_reading
from superclawd_ls.service.retrieval.for_memory import neighbours, shared_entities, strength
from superclawd_ls.system.logs import best_effort

_SEEDS = 3
_PULL = 0.5  # how far a link of full strength to the best hit closes the gap to it
_BEHIND = 0.99  # keeps what only the graph found below every direct hit


class Route(NamedTuple):
    """How the graph reached a memory."""

    source: int
    links: list[Link]
    pull: float  # the share of the gap to the source's score that is closed


class Expanded(NamedTuple):
    candidates: list[Candidate]  # best first
    routes: dict[int, Route]  # for the raised candidates that share no word with the query


def expand(session: Session, scope: Scope, candidates: list[Candidate]) -> Expanded:
    """Raise the scores of the top hits' neighbours, and add those that were missing."""
    routes = _routes(session, scope, [each for each in candidates[:_SEEDS] if each.is_direct])
    if not routes:
        return Expanded(candidates, routes)
    direct = {candidate.key: candidate for candidate in candidates}
    last_direct = next(each.score for each in reversed(candidates) if each.is_direct)
    expanded, lifted = dict(direct), {}
    for key, route in routes.items():
        if key not in direct and all(link.type == SEQUENTIAL for link in route.links):
            continue  # time alone is too little to bring a memory in
        own = direct.get(key, Candidate(key, 0.0, 0.0, None))
        score = own.score + route.pull * (direct[route.source].score - own.score)
        if not own.is_direct:
            score = min(score, last_direct * _BEHIND)
        if score > own.score:
            expanded[key] = replace(own, score=score)
            if not own.bm25:
                lifted[key] = route
    return Expanded(sorted(expanded.values(), key=BY_SCORE, reverse=True), lifted)


def explain(session: Session, record: Record, route: Route) -> str:
    """Return through which memory, and which shared entities, the graph reached a record."""
    for source in session.store.memories.by_keys([route.source]):
        types = {link.type for link in route.links}
        if SAME_CODE in types:
            return f"graph: same code as {source.id}"
        with best_effort("read shared entities", StoreError):
            if shared := shared_entities(session.profile.graph, source, record):
                return f"graph: shares {' and '.join(shared[:2])} with {source.id}"
        return f"graph: {'written next' if types == {SEQUENTIAL} else 'similar'} to {source.id}"
    return "graph"


def _routes(session: Session, scope: Scope, seeds: list[Candidate]) -> dict[int, Route]:
    routes: dict[int, Route] = {}
    with best_effort("expand a recall through the graph", StoreError):
        if stored := stored_graph(session):
            if is_behind(session, stored):
                catch_up_for_reading(session)
            around = neighbours(session, stored.graph, scope, [each.key for each in seeds])
            for rank, seed in enumerate(seeds, 1):
                for key, links in around[seed.key].items():
                    pull = _PULL * strength(links) ** 2 / rank
                    if key not in routes or pull > routes[key].pull:
                        routes[key] = Route(seed.key, links, pull)
    return routes
