"""An open profile: its databases, and what this process has cached from them."""

import threading
import time
from collections.abc import Callable, Hashable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from superclawd_ls.store.conversations import Conversations
from superclawd_ls.store.profile import Store

if TYPE_CHECKING:  # most processes need neither, and the cache loads numpy
    from superclawd_ls.service.core.vector_cache import VectorCache
    from superclawd_ls.store.graph import GraphStore

T = TypeVar("T")

_CACHED_ANSWERS = 256


class FollowedDoubts(NamedTuple):
    """What `follow_doubts` last went by, and what it found."""

    inputs: object  # the scope, and the stamps of git and of the open files
    change: int  # the store's change count
    found: Mapping[int, object]


class FollowedMoves(NamedTuple):
    """What `follow_moves` last went by, and what it left."""

    inputs: object  # the scope, and git's stamp
    saved: Mapping[str, object]  # the stamps of the open files
    change: int  # the store's change count
    waypoints_revision: int


class Profile:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.store = Store(folder)
        self.opened_at = time.time()
        # By model, the store's change count at which every memory last had a vector.
        self.vectors_complete_at: dict[str, int] = {}
        # Both by checkout, and by whether the caller has open files.
        self.doubts_followed: dict[Hashable, FollowedDoubts] = {}
        self.moves_followed: dict[Hashable, FollowedMoves] = {}
        self.waypoints_loaded: set[str] = set()  # the keys of checkouts
        self.persons_pairs: Any = None  # what `PersonsWord` last found, which outlives most changes
        self._conversations: Conversations | None = None
        self._graph: GraphStore | None = None
        self._vector_caches: dict[str, VectorCache] = {}
        self._answers: tuple[int, dict[Hashable, Any]] = (-1, {})
        self._opening = threading.Lock()

    @property
    def conversations(self) -> Conversations:
        """The record of what assistants were sent. Its file is created on first use."""
        if self._conversations is None or self._conversations.was_replaced():
            self._conversations = Conversations.open(self.folder)
        return self._conversations

    @property
    def graph(self) -> "GraphStore":
        """The knowledge graph's database. Its file is created on first use."""
        from superclawd_ls.store.graph import GraphStore

        if self._graph is None or self._graph.was_replaced():
            self._graph = GraphStore(self.folder)
        return self._graph

    def vector_cache(self, model: str) -> "VectorCache":
        from superclawd_ls.service.core.vector_cache import VectorCache

        with self._opening:
            if model not in self._vector_caches:
                self._vector_caches[model] = VectorCache(self.store, model)
            return self._vector_caches[model]

    def until_changed(self, question: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, cached until a memory changes. Use and decay are not changes."""
        change = self.store.memories.latest_change()
        answered_at, answers = self._answers
        if answered_at != change or len(answers) > _CACHED_ANSWERS:
            answers = {}
            self._answers = (change, answers)
        if question not in answers:
            answers[question] = compute()
        answer: T = answers[question]
        return answer
