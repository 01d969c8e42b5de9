"""Keeping where code was last found in the store, so that the next process starts from there."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.waypoint import key_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import deadline
from superclawd_ls.system.logs import best_effort

OwnedPins = Iterable[tuple[int, Pin]]  # each with its memory's key


@contextmanager
def stored_waypoints(session: Session, owned: OwnedPins, *, waits: bool) -> Iterator[bool]:
    """Let a search start from the stored waypoints, and store those that it leaves.

    Yield whether it may walk the history. A server does that, and stores, only for a caller that
    `waits`. A hook never walks.
    """
    has_time = waits or not session.runtime.role.has_chores
    if has_time or session.checkout_key not in session.profile.waypoints_loaded:
        session.checkout.load_waypoints(session.store.waypoints.in_checkout(session.checkout_key))
        session.profile.waypoints_loaded.add(session.checkout_key)
    yield has_time and deadline.seconds_left() == math.inf
    if has_time:
        store_waypoints(session, owned)


def store_waypoints(session: Session, owned: OwnedPins) -> None:
    """Store the new waypoints of these pins, unless another process is writing."""
    if new := session.checkout.unstored_waypoints():
        keys = ((memory, key_of(each)) for memory, pin in owned for each in (pin, *pin.earlier))
        if rows := [(memory, key, new[key]) for memory, key in keys if key in new]:
            with best_effort("keep where code was found", StoreError):
                with session.store.write_if_free():
                    session.store.waypoints.put(session.checkout_key, rows)
                session.checkout.mark_stored({key: found for _, key, found in rows})
