"""Telling code that was edited or removed here from code that this checkout never had."""

import functools

from superclawd_ls.anchors import matcher
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.anchors.survey import Survey
from superclawd_ls.code.history import SHALLOW, GitHistory, MissingHistory
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.pins import Pin
from superclawd_ls.system import deadline

_GONE, _SAME = "", "same"


class Branches:
    def __init__(self, history: GitHistory) -> None:
        self._history = history
        self._version_at = functools.lru_cache(maxsize=4096)(self._read_version)

    def had(self, pin: Pin, survey: Survey, now: str | None) -> bool:
        """Return whether this branch ever had the code of a pin that is no longer current.

        `now` is the `version` of the code that was found for the pin, if any.
        Raise MissingHistory if the clone holds too little to tell.
        """
        made, head = pin.provenance, survey.head
        if made is None or made.commit is None or head.commit is None or pin.path is None:
            return True
        if survey.descends_from(pin):
            return True
        survey.check_time()
        fork = survey.fork(pin)
        at_fork = self._version_at(pin, fork) if fork else _GONE
        if at_fork == _SAME or (now or _GONE) != at_fork:
            return True  # it was edited, added or removed on this side of the fork
        for commit in survey.versions(pin):
            version = self._version_at(pin, commit)
            if version == _SAME or (version and now is None):
                return True
        # Code that was never committed existed only in the checkout where it was pinned.
        if made.site == head.site:
            others = survey.versions_on_other_branches(pin.path)
            return not any(self._version_at(pin, commit) == _SAME for commit in others)
        if fork is None and head.is_shallow:
            raise MissingHistory(SHALLOW)
        return False

    def _read_version(self, pin: Pin, commit: str) -> str:
        deadline.check()
        if pin.start_line is None:
            return _SAME if self._history.has(commit, pin.path or "") else _GONE
        source = self._history.source_at(commit, pin.path or "")
        if source is None:
            return _GONE
        match = matcher.in_place(PinQuery(pin), source)
        return version(match, source) if match else _GONE


def version(match: CodeMatch, source: SourceFile) -> str:
    """Return a value that is equal for two matches of one pin if their code is the same."""
    if match.is_same:
        return _SAME
    return "".join(source.excerpt(match.first, match.last).split())
