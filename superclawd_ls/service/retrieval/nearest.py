"""Finding the memories in a scope that are closest in meaning to a vector."""

from collections.abc import Iterable

from superclawd_ls.model.scope import Scope
from superclawd_ls.search import vector_math
from superclawd_ls.search.ranking import Closeness
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vector_cache import scope_centre
from superclawd_ls.store.vectors import sqlite_vec_file


def closest(
    session: Session,
    scope: Scope,
    vector: bytes,
    limit: int,
    also: Iterable[int] = (),
    *,
    centred: bool = True,
) -> dict[int, Closeness]:
    """Return the closeness of the `limit` nearest memories, and of those in `also`.

    `centred` subtracts the scope's mean vector, so that what all its memories share does not count.
    """
    assert session.model is not None
    store, model = session.store, session.model.identity
    store.vectors.expect_size(model, len(vector))
    if session.runtime.role.caches_vectors or not sqlite_vec_file():
        return session.profile.vector_cache(model).closest(
            scope, vector, limit, also, centred=centred
        )
    centre = scope_centre(store, model, store.memories.keys(scope)) if centred else None
    centre = centre or bytes(len(vector))
    keys = store.vectors.nearest(scope, model, vector_math.subtract(vector, centre), limit)
    if not (found := store.vectors.by_keys(model, {*keys, *also})):
        return {}
    return vector_math.compare(vector, centre, found, vector_math.as_rows(found.values()))


def catch_up(session: Session, scope: Scope) -> None:
    """Update a server's vector cache now, so that `closest` has less to do."""
    assert session.model is not None
    session.profile.vector_cache(session.model.identity).catch_up(scope)
