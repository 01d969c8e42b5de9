"""Reporting the graph's statistics and topics."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput, NotFound
from superclawd_ls.model.graph import Cluster, Graph
from superclawd_ls.model.scope import Scope
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph import update
from superclawd_ls.service.graph.backlog import backlog_of
from superclawd_ls.service.graph.storage import StoredGraph, require_graph, stored_graph
from superclawd_ls.store import graph_sources

if TYPE_CHECKING:
    from superclawd_ls.service.graph.view import GraphView

T = TypeVar("T")

_TOPICS_NAMED = 8


class Topic(NamedTuple):
    id: int
    name: str
    top_entities: list[str]
    keys: list[int]  # with those of its subtopics
    subtopics: list["Topic"]


def graph_summary(session: Session, scope: Scope | None = None) -> Graph | None:
    """Return the graph's statistics, or None if no graph has been built."""
    update.catch_up_for_reading(session)
    if not (stored := stored_graph(session)):
        return None
    scope = scope or session.review_scope()
    graph = _cached(session, stored, scope, "summary", lambda view: view.summary())
    return replace(graph, pending=backlog_of(session, stored).size)


def topics(session: Session) -> list[Topic]:
    """Return the topics with a member that the caller may see, largest first."""
    update.catch_up_for_reading(session)
    stored = stored_graph(session)
    if not (stored and stored.state.has_topics):
        return []

    def topics_in(view: "GraphView") -> list[Topic]:
        def as_topic(c: Cluster) -> Topic:
            inner = list(map(as_topic, c.subtopics))
            return Topic(c.id, c.name, c.top_entities, view.members(c.id), inner)

        return list(map(as_topic, view.clusters))

    return _cached(session, stored, session.review_scope(), "topics", topics_in)


def clusters(session: Session) -> list[Cluster]:
    """Return the same topics as `topics`, with members' ids in place of their keys."""
    found = topics(session)
    ids = graph_sources.ids(session.store, session.review_scope()) if found else {}

    def as_cluster(topic: Topic) -> Cluster:
        members = [ids[key] for key in topic.keys if key in ids]
        inner = list(map(as_cluster, topic.subtopics))
        return Cluster(topic.id, topic.name, topic.top_entities, members, inner)

    return list(map(as_cluster, found))


def every_topic(session: Session) -> list[Topic]:
    """Return the topics at the top, and after them all their subtopics."""
    found = topics(session)
    return [*found, *(inner for topic in found for inner in topic.subtopics)]


def find_topic(session: Session, wanted: str) -> Topic:
    """Return the one topic that matches by id or name, else by part of a name or a top entity."""
    asked = wanted.strip().casefold()
    if not asked:
        raise InvalidInput("the topic's name is empty")
    if not (known := every_topic(session)):
        raise NotFound("there are no topics here; run `superclawd build-graph --clustering`")
    for matches in (
        [topic for topic in known if asked in (str(topic.id), topic.name.casefold())],
        [topic for topic in known if asked in topic.name.casefold()],
        [topic for topic in known if asked in map(str.casefold, topic.top_entities)],
    ):
        included = {inner.id for topic in matches for inner in topic.subtopics}
        fitting = [topic for topic in matches if topic.id not in included]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise InvalidInput(f"{wanted[:80]!r} fits more than one topic: {_listed(fitting)}")
    raise NotFound(f"no topic here is called {wanted[:80]!r}; there are {_listed(known)}")


@contextmanager
def viewing(session: Session, scope: Scope) -> Iterator["GraphView"]:
    from superclawd_ls.service.graph.view import GraphView

    update.catch_up_for_reading(session)
    stored = require_graph(session)
    with stored.graph.snapshot():
        yield GraphView(session, stored, scope)


def _cached(
    session: Session,
    stored: StoredGraph,
    scope: Scope,
    question: str,
    answer: Callable[["GraphView"], T],
) -> T:
    """Cache an answer until a memory or the graph changes, or a memory decays."""

    def work_out() -> T:
        with viewing(session, scope) as view:
            return answer(view)

    # The next expiry time would be a poor cache key, as it moves when that memory is used.
    decayed = graph_sources.decayed(session.store, time.time())
    return session.profile.until_changed((question, scope, stored.state, decayed), work_out)


def _listed(found: list[Topic]) -> str:
    names = "; ".join(f"{topic.id} ({topic.name})" for topic in found[:_TOPICS_NAMED])
    more = len(found) - _TOPICS_NAMED
    return f"{names}; and {more} more in `superclawd status --verbose`" if more > 0 else names
