"""The memories that a new one resembles, and so may correct or repeat."""

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.record import Record
from superclawd_ls.model.words import content_words, jaccard
from superclawd_ls.search import terms
from superclawd_ls.search.paraphrases import SIMILAR_COSINE, SIMILAR_OVERLAP
from superclawd_ls.service.core.embedding_model import PendingVector
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import embed_one

_POOL = 10
_NAMED = 3


def similar_to(session: Session, record: Record, ahead: PendingVector | None) -> list[Record]:
    """Return the most similar memories. A failure only warns, as the record is saved already."""
    try:
        return _most_alike(session, record, ahead)
    except StoreError as error:
        session.runtime.warn(f"Saved, but not compared with other memories: {error}")
        return []


def _most_alike(session: Session, record: Record, ahead: PendingVector | None) -> list[Record]:
    memories, words = session.store.memories, content_words(record.text)

    def overlap(other: Record) -> float:
        return jaccard(words, content_words(other.text))

    # Words come first, as a server's vector is still being made.
    rarest = terms.prefix_filter_terms(words, SIMILAR_OVERLAP)
    found = session.store.keywords.search(session.scope(), rarest, _POOL).keys() - {record.key}
    alike = {each.key: each for each in memories.by_keys(found) if overlap(each) >= SIMILAR_OVERLAP}
    cosines = _cosines(session, record, ahead, set(alike))
    if close := {key for key in cosines if cosines[key] >= SIMILAR_COSINE} - {record.key, *alike}:
        alike |= {each.key: each for each in memories.by_keys(close)}
    ranked = sorted(alike.values(), key=lambda each: -cosines.get(each.key, 0) - overlap(each))
    return ranked[:_NAMED]


def _cosines(
    session: Session, record: Record, ahead: PendingVector | None, also: set[int]
) -> dict[int, float]:
    if session.embedder() is None:
        return {}
    from superclawd_ls.service.retrieval import nearest  # numpy comes with it

    if ahead:
        nearest.catch_up(session, session.scope())
    if (vector := embed_one(session, record, ahead)) is None:
        return {}
    close = nearest.closest(session, session.scope(), vector, _POOL, also, centred=False)
    return {key: closeness.cosine for key, closeness in close.items()}
