"""Finding memories by id, within what the caller may see."""

from collections.abc import Sequence

from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput, NotFound
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.service.core.session import Session

_CANDIDATES_NAMED = 5


def find(session: Session, prefix: str) -> Record:
    """Return the memory with this id, or the only one whose id starts with it."""
    return find_within(session, session.id_scope(), prefix)


def find_within(session: Session, scope: Scope, prefix: str) -> Record:
    if not prefix.strip():
        raise InvalidInput("the id is empty")
    memories = session.store.memories
    found = memories.by_id_prefix(scope, prefix, _CANDIDATES_NAMED)
    if not found and (renamed := session.store.former_ids.keys(prefix)):
        found = memories.newest(replace(scope, among=renamed), _CANDIDATES_NAMED)
    if not found and memories.by_id_prefix(replace(scope, every_agent=True), prefix, 1):
        raise NotFound(f"memory {prefix} is a named agent's; if you are one, pass `agent`")
    if not found:
        raise NotFound(f"no memory here has the id {prefix[:80]!r}")
    if len(found) > 1 and found[0].id != prefix:
        ids = ", ".join(record.id for record in found)
        raise InvalidInput(f"{prefix!r} fits more than one memory: {ids}")
    return found[0]


def find_all(session: Session, ids: Sequence[str]) -> list[Record]:
    found = (find(session, each) for each in ids)
    return list({record.key: record for record in found}.values())
