"""Adding a few memories to a graph, at a cost that hardly depends on its size."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from superclawd_ls.graph import structural_links, terms
from superclawd_ls.graph.likeness import CANDIDATES, LEADING_TERMS, NEIGHBOURS, likeness
from superclawd_ls.graph.table import TermTable
from superclawd_ls.model.graph import NO_TOPIC, SEQUENTIAL, SIMILARITY, Link, Node
from superclawd_ls.model.record import Record
from superclawd_ls.search.vector_math import as_rows
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.backlog import EVERYTHING, Backlog, checksum, owner_id, realm_of
from superclawd_ls.service.graph.storage import StoredGraph
from superclawd_ls.store import graph_sources
from superclawd_ls.store.graph import GraphStore

# Candidates are ranked without their own term weights here, so more are needed than in a build.
_CANDIDATES = 3 * CANDIDATES


def apply_backlog(session: Session, stored: StoredGraph, backlog: Backlog) -> None:
    """Apply a backlog to the graph. Call it inside a write transaction of the graph."""
    graph = stored.graph
    earlier = {node.key: node for node in graph.nodes([*backlog.gone, *backlog.fresh])}
    for node in earlier.values():
        graph.remove(node.key, terms.ids_in(node.terms))
    for size, record in enumerate(session.store.memories.by_keys(backlog.fresh), graph.size() + 1):
        _add(session, stored, record, size, earlier.get(record.key))
    graph.drop_unused_names()


def _add(
    session: Session, stored: StoredGraph, record: Record, size: int, was: Node | None
) -> None:
    graph, state = stored
    table = TermTable([terms.unweighted(record)])
    frequencies = np.array(graph.frequencies(table.ids.tolist()), np.int64) + 1
    weights = table.weigh(size, frequencies)
    shared = frequencies[table.columns] > 1
    wanted = dict(zip(table.entries["id"][shared].tolist(), weights[shared].tolist(), strict=True))
    candidates = _candidates(session, graph, record, wanted)
    keys = [record.key, *(node.key for node in candidates)]
    vectors = session.store.vectors.by_keys(state.model, keys) if state.model else {}
    links = [*_similar(record.key, wanted, candidates, vectors), *_structural(session, record)]
    links = [link for link in links if link.score >= state.min_similarity]
    others = {node.key: node for node in graph.nodes(link.other(record.key) for link in links)}
    links = [link for link in links if link.other(record.key) in others]
    topic = _fitting_topic(record.key, links, others) or (was.topic if was else NO_TOPIC)
    node = Node(
        key=record.key,
        checksum=checksum(record),
        home=owner_id(record),
        embedded=record.key in vectors,
        topic=topic,
        founder=bool(was and was.founder and was.topic == topic),
        terms=table.stored()[0],
    )
    graph.add_nodes([node])
    graph.add_postings(table.ids.tolist(), [record.key] * len(table.ids))
    graph.add_links(links)


def _candidates(
    session: Session, graph: GraphStore, record: Record, weights: dict[int, float]
) -> list[Node]:
    leading = dict(sorted(weights.items(), key=lambda item: -item[1])[:LEADING_TERMS])
    homes = None
    if home := owner_id(record):
        realm = realm_of(session, home)
        known = {folder.repository for folder in session.runtime.registry.folders()}
        homes = [home, realm, *(repo for repo in known if realm_of(session, repo) == realm)]
    return graph.nodes(graph.sharing_terms(leading, homes, _CANDIDATES))


def _similar(
    key: int, weights: dict[int, float], candidates: list[Node], vectors: dict[int, bytes]
) -> Iterator[Link]:
    cosines = [
        sum(weights.get(term, 0) * weight for term, _, weight, _ in terms.ENTRY.iter_unpack(each))
        for each in (node.terms for node in candidates)
    ]
    blank = bytes(max(map(len, vectors.values()), default=4))
    keys = [key, *(node.key for node in candidates)]
    rows = as_rows([vectors.get(each, blank) for each in keys])
    scores = likeness(np.array(cosines), rows[1:], np.broadcast_to(rows[0], rows[1:].shape))
    for best in np.argsort(-scores, stable=True)[:NEIGHBOURS].tolist():
        yield structural_links.link(key, candidates[best].key, SIMILARITY, float(scores[best]))


def _structural(session: Session, record: Record) -> list[Link]:
    store = session.store
    places = filter(None, map(structural_links.place_of, record.pins))
    keys = {key for place in places for key in graph_sources.anchored_to(store, EVERYTHING, place)}
    links = [
        *structural_links.code_links(store.memories.by_keys(keys)),
        *structural_links.sequence_links(
            graph_sources.creations_around(store, EVERYTHING, record.key)
        ),
    ]
    return [link for link in links if record.key in link[:2]]


def _fitting_topic(key: int, links: list[Link], others: dict[int, Node]) -> int:
    pulls: defaultdict[int, float] = defaultdict(float)
    for link in links:
        if link.type != SEQUENTIAL and (topic := others[link.other(key)].topic) != NO_TOPIC:
            pulls[topic] += link.score
    return max(pulls, key=pulls.__getitem__, default=NO_TOPIC)
