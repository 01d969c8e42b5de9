"""Keeping an approved lesson in force while a team's policy holds back its correction.

The store has the lesson as it was, so that everything which reads it agrees. What arrived is kept
beside it, and syncing sees only that: holding a change sends nothing.
"""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.model.sharing import HeldChange
from superclawd_ls.service.core.ownership import active_twin_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put
from superclawd_ls.store.profile import Store


def as_received(store: Store, record: Record) -> Record:
    """Return the record with the change that is held back from it, if there is one."""
    change = store.policy.held_change(record.key)
    return replace(record, **asdict(change)) if change else record


def held_edits(session: Session) -> dict[int, Record]:
    """Return, by key, the active lessons whose new words wait for approval, with those words.

    An assistant gets none.
    """
    held = _held(session) if session.actor.is_person else ()
    received = (as_received(session.store, each) for each in held)
    return {it.key: it for it in received if it.state == "active" and it.lacks_approval}


def approved_wording(store: Store, record: Record) -> Record | None:
    """Return the record with the earlier words that a person approved, if its history has them."""
    steps = store.history.of(record.key) if record.approved_digest else ()
    wordings = (
        replace(record, text=step.text, title=title, author=step.author or record.author)
        for step in steps
        for title in (record.title, None)
        if step.text
    )
    return next((each for each in wordings if each.is_approved), None)


def hold_corrections(session: Session) -> None:
    """Keep in force the lessons whose corrections wait for approval, and release the others."""
    session, store = session.alone(), session.store
    if not (session.policy.share_review or _held(session)):
        return
    with store.write():
        held = {each.key: each for each in _held(session)}
        wanted = _to_keep(session, held) if session.policy.share_review else {}
        for key in held.keys() - wanted.keys():
            release(store, held[key])
        for key in wanted.keys() - held.keys():
            _hold(store, wanted[key])


def release_all(session: Session) -> None:
    """Apply every held change, in a transaction that ends with `hold_corrections`."""
    for record in _held(session.alone()):
        release(session.store, record)


def release(store: Store, record: Record) -> Record:
    """Apply the change that is held back from a record, if any. It stays unapproved."""
    if store.policy.held_change(record.key) is None:
        return record
    received = as_received(store, record)
    store.policy.set_held_change(record.key, None)
    if received.words_digest != record.words_digest:
        store.policy.set_unapproved(record.key, True)
    return _exchange(store, received)


def _hold(store: Store, kept: Record) -> None:
    [received] = store.memories.by_keys([kept.key])
    if active_twin_of(store, kept) is None:
        _exchange(store, kept)
        store.policy.set_held_change(kept.key, HeldChange.of(received))
        store.policy.set_unapproved(kept.key, False)


def _exchange(store: Store, record: Record) -> Record:
    """Store one form of a record for the other. That answers no conflict and no overrule."""
    rivals, overrule = store.conflicts.of(record.key), store.overrules.of(record.id)
    record = put(store, record, [])
    store.conflicts.put(record.key, rivals)
    if overrule:
        store.overrules.put(overrule, record.owner)
    return record


def _held(session: Session) -> list[Record]:
    keys = session.store.policy.with_held_changes()
    return session.store.memories.newest(session.id_scope(among=keys)) if keys else []


def _to_keep(session: Session, held: Mapping[int, Record]) -> dict[int, Record]:
    """Return, by key, each lesson that an unapproved arrival corrects, as it was before."""
    store = session.store
    received = [as_received(store, each) for each in held.values()]
    edited = [it for it in received if it.words_digest != held[it.key].words_digest]
    scope = session.id_scope(among=store.policy.unapproved(), only_approved=False)
    unapproved = {each.key: each for each in (*store.memories.newest(scope), *edited)}
    kept, waiting = {}, [each for each in unapproved.values() if each.state == "active"]
    for record in waiting:  # grows as it is walked
        if approved := approved_wording(store, record) if record.key in unapproved else record:
            kept[record.key] = replace(approved, state="active", superseded_by=None)
        else:
            waiting += [it for it in _corrected_by(store, record, received) if it not in waiting]
    return kept


def _corrected_by(store: Store, successor: Record, received: Sequence[Record]) -> Iterator[Record]:
    """Yield the lessons that it has superseded, or supersedes on a branch, as they arrived."""
    superseded = store.memories.superseded_by(EVERY_MEMORY, successor.id)
    for old in (*superseded, *(it for it in received if it.superseded_by == successor.id)):
        if not (old.proposal or old.retired_reason):
            yield old
    if successor.awaits_merge and (tie := successor.correction):
        named = (as_received(store, it) for it in map(store.memories.by_id, tie.of) if it)
        yield from (old for old in named if old.state == "active")
