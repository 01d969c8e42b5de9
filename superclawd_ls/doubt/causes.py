"""Finding the commit that made a change."""

import functools
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from superclawd_ls.code import patches
from superclawd_ls.code.history import is_path
from superclawd_ls.code.patches import FilePatch, Patch
from superclawd_ls.doubt import presence
from superclawd_ls.model.doubt import Cause, GoneName
from superclawd_ls.model.pins import Pin, Placement
from superclawd_ls.model.redaction import redact
from superclawd_ls.system import git
from superclawd_ls.system.batches import batches

_COMMITS_READ = 200
_PATHS_AT_ONCE = 200  # a command line has a limit
_SUBJECT_CHARS = 72

K = TypeVar("K")


class Change(NamedTuple):
    """Some lines or a name that left or entered a file. With none of them, the file is gone."""

    path: str
    removed: frozenset[str] = frozenset()
    added: frozenset[str] = frozenset()
    name: GoneName | None = None

    @property
    def weight(self) -> int:
        return max(1, len(self.removed) + len(self.added))

    def weight_in(self, file: FilePatch) -> int:
        """Return how much of this change a patch makes."""
        if self.name:
            was_there = presence.is_in(self.name, file.removed)
            return was_there and not presence.is_in(self.name, file.added)
        if not (self.removed or self.added):
            return file.takes_path_away and file.old_path == self.path
        removed, added = _lines(file.removed), _lines(file.added)
        return len(self.removed & (removed - added)) + len(self.added & (added - removed))


def of_name(gone: GoneName) -> Change:
    return Change(gone.path, name=None if gone.name.is_path else gone)


def of_anchor(pin: Pin, placement: Placement, word: str | None) -> Change:
    """Return an anchor's change, or only the part of it that took `word` away."""
    path = placement.anchor.path or ""
    if placement.blocks:  # the lines are the same, so only their indentation tells
        return Change(path, frozenset((pin.code or "").split("\n")))
    then, now = _stripped(placement.then or ""), _stripped(placement.now or "")
    with_word = frozenset(line for line in then - now if word and word in line)
    return Change(path, with_word) if with_word else Change(path, then - now, now - then)


def find(
    root: Path, changes: Mapping[K, Change], uncommitted: Patch, latest: Sequence[Patch]
) -> dict[K, Cause | None]:
    """Return the commit that made most of each change, or None if the working tree made any of it.

    `latest` are the newest commits, already read. Git is asked about what they do not explain.
    """
    best: dict[K, tuple[int, str | None]] = dict.fromkeys(changes, (0, None))

    def weigh(keys: Iterable[K], newest_first: Iterable[Patch]) -> None:
        by_path = defaultdict(list)
        for key in keys:
            by_path[changes[key].path].append(key)
        for patch in newest_first:
            for file in patch.files:
                for key in {*by_path[file.old_path], *by_path[file.path]}:
                    if (weight := changes[key].weight_in(file)) > best[key][0]:
                        best[key] = weight, patch.commit

    weigh(changes, [uncommitted])
    committed = [key for key in changes if not best[key][0]]
    weigh(committed, latest)
    unexplained = [key for key in committed if best[key][0] < changes[key].weight]
    paths = sorted(filter(is_path, {changes[key].path for key in unexplained}))
    for some in batches(paths, _PATHS_AT_ONCE):
        asked = ("rev-list", "--no-merges", f"-n{_COMMITS_READ}", "HEAD", "--", *some)
        commits = git.read(root, "--literal-pathspecs", *asked).split()
        weigh(unexplained, patches.of_commits(root, commits, some))
    found = _described(root, {commit for _, commit in best.values() if commit})
    return {key: found[commit] if commit else None for key, (_, commit) in best.items()}


def _described(root: Path, commits: set[str]) -> dict[str, Cause]:
    if not commits:
        return {}
    asked = ("log", "--no-walk", "--format=%H %s", "--stdin")
    lines = git.read(root, *asked, stdin=git.as_lines(commits)).split("\n")
    subjects = (line.partition(" ") for line in lines)
    return {commit: Cause(commit, _clean(subject)) for commit, _, subject in subjects}


def _stripped(code: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, code.split("\n"))))


@functools.lru_cache(maxsize=4)
def _lines(code: str) -> frozenset[str]:
    """Return each line both as it is and stripped, as a change may give either."""
    return _stripped(code).union(filter(str.strip, code.split("\n")))


def _clean(subject: str) -> str:
    subject = redact(subject.encode(errors="replace").decode()).text
    return subject if len(subject) <= _SUBJECT_CHARS else f"{subject[: _SUBJECT_CHARS - 1]}…"
