"""Making a pin again from a commit's copy of its file, rather than the checkout's."""

import functools
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from msgspec.structs import replace

from superclawd_ls.anchors import matcher, traces
from superclawd_ls.anchors.queries import PinQuery
from superclawd_ls.code.files import BoundedCache
from superclawd_ls.code.history import ONLY_KNOWN, is_commit
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.worktree import Worktree, decoded
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Pin, Provenance
from superclawd_ls.system import git
from superclawd_ls.system.logs import best_effort

_VERSIONS = 30


class CommittedPins:
    """Finds pinned code in some commits and their ancestors.

    Files are read as git stores them, so one that a filter encrypts has no code to find.
    """

    def __init__(self, root: Path, commits: Collection[str]) -> None:
        self._root = root
        self._commits = commits
        self._latest_before = functools.cache(self._read_latest_before)
        self._versions = functools.cache(self._read_versions)
        self._source = functools.lru_cache(maxsize=_VERSIONS + 8)(functools.partial(_source, root))

    def find(self, pin: Pin) -> Pin | None:
        """Return a pin on the same code, made from one of the commits alone, or None."""
        made = pin.provenance or Provenance()
        if pin.path is None or pin.trace is None or not self._commits:
            return None
        for commit in self._likely_commits(pin.path, made.commit):
            source = self._source(commit, pin.path)
            if source and (found := _same_code(pin, source)):
                return replace(found, provenance=replace(made, commit=commit, committed=True))
        return None

    def _likely_commits(self, path: str, pinned_at: str | None) -> Iterator[str]:
        if pinned_at and is_commit(pinned_at):
            yield from self._latest_before(pinned_at)
        yield from self._latest_before("HEAD")
        yield from self._versions(path)

    def _read_latest_before(self, revision: str) -> list[str]:
        """Return the revision's commit if it is among the commits, else its nearest that are."""
        named = ("rev-list", *ONLY_KNOWN, revision, "--")
        if not (commit := _git(self._root, *named).stdout.decode().strip()):
            return []
        outside = (f"^{each}" for each in self._commits)
        listed = _git(
            self._root, "rev-list", "--boundary", commit, "--stdin", stdin=outside
        ).stdout.decode()
        return [line[1:] for line in listed.split() if line[0] == "-"] if listed else [commit]

    def _read_versions(self, path: str) -> list[str]:

        asked = ("rev-list", f"-{_VERSIONS}", "--stdin", "--", path)
        done = _git(self._root, *asked, stdin=self._commits, accept=(0, 128))
        return done.stdout.decode().split()


class References:
    """Gives pins that arrived without their code the code of the commit that they name."""

    def __init__(self, worktree: Worktree) -> None:
        self._worktree = worktree
        self._whole = BoundedCache[Pin, Pin]()
        self._missing = BoundedCache[Pin, object]()  # with git's stamp, as a fetch may bring it

    def completed(self, pin: Pin) -> Pin:
        latest, *earlier = map(self._completed, pin.versions)
        # A version without its code would count as current, whatever the others say.
        return replace(latest, earlier=tuple(each for each in earlier if not each.is_reference))

    def _completed(self, pin: Pin) -> Pin:
        commit = pin.provenance.commit if pin.provenance else None
        if not (pin.is_reference and pin.path and commit and is_commit(commit)):
            return pin
        if pin not in self._whole and self._missing.get(pin, ()) != [self._worktree.git_stamp()]:
            with best_effort("read an anchor's code from its commit", git.GitError):
                source = _source(self._worktree.root, commit, pin.path)
                if whole := source and _pin_on(source, pin.start_line, pin.end_line):
                    self._whole[pin] = replace(whole, provenance=pin.provenance)
                else:
                    self._missing[pin] = [self._worktree.git_stamp()]
        return self._whole.get(pin, pin)


def _source(root: Path, commit: str, path: str) -> SourceFile | None:
    """Return a commit's file, which is empty if it is binary, or None if the clone lacks it."""
    done = _git(root, "cat-file", "blob", f"{commit}:{path}", accept=(0, 128))
    return None if done.returncode else SourceFile(path, decoded(done.stdout) or "")


def _git(
    root: Path, *arguments: str, stdin: Iterable[str] = (), accept: tuple[int, ...] = (0,)
) -> git.Finished:
    # Replacements and grafts join local history to commits that lack it everywhere else.
    options, env = ("--no-replace-objects", "--literal-pathspecs"), {"GIT_GRAFT_FILE": os.devnull}
    return git.run(root, *options, *arguments, stdin=git.as_lines(stdin), env=env, accept=accept)


def _same_code(pin: Pin, source: SourceFile) -> Pin | None:
    if pin.start_line is None:
        return _pin_on(source, None, None)
    match = matcher.in_place(PinQuery(pin), source)
    return _pin_on(source, match.first, match.last) if match and match.is_same else None


def _pin_on(source: SourceFile, first: int | None, last: int | None) -> Pin | None:
    """Return a pin on some lines or on the whole file, or None if it has no such lines."""
    if first is None:
        return Pin(path=source.path, trace=traces.of_whole_file(source.text))
    try:
        return traces.record(source, first, last or first).pin
    except InvalidInput:
        return None
