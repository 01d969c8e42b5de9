"""Linking all of a profile's memories at once, and replacing the stored graph in one step."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from superclawd_ls.graph import structural_links, terms, topics
from superclawd_ls.graph.similarity import EVERYWHERE, similar_pairs
from superclawd_ls.graph.table import Floats, Ints, TermTable
from superclawd_ls.model.graph import (
    NO_TOPIC,
    SEQUENTIAL,
    SIMILARITY,
    BuildOptions,
    Census,
    GraphState,
    Link,
    Node,
    StoredTopic,
)
from superclawd_ls.model.progress import Progress
from superclawd_ls.model.record import Record
from superclawd_ls.search.vector_math import as_rows
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.backlog import (
    EVERYTHING,
    backlog_of,
    checksum,
    outgrow_topics,
    owner_id,
    realm_of,
)
from superclawd_ls.service.graph.storage import StoredGraph
from superclawd_ls.service.graph.topic_tree import regroup
from superclawd_ls.store import graph_sources
from superclawd_ls.store.graph import GraphStore
from superclawd_ls.system.batches import batches

_ROWS_AT_ONCE = 50_000
# Links are kept as one array, with a column for each field of Link.
_ENDS, _TYPE, _SCORE = slice(2), 2, 3


def link_all(
    session: Session,
    old: StoredGraph | None,
    state: GraphState,
    options: BuildOptions,
    progress: Progress,
) -> int:
    """Rebuild the graph, reusing the terms and topics of `old`. Return the count of changes."""
    store = session.store
    # Read these first, so that changes made during the build stay in the backlog.
    change, serial = store.memories.latest_change(), graph_sources.latest_vector(store)
    creations = graph_sources.creations(store, EVERYTHING)
    nodes, processed = _read(session, old, [each.key for each in creations], options, progress)
    keys = np.array([node.key for node in nodes], np.int64)
    with progress("Linking memories", len(nodes)) as advance:
        table = TermTable([node.terms for node in nodes])
        vectors, realms = _vectors(session, state.model, keys), _realms(session, nodes)
        pairs = similar_pairs(table, vectors, realms, options.chunk_size, advance)
        embedded = np.asarray(vectors.any(axis=1)).tolist()
        del vectors
        others = [
            *structural_links.code_links(store.memories.anchored(EVERYTHING)),
            *structural_links.sequence_links(creations),
        ]
        similar = (keys[pairs.first], keys[pairs.second], np.full(len(pairs.first), SIMILARITY))
        links = np.concatenate([np.column_stack([*similar, pairs.scores]), _as_array(others)])
        links = links[np.isin(links[:, _ENDS], keys).all(axis=1)]
        links = links[links[:, _SCORE] >= state.min_similarity]
    topical = links[links[:, _TYPE] != SEQUENTIAL]
    ends, scores = np.searchsorted(keys, topical[:, _ENDS].astype(np.int64)), topical[:, _SCORE]
    graph = session.profile.graph
    found = topics.propagate(np.array([node.topic for node in nodes], np.int64), ends, scores)
    clustering = options.clustering or (
        state.has_topics and outgrow_topics(_censuses(nodes, found))
    )
    if clustering:
        with progress("Finding topics", None):
            found, tree = regroup(graph, nodes, table, realms, ends, scores)
    else:
        tree = graph.topics() if old else []
    nodes = [
        Node(n.key, n.checksum, n.home, has_vector, topic, clustering or n.founder, row)
        for n, has_vector, topic, row in zip(
            nodes, embedded, found.tolist(), table.stored(), strict=True
        )
    ]
    state = replace(
        state,
        store=graph_sources.identity(store),
        change=change,
        serial=serial,
        size=len(nodes),
        regroup=not clustering,
    )
    _replace(graph, state, nodes, tree, table, links, progress)
    return processed


def _read(
    session: Session,
    old: StoredGraph | None,
    keys: list[int],
    options: BuildOptions,
    progress: Progress,
) -> tuple[list[Node], int]:
    """Return a node for each key, and how many memories are new, edited or gone."""
    with session.profile.graph.snapshot():
        known = {node.key: node for node in old.graph.nodes()} if old else {}
        edited = set(backlog_of(session, old).fresh) if old else set()
    nodes = {key: known[key] for key in keys if key in known and key not in edited}
    unread = [key for key in keys if key not in nodes]
    with progress("Extracting entities", len(unread)) as advance:
        for chunk in batches(unread, options.chunk_size):
            for record in session.store.memories.by_keys(chunk):
                nodes[record.key] = _node(record, known.get(record.key))
            advance(len(chunk))
    removed = known.keys() - nodes.keys()
    return [nodes[key] for key in keys if key in nodes], len(unread) + len(removed)


def _node(record: Record, was: Node | None) -> Node:
    """Return the memory's old node, with its topic, unless the memory was edited."""
    digest = checksum(record)
    if was and was.checksum == digest:
        return was
    return Node(
        record.key, digest, owner_id(record), False, NO_TOPIC, False, terms.unweighted(record)
    )


def _vectors(session: Session, model: str | None, keys: Ints) -> Floats:
    """Return a row for each key, of zeros where there is no vector."""
    rows = np.zeros((len(keys), 0), np.float32)
    for page in session.store.vectors.pages_since(model, 0) if model and len(keys) else ():
        _, owners, vectors = zip(*page, strict=True)
        block = as_rows(vectors)
        if not rows.size:
            rows = np.zeros((len(keys), block.shape[1]), np.float32)
        places = np.searchsorted(keys, owners).clip(max=len(keys) - 1)
        wanted = keys[places] == owners
        rows[places[wanted]] = block[wanted]
    return rows


def _realms(session: Session, nodes: Sequence[Node]) -> Ints:
    realms = {home: realm_of(session, home) for home in {node.home for node in nodes} if home}
    numbers = {realm: number for number, realm in enumerate(sorted({*realms.values()}), 1)}
    return np.array([numbers[realms[n.home]] if n.home else EVERYWHERE for n in nodes], np.int64)


def _censuses(nodes: Sequence[Node], found: Ints) -> list[Census]:
    new = [(n.home, topic) for n, topic in zip(nodes, found.tolist(), strict=True) if not n.founder]
    newcomers = Counter(home for home, _ in new)
    without_topic = Counter(home for home, topic in new if topic == NO_TOPIC)
    sizes = Counter(node.home for node in nodes)
    return [Census(size, newcomers[home], without_topic[home]) for home, size in sizes.items()]


def _as_array(links: Sequence[Link]) -> Floats:
    return np.array(links, np.float64).reshape(-1, len(Link._fields))


def _replace(
    graph: GraphStore,
    state: GraphState,
    nodes: list[Node],
    tree: list[StoredTopic],
    table: TermTable,
    links: Floats,
    progress: Progress,
) -> None:
    order = np.argsort(table.columns, stable=True)
    term_ids = table.entries["id"][order]
    holders = np.array([node.key for node in nodes], np.int64)[table.rows[order]]
    with progress("Saving the graph", len(order) + len(links)) as advance, graph.write():
        graph.clear()
        graph.add_nodes(nodes)
        for start in range(0, len(order), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            graph.add_postings(term_ids[part].tolist(), holders[part].tolist())
            advance(len(holders[part]))
        for start in range(0, len(links), _ROWS_AT_ONCE):
            page = links[start : start + _ROWS_AT_ONCE]
            columns = (*page[:, :_SCORE].astype(np.int64).T.tolist(), page[:, _SCORE].tolist())
            graph.add_links(zip(*columns, strict=True))
            advance(len(page))
        graph.add_topics(tree)
        graph.drop_unused_names()
        graph.set_state(state)
