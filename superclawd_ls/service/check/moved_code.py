"""Following moved code in a server's background, so that no view waits for the history."""

from superclawd_ls.service.core.presenter import points_here
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.waypoints import store_waypoints, stored_waypoints


def follow_moves(session: Session) -> bool:
    """Find the code that has left its place, and return whether any waypoint is new.

    It searches only after a commit, a save or a change of memories. Opening a file is none.
    """
    checkout, followed = session.checkout, session.profile.moves_followed
    asker = session.checkout_key, bool(session.buffers)
    saved = {path: checkout.worktree.stamp(path) for path in session.buffers}
    stamp = checkout.git_stamp(), session.store.memories.latest_change()
    last_stamp, last_saved, revision = followed.get(asker, (None, saved, 0))
    has_changed = stamp != last_stamp or any(last_saved.get(p, saved[p]) != saved[p] for p in saved)
    if has_changed or checkout.has_unstored_waypoints():
        owned = [
            (record.key, pin)
            for record in session.store.memories.anchored(session.review_scope())
            for pin in record.pins
            if pin.start_line and points_here(session, record, pin)
        ]
        if not has_changed:
            store_waypoints(session, owned)
        elif owned:
            with stored_waypoints(session, owned, waits=True):
                checkout.follow_moved([pin for _, pin in owned], session.buffers)
    followed[asker] = stamp, saved, checkout.waypoints_revision
    return checkout.waypoints_revision != revision
