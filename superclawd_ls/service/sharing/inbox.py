"""Bringing the store up to a remote's tip. Only the files that changed are read."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls import __version__
from superclawd_ls.code import globs
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.sharing import Channel, Skipped
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.update import erase_from_graph
from superclawd_ls.service.sharing.apply_remote import IdTaken, RemoteApplier
from superclawd_ls.service.sharing.attribution import Attribution
from superclawd_ls.sharing import addresses, file_format
from superclawd_ls.sharing.file_format import SharedFile
from superclawd_ls.sharing.first_release import FirstReleaseWrite, first_release_writes
from superclawd_ls.sharing.mirror import Mirror, TreeEntry
from superclawd_ls.sharing.shared_memory import SharedMemory, base_of, with_later_fields
from superclawd_ls.sharing.validation import validate
from superclawd_ls.store.change_log import LogRow

_BATCH = 200  # keeps the write lock short


class Received(NamedTuple):
    changed: int  # memories
    steps: list[LogRow]


def receive(session: Session, channel: Channel, mirror: Mirror, tip: str | None) -> Received:
    """Apply the remote's tip. Safe to run again."""
    if tip == channel.tip and not worth_rereading(session, channel):
        return Received(0, [])
    return _Receiver(session, channel, mirror, tip).run()


def worth_rereading(session: Session, channel: Channel) -> set[str]:
    """Return the paths of skipped files that may now be accepted, although unchanged."""
    by_id = session.store.memories.by_id
    return {
        file.path
        for file in session.store.channels.skipped(channel)
        if file.release != __version__ or (file.blocked_by and not by_id(file.blocked_by))
    }


class _Receiver:
    def __init__(self, session: Session, channel: Channel, mirror: Mirror, tip: str | None) -> None:
        self._session = session
        self._channel = channel
        self._mirror = mirror
        self._tip = tip
        self._channels = session.store.channels
        self._is_fast_forward = channel.tip is not None and mirror.contains(tip, channel.tip)
        self._entries = self._list()
        self._commits = (
            mirror.commits(channel.tip if self._is_fast_forward else None, tip) if tip else []
        )
        are_new = self._is_fast_forward or channel.tip is None
        self._applier = RemoteApplier(session, channel, Attribution(self._commits, are_new=are_new))

    def run(self) -> Received:
        store = self._session.store
        vacated = self._apply_all()
        was_rewritten = self._channel.tip is not None and not self._is_fast_forward
        with store.write():
            for path, entry in self._entries.items():
                if entry.blob is None:
                    self._channels.unskip(self._channel, path)
            for path, memory_id in vacated.items():
                self._vacate(path, memory_id)
            self._applier.log_guard_steps()
            self._channels.update(self._channel, tip=self._tip)
            if was_rewritten:
                self._channels.update(self._channel, notice=self._notice())
        if was_rewritten:
            self._mirror.drop_unreachable()
        if self._applier.erased:
            store.scrub()
            erase_from_graph(self._session)
        if (notice := self._applier.spared.notice) and self._session.runtime.role.has_chores:
            self._session.runtime.warn(notice)  # a command prints the channel's
        return Received(self._applier.changed, self._applier.steps)

    def _apply_all(self) -> dict[str, str]:
        """Apply every changed file. Return the paths that lost their memory, each with its id."""
        copies = {path: self._channels.copy_at(self._channel, path) for path in self._entries}
        vacated = {path: copy.id for path, copy in copies.items() if copy}
        files, overwritten = self._read(), self._overwritten_unseen()
        while batch := [
            (path, self._with_dropped_fields(path, file, overwritten.get(path)))
            for path, file in islice(files, _BATCH)
        ]:
            with self._session.store.write():
                for path, file in batch:
                    if self._apply_or_skip(path, file) in (None, vacated.get(path)):
                        vacated.pop(path, None)
        return vacated

    def _list(self) -> dict[str, TreeEntry]:
        """Return the files to examine by path, including deleted ones."""
        old, new, skipped = self._channel.tip, self._tip, self._channels.skipped(self._channel)
        if old and new and self._is_fast_forward:
            entries = self._mirror.changes(old, new)
            again = worth_rereading(self._session, self._channel)
            if entries:  # a file that blocked a skipped one may be gone
                again |= {file.path for file in skipped if file.blocked_by}
            if again:
                entries += [entry for entry in self._mirror.files(new) if entry.path in again]
            return {entry.path: entry for entry in entries}
        known = [*self._channels.paths(self._channel), *(file.path for file in skipped)]
        present = self._mirror.files(new) if new else []
        return {path: TreeEntry(path, None) for path in known} | {
            each.path: each for each in present
        }

    def _read(self) -> Iterator[tuple[str, SharedFile | InvalidInput]]:
        present = [entry for entry in self._entries.values() if entry.blob]
        # Of two files with one id, every clone picks the one at the default path, else the first.
        present.sort(key=lambda entry: (not _is_default_path(entry.path), entry.path))
        contents = self._mirror.read([e.blob for e in present if e.blob and e.is_regular])
        for entry in present:
            try:
                if not entry.is_regular:
                    raise InvalidInput("it is not a regular file with a UTF-8 name")
                yield entry.path, self._parse(entry.path, next(contents))
            except InvalidInput as problem:
                yield entry.path, problem

    def _parse(self, path: str, data: bytes | None) -> SharedFile:
        if data is None:
            raise InvalidInput(file_format.TOO_LARGE)
        name = f"{addresses.name_of(self._channel.url).lower()}/{path}"
        shared, version = file = file_format.read(data, self._channel.tier, name)
        if not isinstance(shared, SharedMemory):
            if shared.unseen_from is None and self._is_by_teammate_on_first_release(path):
                # Its move to private looks like a forget, so authors keep their text.
                return SharedFile(replace(shared, unseen_from=0), version)
            return file
        if shared.author is None and version == 0:  # written by hand
            shared = replace(shared, author=self._authors.get(path))
        shared = validate(shared)
        for glob in filter(None, (pin.glob for pin in shared.anchors)):
            globs.require_valid(glob)
        return SharedFile(shared, version)

    @cached_property
    def _authors(self) -> dict[str, str]:
        return self._mirror.authors(self._tip) if self._tip else {}

    @cached_property
    def _first_release_writes(self) -> dict[str, FirstReleaseWrite]:
        return first_release_writes(self._commits) if self._is_fast_forward else {}

    def _overwritten_unseen(self) -> dict[str, SharedMemory]:
        """Return, by path, the versions that 0.1.0 replaced before this store had received them."""
        blobs = {
            path: write.before
            for path, write in self._first_release_writes.items()
            if write.follows_other_write and write.before.strip("0")
        }
        versions = {}
        for path, data in zip(blobs, self._mirror.read([*blobs.values()]), strict=True):
            with suppress(InvalidInput):
                if isinstance(content := self._parse(path, data).content, SharedMemory):
                    versions[path] = content
        return versions

    def _with_dropped_fields(
        self, path: str, file: SharedFile | InvalidInput, overwritten: SharedMemory | None
    ) -> SharedFile | InvalidInput:
        """Return a file that 0.1.0 rewrote with the later fields of the version before that."""
        if path not in self._first_release_writes or isinstance(file, InvalidInput):
            return file
        former = overwritten or base_of(self._channels.copy(self._channel, file.content.id))
        if former is None or not isinstance(file.content, SharedMemory):
            return file
        return file._replace(content=with_later_fields(file.content, former))

    def _is_by_teammate_on_first_release(self, path: str) -> bool:
        write = self._first_release_writes.get(path)
        return write is not None and write.author != self._session.author

    def _apply_or_skip(self, path: str, file: SharedFile | InvalidInput) -> str | None:
        """Apply one file, and return its memory's id, or None if the file was skipped."""
        if isinstance(file, InvalidInput):
            self._skip(path, file)
            return None
        try:
            self._apply_file(path, file)
        except IdTaken as problem:
            self._skip(path, problem, file.content.id)
            return None
        self._channels.unskip(self._channel, path)
        return file.content.id

    def _apply_file(self, path: str, file: SharedFile) -> None:
        copy = self._channels.copy(self._channel, file.content.id)
        if copy and copy.path and copy.path != path:
            former = self._entries.get(copy.path)
            if former is None or former.blob is not None:
                raise IdTaken(f"it has the same id as {copy.path}")
        if copy and not self._is_fast_forward and isinstance(file.content, SharedMemory):
            # The ref was force-pushed: resend newer copies, unless the team's maintainers did it.
            is_older = file.version < copy.version and self._channel.tier != "team"
            if is_older or (copy.gone and file.version <= copy.version):
                self._channels.put_copy(self._channel, replace(copy, path=path, resend=True))
                return
        self._applier.apply(path, file, copy)

    def _skip(self, path: str, problem: InvalidInput, blocked_by: str | None = None) -> None:
        reason = wording.printable(wording.shorten(str(problem), 300))
        skipped = Skipped(path=path, reason=reason, blocked_by=blocked_by, release=__version__)
        self._channels.skip(self._channel, skipped)

    def _vacate(self, path: str, memory_id: str) -> None:
        """Handle a memory whose file was removed without a tombstone."""
        copy = self._channels.copy(self._channel, memory_id)
        if copy is None or copy.path != path:
            return  # it was renamed
        if self._channel.tier != "team":
            self._channels.put_copy(self._channel, replace(copy, path=None, resend=True))
        elif self._is_fast_forward:
            self._applier.withdraw(copy)
        else:
            self._channels.put_copy(self._channel, replace(copy, path=None))

    def _notice(self) -> str:
        what = f"{self._channel.ref} was {'rewritten' if self._tip else 'deleted'} on the remote"
        if self._channel.tier == "team":
            return f"{what}. Your copies were kept; `superclawd sync --resend` puts them back"
        return f"{what}. Your copies were kept"


def _is_default_path(path: str) -> bool:
    return path == file_format.path_for(path.rpartition("/")[2].removesuffix(".md"))
