"""The memories about one file, each with the place where it belongs."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.code import file_mentions, globs
from superclawd_ls.model import decay
from superclawd_ls.model.memory import Anchor, Hit, Memory
from superclawd_ls.model.pins import Pin, Placement
from superclawd_ls.model.scope import Scope
from superclawd_ls.search.terms import file_name_phrase
from superclawd_ls.service.core.ownership import is_specific
from superclawd_ls.service.core.presenter import points_here, present
from superclawd_ls.service.core.session import Session

Reason = Literal["range", "file", "glob", "mention", "symbol", "guess", "related"]

_SCORES: dict[Reason, float] = {
    "range": 1.0,
    "file": 0.9,
    "mention": 0.7,
    "glob": 0.6,
    "symbol": 0.5,
    "guess": 0.4,
    "related": 0.3,
}
_MENTIONS = 500


class FileNote(Struct, frozen=True):
    """A memory on several ranges of a file gives one note for each."""

    key: int
    memory: Memory
    reason: Reason
    placement: Placement

    @property
    def anchor(self) -> Anchor:
        return self.placement.anchor


class _Spot(NamedTuple):
    key: int
    reason: Reason
    placement: Placement


def notes_for(session: Session, path: str, text: str | None = None) -> list[FileNote]:
    """File-level notes first, then by line. `text` is the buffer; without it the file is read."""
    if text is not None:
        session = replace(session, buffers={**session.buffers, path: text})
    scope = session.review_scope()
    spots = [*_pinned(session, scope, path), *_mentioned(session, scope, path)]
    now = time.time()
    records = session.store.memories.by_keys({spot.key for spot in spots})
    records = [record for record in records if decay.state_at(record, now) == "active"]
    memories = dict(zip((r.key for r in records), present(session, records), strict=True))
    notes: list[FileNote] = []
    placed: set[int] = set()
    for key, reason, placement in sorted(spots, key=lambda spot: -_SCORES[spot.reason]):
        if key in memories and (key not in placed or reason == "range"):
            notes.append(FileNote(key, memories[key], reason, placement))
            placed.add(key)
    return sorted(notes, key=lambda note: (note.anchor.start_line or 0, -_SCORES[note.reason]))


def as_hit(note: FileNote) -> Hit:
    why = {
        "range": "anchored to a range",
        "file": "anchored to the file",
        "glob": f"glob: {note.anchor.glob}",
        "mention": "names the file",
        "symbol": f"names {note.anchor.symbol}",
        "guess": f"probably about {note.anchor.symbol}",
        "related": "close in meaning",
    }
    return Hit(note.memory, _SCORES[note.reason], (why[note.reason],))


def _pinned(session: Session, scope: Scope, path: str) -> Iterator[_Spot]:
    def pins_in_scope() -> list[tuple[int, Pin]]:
        return [
            (record.key, pin)
            for record in session.store.memories.anchored(scope)
            for pin in record.pins
            if is_specific(pin) and points_here(session, record, pin)
        ]

    owned = session.profile.until_changed(("pins", scope), pins_in_scope)
    for key, pin in owned:
        if pin.path is None and pin.glob and globs.matches(pin.glob, path):
            yield _Spot(key, "glob", Placement(Anchor(glob=pin.glob)))
    on_paths = [(key, pin) for key, pin in owned if pin.path is not None]
    placements = session.checkout.locate_in(path, [pin for _, pin in on_paths], session.buffers)
    for (key, pin), placement in zip(on_paths, placements, strict=True):
        if placement and placement.anchor.state != "elsewhere":
            yield _Spot(key, "file" if _is_on_file(pin, placement) else "range", placement)


def _is_on_file(pin: Pin, placement: Placement) -> bool:
    """A range that came without its code has no lines to be shown on either."""
    anchor = placement.anchor
    return anchor.start_line is None and (pin.start_line is None or not anchor.is_stale)


def _mentioned(session: Session, scope: Scope, path: str) -> Iterator[_Spot]:
    name = path.rpartition("/")[2]

    def texts_with_the_name() -> list[tuple[int, str]]:
        keys = session.store.keywords.search(scope, [file_name_phrase(name)], _MENTIONS)
        return [(r.key, r.text) for r in session.store.memories.by_keys(keys) if name in r.text]

    for key, text in session.profile.until_changed(("names", scope, name), texts_with_the_name):
        if file_mentions.names_file(text, path, session.checkout.files):
            yield _Spot(key, "mention", Placement(Anchor(path=path)))
