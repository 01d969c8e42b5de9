"""Proving a guard for a memory, and checking that its writer may set its level."""

from collections.abc import Iterable

from msgspec.structs import replace

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.session import Session


def proved(
    session: Session, guard: Guard, record: Record | None, near: Iterable[str] = ()
) -> Guard:
    """Return a guard that the caller wrote, as it would be stored but with no id yet."""
    if guard.level == "block" and guard.on != "output":
        require_person(session.actor, "set the level `block`; use `warn`")
    own = replace(
        guard,
        id="",
        origin=session.actor.origin,
        author=session.author,
        approved=False,
        source=None,
    )
    return proved_for(record, own, near)


def proved_for(record: Record | None, guard: Guard, near: Iterable[str] = ()) -> Guard:
    """Return a guard as it would be stored, whoever wrote it, or raise `InvalidInput`.

    The memory's anchors, and the paths `near`, help to tell the language of a code guard.
    """
    from superclawd_ls.guards.proof import prove  # most captures and imports have no guard

    anchored = [pin.path for pin in (record.pins if record else ()) if pin.path]
    guard = prove(guard, [*near, *anchored])
    if guard.origin == "assistant" and guard.level == "block":
        raise InvalidInput("only a person can set the level `block`")
    return guard
