"""A memory's neighbours in the graph, and what joins them to it."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct

from superclawd_ls.model.errors import NotFound, StoreError
from superclawd_ls.model.graph import SAME_CODE, SEQUENTIAL, Link
from superclawd_ls.model.memory import Hit, Memory
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.presenter import present, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.storage import require_graph, stored_graph
from superclawd_ls.service.graph.update import wait_for_node
from superclawd_ls.store import graph_sources
from superclawd_ls.store.graph import GraphStore
from superclawd_ls.system.logs import best_effort

RELATED_LIMIT = 10

_ENTITIES_NAMED = 3
_TITLES_IN_A_HOVER = 3
_STRENGTH_IN_A_HOVER = 0.5  # nobody asked for these, and weaker links often rest on one word
_TIME_WEIGHT = 0.3  # being written together says less than being alike


class Related(Struct, frozen=True):
    memory: Memory
    results: list[Hit]


def related(session: Session, memory_id: str, limit: int = RELATED_LIMIT) -> Related:
    """Return a memory's neighbours, closest first."""
    record = find(session, memory_id)
    memory, graph = present_one(session, record), require_graph(session).graph
    if not wait_for_node(session, graph, record.key) and memory.state == "active":
        raise NotFound(f"{record.id} is not in the graph yet; run `superclawd build-graph`")
    scope = session.review_scope()
    links = neighbours(session, graph, scope, [record.key])[record.key]
    others = session.store.memories.by_keys(_closest_first(links)[:limit])
    hits = [
        Hit(shown, round(strength(links[o.key]), 4), _reasons(graph, record, o, links[o.key]))
        for o, shown in zip(others, present(session, others), strict=True)
    ]
    return Related(memory, hits)


def related_titles(session: Session, keys: Collection[int]) -> dict[int, list[str]]:
    """Return, by key, the titles of a few neighbours that are not among `keys`."""
    titles: dict[int, list[str]] = {}
    with best_effort("read the graph for a hover", StoreError):
        if stored := stored_graph(session):
            for key, links in neighbours(session, stored.graph, session.scope(), keys).items():
                others = [
                    other
                    for other in _closest_first(links)
                    if other not in keys and _is_worth_a_hover(links[other])
                ]
                records = session.store.memories.by_keys(others[:_TITLES_IN_A_HOVER])
                titles[key] = [wording.title_of(each) for each in records]
    return titles


def _is_worth_a_hover(links: Sequence[Link]) -> bool:
    """Return whether the links are strong, ignoring same-code ones: those show anyway."""
    return strength([link for link in links if link.type != SAME_CODE]) >= _STRENGTH_IN_A_HOVER


def neighbours(
    session: Session, graph: GraphStore, scope: Scope, keys: Collection[int]
) -> dict[int, dict[int, list[Link]]]:
    """Return for each key its links by neighbour, for the neighbours that are in scope."""
    links = graph.links_of(keys)
    visible = graph_sources.within(
        session.store, scope, {end for link in links for end in link[:2]}
    )
    found: dict[int, dict[int, list[Link]]] = {key: defaultdict(list) for key in keys}
    for link in links:
        for key in link[:2]:
            if key in found and link.other(key) in visible:
                found[key][link.other(key)].append(link)
    return found


def strength(links: Sequence[Link]) -> float:
    """Combine the links between two memories into one strength from 0 to 1 (a noisy OR)."""
    unlinked = 1.0
    for link in links:
        unlinked *= 1 - link.score * (_TIME_WEIGHT if link.type == SEQUENTIAL else 1)
    return 1 - unlinked


def shared_entities(graph: GraphStore, one: Record, other: Record) -> list[str]:
    """Return the entities that both texts hold, the most specific first."""
    # Imported here, as most recalls never get this far.
    from superclawd_ls.graph.terms import ENTRY, TermKind, distinct, terms_of

    ours, theirs = terms_of(one), terms_of(other)
    weights = {
        term: weight
        for node in graph.nodes([one.key])
        for term, _, weight, _ in ENTRY.iter_unpack(node.terms)
    }

    def specificity(term: int) -> tuple[int, float, int]:
        return -ours[term][0].text.count(" "), -weights.get(term, 0), term

    shared = sorted(ours.keys() & theirs.keys(), key=specificity)
    spellings = ((theirs if ours[term][0].opens_sentence else ours)[term][0] for term in shared)
    return distinct(
        (each.text for each in spellings if each.kind != TermKind.PLAIN), _ENTITIES_NAMED
    )


def _closest_first(links: dict[int, list[Link]]) -> list[int]:
    return sorted(links, key=lambda other: (-strength(links[other]), -other))


def _reasons(
    graph: GraphStore, record: Record, other: Record, links: Sequence[Link]
) -> tuple[str, ...]:
    when = "before" if other.created_at < record.created_at else "after"
    names = {SAME_CODE: "same code", SEQUENTIAL: f"written just {when}"}
    types = [names.get(link.type, "similar") for link in sorted(links)]
    return (*types, *(f"entity: {text}" for text in shared_entities(graph, record, other)))
