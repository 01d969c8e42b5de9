"""Building the graph, on request or because memories changed."""

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.graph import BuildOptions, Graph
from superclawd_ls.model.progress import Progress, no_progress
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import missing_vectors
from superclawd_ls.service.graph import update
from superclawd_ls.service.graph.storage import stored_graph
from superclawd_ls.service.graph.worker import build_here, build_in_worker


def build_graph(session: Session, options: BuildOptions, progress: Progress = no_progress) -> Graph:
    """Build the whole profile's graph, and report on the part that the caller may see."""
    update.require_valid(options)  # here too, so that no worker starts for bad options
    build = build_in_worker if session.runtime.role.builds_graph_in_worker else build_here
    if (graph := build(session, options, session.review_scope(), progress)) is None:
        raise StoreError("the graph was deleted while it was being built")
    return graph


def ensure_graph(session: Session, progress: Progress = no_progress) -> None:
    """Bring the graph up to date, or build a first one with topics."""
    if stored_graph(session):
        keep_graph_current(session)
    else:
        build_graph(session, BuildOptions(clustering=True), progress)


def keep_graph_current(session: Session) -> None:
    """Apply all pending changes to the graph. Do nothing if none has been built."""
    if not (stored := stored_graph(session)):
        return
    options = BuildOptions(automatic=True)
    if not update.needs_full_build(session, stored, options):
        update.catch_up(session, wait=True)
        if not ((stored := stored_graph(session)) and update.needs_new_topics(stored)):
            return
    if not session.runtime.role.builds_graph_in_worker:
        update.update_graph(session, options, session.runtime.progress)
    elif not _awaits_vectors(session):
        build_in_worker(session, options, None, no_progress)


def _awaits_vectors(session: Session) -> bool:
    """Return whether vectors are still being made, so that a build would have to be repeated."""
    model = session.model
    return bool(model and model.is_present() and not model.problem and missing_vectors(session))
