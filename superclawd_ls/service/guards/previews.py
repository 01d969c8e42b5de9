"""Trying a guard out: a first draft, and the places in this checkout that it matches now."""

import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from superclawd_ls.model.guard import Guard, GuardMatch
from superclawd_ls.model.redaction import redact
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.proofs import proved

if TYPE_CHECKING:  # imported on first use, as most captures have no guard
    from superclawd_ls.guards.guard_set import GuardSet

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
    from superclawd_ls.guards.selection_drafts import draft_guard

    return draft_guard(path, selection)


def preview_guard(session: Session, guard: Guard, *, near: Iterable[str] = ()) -> GuardPreview:
    """Prove a guard and search for it, saving nothing. `near` is as for `proved_for`."""
    return search_checkout(session, proved(session, guard, None, near))


def search_checkout(
    session: Session, guard: Guard, seconds: float = _SEARCH_SECONDS
) -> GuardPreview:
    """Return the places that a proved guard matches now, as far as `seconds` allow."""
    from superclawd_ls.guards.guard_set import GuardSet

    if guard.on in ("command", "output"):
        return GuardPreview(guard, 0, [], complete=True)
    guard_set, ends_at = GuardSet([guard]), time.monotonic() + seconds
    count, places = 0, list[MatchedPlace]()
    for path in session.checkout.files():
        if time.monotonic() > ends_at or guard_set.problems:  # a slow guard is set aside
            return GuardPreview(guard, count, places, complete=False)
        matches = _matches_in(session, guard_set, guard, path)
        count += len(matches)
        places += (_place_of(path, match) for match in matches[: _PLACES_LISTED - len(places)])
    return GuardPreview(guard, count, places, complete=not guard_set.problems)


def _matches_in(
    session: Session, guard_set: "GuardSet", guard: Guard, path: str
) -> list[GuardMatch]:
    from superclawd_ls.guards.paths import is_selected

    if guard.on == "path":
        return guard_set.in_path(path)
    text = is_selected(path, guard.globs) and session.checkout.text(path, session.buffers)
    return [match for match in guard_set.in_file(path, text) if not match.waived] if text else []


def _place_of(path: str, match: GuardMatch) -> MatchedPlace:
    excerpt = redact(match.text).text.partition("\n")[0][:_EXCERPT_CHARS]
    return MatchedPlace(path, match.start_line, match.end_line, excerpt)
