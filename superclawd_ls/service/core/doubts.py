"""A memory's doubt, from its anchors and from what git last said. Nothing here runs git."""

import zlib
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING

from superclawd_ls.model.doubt import Cause, Doubt, DoubtLevel, GoneName, Inquiry
from superclawd_ls.model.pins import Pin, Placement
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.session import Session

if TYPE_CHECKING:
    from superclawd_ls.doubt.grades import Grade

NO_INQUIRY = Inquiry()

_HASH_CHARS = 7


def last_inquiries(session: Session, records: Sequence[Record]) -> dict[int, Inquiry]:
    return _stored_inquiries(session, [record.key for record in records])


def with_gone_names(session: Session, keys: Collection[int]) -> set[int]:
    """Return the keys of those memories that are known to name something which is gone."""
    inquiries = {key: each for key, each in _stored_inquiries(session, keys).items() if each.gone}
    records = session.store.memories.by_keys(inquiries) if inquiries else ()
    return {record.key for record in records if still_gone(session, record, inquiries[record.key])}


def _stored_inquiries(session: Session, keys: Collection[int]) -> dict[int, Inquiry]:
    doubts = session.store.doubts
    holders = (session, *session.inner) if keys else ()
    return {k: v for each in holders for k, v in doubts.inquiries(each.checkout_key, keys).items()}


def doubt_of(
    session: Session, record: Record, placed: Iterable[tuple[Pin, Placement]], inquiry: Inquiry
) -> Doubt | None:
    """Return the gravest doubt. A name that is gone comes first, as it says the most."""
    if gone := still_gone(session, record, inquiry):
        return _doubt("high", _fate(gone[0], placed), gone[0].cause, others=len(gone) - 1)
    doubts = [
        _doubt(grade.level, grade.reason, inquiry.causes.get(change_key(pin, placement)))
        for pin, placement in placed
        if placement.needs_a_look
        for grade in [grade_of(session, record, pin, placement)]
    ]
    return min(doubts, key=lambda doubt: doubt.level != "high", default=None)


def still_gone(session: Session, record: Record, inquiry: Inquiry) -> list[GoneName]:
    """Return the gone names, less those that an edit, a confirmation or a revert has mended."""
    if not inquiry.gone:
        return []
    from superclawd_ls.code.names import names_in
    from superclawd_ls.doubt.absences import is_accepted
    from superclawd_ls.doubt.presence import is_back

    names, worktree = names_in(record.text), session.holding(record).checkout.worktree
    needed = (gone for gone in inquiry.gone if gone.name in names and not is_accepted(record, gone))
    return [gone for gone in needed if not is_back(gone, worktree)]


def grade_of(session: Session, record: Record, pin: Pin, placement: Placement) -> "Grade":
    from superclawd_ls.doubt.grades import grade  # late, as it loads the parser

    rules = session.store.rules.of_memory(record.key) if record.source else []
    return grade(record.text, pin, placement, is_rule=any(rule.owned for _, rule in rules))


def lesson_key(record: Record, written_at: str | None = None) -> str:
    """Return a digest of what decides which of a lesson's names are followed, and from when."""
    about = f"{record.text} {record.absent} {written_at}"
    return f"{zlib.crc32(about.encode(errors='replace')):x}"


def change_key(pin: Pin, placement: Placement) -> str:
    change = pin.path, pin.symbol, placement.then, placement.now, placement.blocks
    return f"{zlib.crc32(ascii(change).encode()):x}"


def _fate(gone: GoneName, placed: Iterable[tuple[Pin, Placement]]) -> str:
    """Say what became of a name. An anchor may have followed a rename that no patch shows."""
    symbols = ((pin.symbol or "", at.anchor.symbol or "") for pin, at in placed)
    now_called = {then.rpartition(".")[2]: now.rpartition(".")[2] for then, now in symbols}
    new_name = gone.new_name or now_called.get(gone.name.text)
    fate = f"renamed to `{new_name}`" if new_name and new_name != gone.name.text else "removed"
    return f"`{gone.name.text}` was {fate}"


def _doubt(level: DoubtLevel, reason: str, cause: Cause | None, others: int = 0) -> Doubt:
    if cause:
        reason += f" in {cause.commit[:_HASH_CHARS]}, {cause.subject}".removesuffix(", ")
    if others:
        reason += f" (and {others} more of its names {'is' if others == 1 else 'are'} gone)"
    return Doubt(level, reason, cause.commit if cause else None)
