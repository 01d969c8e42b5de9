"""Queries about a checkout's git history. Without git or the commit, the answers are empty."""

import functools
import platform
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from superclawd_ls.code.shapes import digest
from superclawd_ls.code.worktree import decoded
from superclawd_ls.system import git

if TYPE_CHECKING:
    from superclawd_ls.code.source import SourceFile

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_MAIN_BRANCHES = (
    *(f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")),
    *(f"refs/heads/{name}" for name in ("main", "master")),
)
_VERSIONS = 30
_RENAME_HOPS = 10

# For each path that differs from a commit, its path in that commit; None for a new file.
Changes = dict[str, str | None]


class Head(NamedTuple):
    commit: str | None
    site: str  # a hash of the host, the checkout's path and the branch


class Uncommitted(NamedTuple):
    edited: dict[str, str]  # the porcelain status of each tracked file that differs from HEAD
    untracked: list[str]


class _Difference(NamedTuple):
    status: str  # A, D, M, R and so on
    old_path: str
    path: str
    is_unread: bool  # git compared only the file's size and times, not its content


class GitHistory:
    """Runs git, and caches the answers about commits, which never change.

    `git diff` is never run: it locks and rewrites the index, which can fail the user's own git.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._about_commits = functools.lru_cache(maxsize=4096)(self._ask)
        self.text_at = functools.lru_cache(maxsize=64)(self._text_at)

    def head(self) -> Head:
        answer = self._ask("rev-parse", "HEAD", "--symbolic-full-name", "HEAD") or ""
        commit, _, branch = answer.partition("\n")
        return Head(commit or None, digest(f"{platform.node()}\n{self._root}\n{branch}"))

    def resolve(self, revision: str) -> str | None:
        return self._ask(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )

    def tracked(self, *paths: str) -> set[str]:
        """Return those of the paths that git tracks, or every tracked path if none is given."""
        return set((self._ask("ls-files", "-z", "--", *paths) or "").split("\0"))

    def base_of(self, commit: str) -> str | None:
        """Return the commit at which this commit's branch left the main branch."""
        refs = self._ask("for-each-ref", "--format=%(refname) %(objectname)", *_MAIN_BRANCHES)
        tips = dict(line.split(" ") for line in (refs or "").splitlines())
        return self.fork(commit, next(filter(None, map(tips.get, _MAIN_BRANCHES)), None))

    def fork(self, one: str | None, other: str | None) -> str | None:
        """Return the newest common ancestor of two commits."""
        if not (is_commit(one) and is_commit(other)):
            return None
        return one if one == other else self._about_commits("merge-base", one, other)

    def has(self, commit: str, path: str) -> bool:
        return self._about_commits("cat-file", "-e", f"{commit}:{path}") is not None

    def changes_since(self, commit: str | None, uncommitted: Uncommitted) -> Changes | None:
        """Compare the working tree with a commit. Return None if the commit is unknown."""
        listed = self._ask("diff-index", "-M", "-z", commit, "--") if is_commit(commit) else None
        if listed is None:
            return None
        found = list(_differences(listed))
        only_touched = {each.path for each in found if each.is_unread} - uncommitted.edited.keys()
        if only_touched:  # their content equals the index's, so compare that instead
            staged = _differences(self._ask("diff-index", "--cached", "-z", commit, "--"))
            only_touched -= {each.path for each in staged}
        return dict.fromkeys(uncommitted.untracked) | {
            each.path: None if each.status == "A" else each.old_path
            for each in found
            if each.status != "D" and each.path not in only_touched
        }

    def removed_since(self, commit: str) -> set[str]:
        """Return the paths deleted since a commit, including the old paths of renamed files."""
        found = _differences(self._ask("diff-index", "-z", commit, "--"))
        return {each.path for each in found if each.status == "D"}

    def uncommitted(self) -> Uncommitted:
        listed = self._ask("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        entries = [(entry[:2], entry[3:]) for entry in (listed or "").split("\0") if entry]
        return Uncommitted(
            {path: status for status, path in entries if status != "??"},
            [path for status, path in entries if status == "??" and not path.endswith("/")],
        )

    def later_names(self, path: str, head: str) -> list[str]:
        """Return the paths that a file was renamed to, oldest first."""
        names = [path]
        for _ in range(_RENAME_HOPS):
            removal = self._about_commits("rev-list", "-1", head, "--", names[-1])
            listed = removal and self._about_commits(
                "diff-tree", "-r", "--no-commit-id", "-M", "-z", removal
            )
            renamed = {d.old_path: d.path for d in _differences(listed) if d.status == "R"}
            if renamed.get(names[-1], path) in names:
                break
            names.append(renamed[names[-1]])
        return names[1:]

    def versions(self, path: str, head: str, since: str | None) -> list[str]:
        """Return the latest commits that changed a file, newest first."""
        span = f"{since}..{head}" if since else head
        return (self._about_commits("rev-list", f"-{_VERSIONS}", span, "--", path) or "").split()

    def versions_on_other_branches(self, path: str, head: str) -> list[str]:
        others = ("--branches", "--remotes", "--not", head)
        return (self._ask("rev-list", f"-{_VERSIONS}", *others, "--", path) or "").split()

    def source_at(self, commit: str, path: str) -> "SourceFile | None":
        from superclawd_ls.code.source import SourceFile  # late, as it loads the parser

        text = self.text_at(commit, path)
        return None if text is None else SourceFile(path, text)

    def _text_at(self, commit: str, path: str) -> str | None:
        try:
            return decoded(git.run(self._root, "cat-file", "blob", f"{commit}:{path}").stdout)
        except (git.GitError, ValueError):
            return None

    def _ask(self, *arguments: str | None) -> str | None:
        try:
            return git.read(self._root, "--literal-pathspecs", *(each or "" for each in arguments))
        except (git.GitError, ValueError):  # a NUL in a path
            return None


def is_commit(text: str | None) -> bool:
    """Return whether the text is a full hash. Pins are untrusted, so git gets nothing else."""
    return text is not None and _COMMIT.fullmatch(text) is not None


def _differences(listed: str | None) -> Iterator[_Difference]:
    """Parse git's raw diff format: two modes, two hashes and a status, then one or two paths."""
    fields = filter(None, (listed or "").split("\0"))
    for header in fields:
        *_, new_hash, status = header.split(" ")
        old_path = next(fields)
        path = next(fields) if status[0] == "R" else old_path
        yield _Difference(status[0], old_path, path, not new_hash.strip("0"))
