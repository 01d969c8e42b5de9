"""Bringing the store's guards up to a remote's tip, once its memories are."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from superclawd_ls import __version__
from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard, GuardClearance, StoredGuard
from superclawd_ls.model.record import PortableFields, Record
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.model.sharing import Channel, GuardCopy
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.inheritance import heir_id, pass_on_guards
from superclawd_ls.service.guards.records import update_guards
from superclawd_ls.service.sharing.routes import carries, is_on
from superclawd_ls.sharing import guard_files
from superclawd_ls.sharing.guard_files import REMOVED, GuardFile, digest_of, id_in, path_for
from superclawd_ls.sharing.mirror import Mirror, TreeEntry
from superclawd_ls.store.departures import Departures
from superclawd_ls.store.guard_copies import GuardCopies

NO_MEMORY = "its memory is not on this ref"
_NO_ROOM = (
    f"a memory can have at most {limits.GUARDS_PER_MEMORY} guards, "
    f"and a ref {limits.GUARDS_PER_CHANNEL:,}"
)
_BATCH = 50  # keeps the write lock short


def receive_guards(session: Session, channel: Channel, mirror: Mirror) -> int:
    """Apply the guard files at the channel's tip, and return how many guards changed."""
    return _GuardReceiver(session, channel, mirror).run() + settle_guards(session, channel)


def awaited_paths(session: Session, channel: Channel) -> set[str]:
    """Return the paths of guard files that may now be accepted, although unchanged."""
    table = GuardCopies(session.store, channel)
    copies = [copy for copy in table.by_path().values() if copy.blob]
    local = table.local() if copies else {}

    def is_awaited(copy: GuardCopy) -> bool:
        if copy.release != __version__ and copy.problem:
            return True
        is_absent = copy.base != REMOVED and id_in(copy.path) not in local
        is_wanted = copy.problem == NO_MEMORY or (is_absent and not copy.problem)
        return is_wanted and _memory_of(session, channel, copy.memory_id) is not None

    return {copy.path for copy in copies if is_awaited(copy)}


def settle_guards(session: Session, channel: Channel) -> int:
    """Give successors the guards that they lack, and return how many.

    Release 0.1.0 does not when it supersedes, nor can anyone who had yet to receive the guard.
    Every member derives the same ids, so they agree.
    """
    table, count = GuardCopies(session.store, channel), 0
    while True:
        local = table.local()
        lacking = [
            (each.stored, successor)
            for each in local.values()
            if each.stored and each.successor_id
            if heir_id(each.id, each.successor_id) not in local
            if (successor := _memory_of(session, channel, each.successor_id))
        ]
        if not lacking:
            return count
        with session.store.write():
            removed = {id_in(c.path) for c in table.by_path().values() if c.base == REMOVED}
            if not (passed := pass_on_guards(session, lacking, removed)):
                return count
        count += passed


def _memory_of(session: Session, channel: Channel, memory_id: str | None) -> Record | None:
    record = session.store.memories.by_id(memory_id or "")
    is_shared = record and carries(channel, record) and is_on(session, channel, record.id)
    return record if is_shared else None


class _GuardReceiver:
    def __init__(self, session: Session, channel: Channel, mirror: Mirror) -> None:
        self._session = session
        self._channel = channel
        self._mirror = mirror
        self._table = GuardCopies(session.store, channel)
        self._copies: dict[str, GuardCopy] = {}
        self._on_remote: Counter[str | None] = Counter()  # how many guards each memory has there
        self._is_fast_forward = True
        self._changed = 0

    def run(self) -> int:
        channel, store = self._channel, self._session.store
        again = awaited_paths(self._session, channel)
        if channel.tip == channel.guard_tip and not again:
            return 0
        self._copies = copies = self._table.by_path()
        self._on_remote.update(
            copy.memory_id for copy in copies.values() if self._takes_up_room(copy)
        )
        if copies and channel.guard_tip:
            self._is_fast_forward = self._mirror.contains(channel.tip, channel.guard_tip)
        again |= {copy.path for copy in copies.values() if copy.problem == _NO_ROOM}
        entries = self._mirror.guard_files(channel.tip) if channel.tip else []
        with store.write():
            for path in copies.keys() - {entry.path for entry in entries}:
                self._vacate(copies[path])
        known = {(copy.path, copy.blob) for copy in copies.values() if copy.path not in again}
        changed = [entry for entry in entries if (entry.path, entry.blob) not in known]
        for wants_tombstones in (True, False):  # a removal makes room
            files = self._read(changed, wants_tombstones)
            while batch := list(islice(files, _BATCH)):
                with store.write():
                    for entry, file in batch:
                        self._table.put([self._applied(entry, file)])
        with store.write():
            store.channels.update(channel, guard_tip=channel.tip)
        return self._changed

    def _takes_up_room(self, copy: GuardCopy | None) -> bool:
        """Return whether a file counts towards the limits. A forgotten memory's does not."""
        if copy is None or not copy.base or copy.problem in (NO_MEMORY, _NO_ROOM):
            return False
        return is_on(self._session, self._channel, copy.memory_id or "")

    def _read(
        self, entries: list[TreeEntry], tombstones: bool
    ) -> Iterator[tuple[TreeEntry, GuardFile | InvalidInput]]:
        """Yield either the tombstones or the other files. Proofs run outside the write lock."""
        contents = self._mirror.read([e.blob for e in entries if e.blob and e.is_regular])
        for entry in entries:
            try:
                if not entry.is_regular:
                    raise InvalidInput("it is not a regular file with a UTF-8 name")
                file = guard_files.read(entry.path, next(contents))
                if (file.guard is None) == tombstones:
                    yield entry, self._checked(entry.path, file)
            except InvalidInput as problem:
                if not tombstones:
                    yield entry, problem

    def _checked(self, path: str, file: GuardFile) -> GuardFile:
        copy = self._copies.get(path)
        if copy and self._takes_up_room(copy):
            self._on_remote[copy.memory_id] -= 1
        if file.guard is None or not _memory_of(self._session, self._channel, file.memory):
            return file
        is_full = self._on_remote[file.memory] >= limits.GUARDS_PER_MEMORY
        if is_full or self._on_remote.total() >= limits.GUARDS_PER_CHANNEL:
            raise InvalidInput(_NO_ROOM)
        guard = _proved(file.guard)
        self._on_remote[file.memory] += 1
        lines = {line.strip() for line in f"{guard.bad}\n{guard.good or ''}".split("\n")}
        return replace(file, guard=guard, quoted=tuple(sorted(lines & {*file.quoted} - {""})))

    def _applied(self, entry: TreeEntry, file: GuardFile | InvalidInput) -> GuardCopy:
        """Apply or skip one file, and return what is now known of it."""
        before = self._copies.get(entry.path) or GuardCopy(path=entry.path)
        copy = replace(before, blob=entry.blob, resend=False, problem=None, release=__version__)
        if isinstance(file, InvalidInput):
            return replace(copy, problem=wording.printable(wording.shorten(str(file), 300)))
        is_older = file.version < before.version and not self._is_fast_forward
        if is_older and before.base is not None and self._channel.tier != "team":
            return replace(copy, resend=True)
        guard_id = id_in(entry.path)
        local = self._table.local(guard_id).get(guard_id)
        record = _memory_of(self._session, self._channel, file.memory)
        seen = replace(copy, memory_id=file.memory, version=file.version)
        if record is None and file.guard:
            self._note_if_moved(file.memory)
            return replace(seen, problem=NO_MEMORY)
        is_ours = local is not None and local.memory_id == file.memory
        if file.guard and not is_ours and self._session.store.guards.knows(guard_id):
            return replace(copy, problem="its id belongs to another memory's guard here")
        ours = local.stored if local and is_ours else None
        mine, theirs = digest_of(ours.guard if ours else None), digest_of(file.guard)
        is_unchanged = not is_ours or mine == before.base
        remote_wins = is_unchanged or (
            theirs != before.base
            and _strength(file.guard) >= _strength(ours.guard if ours else None)
        )
        if record and remote_wins and mine != theirs:
            self._take(record, file, ours)
        return replace(seen, base=theirs)

    def _note_if_moved(self, memory_id: str) -> None:
        """Have a moved memory's tombstone tell the guard's author that it came too late."""
        store = self._session.store
        copy = store.channels.copy(self._channel, memory_id)
        if copy and not copy.gone and store.memories.by_id(memory_id):
            Departures(store, self._channel).note_unseen(memory_id, copy.version)

    def _take(self, record: Record, file: GuardFile, ours: StoredGuard | None) -> None:
        session, self._changed = self._session, self._changed + 1
        if file.guard is None:
            update_guards(session, remove=filter(None, [ours]))
            return
        is_foreign = self._channel.tier != "private" and file.guard.author != session.author
        clearance = GuardClearance(written_in=None, quoted=file.quoted)
        arrived = StoredGuard(file.guard, record.key, from_teammate=is_foreign, clearance=clearance)
        rivals = [
            each
            for each in session.store.guards.of_memories([record.key], "")
            if each.guard.target == file.guard.target and not each.file
            if each.guard.id != file.guard.id
        ]
        # A memory keeps one guard for each target: a person's, else the first on the remote.
        first = {copy.path for copy in self._copies.values() if copy.base} if rivals else set()
        _, *losers = sorted(
            [arrived, *rivals],
            key=lambda each: (
                each.guard.awaits_approval,
                each is not arrived and path_for(each.guard.id) not in first,
                each.guard.id,
            ),
        )
        update_guards(session, put=[arrived])
        update_guards(session, remove=losers)

    def _vacate(self, copy: GuardCopy) -> None:
        """Handle a file that is gone without a tombstone."""
        is_team = self._channel.tier == "team"
        if copy.base is None:
            self._table.drop(copy.path)
        elif copy.blob and is_team and self._is_fast_forward:  # a maintainer deleted it
            stored = [each.stored for each in self._table.local(id_in(copy.path)).values()]
            update_guards(self._session, remove=filter(None, stored))
            self._changed += any(stored)
            self._table.put([replace(copy, blob=None, base=REMOVED, problem=None)])
        elif copy.blob:
            self._table.put([replace(copy, blob=None, resend=not is_team, problem=None)])


def _proved(guard: Guard) -> Guard:
    from superclawd_ls.guards.proof import prove  # most syncs bring no guard

    author = clean(PortableFields(text=guard.id, author=guard.author))[0].author
    proved = prove(replace(guard, author=author))
    return replace(proved, language=guard.language and proved.language)


def _strength(guard: Guard | None) -> int:
    """Rank concurrent changes: a person's guard, then a removal, then an assistant's guard."""
    return 1 if guard is None else 0 if guard.awaits_approval else 2
