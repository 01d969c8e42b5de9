"""A private bare repository that follows one ref of a remote.

Syncing here leaves the user's clone, hooks and reflog untouched. It is only a cache, so deleting it
loses nothing. The caller makes sure that one process at a time uses it.
"""

import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.sharing import guard_files
from superclawd_ls.sharing.file_format import FILE_BYTES, FOLDER, is_memory_path
from superclawd_ls.sharing.transport import Transport, reason
from superclawd_ls.system import folders, git

_FETCHED = "refs/fetched"
_OUTGOING = "refs/outgoing"
_BATCH_BYTES = 16 * 1024 * 1024
_LOCAL_SECONDS = 600
_CONFIG = """\
[core]
\tlogAllRefUpdates = false
[gc]
\tautoDetach = false
[maintenance]
\tautoDetach = false
[push]
\tgpgSign = false
\tfollowTags = false
\trecurseSubmodules = no
"""


class TreeEntry(NamedTuple):
    path: str
    blob: str | None  # None for a file that was deleted
    is_regular: bool = True


class RemoteCommit(NamedTuple):
    id: str
    at: float
    author: str
    message: str
    blobs: dict[str, tuple[str, str]]  # by path, before and after; all zeros where there is none
    is_first: bool  # it has no parent


class Mirror:
    def __init__(self, folder: Path, transport: Transport) -> None:
        self.folder = folder
        self.transport = transport

    def open(self) -> None:
        """Create the mirror, or remove the lock files that a killed git left in it."""
        if (self.folder / "HEAD").exists():
            for lock in list(self.folder.rglob("*.lock")):
                lock.unlink(missing_ok=True)
            return
        object_format = f"--object-format={self.transport.probe().object_format}"
        scratch = self.folder.with_suffix(".new")
        for leftover in (scratch, self.folder):
            folders.remove_tree(leftover)
        folders.make_private(scratch)
        for_the_owner = "--shared=0600"
        git.run(scratch, "init", "--quiet", "--bare", "--template=", for_the_owner, object_format)
        with (scratch / "config").open("a") as config:
            config.write(_CONFIG)
        scratch.rename(self.folder)

    def discard(self) -> None:
        folders.remove_tree(self.folder)

    def drop_unreachable(self) -> None:
        """Erase objects that the remote lacks, such as a refused commit or purged history."""
        self._git("update-ref", "-d", _OUTGOING)
        self._git("gc", "--quiet", "--prune=now")

    def fetch(self, ref: str) -> str | None:
        """Fetch the ref and return its commit, or None if the remote has no such ref."""
        options = ("--quiet", "--no-tags", "--no-recurse-submodules")
        done = self.transport.run(
            self.folder, "fetch", *options, "--", self.transport.url, f"+{ref}:{_FETCHED}"
        )
        if done.returncode == 0:
            return self._git("rev-parse", "--verify", f"{_FETCHED}^{{commit}}").decode().strip()
        if b"couldn't find remote ref" in done.stderr:
            self._git("update-ref", "-d", _FETCHED)
            return None
        self._git("rev-list", "--all", "--max-count=1")  # raises if the fault is in the mirror
        raise self.transport.unreachable(done)

    def push(self, commit: str, ref: str, expected: str | None) -> str | None:
        """Push the commit if the ref is still at `expected`. Return the reason if that fails."""
        # The commit always extends `expected`; the lease keeps a purged history from returning.
        lease = f"--force-with-lease={ref}:{expected or ''}"
        done = self.transport.run(
            self.folder, "push", "--porcelain", lease, "--", self.transport.url, f"{commit}:{ref}"
        )
        return reason(done) if done.returncode else None

    def contains(self, tip: str | None, commit: str) -> bool:
        if tip is None or tip == commit:
            return tip == commit
        ask = partial(git.find, self.folder, f"--git-dir={self.folder}")
        is_known = ask("rev-parse", "-q", "--verify", f"{commit}^{{commit}}") is not None
        return is_known and ask("merge-base", "--is-ancestor", commit, tip) is not None

    def files(self, tip: str) -> list[TreeEntry]:
        return [entry for entry in self._tree(tip, FOLDER) if is_memory_path(entry.path)]

    def guard_files(self, tip: str) -> list[TreeEntry]:
        entries = self._tree(tip, guard_files.FOLDER)
        return [entry for entry in entries if guard_files.is_guard_path(entry.path)]

    def _tree(self, tip: str, folder: str) -> list[TreeEntry]:
        entries = []
        for line in self._git("ls-tree", "-r", "-z", tip, "--", folder).split(b"\0")[:-1]:
            about, _, path = line.partition(b"\t")
            mode, _, blob = about.split()
            entries.append(_entry(path, mode, blob))
        return entries

    def changes(self, old: str, new: str) -> list[TreeEntry]:
        parts = self._git("diff-tree", "-r", "-z", "--no-renames", old, new, "--", FOLDER)
        fields = parts.split(b"\0")[:-1]
        entries = []
        for about, path in zip(fields[::2], fields[1::2], strict=True):
            _, mode, _, blob, status = about.split()
            entries.append(_entry(path, mode, None if status == b"D" else blob))
        return [entry for entry in entries if is_memory_path(entry.path)]

    def read(self, blobs: Sequence[str]) -> Iterator[bytes | None]:
        """Yield each blob's content in order, or None for one that is too large."""
        if not blobs:
            return
        sizes = self._git(
            "cat-file", "--batch-check=%(objectsize)", stdin=git.as_lines(blobs)
        ).split()
        batch: list[str | None] = []
        weight = 0
        for blob, size in zip(blobs, map(int, sizes), strict=True):
            batch.append(blob if size <= FILE_BYTES else None)
            weight += min(size, FILE_BYTES)
            if weight > _BATCH_BYTES:
                yield from self._read_batch(batch)
                batch, weight = [], 0
        yield from self._read_batch(batch)

    def contents(self, tip: str | None, paths: Collection[str]) -> dict[str, bytes | None]:
        """Return the content of those of these files that the commit has, by path."""
        files = self.files(tip) if tip and paths else []
        blobs = {e.path: e.blob for e in files if e.blob and e.is_regular and e.path in paths}
        return dict(zip(blobs, self.read(list(blobs.values())), strict=True))

    def authors(self, tip: str) -> dict[str, str]:
        """Return the email address of each path's last author."""
        log = ("log", "-z", "--root", "--format=%x01%ae", "--name-only", "--no-renames")
        authors: dict[str, str] = {}
        author = ""
        for field in self._git(*log, tip, "--", FOLDER).decode(errors="replace").split("\0"):
            if field.startswith("\x01"):
                author = field[1:]
            else:
                authors.setdefault(field.removeprefix("\n"), author)
        return authors

    def commits(self, since: str | None, tip: str) -> list[RemoteCommit]:
        """Return the commits after `since`, oldest first, each with the memory files it changed."""
        log = ("log", "-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-show-signature")
        order = ("--first-parent", "--reverse", "--format=%x01%H %at %ae%n%P%n%B")
        output = self._git(*log, *order, f"{since}..{tip}" if since else tip, "--")
        fields = iter(output.decode(errors="replace").split("\0"))
        commits: list[RemoteCommit] = []
        for field in filter(str.strip, fields):
            if field.startswith("\x01"):
                heading, parents, message = field[1:].split("\n", 2)
                commit, at, author = heading.split(" ", 2)
                commits.append(
                    RemoteCommit(commit, float(at or 0), author, message, {}, not parents)
                )
            elif is_memory_path(path := next(fields)):
                _, _, before, after, _ = field.split()
                commits[-1].blobs[path] = (before, after)
        return commits

    def commit(self, parent: str | None, files: Mapping[str, bytes | None], message: str) -> str:
        """Commit these files, deleting those that are None, and return the commit's id."""
        committer = f"committer {self.transport.committer} {int(time.time())} +0000\n"
        stream = [f"commit {_OUTGOING}\nmark :1\n".encode(), os.fsencode(committer)]
        stream += [_data(message.encode()), f"from {parent}\n".encode() if parent else b""]
        for path, content in files.items():
            quoted = b'"%s"' % b"".join(b"\\%03o" % byte for byte in path.encode())
            if content is None:
                stream.append(b"D %s\n" % quoted)
            else:
                stream.append(b"M 100644 inline %s\n%s" % (quoted, _data(content)))
        stream.append(b"\nget-mark :1\ndone\n")
        options = ("--quiet", "--force", "--done")
        return self._git("fast-import", *options, stdin=b"".join(stream)).decode().strip()

    def _read_batch(self, blobs: Sequence[str | None]) -> Iterator[bytes | None]:
        wanted = git.as_lines([blob for blob in blobs if blob])
        output = self._git("cat-file", "--batch=%(objectsize)", stdin=wanted)
        position = 0
        for blob in blobs:
            if blob is None:
                yield None
                continue
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start])
            yield output[start:end]
            position = end + 1

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        env = {"GIT_DIR": str(self.folder)}
        return git.run(self.folder, *arguments, stdin=stdin, env=env, timeout=_LOCAL_SECONDS).stdout


def _entry(path: bytes, mode: bytes, blob: bytes | None) -> TreeEntry:
    name = path.decode(errors="replace")
    is_regular = mode.startswith(b"100") and "\ufffd" not in name
    return TreeEntry(name, blob.decode() if blob else None, is_regular)


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)
