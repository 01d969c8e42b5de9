"""One checkout's record of where each pin's code was last found."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from superclawd_ls.model.pins import Pin
from superclawd_ls.model.waypoint import Waypoint, WaypointsByPin, key_of

if TYPE_CHECKING:  # it loads the parser
    from superclawd_ls.anchors.survey import Survey

_KEPT = 4  # of each kind for one pin, so that a few branches can each have their own


class StartingPoint(NamedTuple):
    """A waypoint that a search in this checkout may start from."""

    pin: Pin
    waypoint: Waypoint
    is_own: bool  # false if it was seen in the files of another branch, or was since reverted


class Waypoints:
    """Holds the waypoints of every branch, and gives out those that hold here. Not thread-safe."""

    def __init__(self) -> None:
        self.revision = 0  # raised by every change
        self._all: dict[str, tuple[Waypoint, ...]] = {}
        self._unstored: set[str] = set()
        self._points: dict[str, tuple[object, list[StartingPoint]]] = {}  # with git's stamp

    def pin_keys(self) -> Iterable[str]:
        return self._all.keys()

    def of(self, pin: Pin) -> tuple[Waypoint, ...]:
        return self._all.get(key_of(pin), ()) if self._all else ()

    def starting_points(self, pin: Pin, survey: "Survey") -> list[StartingPoint]:
        """Return the waypoints that this checkout descends from, latest first.

        Git is asked only after a commit or a switch of branches.
        """
        if not (waypoints := self.of(pin)):
            return []
        seen, points = self._points.get(key_of(pin), ((), []))
        if seen != survey.git_stamp:
            head = survey.head
            reached = [each for each in waypoints if survey.is_in_history(each.head)]
            latest_walk = next((each for each in reached if each.is_committed), None)
            kept = [each for each in reached if each is latest_walk or not each.is_committed]
            kept.sort(key=lambda each: each.is_committed or each.head != head.commit)
            points = [
                StartingPoint(each.pin or pin, each, each.is_committed or each.site == head.site)
                for each in kept
                if each.pin or each.is_gone
            ]
            self._points[key_of(pin)] = survey.git_stamp, points
        return points

    def add(self, pin: Pin, new: Waypoint, replaced: Waypoint | None = None) -> None:
        """Add a waypoint. One from the disk also replaces the last that its branch had."""
        others = [
            each for each in self.of(pin) if each != replaced and not _is_replaced_by(each, new)
        ]
        walked = [each for each in others if each.is_committed]
        on_disk = [each for each in others if not each.is_committed]
        (walked if new.is_committed else on_disk).insert(0, new)
        self._set(key_of(pin), (*on_disk[:_KEPT], *walked[:_KEPT]))
        self._unstored.add(key_of(pin))

    def disown(self, pin: Pin, waypoint: Waypoint) -> None:
        """Note that the files no longer have this waypoint's code. A stash may bring it back."""
        self.add(pin, replace(waypoint, site=None), waypoint)

    def load(self, stored: WaypointsByPin) -> None:
        """Take in stored waypoints, except where this process has newer ones."""
        for key, waypoints in stored.items():
            if key not in self._unstored and waypoints != self._all.get(key):
                self._set(key, waypoints)

    def unstored(self) -> WaypointsByPin:
        return {key: self._all[key] for key in self._unstored}

    def mark_stored(self, stored: WaypointsByPin) -> None:
        self._unstored -= {key for key, each in stored.items() if each == self._all[key]}

    def _set(self, key: str, waypoints: tuple[Waypoint, ...]) -> None:
        self._all[key] = waypoints
        self._points.pop(key, None)
        self.revision += 1


def _is_replaced_by(old: Waypoint, new: Waypoint) -> bool:
    """Return whether a new waypoint makes one from the disk needless."""
    if new.is_committed:
        return old.is_guess and (new.pin is not None or new.is_gone)
    return not old.is_committed and old.site == new.site and (old.is_guess or not new.is_guess)
