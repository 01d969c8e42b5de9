"""Checking the lessons: the anchored ones, and any other that names something which is gone."""

from collections.abc import Sequence

from msgspec import Struct

from superclawd_ls.code.names import names_in
from superclawd_ls.model.doubt import Inquiry
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.pins import Placement
from superclawd_ls.model.record import Record
from superclawd_ls.service.check.base_commits import base_commit
from superclawd_ls.service.check.doubted import active_records
from superclawd_ls.service.core.doubts import NO_INQUIRY, still_gone
from superclawd_ls.service.core.inquiries import inquire
from superclawd_ls.service.core.presenter import (
    own_records,
    place_by_key,
    points_here,
    present_placed,
)
from superclawd_ls.service.core.rule_sources import rule_lines
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.git import GitError


class Unverified(Struct, frozen=True):
    """An anchor whose fate git could not tell. With no path, it is that of the lesson's names."""

    id: str
    path: str | None
    reason: str


class DoubtedRule(Struct, frozen=True):
    """Where a rule file has a lesson that is in doubt."""

    id: str
    path: str
    line: int


class CheckedLessons:
    """With `since`, only the lessons that changes after that commit put in doubt are listed."""

    def __init__(self, session: Session, since: str | None) -> None:
        self._session, self._since = session, since
        self.memories: list[Memory] = []  # by path and line
        self.unverified: list[Unverified] = []
        self.rules: list[DoubtedRule] = []
        self.last_seen: dict[str, str] = {}
        self.anchored = self.unanchored = 0
        for holder, records in own_records(session, active_records(session)):
            self._check(holder, records)
        lines = {each.id: (each.path, each.line) for each in reversed(self.rules)}
        self.memories.sort(key=lambda each: (lines.get(each.id) or self._position(each), each.id))

    def _check(self, holder: Session, records: Sequence[Record]) -> None:
        anchored = [record for record in records if _is_anchored(holder, record)]
        keys = {record.key for record in anchored}
        self.anchored += len(anchored)
        self.unanchored += sum(1 for r in records if r.key not in keys and names_in(r.text))
        base = None if self._since is None else base_commit(self._session, holder, self._since)
        listed = _doubted_since(holder, anchored, base) if base else anchored
        placed = place_by_key(self._session, listed)
        if self._since is not None and not base:  # with nothing to compare, all doubt counts
            placed = {key: own for key, own in placed.items() if any(map(_is_in_question, own))}
        inquiries = self._inquire(holder, records, placed, base)
        gone = {r.key: still_gone(holder, r, inquiries.get(r.key, NO_INQUIRY)) for r in records}
        others = [record for record in records if gone[record.key] and record.key not in placed]
        placed |= place_by_key(self._session, others)
        listed = [record for record in records if record.key in placed]
        placements = [placed[record.key] for record in listed]
        memories = present_placed(self._session, listed, placements, inquiries)
        self.memories += memories
        self.unverified += (
            Unverified(record.id, placement.anchor.path, placement.unverified)
            for record in listed
            for placement in placed[record.key]
            if placement.unverified
        )
        doubted = {r.key: r.id for r, memory in zip(listed, memories, strict=True) if memory.doubt}
        folder = "" if holder.checkout is self._session.checkout else self._folder(holder)
        self.last_seen |= {r.id: folder + gone[r.key][0].path for r in listed if gone[r.key]}
        self.rules += (
            DoubtedRule(doubted[each.memory], folder + each.path, each.line)
            for each in (rule_lines(holder) if doubted else ())
            if each.memory in doubted
        )

    def _position(self, memory: Memory) -> tuple[str, int]:
        anchors = sorted(memory.anchors, key=lambda each: (not each.is_stale, each.path is None))
        path, line = (anchors[0].path, anchors[0].start_line) if anchors else (None, None)
        return path or self.last_seen.get(memory.id, ""), line or 0

    def _folder(self, holder: Session) -> str:
        return f"{self._session.folder_of(holder)}/"

    def _inquire(
        self,
        holder: Session,
        records: Sequence[Record],
        placed: dict[int, list[Placement]],
        base: str | None,
    ) -> dict[int, Inquiry]:
        try:
            return inquire(holder, records, placed, base)
        except GitError as error:
            named = (record for record in records if names_in(record.text))
            self.unverified += (Unverified(record.id, None, str(error)) for record in named)
            return {}


def _is_anchored(session: Session, record: Record) -> bool:
    return any(pin.path and points_here(session, record, pin) for pin in record.pins)


def _is_in_question(placement: Placement) -> bool:
    return placement.needs_a_look or placement.unverified is not None


def _doubted_since(session: Session, records: Sequence[Record], base: str) -> list[Record]:
    owned = [(record.key, pin) for record in records for pin in record.pins if pin.path]
    pins = [pin for _, pin in owned]
    verdicts = session.checkout.made_stale(pins, base, session.buffers) if pins else []
    keys = {key for (key, _), is_doubted in zip(owned, verdicts, strict=True) if is_doubted}
    return [record for record in records if record.key in keys]
