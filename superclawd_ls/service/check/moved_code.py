"""Following moved code in a server's background, so that no view waits for the history."""

from collections.abc import Iterable

from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.presenter import points_here
from superclawd_ls.service.core.profile import FollowedMoves
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.waypoints import store_waypoints, stored_waypoints


def follow_moves(session: Session) -> bool:
    """Find the code that has left its place, and return whether any waypoint is new.

    After a commit or a save it looks for every anchor, and otherwise only for those of memories
    that have changed. Opening a file starts no search.
    """
    checkout, memories = session.checkout, session.store.memories
    asker = session.checkout_key, bool(session.buffers)
    saved = {path: checkout.worktree.stamp(path) for path in session.buffers}
    change, scope = memories.latest_change(), session.review_scope()
    inputs = scope, checkout.git_stamp()
    last = session.profile.moves_followed.get(asker, FollowedMoves(None, {}, 0, 0))
    was_saved = any(last.saved.get(path, stamp) != stamp for path, stamp in saved.items())
    if inputs != last.inputs or was_saved:
        records = memories.anchored(scope)
    else:
        records = memories.by_keys(memories.keys(scope, changed_since=last.change))
    if owned := _pins_on_lines(session, records):
        with stored_waypoints(session, owned, waits=True):
            checkout.follow_moved([pin for _, pin in owned], session.buffers)
    if checkout.has_unstored_waypoints():  # views make them too
        store_waypoints(session, _pins_on_lines(session, memories.anchored(scope)))
    revision = checkout.waypoints_revision
    session.profile.moves_followed[asker] = FollowedMoves(inputs, saved, change, revision)
    return revision != last.waypoints_revision


def _pins_on_lines(session: Session, records: Iterable[Record]) -> list[tuple[int, Pin]]:
    return [
        (record.key, pin)
        for record in records
        for pin in record.pins
        if pin.start_line and points_here(session, record, pin)
    ]
