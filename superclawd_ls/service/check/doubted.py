"""The memories that are in doubt, for a review; and keeping doubts current in a server."""

from collections.abc import Sequence

from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.disputes import disputes
from superclawd_ls.service.core.presenter import ask_git, place_by_key, present_placed
from superclawd_ls.service.core.profile import FollowedDoubts
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.batches import batches
from superclawd_ls.system.priority import give_way

_BATCH = 2000  # memories that a server holds at once, to ask git about them


def in_doubt(session: Session) -> dict[int, Memory]:
    """Return the memories that are in doubt by key, those in high doubt first."""
    records = active_records(session)
    placed = place_by_key(session, records)
    inquiries = ask_git(session, records, placed)
    keys = {key for key, inquiry in inquiries.items() if inquiry.gone} | disputes(session).keys()
    records = [r for r in records if r.key in keys or any(at.needs_a_look for at in placed[r.key])]
    memories = present_placed(session, records, [placed[r.key] for r in records], inquiries)
    doubted = [(r.key, memory) for r, memory in zip(records, memories, strict=True) if memory.doubt]
    return dict(sorted(doubted, key=lambda pair: not pair[1].is_doubted))


def follow_doubts(session: Session) -> bool:
    """Ask git again after a commit, a save or a change of memories. Return whether it found news.

    Hooks and editors show what this has found, and never wait for it.
    """
    checkout, memories = session.checkout, session.store.memories
    asker = session.checkout_key, bool(session.buffers)
    saved = {path: checkout.worktree.stamp(path) for path in session.buffers}
    change, scope = memories.latest_change(), session.review_scope()
    inputs = scope, checkout.git_stamp(), saved
    last = session.profile.doubts_followed.get(asker, FollowedDoubts(None, 0, {}))
    if (inputs, change) == (last.inputs, last.change) or session.location.git_dir is None:
        return False
    found, since = {}, None
    if inputs == last.inputs:  # then only the memories that changed can have other answers
        since = last.change
        changed = set(memories.changed_since(since))
        found = {key: each for key, each in last.found.items() if key not in changed}
    for keys in batches(memories.keys(scope, changed_since=since), _BATCH):
        give_way()
        found |= _findings(session, memories.by_keys(keys))
    session.profile.doubts_followed[asker] = FollowedDoubts(inputs, change, found)
    return found != last.found


def _findings(session: Session, records: Sequence[Record]) -> dict[int, object]:
    """Return the gone names and the causes of doubt that git knows of, by memory key."""
    shown = [r for r in records if any(pin.path in session.buffers for pin in r.pins)]
    inquiries = ask_git(session, records, place_by_key(session, shown), waits=True)
    return {k: (i.gone, i.causes) for k, i in inquiries.items() if i.gone or any(i.causes.values())}


def active_records(session: Session) -> Sequence[Record]:
    return list(session.store.memories.stream(session.review_scope()))
