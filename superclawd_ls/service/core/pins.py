"""Pinning what a caller points at, and telling new anchors from those a memory has."""

from collections.abc import Sequence

from msgspec.structs import replace

from superclawd_ls.code import globs
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Pin, Pinned, Target
from superclawd_ls.model.record import Record
from superclawd_ls.model.sanitizer import require_storable
from superclawd_ls.service.core.presenter import place
from superclawd_ls.service.core.session import Session


class BadAnchor(InvalidInput):
    """What the caller pointed at cannot be pinned."""


def pin_all(session: Session, targets: Sequence[Target]) -> tuple[tuple[Pin, ...], int]:
    """Return a pin for each target, and how many secrets were taken out of their code."""
    pinned = [_pin(session, target) for target in dict.fromkeys(targets)]
    return tuple(each.pin for each in pinned), sum(each.secrets for each in pinned)


def _pin(session: Session, target: Target) -> Pinned:
    try:
        require_storable("anchor", f"{target.path}{target.glob}{target.symbol}")
        if target.glob:
            globs.require_valid(target.glob)
        return session.checkout.pin(target, session.buffers)
    except InvalidInput as error:
        raise BadAnchor(str(error)) from None


def matches_nothing(session: Session, glob: str) -> bool:
    globs.require_valid(glob)
    return not any(globs.matches(glob, path) for path in session.checkout.files())


def unseen_pins(session: Session, record: Record, pins: Sequence[Pin]) -> tuple[Pin, ...]:
    """Return those of `pins` that point at code which the record is not anchored to now."""
    if not pins:
        return ()
    taken = {_spot(placement.anchor) for placement in place(session, [record])[0]}
    return tuple(pin for pin in pins if pin not in record.pins and _spot(pin) not in taken)


def release_committed(session: Session) -> None:
    """Allow sharing the code of pins on untracked files that have been committed since."""
    scope, memories = session.review_scope(), session.store.memories

    def withheld() -> list[Record]:
        own = (each for each in memories.anchored(scope) if each.repo == session.repository.id)
        return [each for each in own if any(pin.untracked and pin.trace for pin in each.pins)]

    for record in session.profile.until_changed(("withheld pins", scope), withheld):
        pins = tuple(
            replace(pin, untracked=False)
            if pin.untracked and session.checkout.is_committed(pin)
            else pin
            for pin in record.pins
        )
        if pins != record.pins:
            with session.store.write():
                latest = memories.by_id(record.id)
                if latest and latest.pins == record.pins:
                    memories.put(replace(latest, pins=pins))


def _spot(anchor: Anchor | Pin) -> tuple[object, ...]:
    is_lost = isinstance(anchor, Anchor) and anchor.state in ("lost", "elsewhere")
    return anchor.path, anchor.glob, anchor.start_line, anchor.end_line, is_lost
