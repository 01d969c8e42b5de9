"""Following moved code in a server's background, so that no view waits for the history."""

from superclawd_ls.service.core.presenter import points_here
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.waypoints import store_waypoints, stored_waypoints


def follow_moves(session: Session) -> bool:
    """Find the code that has left its place, and return whether any waypoint is new.

    It searches only after a commit, a save or a change of memories.
    """
    checkout, followed = session.checkout, session.profile.moves_followed
    asker = session.checkout_key, bool(session.buffers)
    saved = {path: checkout.worktree.stamp(path) for path in session.buffers}
    stamp = checkout.git_stamp(), saved, session.store.memories.latest_change()
    last_stamp, revision = followed.get(asker, (None, 0))
    if stamp != last_stamp or checkout.has_unstored_waypoints():
        owned = [
            (record.key, pin)
            for record in session.store.memories.anchored(session.review_scope())
            for pin in record.pins
            if pin.start_line and points_here(session, record, pin)
        ]
        if stamp == last_stamp:
            store_waypoints(session, owned)
        elif owned:
            with stored_waypoints(session, owned, waits=True):
                checkout.follow_moved([pin for _, pin in owned], session.buffers)
    followed[asker] = stamp, checkout.waypoints_revision
    return checkout.waypoints_revision != revision
