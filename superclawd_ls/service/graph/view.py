"""The part of a graph that one caller may see. Entities, names and figures come from it alone."""

from functools import cached_property

import numpy as np
from msgspec.structs import replace

from superclawd_ls.graph import health, topics
from superclawd_ls.graph.entities import CoOccurrences, Entities
from superclawd_ls.graph.table import Floats, Ints, TermTable
from superclawd_ls.graph.terms import Term, terms_of
from superclawd_ls.graph.topic_names import label_topics
from superclawd_ls.model.graph import LINK_TYPES, NO_TOPIC, SEQUENTIAL, Cluster, Graph
from superclawd_ls.model.scope import Scope
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.storage import StoredGraph
from superclawd_ls.store import graph_sources


class GraphView:
    """The visible memories, one in each row. Create and use it inside one graph snapshot."""

    def __init__(self, session: Session, stored: StoredGraph, scope: Scope) -> None:
        self._session = session
        self._graph, self._state = stored
        self._ids = graph_sources.ids(session.store, scope)
        self._nodes = [node for node in self._graph.nodes() if node.key in self._ids]
        self.keys = np.array([node.key for node in self._nodes], np.int64)
        self._topics = self._graph.topics()
        smallest = np.array([node.topic for node in self._nodes], np.int64)
        self.levels = topics.levels_of(smallest, self._topics)

    @cached_property
    def table(self) -> TermTable:
        return TermTable([node.terms for node in self._nodes])

    @cached_property
    def entities(self) -> Entities:
        return Entities(self.table)

    @cached_property
    def co_occurrences(self) -> CoOccurrences:
        return self.entities.co_occurrences(self._state.min_similarity)

    @cached_property
    def links(self) -> tuple[Ints, Ints, Floats]:
        """Each link's two rows, its type and its score, as three arrays."""
        pages = [np.array(page, np.float64).reshape(-1, 4) for page in self._graph.link_pages()]
        links = np.concatenate(pages)
        links = links[np.isin(links[:, :2].astype(np.int64), self.keys).all(axis=1)]
        whole = links[:, :3].astype(np.int64)
        return np.searchsorted(self.keys, whole[:, :2]), whole[:, 2], links[:, 3]

    @cached_property
    def clusters(self) -> list[Cluster]:
        """The visible topics with their subtopics, largest first."""
        smallest = self.levels.smallest
        if not smallest.any():
            return []
        # Only a topic's original members name it, so that the name is stable as it grows.
        founders = np.array([bool(node.founder) for node in self._nodes])
        naming = np.flatnonzero(founders | ~np.isin(smallest, smallest[founders]))
        table = (
            self.table
            if len(naming) == len(self._nodes)
            else TermTable([self._nodes[row].terms for row in naming])
        )

        def read(row: int) -> dict[int, tuple[Term, float]]:
            records = self._session.store.memories.by_keys([self._nodes[naming[row]].key])
            return terms_of(records[0]) if records else {}

        names = {topic.id: topic.term for topic in self._topics}
        labels = label_topics(table, self.levels.of_rows(naming), names, read)
        clusters = {
            topic: Cluster(topic, *label, [self._ids[key] for key in self.members(topic)], [])
            for topic, label in labels.items()
        }
        parents = self.levels.parents()
        at_top: list[Cluster] = []
        for cluster in sorted(clusters.values(), key=lambda each: (-len(each.members), each.id)):
            parent = parents[cluster.id]
            (at_top if parent == NO_TOPIC else clusters[parent].subtopics).append(cluster)
        return at_top

    def members(self, topic: int) -> list[int]:
        """Return the keys of a topic's memories, with those of its subtopics."""
        return list(self.keys[(self.levels.top == topic) | (self.levels.sub == topic)].tolist())

    def summary(self) -> Graph:
        ends, types, scores = self.links
        memories, entities = len(self.keys), self.entities
        together = self.co_occurrences
        counts = np.bincount(types, minlength=len(LINK_TYPES)).tolist()
        edges = len(ends) + len(together.ends)
        possible = sum(count * (count - 1) // 2 for count in (memories, len(entities)))
        linked_pairs = len(np.unique(ends[:, 0] * memories + ends[:, 1])) + len(together.ends)
        topical = types != SEQUENTIAL
        modularity = topics.modularity(self.levels.top, ends[topical], scores[topical])
        graph = Graph(
            memories=memories,
            nodes=len(entities),
            edges=edges,
            density=round(linked_pairs / max(1, possible), 8),
            largest_component=round(self._largest_component(), 4),
            modularity=None if modularity is None else round(modularity, 4),
            rating=None if modularity is None else health.rating(modularity),
            min_similarity=self._state.min_similarity,
            edge_types=dict(zip(LINK_TYPES, counts, strict=True))
            | {"co-occurrence": len(together.ends)},
            hints=[],
            clusters=self.clusters,
        )
        return replace(graph, hints=health.hints(graph))

    def _largest_component(self) -> float:
        """Return the share of the entities that are in the largest connected component."""
        entities = self.entities
        if not len(entities):
            return 0.0
        holder = np.zeros(len(entities), np.int64)  # for each entity, any memory that has it
        holder[entities.mentioned] = entities.mentioners
        mentions = np.column_stack([entities.mentioners, holder[entities.mentioned]])
        parts = topics.components(len(self.keys), np.concatenate([self.links[0], mentions]))
        return float(np.bincount(parts[holder]).max() / len(entities))
