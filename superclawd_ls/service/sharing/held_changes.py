"""Keeping an approved lesson in force while a team's policy holds back its correction.

The store has the lesson as it was, so that everything which reads it agrees. What arrived is kept
beside it, and syncing sees only that: holding a change sends nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.record import Record
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.model.sharing import HeldChange
from superclawd_ls.service.core.held_edits import held_lessons
from superclawd_ls.service.core.ownership import active_twin_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step, put
from superclawd_ls.store.profile import Store

_ByKey = Mapping[int, Record]


def hold_corrections(session: Session) -> None:
    """Keep in force the lessons whose corrections wait for approval, and release the others.

    A session for the whole profile does nothing, as each repository has its own policy.
    """
    if session.whole_profile or not (session.asks_for_review or held_lessons(session)):
        return
    with session.store.write():
        held = held_lessons(session)
        wanted = _as_approved(session, held) if session.asks_for_review else {}
        for key in held.keys() | wanted.keys():
            _change_hold(session.store, held.get(key), wanted.get(key))


@contextmanager
def as_all_arrived(session: Session) -> Iterator[None]:
    """Open a transaction in which no change is held. What still waits is held again at its end."""
    with session.store.write():
        for record in held_lessons(session).values():
            release(session.store, record)
        yield
        hold_corrections(session)


def settle_predecessors(session: Session, correction_id: str, *, is_rejected: bool) -> None:
    """Follow a person's change to a waiting correction, other than approving or declining it.

    The lessons that it alone held in force give way, or stay for everyone if it `is_rejected`.
    """
    store, held = session.store, held_lessons(session)
    wanted = _as_approved(session, held) if held else {}
    for key, lesson in held.items():
        received = store.policy.as_received(lesson)
        if is_rejected and lesson.state == "active" != wanted.get(key, received).state:
            store.policy.set_held_change(key, HeldChange.of(_active(received)))
            put(store, lesson, [own_step(session, "restored", f"in place of {correction_id}")])
        else:
            _change_hold(store, lesson, wanted.get(key))


def release(store: Store, record: Record) -> Record:
    """Apply the change that is held back from a record, if any. It stays unapproved."""
    if store.policy.held_change(record.key) is None:
        return record
    received = store.policy.as_received(record)
    store.policy.set_held_change(record.key, None)
    if received.words_digest != record.words_digest:
        store.policy.set_unapproved(record.key, True)
    return _put_unanswered(store, received)


def approved_wording(store: Store, record: Record) -> Record | None:
    """Return the record with the earlier words that a person approved, if the store has them."""
    if not record.approved_digest:
        return None
    titles = (record.title, store.policy.approved_title(record.key))
    wordings = (
        replace(record, text=step.text, title=title, author=step.author or record.author)
        for step in store.history.of(record.key)
        for title in titles
        if step.text
    )
    return next((each for each in wordings if each.is_approved and _is_clean(each)), None)


def _is_clean(record: Record) -> bool:
    """Return whether its words could be saved today. An imported history may hold any."""
    try:
        return clean(record)[0].is_approved
    except InvalidInput:
        return False


def _change_hold(store: Store, held: Record | None, wanted: Record | None) -> None:
    """Put one lesson in force as `wanted`, or as it arrived if that is None."""
    if held and wanted and HeldChange.of(held) == HeldChange.of(wanted):
        return
    if held:
        release(store, held)
    if wanted and active_twin_of(store, wanted) is None:
        [received] = store.memories.by_keys([wanted.key])
        _put_unanswered(store, wanted)
        store.policy.set_held_change(wanted.key, HeldChange.of(received))
        store.policy.set_unapproved(wanted.key, False)


def _put_unanswered(store: Store, record: Record) -> Record:
    """Store a record, and keep the conflict and the overrule that a change would answer."""
    rivals, overrule = store.conflicts.of(record.key), store.overrules.of(record.id)
    record = put(store, record, [])
    store.conflicts.put(record.key, rivals)
    if overrule:
        store.overrules.put(overrule, record.owner)
    return record


def _as_approved(session: Session, held: _ByKey) -> dict[int, Record]:
    """Return, by key, each lesson that an unapproved arrival corrects, as it was before."""
    store = session.store
    received = [store.policy.as_received(each) for each in held.values()]
    edited = [it for it in received if it.words_digest != held[it.key].words_digest]
    scope = session.id_scope(among=store.policy.unapproved(), only_approved=False)
    unapproved = {each.key: each for each in (*store.memories.newest(scope), *edited)}
    kept = {key: it for key, each in unapproved.items() if (it := approved_wording(store, each))}
    # Approving any wording of a lesson has also approved what it supersedes.
    never_approved = {key for key, each in unapproved.items() if not each.approved_digest}
    successors = [unapproved[key] for key in never_approved if unapproved[key].state == "active"]
    for successor in successors:  # grows as it is walked
        for old in _corrected_by(store, successor, received):
            if old.key in kept or old.key not in unapproved:
                kept[old.key] = _active(kept.get(old.key, old))
            elif old.key in never_approved and old not in successors:
                successors.append(old)
    return kept


def _corrected_by(store: Store, successor: Record, received: Sequence[Record]) -> Iterator[Record]:
    """Yield the lessons that it has superseded, or supersedes on a branch, as they arrived."""
    superseded = store.memories.superseded_by(EVERY_MEMORY, successor.id)
    for old in (*superseded, *(it for it in received if it.superseded_by == successor.id)):
        if not (old.proposal or old.retired_reason):
            yield old
    if successor.awaits_merge and (tie := successor.correction):
        named = (store.policy.as_received(it) for it in map(store.memories.by_id, tie.of) if it)
        yield from (old for old in named if old.state == "active")


def _active(record: Record) -> Record:
    return replace(record, state="active", superseded_by=None)
