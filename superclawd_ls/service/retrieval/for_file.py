"""The memories about one file, each with the place where it belongs."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.code import globs, mentions
from superclawd_ls.model import decay
from superclawd_ls.model.doubt import Doubt
from superclawd_ls.model.memory import Anchor, Hit, Memory
from superclawd_ls.model.pins import Pin, Placement
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.search.terms import file_name_phrase
from superclawd_ls.service.core.doubts import NO_INQUIRY, doubt_of, last_inquiries
from superclawd_ls.service.core.ownership import is_specific
from superclawd_ls.service.core.presenter import place, points_here, present_placed
from superclawd_ls.service.core.rule_sources import without_accidental_globs
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.waypoints import stored_waypoints
from superclawd_ls.service.retrieval.selection import Evidence

Relation = Literal["range", "file", "glob", "mention", "symbol", "guess", "related", "rule"]

_SCORES: dict[Relation, float] = {
    "range": 1.0,
    "rule": 1.0,
    "file": 0.9,
    "mention": 0.7,
    "glob": 0.6,
    "symbol": 0.5,
    "guess": 0.4,
    "related": 0.3,
}
_MENTIONS = 500


class FileNote(Struct, frozen=True):
    """A memory at one place in a file. One that is anchored to several ranges gives several."""

    key: int
    memory: Memory
    relation: Relation
    placement: Placement
    doubt: Doubt | None = None  # at this place; the memory may have more elsewhere

    @property
    def anchor(self) -> Anchor:
        return self.placement.anchor

    @property
    def score(self) -> float:
        return _SCORES[self.relation]

    @property
    def evidence(self) -> Evidence:
        kinds = {
            "range": "anchored to a range",
            "file": "anchored to the file",
            "rule": "a rule of the file",
            "glob": "glob",
            "mention": "names the file",
            "symbol": f"names {self.anchor.symbol}",
            "guess": f"probably about {self.anchor.symbol}",
            "related": "close in meaning",
        }
        return Evidence(kinds[self.relation], self.anchor.glob)

    @property
    def hit(self) -> Hit:
        return Hit(self.memory, self.score, (str(self.evidence),))


class _Spot(NamedTuple):
    key: int
    relation: Relation
    placement: Placement
    pin: Pin | None = None  # if it is anchored to the file or a range


def notes_for(session: Session, path: str, text: str | None = None) -> list[FileNote]:
    """Return a file's notes: those on the whole file, then by line. `text` is its buffer."""
    if text is not None and session.buffers.get(path) is not text:
        session = replace(session, buffers={**session.buffers, path: text})
    scope = session.review_scope(inner=())  # their globs and file names are about their own files
    spots = [*_pinned(session, scope, path), *_mentioned(session, scope, path)]
    now = time.time()
    records = session.store.memories.by_keys({spot.key for spot in spots})
    records = [record for record in records if decay.state_at(record, now) == "active"]
    presented = present_placed(session, records, _placements(session, records, spots))
    memories = dict(zip((r.key for r in records), presented, strict=True))
    by_key = {record.key: record for record in records}
    inquiries = last_inquiries(session, [each for each in records if memories[each.key].doubt])
    notes: list[FileNote] = []
    placed: set[int] = set()
    for key, relation, placement, pin in sorted(spots, key=lambda spot: -_SCORES[spot.relation]):
        if key in memories and (key not in placed or relation == "range"):
            inquiry = inquiries.get(key, NO_INQUIRY)
            doubt = doubt_of(session, by_key[key], [(pin, placement)], inquiry) if pin else None
            notes.append(FileNote(key, memories[key], relation, placement, doubt))
            placed.add(key)
    return sorted(notes, key=lambda note: (note.anchor.start_line or 0, -note.score))


def _placements(
    session: Session, records: list[Record], spots: list[_Spot]
) -> list[list[Placement]]:
    """Return where each record's pins are. Only records with a pin elsewhere need a search."""
    here = {(spot.key, spot.pin): spot.placement for spot in spots}
    others = [r for r in records if any((r.key, pin) not in here for pin in r.pins)]
    placed = dict(zip((r.key for r in others), place(session, others), strict=True))
    return [placed.get(r.key) or [here[r.key, pin] for pin in r.pins] for r in records]


def _pinned(session: Session, scope: Scope, path: str) -> Iterator[_Spot]:
    def pins_in_scope() -> tuple[list[tuple[int, str]], list[tuple[int, Pin]]]:
        """Return the globs, and the pins on paths, each with its memory's key."""
        owned = [
            (record.key, pin)
            for record in session.store.memories.anchored(scope)
            for pin in record.pins
            if is_specific(pin) and points_here(session, record, pin)
        ]
        patterns = [(key, pin.glob) for key, pin in owned if pin.glob and not pin.path]
        return patterns, [(key, pin) for key, pin in owned if pin.path is not None]

    patterns, on_paths = session.profile.until_changed(("pins", scope), pins_in_scope)
    matching = [(key, glob) for key, glob in patterns if globs.matches(glob, path)]
    for key, glob in without_accidental_globs(session, path, matching):
        yield _Spot(key, "glob", Placement(Anchor(glob=glob)))
    pins = [pin for _, pin in on_paths]
    with stored_waypoints(session, on_paths, waits=False) as walks:
        placements = session.checkout.locate_in(path, pins, session.buffers, walks=walks)
    for (key, pin), placement in zip(on_paths, placements, strict=True):
        if placement and placement.anchor.state != "elsewhere":
            yield _Spot(key, "file" if _is_on_file(pin, placement) else "range", placement, pin)


def _is_on_file(pin: Pin, placement: Placement) -> bool:
    """Return whether it shows at the top: a file anchor, or a range shared without its code."""
    anchor = placement.anchor
    return anchor.start_line is None and (pin.start_line is None or not anchor.is_stale)


def _mentioned(session: Session, scope: Scope, path: str) -> Iterator[_Spot]:
    name = path.rpartition("/")[2]

    def texts_with_the_name() -> list[tuple[int, str]]:
        keys = session.store.keywords.search(scope, [file_name_phrase(name)], _MENTIONS)
        return [(r.key, r.text) for r in session.store.memories.by_keys(keys) if name in r.text]

    for key, text in session.profile.until_changed(("names", scope, name), texts_with_the_name):
        if mentions.names_file(text, path, session.checkout.files):
            yield _Spot(key, "mention", Placement(Anchor(path=path)))
