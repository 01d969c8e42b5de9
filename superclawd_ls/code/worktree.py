"""The files of one checkout. Nothing outside its root is ever read."""

import os
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.limits import PARSED_FILE_BYTES, SEARCHED_FILE_BYTES
from superclawd_ls.system import git
from superclawd_ls.system.file_stamps import stamp_of_files
from superclawd_ls.system.locations import HEAD_FILES, own_git_dir

Buffers = Mapping[str, str]  # unsaved editor text by path

_LISTING_SECONDS = 2.0
# A plain folder has no ignore rules, and may be someone's whole home.
_PLAIN_FOLDER_FILES = 20_000
_PLAIN_FOLDER_SKIPS = frozenset({"node_modules", "__pycache__", "venv", "target", "dist", "build"})
_FINGERPRINT_BYTES = 65_536
_BYTE_ORDER_MARKS = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


class Stamp(NamedTuple):
    """File metadata that changes whenever the content may have changed."""

    size: int
    modified_ns: int
    changed_ns: int
    inode: int


def decoded(data: bytes, limit: int = PARSED_FILE_BYTES) -> str | None:
    """Return a file's text, or None if it is binary or too large."""
    if len(data) > limit:
        return None
    text = _as_text(data)
    return None if "\0" in text else text


def _as_text(data: bytes) -> str:
    return data.decode(_BYTE_ORDER_MARKS.get(data[:2], "utf-8"), errors="replace")


class Worktree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._listing: tuple[float, Sequence[str]] | None = None

    def stamp(self, path: str) -> Stamp | None:
        """Return a file's stamp, or None unless it is a regular file inside the root."""
        try:
            status = self._status(path)
        except (OSError, ValueError, RuntimeError):
            return None
        if status is None or not stat.S_ISREG(status.st_mode):
            return None
        return Stamp(status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino)

    def read(self, path: str) -> str | None:
        """Return the text, or None if the file is missing, unreadable, binary or too large."""
        stamp = self.stamp(path)
        if stamp is None or stamp.size > PARSED_FILE_BYTES:
            return None
        try:
            # One request may read hundreds of files, and joining a Path costs as much as a read.
            with open(f"{self.root}/{path}", "rb", buffering=0) as file:  # noqa: PTH123
                return decoded(file.read())
        except OSError:
            return None

    def read_whole(self, path: str) -> str | None:
        """Return a file's text, or the start of a binary one. Raise if it cannot be read.

        Return None for a symlink, and for anything else that is not a regular file.
        """
        file = self.root / path
        status = file.lstat()
        if not stat.S_ISREG(status.st_mode) or self.stamp(path) is None:
            return None
        with file.open("rb") as opened:
            start = opened.read(_FINGERPRINT_BYTES)
            if "\0" in (text := _as_text(start)) or status.st_size <= len(start):
                return text
            if status.st_size > SEARCHED_FILE_BYTES:
                raise InvalidInput(f"it is larger than {SEARCHED_FILE_BYTES // 2**20} MB")
            return _as_text(start + opened.read())

    def has(self, path: str) -> bool:
        """Return whether anything exists at the path. Quicker but less strict than `stamp`."""
        return os.path.lexists(f"{self.root}/{path}")

    def fingerprint(self, path: str) -> str | None:
        """Hash a file's size and first bytes, to recognise one that cannot be read as text."""
        stamp = self.stamp(path)
        if stamp is None:
            return None
        try:
            with (self.root / path).open("rb") as file:
                start = file.read(_FINGERPRINT_BYTES)
        except OSError:
            return None
        import hashlib  # it loads OpenSSL, which a hook can do without

        return hashlib.blake2b(b"%d %b" % (stamp.size, start), digest_size=6).hexdigest()

    def git_stamp(self) -> object:
        """Return a value that changes after a commit, a fetch or a switch of branches."""
        try:
            return stamp_of_files(own_git_dir(self.root), (*HEAD_FILES, "index", "FETCH_HEAD"))
        except (OSError, ValueError):
            return None

    def files(self) -> Sequence[str]:
        listing = self._listing
        if listing is None or time.monotonic() - listing[0] > _LISTING_SECONDS:
            names = self.list_now()
            listing = self._listing = (time.monotonic(), names)
        return listing[1]

    def list_now(self) -> Sequence[str]:
        options = ("-z", "-t", "--cached", "--deleted", "--others", "--exclude-standard")
        try:
            entries = git.read(self.root, "ls-files", *options).split("\0")
        except git.NoRepository:
            return sorted(self._walk())
        deleted = {entry[2:] for entry in entries if entry.startswith("R")}
        names = {entry[2:] for entry in entries} - deleted - self._left_out(entries) - {""}
        return sorted(name for name in names if not name.endswith("/"))

    def outside_sparse_checkout(self) -> set[str]:
        """Return the tracked files that are missing because git was told to leave them out."""
        try:
            return self._left_out(git.read(self.root, "ls-files", "-z", "-t").split("\0"))
        except git.NoRepository:
            return set()

    def _left_out(self, entries: Sequence[str]) -> set[str]:
        """Return the missing files among those that `ls-files -t` tags as skip-worktree."""
        return {entry[2:] for entry in entries if entry.startswith("S") and not self.has(entry[2:])}

    def _status(self, path: str) -> os.stat_result | None:
        """Stat a path inside the root. Resolving is slow, so it is done only for links and `..`."""
        reached = str(self.root)
        for step in path.split("/"):
            reached = f"{reached}/{step}"
            status = os.lstat(reached)
            if step in ("", "..") or os.name == "nt" or stat.S_ISLNK(status.st_mode):
                real = (self.root / path).resolve()
                return real.stat() if real.is_relative_to(self.root.resolve()) else None
        return status

    def _walk(self) -> Iterator[str]:
        count = 0
        for folder, folders, names in os.walk(self.root):
            folders[:] = sorted(
                name for name in folders if name[0] != "." and name not in _PLAIN_FOLDER_SKIPS
            )
            inside = Path(folder).relative_to(self.root)
            yield from ((inside / name).as_posix() for name in names)
            count += len(names) + 1
            if count > _PLAIN_FOLDER_FILES:
                return
