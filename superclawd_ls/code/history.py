"""Queries about a checkout's git history. Outside a repository, the answers are empty."""

import functools
import io
import platform
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from superclawd_ls.code.shapes import digest
from superclawd_ls.code.worktree import decoded
from superclawd_ls.model.limits import PARSED_FILE_BYTES
from superclawd_ls.system import git
from superclawd_ls.system.batches import batches

if TYPE_CHECKING:
    from superclawd_ls.code.source import SourceFile

_COMMIT = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_NO_SUCH_PATH = re.compile(r"git cat-file failed: path '.*' does not exist in '\w+'")
_OBJECT_HEADER = re.compile(rb"[0-9a-f]+ (?P<type>\w+) (?P<size>\d+)\n")
_PATHS_AT_ONCE = 100  # within the length of a command line on Windows
MAIN_NAMES = ("main", "master", "trunk")
# In the order in which they count as the main branch.
MAIN_REFS = (
    *(f"refs/remotes/origin/{name}" for name in ("HEAD", *MAIN_NAMES)),
    *(f"refs/heads/{name}" for name in MAIN_NAMES),
)
# With these, `rev-list` prints those of the given commits that the clone has.
ONLY_KNOWN = ("--no-walk", "--ignore-missing", "--missing=allow-any")
SHALLOW = "this clone is shallow; run `git fetch --unshallow`"
PARTIAL = "this partial clone lacks old files; run `git fetch --refetch --no-filter`"

# For each path that differs from a commit, its path in that commit; None for a new file.
ChangedPaths = dict[str, str | None]


class MissingHistory(git.GitError):
    """A shallow or partial clone lacks what was asked for. The message says what to fetch."""


class Head(NamedTuple):
    commit: str | None
    site: str  # a hash of the host, the checkout's path and the branch
    is_shallow: bool = False


class Uncommitted(NamedTuple):
    edited: dict[str, str]  # the porcelain status of each tracked file that differs from HEAD
    untracked: list[str]


class Difference(NamedTuple):
    commit: str  # empty, unless several commits were listed
    status: str  # A, D, M, R and so on
    old_path: str
    path: str
    blob: str  # the hash of its new content

    @property
    def is_unread(self) -> bool:
        """Whether git compared only the file's size and times, not its content."""
        return not self.blob.strip("0")


class GitHistory:
    """Runs git, and caches the answers about commits, which never change.

    `git diff` is never run: it locks and rewrites the index, which can fail the user's own git.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self.has = functools.lru_cache(maxsize=4096)(self._has)
        self.text_at = functools.lru_cache(maxsize=64)(self._text_at)

    def head(self) -> Head:
        asked = ("rev-parse", "--is-shallow-repository", "--revs-only", "HEAD")
        shallow, _, answer = self._ask(*asked, "--symbolic-full-name", "HEAD").partition("\n")
        commit, _, branch = answer.partition("\n")
        site = digest(f"{platform.node()}\n{self._root}\n{branch}")
        return Head(commit or None, site, shallow == "true")

    def resolve(self, revision: str) -> str | None:
        """Return the commit that a revision names, or None if there is none."""
        asked = ("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return (self._ask(*asked, read=git.find) if "\0" not in revision else None) or None

    def knows(self, commit: str | None) -> bool:
        return is_commit(commit) and bool(self._ask("rev-list", *ONLY_KNOWN, commit or "", "--"))

    def tracked(self, *paths: str) -> set[str]:
        """Return those of the paths that git tracks, or every tracked path if none is given."""
        return set(self._ask("ls-files", "-z", "--", *paths).split("\0"))

    def ignores(self, path: str) -> bool:
        try:
            return git.find(self._root, "check-ignore", "--", f"./{path}") is not None
        except git.NoRepository:
            return False

    def base_of(self, commit: str) -> str | None:
        """Return the commit at which this commit's branch left the main branch."""
        refs = self._ask("for-each-ref", "--format=%(refname) %(objectname)", *MAIN_REFS)
        tips = dict(line.split(" ") for line in refs.splitlines())
        return self.fork(commit, next(filter(None, map(tips.get, MAIN_REFS)), None))

    def fork(self, one: str | None, other: str | None) -> str | None:
        """Return the newest common ancestor of two commits, if git has both."""
        if not (one and other and is_commit(one) and is_commit(other)):
            return None
        if one == other:
            return one
        try:
            return self._ask("merge-base", one, other, read=git.find) or None
        except git.GitFailed:
            if self.knows(one) and self.knows(other):
                raise
            return None

    def changes_since(self, commit: str, uncommitted: Uncommitted) -> ChangedPaths:
        """Compare the working tree with a commit that git has."""
        found = list(differences(read_with_renames(self._root, "diff-index", "-z", commit, "--")))
        only_touched = {each.path for each in found if each.is_unread} - uncommitted.edited.keys()
        if only_touched:  # their content equals the index's, so compare that instead
            staged = differences(self._ask("diff-index", "--cached", "-z", commit, "--"))
            only_touched -= {each.path for each in staged}
        return dict.fromkeys(uncommitted.untracked) | {
            each.path: None if each.status == "A" else each.old_path
            for each in found
            if each.status != "D" and each.path not in only_touched
        }

    def removed_since(self, commit: str) -> set[str]:
        """Return the paths deleted since a commit, including the old paths of renamed files."""
        found = differences(self._ask("diff-index", "-z", commit, "--"))
        return {each.path for each in found if each.status == "D"}

    def uncommitted(self) -> Uncommitted:
        listed = self._ask("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        entries = [(entry[:2], entry[3:]) for entry in listed.split("\0") if entry]
        return Uncommitted(
            {path: status for status, path in entries if status != "??"},
            [path for status, path in entries if status == "??" and not path.endswith("/")],
        )

    def source_at(self, commit: str, path: str) -> "SourceFile | None":
        from superclawd_ls.code.source import SourceFile  # late, as it loads the parser

        text = self.text_at(commit, path)
        return None if text is None else SourceFile(path, text)

    def texts_at(self, commit: str, paths: Iterable[str]) -> dict[str, str | None]:
        """Read many files with one git call. Any that is left out needs `text_at`."""
        wanted = [path for path in paths if is_path(path) and path.isprintable()]
        texts = self._read_blobs([f"{commit}:{path}" for path in wanted])
        return {name.removeprefix(f"{commit}:"): text for name, text in texts.items()}

    def texts_of(self, blobs: Sequence[str]) -> dict[str, str | None]:
        """Read files by git's hashes of them. Raise if a partial clone lacks one."""
        texts = self._read_blobs(blobs) if blobs else {}
        if texts.keys() != set(blobs) and is_partial(self._root):
            raise MissingHistory(PARTIAL)
        return texts

    def blob_at(self, commit: str, path: str) -> str:
        """Return git's hash of a commit's file, or "" if it has no such file."""
        return next(iter(self.blobs_at(commit, [path]).values()), "")

    def blobs_at(self, commit: str, paths: Iterable[str]) -> dict[str, str]:
        """Return git's hashes of those of the files that a commit has, by path."""
        blobs = {}
        for some in batches(filter(is_path, paths), _PATHS_AT_ONCE):
            for entry in filter(None, self._ask("ls-tree", "-z", commit, "--", *some).split("\0")):
                about, _, path = entry.partition("\t")
                _, kind, blob = about.split(" ")
                if kind == "blob":
                    blobs[path] = blob
        return blobs

    def files_with(self, commit: str, words: Sequence[str]) -> list[str]:
        """Return the paths of a commit's text files that have all of these words."""
        patterns = (part for word in words for part in ("-e", word))
        asked = ("grep", "-lzFI", "--all-match", *patterns, commit, "--")
        listed = self._ask(*asked, read=git.find)
        return [each.removeprefix(f"{commit}:") for each in listed.split("\0") if each]

    def differences_between(self, old: str, new: str) -> list[Difference]:
        return list(differences(read_with_renames(self._root, "diff-tree", "-r", "-z", old, new)))

    def _read_blobs(self, names: Sequence[str]) -> dict[str, str | None]:
        try:
            listed = git.run(self._root, "cat-file", "--batch", stdin=git.as_lines(names)).stdout
        except (git.GitFailed, git.NoRepository):  # as in a partial clone
            return {}
        output, texts = io.BytesIO(listed), {}
        for name in names:
            if header := _OBJECT_HEADER.fullmatch(output.readline()):
                content = output.read(int(header["size"]) + 1)[:-1]
                if header["type"] == b"blob":
                    texts[name] = decoded(content, PARSED_FILE_BYTES)
        return texts

    def _has(self, commit: str, path: str) -> bool:
        """Return whether a commit has a file. A partial clone may still lack its content."""
        return bool(self.blob_at(commit, path))

    def _text_at(self, commit: str, path: str, limit: int = PARSED_FILE_BYTES) -> str | None:
        """Return None for a file that the commit does not have, or that is not text."""
        if not is_path(path):
            return None
        try:
            blob = git.run(self._root, "cat-file", "blob", f"{commit}:{path}").stdout
            return decoded(blob, limit)
        except git.NoRepository:
            return None
        except git.GitFailed as error:
            if _NO_SUCH_PATH.fullmatch(str(error)) or not self.has(commit, path):
                return None
            if is_partial(self._root):
                raise MissingHistory(PARTIAL) from None
            raise

    def _ask(self, *arguments: str, read: Callable[..., str | None] = git.read) -> str:
        try:
            return read(self._root, "--literal-pathspecs", *arguments) or ""
        except git.NoRepository:
            return ""


def read_with_renames(root: Path, command: str, *arguments: str, stdin: bytes = b"") -> str:
    """Run a diff that detects renames. Where a partial clone lacks content, only exact ones."""
    try:
        return git.read(root, command, "-M", *arguments, stdin=stdin)
    except git.GitFailed:
        if not is_partial(root):
            raise
        return git.read(root, command, "-M100%", *arguments, stdin=stdin)


def is_partial(root: Path) -> bool:
    keys = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    return git.find(root, "config", "--get-regexp", keys) is not None


def is_path(path: str) -> bool:
    """Return whether git can be given the path on a line. Pins are untrusted."""
    return not {"\0", "\n"} & set(path) and not {"", ".", ".."} & set(path.split("/"))


def is_commit(text: str | None) -> bool:
    """Return whether the text is a full hash. Pins are untrusted, so git gets nothing else."""
    return text is not None and _COMMIT.fullmatch(text) is not None


def differences(listed: str) -> Iterator[Difference]:
    """Parse git's raw diff format: two modes, two hashes and a status, then one or two paths."""
    fields, commit = filter(None, listed.split("\0")), ""
    for header in fields:
        if not header.startswith(":"):
            commit = header
            continue
        *_, new_hash, status = header.split(" ")
        old_path = next(fields)
        path = next(fields) if status[0] == "R" else old_path
        yield Difference(commit, status[0], old_path, path, new_hash)
