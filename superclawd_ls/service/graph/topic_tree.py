"""Finding a graph's topics anew, with the ids and names of those that they replace."""

import numpy as np

from superclawd_ls.graph import topics
from superclawd_ls.graph.similarity import shared_technologies
from superclawd_ls.graph.table import Floats, Ints, TermTable
from superclawd_ls.graph.topic_lineage import lasting_ids, predecessors
from superclawd_ls.graph.topic_names import naming_terms
from superclawd_ls.graph.topics import Levels
from superclawd_ls.model.graph import NO_TOPIC, Node, StoredTopic
from superclawd_ls.store.graph import GraphStore

# People file notes by technology, so a link counts up to this many times more if they share one.
_TECHNOLOGY_BOOST = 5


def regroup(
    graph: GraphStore, nodes: list[Node], table: TermTable, realms: Ints, ends: Ints, scores: Floats
) -> tuple[Ints, list[StoredTopic]]:
    """Return each node's smallest topic, and all topics. `graph` still has the old ones."""
    with graph.snapshot():
        old, was_in = graph.topics(), graph.topic_by_key()
    before = np.array([was_in.get(node.key, NO_TOPIC) for node in nodes], np.int64)
    # A global memory joins the realm that it links to.
    realms = topics.propagate(realms, ends, scores)
    weights = scores * (1 + _TECHNOLOGY_BOOST * shared_technologies(table, ends))
    found = topics.find_topics(realms, ends, weights)
    inherited = predecessors(topics.levels_of(before, old), found)
    ids = np.array(lasting_ids(int(found.smallest.max(initial=0)), inherited))
    found = Levels(ids[found.top], ids[found.sub])
    kept = {topic.id: topic.term for topic in old if topic.id in inherited.values()}
    names: dict[int, int] = {}
    for realm in np.unique(realms):  # so that no repository's words bear on another's names
        rows = np.flatnonzero(realms == realm)
        own = table if len(rows) == len(nodes) else TermTable([nodes[row].terms for row in rows])
        names |= naming_terms(own, found.of_rows(rows), kept)
    return found.smallest, [
        StoredTopic(topic, parent, names.get(topic)) for topic, parent in found.parents().items()
    ]
