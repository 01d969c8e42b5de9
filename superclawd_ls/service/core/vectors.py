"""Embedding memories. It follows the save, and resumes after an interruption."""

import os
import time
from collections.abc import Callable, Iterable, Sequence

from superclawd_ls.model.errors import ModelUnavailable, StoreError
from superclawd_ls.model.record import Record
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.search.terms import meaning_text
from superclawd_ls.service.core.embedding_model import PendingVector
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.batches import batches
from superclawd_ls.system.logs import best_effort

_BATCH = 64
_THREADS = 4
_BATCH_IN_A_HURRY = 8
_SETTLE_SECONDS = 0.05  # whoever has just saved a memory is usually making its vector


def embed_ahead(session: Session, draft: Record) -> PendingVector | None:
    """Start embedding a draft on a second thread, if a server has its model ready."""
    model = session.model if session.runtime.role.keeps_model_loaded else None
    if model is None or not model.is_ready:
        return None
    return model.start_embedding(meaning_text(draft))


def embed_one(
    session: Session, record: Record, ahead: PendingVector | None = None, *, may_wait: bool = True
) -> bytes | None:
    """Return a saved memory's vector, made and stored if need be, or None without a model.

    Unless it `may_wait` for another writer, a busy store is left without the vector.
    """
    store, model = session.store, session.model
    if model is None:
        return None
    if stored := store.vectors.by_keys(model.identity, [record.key]):
        return stored[record.key]
    if (embedder := session.embedder()) is None:
        return None
    try:
        vector = ahead() if ahead else embedder.embed(meaning_text(record))
    except ModelUnavailable:
        return None
    # The memory is safe already, and a vector that is missing is made again later.
    with best_effort("store a vector", StoreError), store.write_without_fsync(may_wait=may_wait):
        store.vectors.put(record, model.identity, vector)
    return vector


def missing_vectors(session: Session) -> list[int]:
    """Return the keys of this profile's memories that have no vector yet, newest first."""
    model = session.model
    if model is None:
        return []
    complete_at = session.profile.vectors_complete_at
    change = session.store.memories.latest_change()
    missing = session.store.vectors.missing(model.identity, complete_at.get(model.identity, 0))
    if not missing:
        complete_at[model.identity] = change
    return missing


def fill_vectors(session: Session) -> None:
    """Make every memory searchable by meaning, with progress. Does nothing without a model."""
    keys = missing_vectors(session)
    if not keys or (embedder := session.embedder()) is None:
        return
    if session.runtime.role.has_chores:
        time.sleep(_SETTLE_SECONDS)
        keys.reverse()  # an import in another process works from the other end
    if len(keys) <= _BATCH:
        with best_effort("index by meaning", ModelUnavailable):
            _embed(session, embedder, keys)
        return
    from concurrent.futures import ThreadPoolExecutor

    # Someone is waiting for a command, while a server must leave the machine to its user.
    threads = 1 if session.runtime.role.has_chores else min(_THREADS, os.cpu_count() or 1)
    with (
        best_effort("index by meaning", ModelUnavailable),
        session.runtime.progress("Indexing by meaning", len(keys)) as advance,
        ThreadPoolExecutor(threads) as pool,
    ):
        for batch in batches(keys, _BATCH):
            _embed(session, embedder, batch, each=pool.map if threads > 1 else map)
            advance(len(batch))


def fill_some_vectors(session: Session, embedder: Embedder, seconds: float) -> None:
    """Embed missing memories for at most this long, without waiting for a writer."""
    deadline = time.monotonic() + seconds
    keys = missing_vectors(session)
    with best_effort("store vectors before a search", StoreError, ModelUnavailable):
        for batch in batches(keys, _BATCH_IN_A_HURRY):
            _embed(session, embedder, batch, may_wait=False)
            if time.monotonic() > deadline:
                return


def _embed(
    session: Session,
    embedder: Embedder,
    keys: Sequence[int],
    *,
    may_wait: bool = True,
    each: Callable[[Callable[[str], bytes], Iterable[str]], Iterable[bytes]] = map,
) -> None:
    assert session.model is not None
    store, model = session.store, session.model.identity
    done_by_others = store.vectors.by_keys(model, keys)
    records = store.memories.by_keys(key for key in keys if key not in done_by_others)
    vectors = list(each(embedder.embed, map(meaning_text, records)))
    with store.write_without_fsync(may_wait=may_wait):
        for record, vector in zip(records, vectors, strict=True):
            store.vectors.put(record, model, vector)
