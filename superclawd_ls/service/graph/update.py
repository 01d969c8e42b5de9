"""Keeping a graph in step with the memories."""

import importlib
import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput, StoreBusy, StoreError
from superclawd_ls.model.graph import DEFAULT_MIN_SIMILARITY, BuildOptions, GraphState, Phase
from superclawd_ls.model.progress import Advance, Progress, no_progress
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import fill_vectors
from superclawd_ls.service.graph.backlog import Backlog, backlog_of, is_behind, outgrow_topics
from superclawd_ls.service.graph.storage import (
    StoredGraph,
    has_graph_file,
    stored_graph,
    usable_graph,
)
from superclawd_ls.store import graph as graph_files, graph_sources
from superclawd_ls.store.database import file_lock
from superclawd_ls.system.logs import best_effort

_INCREMENTAL_LIMIT = 200  # beyond this many changes, a full build is faster
_BEFORE_A_READ = 25  # the most changes that a reader applies itself
# TF-IDF weights go stale, so a full build follows once this share of memories has changed.
_DRIFT = 0.25
_PATIENCE_SECONDS = 2.0
_RETRY_SECONDS = 0.02


class Work(Struct):
    processed: int = 0
    phases: list[Phase] = []


def update_graph(session: Session, options: BuildOptions, progress: Progress = no_progress) -> Work:
    """Build the graph, or bring it up to date, in this process."""
    require_valid(options)
    work = Work()
    timed = _timed(progress, work.phases)
    if not options.automatic:
        fill_vectors(session)
    with _one_at_a_time(session, progress):
        old = usable_graph(session, thorough=options.force)
        if old and options.force:
            options = replace(options, clustering=options.clustering or old.state.has_topics)
            old = None
        if old and not needs_full_build(session, old, options):
            if backlog_of(session, old).size:
                with timed("Updating the graph", None):
                    work.processed = catch_up(session, wait=True)
            if not ((old := stored_graph(session)) and needs_new_topics(old)):
                return work
        from superclawd_ls.service.graph.full_build import link_all

        state = _next_state(session, old, options)
        since = old.state.change if old else session.store.memories.latest_change()
        work.processed += link_all(session, old, state, options, timed)
        if session.store.memories.forgotten_since(since):
            erase_from_graph(session)  # one may have been forgotten during the build
    return work


def require_valid(options: BuildOptions) -> None:
    if options.min_similarity is not None and not 0 <= options.min_similarity <= 1:
        raise InvalidInput("the minimum similarity must be from 0 to 1")
    if options.chunk_size < 1:
        raise InvalidInput("the chunk size must be 1 or more")


def needs_full_build(session: Session, stored: StoredGraph, options: BuildOptions) -> bool:
    """Return whether a full build is needed, rather than an incremental update."""
    state, changed = stored.state, backlog_of(session, stored, _INCREMENTAL_LIMIT).size
    wanted = _next_state(session, stored, options)
    return (
        (wanted.model, wanted.min_similarity) != (state.model, state.min_similarity)
        or (options.clustering and (state.regroup or changed > 0 or not state.has_topics))
        or needs_new_topics(stored)
        or changed > _INCREMENTAL_LIMIT
        or (changed > 0 and state.drift + changed > max(state.size * _DRIFT, _BEFORE_A_READ))
    )


def needs_new_topics(stored: StoredGraph) -> bool:
    state = stored.state
    return state.has_topics and state.regroup and outgrow_topics(stored.graph.censuses())


def catch_up(session: Session, *, wait: bool, at_most: int = _INCREMENTAL_LIMIT) -> int:
    """Apply pending changes and return their number. With more than `at_most`, apply none."""
    stored = stored_graph(session)
    if not (stored and (backlog := _small_backlog(session, stored, at_most))):
        return 0
    if backlog.size:  # it loads numpy, which is too slow to do while holding the lock
        importlib.import_module("superclawd_ls.service.graph.incremental")
    graph = stored.graph
    with graph.write() if wait else graph.write_if_free():
        # Another process may have been first.
        if not (stored := stored_graph(session)):
            return 0
        if not (backlog := _small_backlog(session, stored, at_most)):
            return 0
        if backlog.size:
            from superclawd_ls.service.graph.incremental import apply_backlog

            apply_backlog(session, stored, backlog)
        graph.set_state(_state_after(session, stored.state, backlog))
    if wait and backlog.size and session.store.memories.forgotten_since(stored.state.change):
        graph.scrub()
    return backlog.size


def catch_up_for_reading(session: Session) -> None:
    """Apply a few pending changes without waiting, in case no server is running to do it."""
    with best_effort("update the graph before a read", StoreError):
        catch_up(session, wait=False, at_most=_BEFORE_A_READ)


def wait_for_node(session: Session, graph: graph_files.GraphStore, key: int) -> bool:
    """Return whether a memory is in the graph, waiting briefly if a server is adding it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with best_effort("update the graph", StoreError):  # it can still be read
        while True:
            try:
                catch_up(session, wait=False)
                break
            except StoreBusy:
                if graph.nodes([key]) or time.monotonic() >= deadline:
                    break
                time.sleep(_RETRY_SECONDS)
    return bool(graph.nodes([key]))


def erase_from_graph(session: Session) -> bool:
    """Remove forgotten memories from the graph's files. Return False if they are locked."""
    if not has_graph_file(session.profile):
        return True
    from superclawd_ls.graph.terms import ids_in

    try:
        graph = session.profile.graph
        with graph.write():
            for node in graph.nodes(session.store.memories.forgotten_since(0)):
                graph.remove(node.key, ids_in(node.terms))
            graph.drop_unused_names()
        return graph.scrub()
    except StoreBusy:
        return False
    except StoreError as error:
        graph_files.delete_files(session.profile.folder)
        session.runtime.warn(f"The graph was deleted, as {error}")
        return True


def _small_backlog(session: Session, stored: StoredGraph, at_most: int) -> Backlog | None:
    backlog = backlog_of(session, stored, at_most) if is_behind(session, stored) else None
    return backlog if backlog and backlog.size <= at_most else None


def _state_after(session: Session, state: GraphState, backlog: Backlog) -> GraphState:
    return replace(
        state,
        store=graph_sources.identity(session.store),
        change=backlog.change,
        serial=backlog.serial,
        drift=state.drift + backlog.size,
        regroup=state.regroup or backlog.size > 0,
    )


def _next_state(session: Session, old: StoredGraph | None, options: BuildOptions) -> GraphState:
    min_similarity = old.state.min_similarity if old else DEFAULT_MIN_SIMILARITY
    model = session.model.identity if session.model else None
    # One run without the model is no reason to drop what its vectors gave, and two servers with
    # different models must not keep undoing each other's work.
    if old and old.state.model and (model is None or options.automatic):
        model = old.state.model
    return GraphState(
        store=None,
        change=0,
        serial=0,
        model=model,
        min_similarity=min_similarity if options.min_similarity is None else options.min_similarity,
        has_topics=options.clustering or bool(old and old.state.has_topics),
        size=0,
    )


@contextmanager
def _one_at_a_time(session: Session, progress: Progress) -> Iterator[None]:
    lock = session.profile.folder / "graph.lock"
    with ExitStack() as held:
        try:
            held.enter_context(file_lock(lock, 0))
        except StoreBusy:
            with progress("Waiting for another build", None):
                held.enter_context(file_lock(lock, math.inf))
        yield


def _timed(progress: Progress, phases: list[Phase]) -> Progress:
    @contextmanager
    def phase(title: str, total: int | None) -> Iterator[Advance]:
        start = time.perf_counter()
        with progress(title, total) as advance:
            yield advance
        phases.append(Phase(title, round(time.perf_counter() - start, 3)))

    return phase
