"""Proving a guard, and finding the places in this checkout that it matches now."""

import time
from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.guard import Guard, GuardMatch
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.session import Session

_SEARCH_SECONDS = 5.0
_PLACES_LISTED = 100
_EXCERPT_CHARS = 200


class MatchedPlace(Struct, frozen=True):
    """Lines are 1-based and inclusive. A path guard's place is line 1."""

    path: str
    start_line: int
    end_line: int
    text: str  # the start of the match, redacted


class GuardPreview(Struct, frozen=True):
    guard: Guard  # as it would be stored
    matches: int
    places: list[MatchedPlace]  # the first of them
    complete: bool  # false if time ran out before every file was searched


def guard_against(path: str, selection: str) -> Guard:
    """Return a first guard against a selected piece of a file, for a person to adjust."""
    from superclawd_ls.guards.drafts import draft_guard

    return draft_guard(path, selection)


def preview_guard(
    session: Session, guard: Guard, memory_id: str | None = None, *, near: Iterable[str] = ()
) -> GuardPreview:
    """Prove a guard and search for it, saving nothing.

    The memory's anchors, and the paths `near`, help to tell the language of a code guard.
    """
    record = find(session, memory_id) if memory_id else None
    return search_checkout(session, proved(session, guard, record, near))


def proved(
    session: Session, guard: Guard, record: Record | None, near: Iterable[str] = ()
) -> Guard:
    """Return the guard as this caller would store it, with no id yet. Raise if it is unsound."""
    from superclawd_ls.guards.proof import prove  # most captures have no guard

    if guard.level == "block" and guard.on != "output":
        require_person(session.actor, "set the level `block`; use `warn`")
    anchored = [pin.path for pin in (record.pins if record else ()) if pin.path]
    own = replace(
        guard,
        id="",
        origin=session.actor.origin,
        author=session.author,
        approved=False,
        source=None,
    )
    return prove(own, [*near, *anchored])


def search_checkout(session: Session, guard: Guard) -> GuardPreview:
    deadline = time.monotonic() + _SEARCH_SECONDS
    count, places = 0, list[MatchedPlace]()
    for path, match in _matches(session, guard, deadline):
        count += 1
        if len(places) < _PLACES_LISTED:
            excerpt = redact(match.text).text.partition("\n")[0][:_EXCERPT_CHARS]
            places.append(MatchedPlace(path, match.start_line, match.end_line, excerpt))
    return GuardPreview(guard, count, places, time.monotonic() <= deadline)


def _matches(session: Session, guard: Guard, deadline: float) -> Iterator[tuple[str, GuardMatch]]:
    from superclawd_ls.guards.guard_set import GuardSet
    from superclawd_ls.guards.paths import is_selected

    if guard.on in ("command", "output"):
        return
    guard_set, checkout = GuardSet([guard]), session.checkout
    for path in checkout.files():
        if time.monotonic() > deadline:
            return
        if guard.on == "path":
            yield from ((path, match) for match in guard_set.in_path(path))
        elif is_selected(path, guard.globs) and (text := checkout.text(path, session.buffers)):
            yield from ((path, each) for each in guard_set.in_file(path, text) if not each.waived)
