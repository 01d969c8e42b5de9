"""The graph with its text, as input for the HTML page and the GraphML file."""

from msgspec import Struct


class MemoryNode(Struct, frozen=True, array_like=True):
    id: str
    title: str
    text: str
    facts: str  # tier, kind and date
    places: list[str]
    topic: int
    subtopic: int
    entities: list[int]  # positions in Picture.entities, the heaviest first


class EntityNode(Struct, frozen=True, array_like=True):
    text: str
    kind: str
    frequency: int  # the memories that mention it
    importance: float
    first_seen: str
    last_seen: str


class Edge(Struct, frozen=True, array_like=True):
    """A link between two of Picture.memories, or a co-occurrence of two Picture.entities."""

    one: int
    other: int
    type: str
    score: float
    shared: list[int]  # positions in Picture.entities


class Picture(Struct, frozen=True, kw_only=True):
    title: str
    topics: dict[int, str]  # the names of topics and subtopics
    memories: list[MemoryNode]
    entities: list[EntityNode]
    links: list[Edge]
    co_occurrences: list[Edge]
