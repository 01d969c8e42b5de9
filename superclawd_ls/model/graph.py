"""The knowledge graph's records: the public JSON, and what is stored."""

from typing import Literal, NamedTuple

from msgspec import Struct

DEFAULT_MIN_SIMILARITY = 0.3
DEFAULT_CHUNK_SIZE = 2000

Rating = Literal["excellent", "good", "fair", "poor"]
LinkType = Literal["similarity", "same-code", "sequential"]

LINK_TYPES: tuple[LinkType, ...] = ("similarity", "same-code", "sequential")
SIMILARITY, SAME_CODE, SEQUENTIAL = range(len(LINK_TYPES))
NO_TOPIC = 0


class Cluster(Struct, frozen=True):
    id: int
    name: str
    top_entities: list[str]
    members: list[str]  # with those of its subtopics
    subtopics: list["Cluster"] = []


class Phase(Struct, frozen=True):
    name: str
    seconds: float


class Graph(Struct, frozen=True, kw_only=True):
    """Statistics and topics for the part of the graph that the caller may see."""

    memories: int
    nodes: int
    edges: int
    density: float
    largest_component: float
    modularity: float | None
    rating: Rating | None
    processed: int = 0
    pending: int = 0  # changes to the store that are not in the graph yet
    min_similarity: float
    edge_types: dict[str, int]
    hints: list[str]
    phases: list[Phase] = []
    clusters: list[Cluster]


class BuildOptions(Struct, frozen=True, kw_only=True):
    force: bool = False
    clustering: bool = False
    min_similarity: float | None = None  # None keeps the graph's own
    chunk_size: int = DEFAULT_CHUNK_SIZE
    automatic: bool = False  # a background build, which computes no missing vectors


class GraphState(Struct, frozen=True, kw_only=True):
    """The store, model and options that a stored graph was built from."""

    store: str | None  # the store's identity, to detect that it was replaced
    change: int  # the number of the store's last change that is in the graph
    serial: int  # the serial number of the last vector that is in the graph
    model: str | None
    min_similarity: float
    has_topics: bool
    size: int  # the number of memories at the last full build
    drift: int = 0  # memories added incrementally since then
    regroup: bool = False  # whether memories changed since the topics were found


class Node(NamedTuple):
    """A memory in the graph. It holds no text."""

    key: int
    checksum: int
    home: str | None  # its workspace or repository; None if it applies everywhere
    embedded: bool
    topic: int  # the smallest that holds it
    founder: bool  # it was there at clustering time, so its terms help to name its topic
    terms: bytes  # see graph.terms.ENTRY


class StoredTopic(NamedTuple):
    """A topic's place and name. It holds no text."""

    id: int
    parent: int  # NO_TOPIC for one at the top
    term: int | None  # the id of the term that names it


class Census(NamedTuple):
    """How many of one home's memories there are, and how many came after the topics were found."""

    memories: int
    newcomers: int
    without_topic: int  # of the newcomers


class Link(NamedTuple):
    """An edge between two memories, by key."""

    older: int
    newer: int
    type: int  # a position in LINK_TYPES
    score: float

    def other(self, key: int) -> int:
        return self.newer if key == self.older else self.older


class Creation(NamedTuple):
    """When, where and by whom a memory was written."""

    key: int
    at: float
    home: str | None
    author: str | None
