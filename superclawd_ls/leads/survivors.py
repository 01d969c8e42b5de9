"""Finding the lines that a commit added in the checkout as it is now.

Lines are looked up by their text, which is far quicker than `git blame` and follows a move.
"""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.code import patches
from superclawd_ls.code.history import Difference, differences, is_partial
from superclawd_ls.code.patches import FilePatch
from superclawd_ls.code.prose import is_document
from superclawd_ls.code.suites import is_test
from superclawd_ls.leads.commits import Commit
from superclawd_ls.leads.messages import FLOOR
from superclawd_ls.model.pins import Target
from superclawd_ls.system import git

_MOST_FILES = 12  # a wider change is about no place in particular
_FOCUSED_LINES = 40
_LEAST_SHARE = 0.5
_LEEWAY = 0.5  # for a change that has lost a few lines
_GAP_LINES = 6
_ANCHOR_LINES = 30
_ANCHORS = 2
_FILES_CACHED = 64
_LAYOUT = re.compile(r"""[\s"',;]+""")  # what a formatter changes
_WORD = re.compile(r"\w\w")
_BOOKKEEPING = re.compile(
    r"(?i)(?:^|/)(?:(?:change(?:s|log)|history|news|authors|readme|license)(?:\.(?:txt|rdoc))?$"
    r"|(?:docs?|examples?|samples?|vendor|node_modules|third_party|\.changeset)/)"
    r"|(?:\.lock|-lock\.\w+|\.sum|\.snap)$"
)


class Survivor(NamedTuple):
    commit: Commit
    targets: tuple[Target, ...]
    score: float  # the message's score, minus a penalty for a large or partly rewritten change


class _Remains(NamedTuple):
    """What is left of one file's change."""

    target: Target | None
    added: int
    kept: int


class SurvivorSearch:
    """Finds the commits whose lines are still in `files`. `read` returns such a file's text."""

    def __init__(self, root: Path, files: Sequence[str], read: Callable[[str], str | None]) -> None:
        self._root, self._read = root, read
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in files:
            self._by_name[path.rpartition("/")[2]].append(path)
        self._lines = functools.lru_cache(_FILES_CACHED)(self._numbered_lines)
        self.lacks_files = False  # a partial clone lacked some commit's content

    def among(self, commits: Sequence[Commit]) -> list[Survivor]:
        """Return the commits whose change to the code still stands."""
        by_hash, changed = {each.hash: each for each in commits}, defaultdict(list)
        try:
            asked = ("diff-tree", "--stdin", "-r", "-z", "--no-renames")
            for each in differences(git.read(self._root, *asked, stdin=git.as_lines(by_hash))):
                changed[each.commit].append(each)
            found = list(self._search(by_hash, changed))
        except git.GitFailed:
            if not is_partial(self._root):
                raise
            self.lacks_files = True
            found = [self._by_blob(by_hash[key], files) for key, files in changed.items()]
        return [each for each in found if each.targets and each.score >= FLOOR - _LEEWAY]

    def _search(
        self, commits: dict[str, Commit], changed: dict[str, list[Difference]]
    ) -> Iterator[Survivor]:
        code = {key: _code_among(files) for key, files in changed.items()}
        paths = {each.path for files in code.values() for each in files}
        wanted = [key for key, files in code.items() if files]
        for patch in patches.of_commits(self._root, wanted, sorted(paths)):
            commit = commits[patch.commit or ""]
            remains = [self._remains(file, commit) for file in patch.files]
            added, kept = sum(each.added for each in remains), sum(each.kept for each in remains)
            if added and kept / added >= _LEAST_SHARE:
                ranked = sorted(remains, key=lambda each: -each.kept)
                targets = tuple(each.target for each in ranked if each.target)[:_ANCHORS]
                penalty = 2 * (1 - kept / added) + min(max(added / _FOCUSED_LINES - 1, 0), 3)
                yield Survivor(commit, targets, commit.message.score - penalty)

    def _remains(self, file: FilePatch, commit: Commit) -> _Remains:
        old, new = _significant_lines(file.removed), _significant_lines(file.added)
        added = new if _is_reordered(file) else new - old
        if (path := self._present_path(file.path)) is None:
            return _Remains(None, len(added), 0)
        lines = self._lines(path)
        if not added and commit.message.is_revert and (removed := old - new):
            # What it took out is still out. There are no lines to point at.
            stands = len(removed - lines.keys()) > len(removed) / 2
            return _Remains(Target(path=path), 1, int(stands))
        kept = added & lines.keys()
        unique = {lines[line][0]: len(line) for line in kept if len(lines[line]) == 1}
        return _Remains(_densest(path, unique), len(added), len(kept))

    def _by_blob(self, commit: Commit, files: list[Difference]) -> Survivor:
        """Without old content, a change is known to stand only if its file is still the same."""
        same = (each.path for each in _code_among(files) if (each.path, each.blob) in self._blobs)
        targets = tuple(Target(path=path) for path in same if self._present_path(path) == path)
        return Survivor(commit, targets[:_ANCHORS], commit.message.score)

    @functools.cached_property
    def _blobs(self) -> set[tuple[str, str]]:
        entries = git.read(self._root, "ls-files", "-z", "--stage").split("\0")
        return {(each.partition("\t")[2], each.split(" ")[1]) for each in entries if each}

    def _present_path(self, path: str) -> str | None:
        """Return the path, or that of the only file with its name."""
        namesakes = self._by_name.get(path.rpartition("/")[2], [])
        return path if path in namesakes else namesakes[0] if len(namesakes) == 1 else None

    def _numbered_lines(self, path: str) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        text = (self._read(path) or "").removeprefix("\ufeff")
        for number, line in enumerate(text.split("\n"), 1):
            numbers.setdefault(_LAYOUT.sub("", line), []).append(number)
        return numbers


def _code_among(files: list[Difference]) -> list[Difference]:
    """Return the changed files that a lesson could be about, or none if there are many."""
    code = [each for each in files if each.status != "D" and _is_code(each.path)]
    return code if len(code) <= _MOST_FILES else []


def _is_code(path: str) -> bool:
    return not (is_document(path) or is_test(path) or _BOOKKEEPING.search(path))


def _significant_lines(lines: str) -> set[str]:
    """Return the lines without their layout, apart from those that are only punctuation."""
    return {_LAYOUT.sub("", line) for line in lines.split("\n") if _WORD.search(line)}


def _is_reordered(file: FilePatch) -> bool:
    """Return True for a change such as "A must run before B", and False for a reformatting."""
    return sorted(file.added.split("\n")) == sorted(file.removed.split("\n"))


def _densest(path: str, lengths: dict[int, int]) -> Target | None:
    """Return the stretch of a file that holds most of the text of these lines, by number."""
    runs: list[list[int]] = []
    for number in sorted(lengths):
        if runs and number - runs[-1][-1] <= _GAP_LINES and number - runs[-1][0] < _ANCHOR_LINES:
            runs[-1].append(number)
        else:
            runs.append([number])
    best = max(runs, key=lambda run: sum(lengths[each] for each in run), default=None)
    return Target(path=path, start_line=best[0], end_line=best[-1]) if best else None
