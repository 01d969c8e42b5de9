"""Finding the memories in a scope that are closest in meaning to a vector."""

import threading
import time
from collections.abc import Iterable, Sequence

from superclawd_ls.model.scope import Scope
from superclawd_ls.search import vector_math
from superclawd_ls.search.matrix import KeySet, Matrix
from superclawd_ls.search.ranking import Closeness
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.profile import Store

_CENTRE_SAMPLE = 1024
_CENTRE_DRIFT = 0.01  # the share of a scope that may change before its centre is found again
_CACHED_SCOPES = 16


def closest(
    session: Session,
    scope: Scope,
    vector: bytes,
    limit: int,
    also: Iterable[int] = (),
    *,
    centred: bool = True,
) -> dict[int, Closeness]:
    """The `limit` nearest, and those of `also` that have a vector.

    `centred` looks from the scope's mean vector, so what all its memories share does not count.
    """
    assert session.model is not None
    store, model = session.store, session.model.identity
    if session.runtime.warm:
        return _cache(session, model).closest(scope, vector, limit, also, centred=centred)
    centre = _centre(store, model, store.memories.keys(scope)) if centred else None
    centre = centre or bytes(len(vector))
    keys = store.vectors.nearest(scope, model, vector_math.subtract(vector, centre), limit)
    if not (found := store.vectors.by_keys(model, {*keys, *also})):
        return {}
    return vector_math.compare(vector, centre, found, vector_math.as_rows(found.values()))


def catch_up(session: Session, scope: Scope) -> None:
    """Have a server take in the store's changes now, so that `closest` has less to do."""
    assert session.model is not None
    _cache(session, session.model.identity).catch_up(scope)


def _cache(session: Session, model: str) -> "_Cache":
    return session.profile.kept(("vectors", model), lambda: _Cache(session.store, model))


def _centre(store: Store, model: str, keys: Sequence[int]) -> bytes | None:
    sample = sorted(keys)[:: len(keys) // _CENTRE_SAMPLE + 1]
    vectors = store.vectors.by_keys(model, sample)
    return vector_math.centre_of(vectors.values()) if vectors else None


class _Cache:
    """A server keeps the vectors in memory, and follows the store one change at a time."""

    def __init__(self, store: Store, model: str) -> None:
        self._store = store
        self._model = model
        self._matrix = Matrix()
        self._serial = self._change = 0
        self._views: dict[Scope, _View] = {}
        self._lock = threading.Lock()

    def closest(
        self, scope: Scope, vector: bytes, limit: int, also: Iterable[int], *, centred: bool
    ) -> dict[int, Closeness]:
        matrix = self._matrix
        with self._lock, self._store.snapshot():
            view = self._current_view(scope)
            centre = view.centre(self._model, self._serial) if centred else None
            centre = centre or bytes(len(vector))
            nearest = matrix.nearest(vector, centre, view.members, limit)
            keys = matrix.held({*nearest, *also})
            return vector_math.compare(vector, centre, keys, matrix.rows(keys)) if keys else {}

    def catch_up(self, scope: Scope) -> None:
        with self._lock, self._store.snapshot():
            self._current_view(scope)

    def _drop_outdated_vectors(self) -> None:
        since, self._change = self._change, self._store.memories.latest_change()
        if self._serial and since != self._change:
            self._matrix.drop(self._store.vectors.missing(self._model, since))

    def _load_new_vectors(self) -> None:
        for page in self._store.vectors.pages_since(self._model, self._serial):
            serials, keys, vectors = zip(*page, strict=True)
            self._matrix.put(list(keys), vectors)
            self._serial = serials[-1]

    def _current_view(self, scope: Scope) -> "_View":
        self._drop_outdated_vectors()
        self._load_new_vectors()
        view = self._views.pop(scope, None)
        if view is None or view.has_expired():
            view = _View(self._store, scope)
        view.catch_up()
        self._views[scope] = view
        if len(self._views) > _CACHED_SCOPES:
            del self._views[next(iter(self._views))]
        return view


class _View:
    """The members of one scope, and their centre."""

    def __init__(self, store: Store, scope: Scope) -> None:
        self.members = KeySet()
        self._store = store
        self._scope = scope
        self._change = store.memories.latest_change()
        self._expiry = store.memories.next_expiry(time.time())
        self._centre: bytes | None = None
        self._centred_at = (0, 0)  # the count of changes plus vectors then, and the scope's size
        self.members.mark(store.memories.keys(scope), True)

    def has_expired(self) -> bool:
        return self._expiry is not None and self._expiry <= time.time()

    def catch_up(self) -> None:
        memories, since = self._store.memories, self._change
        self._change = memories.latest_change()
        if self._change != since:
            touched = [*memories.changed_since(since), *memories.forgotten_since(since)]
            self.members.mark(touched, False)
            self.members.mark(memories.keys(self._scope, changed_since=since), True)
            self._expiry = memories.next_expiry(time.time())

    def centre(self, model: str, serial: int) -> bytes | None:
        steps, size = self._centred_at
        if self._change + serial - steps > size * _CENTRE_DRIFT:
            keys = self.members.keys()
            self._centre = _centre(self._store, model, keys)
            self._centred_at = (self._change + serial, len(keys))
        return self._centre
