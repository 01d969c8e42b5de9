"""Following code one change at a time: each search starts where the code was last found."""

from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.anchors import matcher, traces
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.anchors.survey import Snapshot, commits_of
from superclawd_ls.anchors.waypoints import StartingPoint, Waypoints
from superclawd_ls.code.files import BoundedCache, Files
from superclawd_ls.code.history import Head
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.pins import Pin, Provenance
from superclawd_ls.model.waypoint import Waypoint, key_of

_Finder = Callable[[PinQuery, Snapshot], CodeMatch | None]


class _Hit(NamedTuple):
    match: CodeMatch  # compared with `start`
    start: Pin  # the pin that the search started from
    is_settled: bool  # it is in its place, and much as it was

    @property
    def is_sure(self) -> bool:
        """Whether the commits in between could tell no more. A copy may pass for a moved file."""
        return self.is_settled and (self.match.is_same or self.match.path == self.start.path)

    @property
    def is_guess(self) -> bool:
        """Whether it is in its place but rewritten, as is the stub that moved code may leave."""
        is_there = _place(self.match) == (self.start.path, self.start.symbol)
        return is_there and not (self.is_settled or self.match.is_same)


class _Sighting(NamedTuple):
    """A match that will become a waypoint once one is needed, as making one is slow."""

    pin: Pin
    found: _Hit
    text: str
    head: Head | None  # None for unsaved text
    is_guess: bool = False


class Trail:
    """Finds a pin's code from its waypoints, and leaves new ones. Not thread-safe."""

    def __init__(
        self, files: Files, waypoints: Waypoints, in_place: _Finder, anywhere: _Finder
    ) -> None:
        self._files = files
        self._waypoints = waypoints
        self._in_place = in_place
        self._anywhere = anywhere
        self._sightings = BoundedCache[tuple[str, bool], _Sighting]()  # by pin, and whether saved
        self._unsaved = BoundedCache[str, tuple[object, Pin]]()  # with git's stamp
        self._unsure = set[str]()

    def find(self, pin: Pin, snapshot: Snapshot) -> CodeMatch | None:
        """Return where the code is. Whether it is the same is judged by the pin alone."""
        found = self._find(pin, snapshot)
        if not (found and found.match.is_same):
            place = found and _place(found.match)
            sightings = [
                sighting
                for sighting in self._sightings_of(pin)
                if _place(sighting.found.match) != place
            ]
            for sighting in sightings:
                self._make_waypoint(sighting, snapshot.survey.git_stamp)
            found = self._find(pin, snapshot) if sightings else found
        if found and found.is_sure:
            self._unsure.discard(key_of(pin))
        else:
            self._unsure.add(key_of(pin))
        source = found and self._files.source(found.match.path, snapshot.buffers)
        if found is None or source is None:
            return None
        self._record_sighting(pin, found, source, snapshot)
        if found.start is pin:
            return found.match
        return matcher.compared_with_pin(pin, source, found.match)

    def is_unsure(self, pin: Pin) -> bool:
        """Return whether the last search had to guess, or found nothing."""
        return bool(self._unsure) and key_of(pin) in self._unsure

    def later_pins(self, pin: Pin) -> list[Pin]:
        """Return the pins on later versions of the code, on any branch. It runs no git.

        One that has no waypoint yet is only a path.
        """
        if not (self._waypoints.revision or self._sightings or self._unsaved):
            return []
        pins = [each.pin for each in self._waypoints.of(pin) if each.pin]
        pins += [Pin(path=sighting.found.match.path) for sighting in self._sightings_of(pin)]
        unsaved = self._unsaved.get(key_of(pin))
        return [*pins, unsaved[1]] if unsaved else pins

    def keys_with_later_pins(self) -> set[str]:
        """Return the `key_of` each pin for which `later_pins` may give any."""
        return {*self._waypoints.pin_keys(), *self._unsaved, *(key for key, _ in self._sightings)}

    def last_home(self, pin: Pin, snapshot: Snapshot) -> str | None:
        """Return the file of the pin's latest waypoint on this branch, if it still exists."""
        points = self._waypoints.starting_points(pin, snapshot.survey)
        path = next((each.pin.path for each in points if each.is_own), None)
        return path if path and self._files.exists(path, snapshot.buffers) else None

    def due(self) -> list[Pin]:
        """Return the pins whose code was found in a saved file, and needs a new waypoint."""
        return [sighting.pin for sighting in self._sightings.values() if sighting.head]

    def make_waypoint(self, pin: Pin) -> None:
        if sighting := self._sightings.get((key_of(pin), True)):
            self._make_waypoint(sighting, None)

    def drop_sighting(self, pin: Pin) -> None:
        """Forget where the code was last found in a saved file, unless that has a waypoint."""
        self._sightings.pop((key_of(pin), True), None)

    def _find(self, pin: Pin, snapshot: Snapshot) -> _Hit | None:
        """Look in place from the pin and from each waypoint, and only then search anywhere.

        A *borrowed* waypoint was seen in the files of another branch.
        """
        points = self._waypoints.starting_points(pin, snapshot.survey)
        own = [each.pin for each in points if each.is_own and not each.waypoint.is_guess]
        stamp, unsaved = self._unsaved.get(key_of(pin), (None, None))
        if unsaved and stamp == snapshot.survey.git_stamp and unsaved.path in snapshot.buffers:
            own.insert(0, unsaved)
        borrowed = [each.pin for each in points if not (each.is_own or each.waypoint.is_guess)]
        if placed := self._found_in_place([pin, *own], borrowed, snapshot):
            best = max(placed, key=lambda found: (found.match.is_same, found.match.score))
            if points and self._files.is_saved(best.match.path, snapshot.buffers):
                self._disown_reverted(pin, points, placed, best)
            return best
        guesses = [each.pin for each in points if each.is_own and each.waypoint.is_guess]
        removed = [each.pin for each in points if each.waypoint.is_gone]
        has_twin = any(each.waypoint.fate == "gone with twin" for each in points)
        for start in dict.fromkeys((*own, pin, *guesses)):
            if (match := self._anywhere(PinQuery(start), snapshot)) is None:
                continue
            # Once the code is known to have moved on or gone, what resembles it is other code.
            is_outdated = start in removed or (start is pin and bool(own))
            if (match.is_same and not has_twin) or not is_outdated:
                return _Hit(match, start, False)
        return None

    def _found_in_place(
        self, own: list[Pin], borrowed: list[Pin], snapshot: Snapshot
    ) -> list[_Hit]:
        """Return the starts whose code is in its place. A borrowed one must be nearly the same."""
        placed = []
        for start in (*own, *borrowed):
            query = PinQuery(start)
            match = self._in_place(query, snapshot)
            if match and (
                matcher.is_close(match) or (start in own and matcher.is_settled(query, match))
            ):
                placed.append(_Hit(match, start, True))
        return placed

    def _disown_reverted(
        self, pin: Pin, points: list[StartingPoint], placed: list[_Hit], best: _Hit
    ) -> None:
        """Stop counting as this branch's the waypoints whose code was reverted on disk."""
        there = [found.start for found in placed]
        for point in takewhile(lambda point: point.pin is not best.start, points):
            if point.is_own and not point.waypoint.is_committed and point.pin not in there:
                self._waypoints.disown(pin, point.waypoint)

    def _record_sighting(
        self, pin: Pin, found: _Hit, source: SourceFile, snapshot: Snapshot
    ) -> None:
        """Keep a match, unless the next search will do as well with the waypoints that it has."""
        match, key = found.match, key_of(pin)
        points = self._waypoints.starting_points(pin, snapshot.survey)
        is_lasting = found.start is pin or any(p.pin is found.start and p.is_own for p in points)
        is_needless = is_lasting and found.is_settled and matcher.is_close(match)
        if is_needless and not self.later_pins(pin):
            return
        if not self._files.is_saved(match.path, snapshot.buffers):
            if match.is_same and not found.is_settled:  # half-typed code would lead astray
                self._sightings[key, False] = _Sighting(pin, found, source.text, None)
            return
        if match.path in snapshot.buffers:
            self._sightings.pop((key, False), None)
        guesses = [p.pin for p in points if p.is_own and p.waypoint.is_guess]
        is_guess = found.is_guess or self._awaits_walk(pin, found, guesses, snapshot)
        if is_needless or (is_guess and self._found_in_place([], guesses, snapshot)):
            self.drop_sighting(pin)
        else:
            self._sightings[key, True] = _Sighting(
                pin, found, source.text, snapshot.survey.head, is_guess
            )

    def _awaits_walk(self, pin: Pin, found: _Hit, guesses: list[Pin], snapshot: Snapshot) -> bool:
        """Return whether edited code was found by a jump over commits that may tell otherwise."""
        is_from_guess = found.start in guesses
        if found.is_settled or (found.match.is_same and not is_from_guess):
            return False
        known = commits_of(pin if is_from_guess else found.start)[:1]
        walked = [each.head for each in self._waypoints.of(pin) if each.is_committed]
        return bool(known) and snapshot.survey.head.commit not in (*known, *walked)

    def _sightings_of(self, pin: Pin) -> list[_Sighting]:
        found = (self._sightings.get((key_of(pin), is_saved)) for is_saved in (True, False))
        return [sighting for sighting in found if sighting]

    def _make_waypoint(self, sighting: _Sighting, git_stamp: object) -> None:
        key, match, head = key_of(sighting.pin), sighting.found.match, sighting.head
        del self._sightings[key, head is not None]
        source = self._files.source(match.path, {})
        if source is None or source.text != sighting.text:
            source = SourceFile(match.path, sighting.text)
        later = traces.record(source, match.first, match.last).pin
        if head is None:
            self._unsaved[key] = git_stamp, replace(later, provenance=sighting.pin.provenance)
            return
        self._unsaved.pop(key, None)
        later = replace(later, provenance=Provenance(commit=head.commit))
        waypoint = Waypoint(pin=later, head=head.commit, site=head.site, is_guess=sighting.is_guess)
        self._waypoints.add(sighting.pin, waypoint)


def _place(match: CodeMatch) -> tuple[str, str | None]:
    return match.path, match.symbol
