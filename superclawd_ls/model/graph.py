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
    members: list[str]


class Phase(Struct, frozen=True):
    name: str
    seconds: float


class Graph(Struct, frozen=True, kw_only=True):
    """The graph as one caller sees it."""

    memories: int
    nodes: int
    edges: int
    density: float
    largest_component: float
    modularity: float | None
    rating: Rating | None
    processed: int = 0
    pending: int = 0  # changes in the profile that the graph has yet to take in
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
    automatic: bool = False  # nobody asked for it, so it makes do with the vectors that exist


class GraphState(Struct, frozen=True, kw_only=True):
    """What a stored graph was made from."""

    store: str | None  # tells a store from one that took its place
    change: int  # the store's last change that was taken in
    serial: int  # and its last vector
    model: str | None
    min_similarity: float
    has_topics: bool
    size: int  # memories when all were last linked
    drift: int = 0  # memories taken in one by one since then
    regroup: bool = False  # whether memories changed since the topics were found


class Node(NamedTuple):
    """A memory in the graph. It holds no text."""

    key: int
    fingerprint: int
    home: str | None  # its workspace or repository; None if it applies everywhere
    embedded: bool
    topic: int
    founder: bool  # it was there when its topic was found, and so has a say in the name
    terms: bytes  # see graph.terms.ENTRY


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
