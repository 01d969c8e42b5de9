"""Opening a profile's graph, if it has one that was built from its store."""

from typing import NamedTuple

from superclawd_ls.model.errors import NotFound
from superclawd_ls.model.graph import GraphState
from superclawd_ls.service.core.profile import Profile
from superclawd_ls.service.core.session import Session
from superclawd_ls.store import graph_sources
from superclawd_ls.store.graph import FILE_NAME, GraphDamaged, GraphStore, delete_files
from superclawd_ls.system.logs import best_effort


class StoredGraph(NamedTuple):
    graph: GraphStore
    state: GraphState


def has_graph_file(profile: Profile) -> bool:
    return (profile.folder / FILE_NAME).exists()


def stored_graph(session: Session) -> StoredGraph | None:
    """Return the graph, or None if none has been built from this store."""
    if not has_graph_file(session.profile):
        return None
    graph = session.profile.graph
    state = graph.state()
    if state is None or state.change > session.store.memories.latest_change():
        return None
    is_ours = state.store is None or graph_sources.has_had_identity(session.store, state.store)
    return StoredGraph(graph, state) if is_ours else None


def require_graph(session: Session) -> StoredGraph:
    if stored := stored_graph(session):
        return stored
    raise NotFound("there is no graph yet; run `superclawd build-graph --clustering`")


def usable_graph(session: Session, *, thorough: bool) -> StoredGraph | None:
    """Return the graph. If it is damaged, delete it and return None, as it can be rebuilt."""
    with best_effort("open the graph", GraphDamaged):
        if not (thorough and session.profile.graph.is_damaged()):
            return stored_graph(session)
    delete_files(session.profile.folder)
    return None
