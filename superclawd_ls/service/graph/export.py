"""Exporting the graph as an HTML page or GraphML. Private memories are left out by default."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from superclawd_ls.graph.entities import usual_spelling
from superclawd_ls.graph.picture import Edge, EntityNode, MemoryNode, Picture
from superclawd_ls.graph.terms import Term, pieces, terms_of
from superclawd_ls.model.errors import Conflict
from superclawd_ls.model.graph import LINK_TYPES
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.report import viewing
from superclawd_ls.service.graph.view import GraphView

_SHARED_NAMED = 3


def graph_page(session: Session, *, private: bool = False, nonce: str | None = None) -> str:
    from superclawd_ls.graph.layout import lay_out  # these load slow libraries
    from superclawd_ls.graph.page import render

    with viewing(session, _scope(session, private)) as view:
        ends, _, scores = view.links
        return render(_picture_of(session, view), lay_out(view.levels, ends, scores), nonce)


def graphml_document(session: Session, *, private: bool = False) -> str:
    from superclawd_ls.graph.graphml import graphml

    with viewing(session, _scope(session, private)) as view:
        return graphml(_picture_of(session, view))


def _scope(session: Session, private: bool) -> Scope:
    allowed = session.review_scope().tiers
    tiers = tuple(tier for tier in allowed if private or tier != "private")
    return session.review_scope(tiers=tiers)


def _picture_of(session: Session, view: GraphView) -> Picture:
    """Return the view with its text, which comes from the memories: the graph has only hashes."""
    records = session.store.memories.by_keys(view.keys.tolist())
    if len(records) != len(view.keys):
        raise Conflict("a memory was forgotten while the graph was being drawn; try again")
    entities, mentions, positions = _entities(view, records)
    central: list[list[int]] = [[] for _ in records]
    for row, entity in zip(
        view.entities.mentioners.tolist(), view.entities.mentioned.tolist(), strict=True
    ):
        if positions.get(entity) in mentions[row]:
            central[row].append(positions[entity])
    together = view.co_occurrences
    return Picture(
        title=session.profile.name if session.whole_profile else session.repository.name,
        topics={each.id: each.name for top in view.clusters for each in (top, *top.subtopics)},
        memories=list(
            map(_memory, records, view.levels.top.tolist(), view.levels.sub.tolist(), central)
        ),
        entities=entities,
        links=list(_links(view, entities, mentions)),
        co_occurrences=[
            Edge(pair[0], pair[1], "co-occurrence", round(score, 3), pair)
            for ends, score in zip(together.ends.tolist(), together.scores.tolist(), strict=True)
            if len(pair := [positions[end] for end in ends if end in positions]) == 2
        ],
    )


def _entities(
    view: GraphView, records: Sequence[Record]
) -> tuple[list[EntityNode], list[set[int]], dict[int, int]]:
    """Return the entities, each memory's entities, and a map from view numbers to positions.

    An entity that was just edited out of its last memory has no spelling, and is left out.
    """
    numbers = {term: number for number, term in enumerate(view.entities.ids.tolist())}
    occurrences: defaultdict[int, list[tuple[int, Term]]] = defaultdict(list)
    for row, record in enumerate(records):
        for term_id, (term, _) in terms_of(record).items():
            if term_id in numbers:
                occurrences[numbers[term_id]].append((row, term))
    entities: list[EntityNode] = []
    mentions: list[set[int]] = [set() for _ in records]
    importance = view.entities.importance().round(4).tolist()
    for position, (number, seen) in enumerate(occurrences.items()):
        term = usual_spelling([term for _, term in seen])
        times = [records[row].created_at for row, _ in seen]
        first, last = _timestamp(min(times)), _timestamp(max(times))
        kind = term.kind.name.lower()
        entities.append(EntityNode(term.text, kind, len(seen), importance[number], first, last))
        for row, _ in seen:
            mentions[row].add(position)
    return entities, mentions, {number: position for position, number in enumerate(occurrences)}


def _links(view: GraphView, entities: list[EntityNode], mentions: list[set[int]]) -> Iterator[Edge]:
    for (one, other), kind, score in zip(*(column.tolist() for column in view.links), strict=True):
        shared = sorted(mentions[one] & mentions[other], key=lambda at: entities[at].frequency)
        named = _whole(shared[: 2 * _SHARED_NAMED], entities)[:_SHARED_NAMED]
        yield Edge(one, other, LINK_TYPES[kind], round(score, 3), named)


def _whole(positions: list[int], entities: list[EntityNode]) -> list[int]:
    """Drop the entities whose text is only a part of another's."""
    if len(positions) < 2:
        return positions
    repeats = pieces([entities[at].text for at in positions])
    return [at for at in positions if entities[at].text not in repeats]


def _memory(record: Record, topic: int, subtopic: int, entities: list[int]) -> MemoryNode:
    return MemoryNode(
        id=record.id,
        title=wording.title_of(record),
        text=record.text,
        facts=f"{record.tier} {record.kind} · {as_datetime(record.created_at).date()}",
        places=[" ".join(filter(None, (pin.path, pin.glob, pin.symbol))) for pin in record.pins],
        topic=topic,
        subtopic=subtopic,
        entities=entities,
    )


def _timestamp(seconds: float) -> str:
    return as_datetime(seconds).isoformat().replace("+00:00", "Z")
