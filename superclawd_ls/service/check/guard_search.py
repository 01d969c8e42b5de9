"""Searching one checkout for the places that break its guards."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from superclawd_ls.guards.file_search import FileSearch
from superclawd_ls.guards.languages import language_of_file
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard, GuardMatch
from superclawd_ls.model.limits import MATCHES_PER_GUARD, PARSED_FILE_BYTES
from superclawd_ls.service.check.changed_files import ChangedFiles
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.git import GitError


class SearchGap(NamedTuple):
    path: str | None  # None if a guard could not be used at all
    guards: list[Guard]
    reason: str


class GuardSearch:
    """With a `base` commit, only what was added since counts, and path guards apply too."""

    def __init__(self, session: Session, guards: Sequence[Guard], base: str | None) -> None:
        self._session = session
        self._search = FileSearch(guards)
        self._changed = ChangedFiles(session, base) if base else None
        self.matches: list[tuple[str, GuardMatch]] = []
        self.gaps: list[SearchGap] = []

    def run(self, *, tracked_only: bool) -> None:
        checkout, changed, guard_set = self._session.checkout, self._changed, self._search.guard_set
        paths = changed.paths if changed else checkout.files_now()
        left_out = checkout.outside_sparse_checkout()
        if tracked_only and self._session.location.git_dir:
            paths = sorted(checkout.history.tracked().intersection(paths))
        for path in paths:
            found = guard_set.in_path(path) if changed and changed.is_written(path) else []
            if path not in left_out:
                found += self._in_file(path)
            self.matches += ((path, match) for match in found)
        self._skip_sparse(left_out.intersection(paths) if changed else left_out)
        for path, untried in guard_set.untried.items():
            self._skip(path, "its guards took too long", untried)
        self.gaps += (SearchGap(None, [guard], why) for guard, why in guard_set.problems.items())

    def _in_file(self, path: str) -> list[GuardMatch]:
        if not any(self._search.guards_for(path, "#!/bin/sh")):  # unread, it may be a script
            return []
        try:
            text = self._session.checkout.whole_text(path, self._session.buffers)
            return self._in_text(path, text) if text else []
        except OSError as error:
            self._skip(path, f"it cannot be read: {error.strerror}")
        except (InvalidInput, GitError) as error:
            self._skip(path, str(error))
        return []

    def _in_text(self, path: str, text: str) -> list[GuardMatch]:
        if "\0" in text:
            if language_of_file(path):
                self._skip(path, "it holds a zero byte, so it is not read as text")
            return []
        if len(text) > PARSED_FILE_BYTES:
            unparsed = self._search.possible_in_unparsed(path, text)
            self._skip(path, "it is too large to parse", unparsed)
        found = self._search.matches(path, text)
        counts = Counter(match.guard for match in found)
        cut_short = (guard for guard, count in counts.items() if count >= MATCHES_PER_GUARD)
        self._skip(path, f"the search stops at {MATCHES_PER_GUARD:,} matches", cut_short)
        if found and self._changed and (earlier := self._changed.earlier(path, text)):
            return self._added(path, text, found, *earlier)
        return found

    def _added(
        self, path: str, text: str, found: list[GuardMatch], old_path: str, old_text: str
    ) -> list[GuardMatch]:
        """Return the new matches. If a rename brings the file under a guard, all of them are."""
        applied = set(self._search.guards_for(old_path, old_text))
        added = self._search.guard_set.added_to_file(path, old_text, text)
        return [
            *(match for match in added if match.guard in applied and not match.waived),
            *(match for match in found if match.guard not in applied),
        ]

    def _skip_sparse(self, paths: Iterable[str]) -> None:
        """Note one gap for all the guarded files that a sparse checkout leaves out."""
        if missed := [path for path in paths if any(self._search.guards_for(path))]:
            these = f"it and {len(missed) - 1:,} more are" if len(missed) > 1 else "it is"
            guards = {guard for path in missed for guard in self._search.guards_for(path)}
            self._skip(min(missed), f"{these} outside the sparse checkout", guards)

    def _skip(self, path: str, reason: str, guards: Iterable[Guard] | None = None) -> None:
        if missed := list(self._search.guards_for(path) if guards is None else guards):
            self.gaps.append(SearchGap(path, missed, reason))
