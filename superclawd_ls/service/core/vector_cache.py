"""A server's in-memory copy of the vectors, for a fast nearest-neighbour search."""

import threading
import time
from collections.abc import Iterable, Sequence

from superclawd_ls.model.scope import Scope
from superclawd_ls.search import vector_math
from superclawd_ls.search.matrix import KeySet, Matrix
from superclawd_ls.search.ranking import Closeness
from superclawd_ls.store.profile import Store

_CENTRE_SAMPLE = 1024

_CENTRE_DRIFT = 0.01  # the share of a scope that may change before its centre is found again

_CACHED_SCOPES = 16


def scope_centre(store: Store, model: str, keys: Sequence[int]) -> bytes | None:
    """Return the mean vector of a sample of these memories, or None if none has a vector."""
    sample = sorted(keys)[:: len(keys) // _CENTRE_SAMPLE + 1]
    vectors = store.vectors.by_keys(model, sample)
    return vector_math.centre_of(vectors.values()) if vectors else None


class VectorCache:
    """One model's vectors. Each search first applies the store's changes since the last."""

    def __init__(self, store: Store, model: str) -> None:
        self._store = store
        self._model = model
        self._matrix = Matrix()
        self._serial = self._change = 0
        self._scopes: dict[Scope, _ScopeMembers] = {}
        self._lock = threading.Lock()

    def closest(
        self, scope: Scope, vector: bytes, limit: int, also: Iterable[int], *, centred: bool
    ) -> dict[int, Closeness]:
        matrix = self._matrix
        with self._lock, self._store.snapshot():
            members = self._current_members(scope)
            centre = members.centre(self._model, self._serial) if centred else None
            centre = centre or bytes(len(vector))
            nearest = matrix.nearest(vector, centre, members.mask, limit)
            keys = matrix.held({*nearest, *also})
            return vector_math.compare(vector, centre, keys, matrix.rows(keys)) if keys else {}

    def catch_up(self, scope: Scope) -> None:
        with self._lock, self._store.snapshot():
            self._current_members(scope)

    def _drop_outdated_vectors(self) -> None:
        since, self._change = self._change, self._store.memories.latest_change()
        if self._serial and since != self._change:
            self._matrix.drop(self._store.vectors.missing(self._model, since))

    def _load_new_vectors(self) -> None:
        for page in self._store.vectors.pages_since(self._model, self._serial):
            serials, keys, vectors = zip(*page, strict=True)
            self._matrix.put(list(keys), vectors)
            self._serial = serials[-1]

    def _current_members(self, scope: Scope) -> "_ScopeMembers":
        self._drop_outdated_vectors()
        self._load_new_vectors()
        members = self._scopes.pop(scope, None)
        if members is None or members.has_expired():
            members = _ScopeMembers(self._store, scope)
        members.catch_up()
        self._scopes[scope] = members
        if len(self._scopes) > _CACHED_SCOPES:
            del self._scopes[next(iter(self._scopes))]
        return members


class _ScopeMembers:
    """The keys of the memories in one scope, and their mean vector."""

    def __init__(self, store: Store, scope: Scope) -> None:
        self.mask = KeySet()
        self._store = store
        self._scope = scope
        self._change = store.memories.latest_change()
        self._expiry = store.memories.next_expiry(time.time())
        self._centre: bytes | None = None
        self._centred_at = (0, 0)  # the count of changes plus vectors then, and the scope's size
        self.mask.set_present(store.memories.keys(scope), True)

    def has_expired(self) -> bool:
        return self._expiry is not None and self._expiry <= time.time()

    def catch_up(self) -> None:
        memories, since = self._store.memories, self._change
        self._change = memories.latest_change()
        if self._change != since:
            touched = [*memories.changed_since(since), *memories.forgotten_since(since)]
            self.mask.set_present(touched, False)
            self.mask.set_present(memories.keys(self._scope, changed_since=since), True)
            self._expiry = memories.next_expiry(time.time())

    def centre(self, model: str, serial: int) -> bytes | None:
        steps, size = self._centred_at
        if self._change + serial - steps > size * _CENTRE_DRIFT:
            keys = self.mask.keys()
            self._centre = scope_centre(self._store, model, keys)
            self._centred_at = (self._change + serial, len(keys))
        return self._centre
