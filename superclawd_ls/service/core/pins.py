"""Pinning what a caller points at, and telling new anchors from those a memory has."""

from collections.abc import Sequence

from superclawd_ls.code import globs
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Anchor, AnchorFields
from superclawd_ls.model.pins import Pin, Pinned, Target
from superclawd_ls.model.record import Record
from superclawd_ls.model.storable import require_storable
from superclawd_ls.service.core.presenter import place
from superclawd_ls.service.core.session import Session


class BadAnchor(InvalidInput):
    """What the caller pointed at cannot be pinned."""


def pin_all(session: Session, targets: Sequence[Target]) -> tuple[tuple[Pin, ...], int]:
    """Return a pin for each target, and how many secrets were taken out of their code."""
    pinned = [_pin(session, target) for target in dict.fromkeys(targets)]
    for remark in filter(None, (each.remark for each in pinned)):
        session.runtime.warn(remark)
    return tuple(each.pin for each in pinned), sum(each.secrets for each in pinned)


def symbol_remarks(session: Session, targets: Sequence[Target]) -> list[str]:
    """Return what `pin_all` warns of, for a caller that sees no warnings."""
    remarks = (_pin(session, target).remark for target in targets if target.symbol)
    return list(filter(None, remarks))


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


def _spot(anchor: AnchorFields) -> tuple[object, ...]:
    is_lost = isinstance(anchor, Anchor) and anchor.state in ("lost", "elsewhere")
    return anchor.path, anchor.glob, anchor.start_line, anchor.end_line, is_lost
