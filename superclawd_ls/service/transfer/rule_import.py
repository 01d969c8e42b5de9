"""Imports Markdown files, and imports again those that have changed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from superclawd_ls.importers.includes import OpenedFile, UnreadableFile, open_files, real_name
from superclawd_ls.importers.rule_files import find_in_repository
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.record import digest
from superclawd_ls.model.rules import EDITION, GONE, FileVersion, FollowedFile, RuleFile
from superclawd_ls.presentation.wording import printable
from superclawd_ls.service.core.rule_sources import (
    EVERYWHERE,
    checkout_of,
    followed_files,
    ignored_among,
    stamp_of,
    tracked_among,
)
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.transfer.earlier_rules import with_kept_bounds
from superclawd_ls.service.transfer.reconciler import Reconciler
from superclawd_ls.service.transfer.report import SourceReport, Tally
from superclawd_ls.service.transfer.rule_anchors import NamedCode
from superclawd_ls.service.transfer.rule_checkouts import RuleCheckouts
from superclawd_ls.service.transfer.rule_drafts import RuleDrafts
from superclawd_ls.service.transfer.rule_guards import follow_guards, replace_guards
from superclawd_ls.system.folders import shown_name

_FOLLOWED_BY_COMMANDS_CHARS = 1_000_000  # splitting this much takes about three seconds
_MAX_CHECKOUTS = 64  # only the latest checkouts' versions are kept


class RuleImport:
    """One pass over all imported files. Unless it is a dry run, the caller has locked them.

    A file is *asked* for if this import names it, and *given* if any import did. The rest are
    included by those.
    """

    def __init__(
        self,
        session: Session,
        asked: Sequence[RuleFile],
        tally: Tally,
        reworded: Mapping[str, str] | None = None,
    ) -> None:
        self._session = session
        self._reworded = reworded or {}  # known edits: the earlier digest, by the new one
        self._root = session.location.root
        self._tally = tally
        self._known = {file.name: file for file in followed_files(session)}
        # Taken before reading, so that an edit made meanwhile is noticed next time.
        self._stamps = {name: stamp_of(session, file) for name, file in self._known.items()}
        followed = [file for file in self._known.values() if not file.restored]
        self._given = {file.given.name: file.given for file in followed if file.given}
        ever_given = {file.given.name: file.given for file in self._known.values() if file.given}
        for file in asked:
            earlier = ever_given.get(file.name)
            self._given[file.name] = replace(file, tier=file.tier or (earlier and earlier.tier))
        self._given |= {file.name: file for file in self._renamed(followed)}
        self._asked = {real_name(file.name, self._root) for file in asked}
        # All are opened together, as one file may include another or be a link to it.
        self._results = list(open_files(self._given.values(), self._root))
        self._opened = [each for each in self._results if isinstance(each, OpenedFile)]
        self._code = NamedCode(session, [each.front.body for each in self._opened])

    def run(self, except_owner: str | None = None) -> None:
        """Bring the store in line with the files, other than those of `except_owner`."""
        names = {each.file.name for each in self._opened}
        tracked = tracked_among(self._session, names)
        ignored = ignored_among(self._session, names - tracked)
        # Another branch's .gitignore, or a git that fails, must not make personal lessons public.
        ignored |= {name for name, file in self._known.items() if file.ignored} - tracked
        is_asked, unreadable = False, False
        for each in self._results:
            name = each.name if isinstance(each, UnreadableFile) else each.file.name
            if each.given:  # what it includes comes right after it
                is_asked = real_name(name, self._root) in self._asked
            if isinstance(each, OpenedFile):
                if self._followed(each).repo != except_owner:
                    self._read(
                        each, is_asked=is_asked, tracked=name in tracked, ignored=name in ignored
                    )
                continue
            unreadable |= real_name(name, self._root) in self._known and (
                (self._root / name).exists() or name in self._left_out
            )
            if is_asked:
                reason = each.reason.replace(str(self._root / name), "it")
                self._source(name).problem = printable(reason)
        for name in self._known.keys() - names:
            if not self._known[name].restored and self._known[name].repo != except_owner:
                self._handle_missing(self._known[name], unreadable=unreadable)

    @cached_property
    def _left_out(self) -> set[str]:
        return self._session.checkout.outside_sparse_checkout()

    def _renamed(self, followed: Sequence[FollowedFile]) -> Iterator[RuleFile]:
        """Yield new rule files whose content equals that of an imported file that has vanished."""
        vanished = {
            seen.version: file.given
            for file in followed
            if file.given and not self._stamps[file.name] and file.name not in self._left_out
            if (seen := file.sightings.get(checkout_of(self._session, file.name)))
            if seen.version != GONE
        }
        if not vanished:
            return
        found = find_in_repository(self._root, self._session.checkout.files_now())
        for new in open_files((file for file in found if file.name not in self._known), self._root):
            if isinstance(new, OpenedFile) and new.given:
                for version, old in vanished.items():
                    if _version(new._replace(file=old)) == version:
                        yield replace(
                            new.given, tier=old.tier, personal=old.personal or new.given.personal
                        )

    def _followed(self, opened: OpenedFile) -> FollowedFile:
        """Return the file's stored record, or else a new one."""
        name = opened.file.name
        owner = EVERYWHERE if opened.file.applies_everywhere else self._session.repository.id
        return self._known.get(name) or FollowedFile(repo=owner, name=name)

    def _read(self, opened: OpenedFile, *, is_asked: bool, tracked: bool, ignored: bool) -> None:
        opened = _as_personal(opened) if ignored else opened
        name = opened.file.name
        known = self._known.get(name)
        file = replace(self._followed(opened), given=opened.given, ignored=ignored)
        self._stamps.setdefault(name, stamp_of(self._session, file))
        version = _version(opened)
        if is_asked or known is None or known.restored or self._needs_reading(file, version):
            if known and not is_asked and self._is_left_for_later(opened):
                return
            file = replace(file, tracked=tracked, restored=False)
            if not (file.key or self._tally.dry_run):
                file = self._put(file)
            try:
                bounded = with_kept_bounds(self._session, file, opened)
                lessons = RuleDrafts(self._session, bounded, file, self._code).read(
                    self._source(name), self._tally.now, trusts_unchanged=not is_asked
                )
                Reconciler(self._session, file, self._tally, self._reworded).reconcile(lessons)
            except Refused as error:  # its earlier lessons stay as they are
                self._source(name).problem = str(error)
                if known is None:
                    self._drop(file)
                    return
        self._record_version(file, version, self._follow_guards(opened, file, is_asked=is_asked))

    def _is_left_for_later(self, opened: OpenedFile) -> bool:
        """Whether an edited file is too large for a command or a hook to wait for. If so, warn."""
        runtime = self._session.runtime
        if runtime.role.has_chores or len(opened.front.body) <= _FOLLOWED_BY_COMMANDS_CHARS:
            return False
        name = printable(shown_name(opened.file.name))
        runtime.warn(f"{name} has changed, and is over 1 MB; `superclawd import {name}` reads it.")
        return True

    def _follow_guards(
        self, opened: OpenedFile, file: FollowedFile, *, is_asked: bool
    ) -> tuple[str, ...]:
        """Read the guards, unless this checkout's file is as it was when they were last read."""
        seen = file.sightings.get(checkout_of(self._session, file.name))
        is_same = seen and seen.stamp == self._stamps[file.name] and seen.version != GONE
        if seen and is_same and seen.guard_problems is not None and not is_asked:
            return seen.guard_problems
        opened = with_kept_bounds(self._session, file, opened)
        problems = follow_guards(self._session, file, opened, dry_run=self._tally.dry_run)
        for problem in problems:
            self._session.runtime.warn(problem)
            self._source(file.name).guard_problems.append(problem)
        return problems

    def _handle_missing(self, file: FollowedFile, *, unreadable: bool) -> None:
        """Take out of this checkout the lessons of a file that is deleted or no longer included.

        A file that is only unreadable, or outside a sparse checkout, keeps them.
        """
        seen = file.sightings.get(checkout_of(self._session, file.name))
        is_there = unreadable if self._stamps[file.name] else file.name in self._left_out
        if seen and is_there:
            self._record_version(file, seen.version, seen.guard_problems or ())
            return
        is_missed = not (seen or is_there) and RuleCheckouts(self._session, file).needs_own_copy()
        if is_missed or (seen and seen.version != GONE):
            Reconciler(self._session, file, self._tally, {}).reconcile([])
        if not self._tally.dry_run:
            replace_guards(self._session, file, {})
        self._record_version(file, GONE, ())

    def _needs_reading(self, file: FollowedFile, version: str) -> bool:
        """Whether the lessons are unknown. A new checkout takes those of one with the same file."""
        if seen := file.sightings.get(checkout_of(self._session, file.name)):
            # Release 0.1.0 read no guards, and kept only the rules of the last version it read.
            versions = {each.version for each in file.sightings.values()} - {GONE}
            return seen.version != version or (seen.guard_problems is None and len(versions) > 1)
        checkouts = RuleCheckouts(self._session, file)
        same = checkouts.with_version(version)
        if same is not None and not self._tally.dry_run:
            with self._session.store.write():
                checkouts.copy_from(same)
        return same is None

    def _record_version(
        self, file: FollowedFile, version: str, guard_problems: tuple[str, ...]
    ) -> None:
        seen = FileVersion(self._stamps[file.name], version, guard_problems)
        sightings = file.sightings | {checkout_of(self._session, file.name): seen}
        is_same = replace(file, sightings=sightings) == self._known.get(file.name)
        if not (is_same or self._tally.dry_run):
            self._put(replace(file, sightings=dict(list(sightings.items())[-_MAX_CHECKOUTS:])))

    def _put(self, file: FollowedFile) -> FollowedFile:
        with self._session.store.write():
            return self._session.store.rules.put_file(file)

    def _drop(self, file: FollowedFile) -> None:
        if not self._tally.dry_run:
            with self._session.store.write():
                self._session.store.rules.delete_file(file)

    def _source(self, name: str) -> SourceReport:
        return self._tally.source(shown_name(name), self._session.profile.name)


def _version(opened: OpenedFile) -> str:
    """Return a digest of the file. It is stored, and depends on these classes' names and fields."""
    file = opened.file
    # Reading an outside file again can make its lessons private, which an upgrade alone must not.
    edition = (EDITION,) if file.is_inside or file.format == "claude-memory" else ()
    return digest(repr((file, opened.front, opened.globs, *edition)))


def _as_personal(opened: OpenedFile) -> OpenedFile:
    """Mark a file as personal. An included file does not inherit a tier that was chosen."""
    tier = opened.file.tier if opened.given else None
    return opened._replace(file=replace(opened.file, personal=True, tier=tier))
