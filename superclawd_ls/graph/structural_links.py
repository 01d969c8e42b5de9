"""Links that come from when a memory was written and from the code that it is about."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from superclawd_ls.code.globs import is_catch_all
from superclawd_ls.model.graph import SAME_CODE, SEQUENTIAL, Creation, Link
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import Record

SEQUENCE_SECONDS = 3600

_HALF_LIFE_SECONDS = 900
_SAME_LINES, _SAME_FILE, _SAME_GLOB = 0.9, 0.6, 0.4
_NEXT_IN_FILE = 3


def sequence_links(creations: Sequence[Creation]) -> Iterator[Link]:
    """Link each memory to the next that its author wrote in the same repository or workspace.

    Memories that share a timestamp came from an import, and are left out.
    """
    per_time = Counter(creation.at for creation in creations)
    sequences: defaultdict[object, list[Creation]] = defaultdict(list)
    for creation in creations:
        if per_time[creation.at] == 1:
            sequences[creation.home, creation.author].append(creation)
    for sequence in sequences.values():
        for earlier, later in pairwise(sorted(sequence, key=lambda creation: creation.at)):
            if (gap := later.at - earlier.at) <= SEQUENCE_SECONDS:
                score = 0.5 ** (gap / _HALF_LIFE_SECONDS)
                yield link(earlier.key, later.key, SEQUENTIAL, score)


def code_links(records: Iterable[Record]) -> list[Link]:
    """Link each anchored memory to the next few in the same file, or with the same glob."""
    places: defaultdict[object, list[tuple[int, Pin]]] = defaultdict(list)
    for record in records:
        for pin in record.pins:
            if place := place_of(pin):
                places[record.repo, place].append((record.key, pin))
    best: dict[tuple[int, int], Link] = {}
    for pins in places.values():
        pins.sort(key=lambda pinned: (pinned[1].start_line or 0, pinned[0]))
        for position, (key, pin) in enumerate(pins, 1):
            for other_key, other in pins[position : position + _NEXT_IN_FILE]:
                if key != other_key:
                    made = link(key, other_key, SAME_CODE, _nearness(pin, other))
                    best[made[:2]] = max(made, best.get(made[:2], made))
    return list(best.values())


def place_of(pin: Pin) -> str | None:
    """Return a pin's path or glob, or None for a glob that matches everything."""
    return pin.path or (None if is_catch_all(pin.glob or "") else pin.glob)


def link(one: int, other: int, link_type: int, score: float) -> Link:
    return Link(min(one, other), max(one, other), link_type, score)


def _nearness(upper: Pin, lower: Pin) -> float:
    if upper.path is None:
        return _SAME_GLOB
    overlap = upper.end_line and lower.start_line and lower.start_line <= upper.end_line
    return _SAME_LINES if overlap or (upper.symbol and upper.symbol == lower.symbol) else _SAME_FILE
