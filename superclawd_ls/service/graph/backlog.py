"""Finding the memories that have changed since the graph was last updated."""

import math
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from superclawd_ls.model.graph import Census
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.storage import StoredGraph
from superclawd_ls.store import graph_sources
from superclawd_ls.system.batches import batches

# A graph holds the whole profile. Each reader then sees the part that is in their scope.
EVERYTHING = Scope(every_agent=True)

_PAGE = 500
_FEW = 10  # fewer memories than this are no reason to find the topics again
_SHARE_WITHOUT_TOPIC = 0.2
_SHARE_OF_NEWCOMERS = 0.5


class Backlog(NamedTuple):
    change: int  # the store's last change
    serial: int  # the serial number of the store's last vector
    fresh: list[int]  # new or edited, or their vector has arrived
    gone: list[int]

    @property
    def size(self) -> int:
        return len(self.fresh) + len(self.gone)


def is_behind(session: Session, stored: StoredGraph) -> bool:
    """Return whether the store has changed at all. It is far quicker than `backlog_of`."""
    latest = session.store.memories.latest_change(), graph_sources.latest_vector(session.store)
    return latest != (stored.state.change, stored.state.serial)


def backlog_of(session: Session, stored: StoredGraph, enough: float = math.inf) -> Backlog:
    """Return the changes that the graph lacks, stopping early at more than `enough`."""
    graph, state = stored
    store = session.store
    with store.snapshot():
        change, serial = store.memories.latest_change(), graph_sources.latest_vector(store)
        touched = store.memories.changed_since(state.change)
        touched += store.memories.forgotten_since(state.change)
        fresh: set[int] = set()
        gone: list[int] = []
        for keys in batches(touched, _PAGE):
            known = {node.key: node.checksum for node in graph.nodes(keys)}
            active = graph_sources.within(store, EVERYTHING, keys)
            gone += known.keys() - active
            fresh |= active - known.keys()
            records = store.memories.by_keys(active & known.keys())
            fresh |= {record.key for record in records if known[record.key] != checksum(record)}
            if len(fresh) + len(gone) > enough:
                break
        embedded = graph_sources.embedded_since(store, state.model, state.serial)
        fresh |= {*graph.without_vector(embedded)} - {*gone}
    return Backlog(change, serial, sorted(fresh), sorted(gone))


def outgrow_topics(censuses: Iterable[Census]) -> bool:
    """Return whether many memories of one owner have no topic, or are newer than the topics."""
    return any(
        each.without_topic >= max(_FEW, each.memories * _SHARE_WITHOUT_TOPIC)
        or each.newcomers >= max(_FEW, each.memories * _SHARE_OF_NEWCOMERS)
        for each in censuses
    )


def checksum(record: Record) -> int:
    """Hash the fields of a memory that the graph depends on."""
    places = [(pin.path, pin.glob, pin.symbol) for pin in record.pins]
    parts = (record.text, record.title, record.tags, places, owner_id(record))
    return zlib.crc32(msgspec.json.encode(parts))


def owner_id(record: Record) -> str | None:
    """Return the workspace or repository that owns a memory. It is a node's `home`."""
    return record.workspace or record.repo


def realm_of(session: Session, home: str) -> str:
    """Return a repository's workspace if it has one. Only memories in one realm are linked."""
    repository = session.runtime.registry.repository(home)
    return repository.workspace.id if repository and repository.workspace else home
