"""Where a pin's code was last found, which is kept apart from what was last confirmed."""

import functools
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from superclawd_ls.model.pins import Pin

# A commit has the code, never had it, removed it, or removed it and left an older twin.
Fate = Literal["there", "unseen", "gone", "gone with twin"]


class Waypoint(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A later start for the search for a pin's code. It never decides whether that has changed."""

    pin: Pin | None = None  # on the code as it was found; None if the confirmed pin is as good
    head: str | None = None  # it holds for this commit and its descendants
    is_committed: bool = False  # it was read from the commits up to `head`, not from the disk
    fate: Fate = "there"  # at `head`
    is_guess: bool = False  # the code was rewritten, or commits were skipped; it is tried last
    site: str | None = None  # the branch whose files had it; None once they were reverted

    @property
    def is_gone(self) -> bool:
        return self.fate in ("gone", "gone with twin")


# By the `key_of` a pin, newest first.
WaypointsByPin = Mapping[str, tuple[Waypoint, ...]]


@functools.lru_cache(maxsize=20_000)
def key_of(pin: Pin) -> str:
    """Return a name for one version of a pin, which stays when a later one is confirmed."""
    import hashlib  # it loads OpenSSL, which a hook can do without

    made, shape = pin.provenance and pin.provenance.commit, pin.trace and pin.trace.shape
    described = ascii((pin.path, pin.start_line, pin.end_line, made, shape))
    return hashlib.blake2b(described.encode(), digest_size=8).hexdigest()
