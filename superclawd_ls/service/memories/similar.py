"""Naming the memories that a new one may correct. Likeness alone never changes anything."""

from superclawd_ls.model.record import Record
from superclawd_ls.search import ranking, terms
from superclawd_ls.service.search.embedding import PendingVector, embed_one
from superclawd_ls.service.session import Session

_POOL = 10
_NAMED = 3


def similar_to(session: Session, record: Record, ahead: PendingVector | None) -> list[Record]:
    scope = session.scope()
    keys = set(session.store.keywords.search(scope, terms.query_terms(record.text), _POOL))
    cosines: dict[int, float] = {}
    if vector := embed_one(session, record, ahead):
        from superclawd_ls.service.search.nearest import closest  # numpy comes with it

        close = closest(session, scope, vector, _POOL, keys)
        cosines = {key: closeness.cosine for key, closeness in close.items()}
    alike = []
    for other in session.store.memories.by_keys((keys | cosines.keys()) - {record.key}):
        cosine, overlap = cosines.get(other.key, 0.0), terms.word_overlap(record.text, other.text)
        if cosine >= ranking.SIMILAR_COSINE or overlap >= ranking.SIMILAR_OVERLAP:
            alike.append((cosine + overlap, other))
    return [other for _, other in sorted(alike, key=lambda pair: -pair[0])[:_NAMED]]
