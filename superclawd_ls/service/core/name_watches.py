"""Noticing, just before lessons are sent to an assistant, that something they name has gone.

Each name has a witness: a file that has it. While the witnesses hold, git is not asked.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from superclawd_ls.model.doubt import Inquiry, NameWatch, Witness
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.doubts import NO_INQUIRY, lesson_key
from superclawd_ls.service.core.presenter import ask_git, own_records, place_by_key, present_placed
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import deadline
from superclawd_ls.system.deadline import OutOfTime
from superclawd_ls.system.file_stamps import stamp_of_files
from superclawd_ls.system.git import GitError
from superclawd_ls.system.locations import HEAD_FILES, own_git_dir
from superclawd_ls.system.logs import best_effort

_SEARCH_SECONDS = 0.7  # of a hook's two, so that some are left for reading patches
_NO_WATCH = NameWatch()


def rechecked(session: Session, shown: Sequence[tuple[Record, Memory]]) -> dict[int, Memory]:
    """Return, by key, those of the memories whose doubt is no longer as shown."""
    memories = {record.key: memory for record, memory in shown}
    news: dict[int, Memory] = {}
    for holder, records in own_records(session, [record for record, _ in shown]):
        if records and holder.location.git_dir and deadline.seconds_left():
            news |= _recheck(session, holder, records, memories)
    return {key: each for key, each in news.items() if each.doubt != memories[key].doubt}


def _recheck(
    session: Session, holder: Session, records: Sequence[Record], shown: Mapping[int, Memory]
) -> dict[int, Memory]:
    store, head = holder.store, stamp_of_files(own_git_dir(holder.location.root), HEAD_FILES)
    stored = store.doubts.watches(holder.checkout_key, (record.key for record in records))
    last = {r.key: w for r in records if (w := stored.get(r.key)) and w.about == lesson_key(r)}
    records = [r for r in records if _is_outdated(holder, last.get(r.key), shown[r.key], head)]
    if not records:
        return {}
    from superclawd_ls.doubt.presence import is_conclusive

    watches = _renewed(holder, records, last, head)
    unsure = [
        record
        for record in records
        for watch in [watches[record.key]]
        if shown[record.key].is_doubted
        or watch.unfound
        or not all(map(is_conclusive, watch.witnesses))
    ]
    placed = place_by_key(session, unsure)
    inquiries = ask_git(session, unsure, placed) if unsure else {}
    for key in placed:
        watches[key] = _without_gone(watches[key], inquiries.get(key, NO_INQUIRY))
    if changed := {key: watch for key, watch in watches.items() if watch != stored.get(key)}:
        with best_effort("keep where names were seen", StoreError), store.write_if_free():
            store.doubts.put_watches(holder.checkout_key, changed)
    memories = present_placed(session, unsure, list(placed.values()), inquiries) if unsure else []
    return dict(zip(placed, memories, strict=True))


def _is_outdated(session: Session, watch: NameWatch | None, memory: Memory, head: str) -> bool:
    if watch is None or (watch.head != head and (watch.unfound or memory.is_doubted)):
        return True
    if watch.has_gone and not (memory.doubt and memory.doubt.commit):
        return True  # the name is back, or may be on its way to another file
    return len(_valid_witnesses(session, watch)) < len(watch.witnesses)


def _valid_witnesses(session: Session, watch: NameWatch) -> list[Witness]:
    if not watch.witnesses:
        return []
    from superclawd_ls.doubt.presence import still_holds

    return [each for each in watch.witnesses if still_holds(each, session.checkout.worktree)]


def _renewed(
    session: Session, records: Sequence[Record], last: Mapping[int, NameWatch], head: str
) -> dict[int, NameWatch]:
    """Return the watches with a witness for each name that one can be found for in time."""
    from superclawd_ls.doubt.absences import needed_names
    from superclawd_ls.service.core.bases import name_search

    found = {
        w.name: w for r in records for w in _valid_witnesses(session, last.get(r.key, _NO_WATCH))
    }
    names = {record.key: needed_names(record) for record in records}
    tried = {key: watch.unfound for key, watch in last.items() if watch.head == head}
    sought = {n for key, own in names.items() for n in own if n not in tried.get(key, ())}
    anchored = {pin.path for record in records for pin in record.pins if pin.path}
    with best_effort("look for names", GitError, OutOfTime), deadline.within(_SEARCH_SECONDS):
        found |= name_search(session).witnesses(sought.difference(found), sorted(anchored))
    return {
        record.key: NameWatch(
            lesson_key(record),
            head,
            witnesses=tuple(found[name] for name in names[record.key] if name in found),
            unfound=tuple(name for name in names[record.key] if name not in found),
        )
        for record in records
    }


def _without_gone(watch: NameWatch, inquiry: Inquiry) -> NameWatch:
    """Leave out the names that are gone, so that they are sought again once they are back."""
    gone = {each.name for each in inquiry.gone}
    witnesses = tuple(each for each in watch.witnesses if each.name not in gone)
    unfound = tuple(name for name in watch.unfound if name not in gone)
    return replace(watch, witnesses=witnesses, unfound=unfound, has_gone=bool(gone))
