"""Finds the checkout that holds a path, without running git."""

import os
import struct
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.process import linux_function


class Location(NamedTuple):
    root: Path
    git_dir: Path | None = None  # the one that all worktrees share; None for a plain folder

    @property
    def main_folder(self) -> Path:
        """The clone's main folder, which is the same for all its worktrees."""
        if self.git_dir is None:
            return self.root
        return self.git_dir.parent if self.git_dir.name == ".git" else self.git_dir

    def relative(self, path: Path) -> str:
        real = real_path(path)
        if not real.is_relative_to(self.root):
            raise InvalidInput(f"{path} is outside the repository at {self.root}")
        return real.relative_to(self.root).as_posix()


def real_path(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except ValueError:
        raise InvalidInput(f"{str(path)!r} is not a valid path") from None


def locate(path: Path, fallback: Path | None = None) -> Location:
    """Return the git checkout that holds `path`.

    Outside git, locate `fallback` instead, or without one treat `path` as a plain folder.
    """
    path = real_path(path)
    for folder in (path, *path.parents):
        if git_dir := _shared_git_dir(folder / ".git"):
            return Location(folder, git_dir)
    return Location(path) if fallback is None else locate(fallback)


def checkout_at(folder: Path) -> Location | None:
    """Return the checkout whose top, or whose `.git`, is exactly this folder."""
    root = folder.parent if folder.name == ".git" else folder
    git_dir = _shared_git_dir(root / ".git")
    return Location(root, git_dir) if git_dir else None


def at_main_folder(folder: Path) -> Location:
    """Return the location that has this main folder, which for a submodule is its git directory."""
    is_git_dir = os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")  # noqa: PTH112, PTH113
    return checkout_at(folder) or Location(folder, folder if is_git_dir else None)


def _shared_git_dir(entry: Path) -> Path | None:
    with suppress(OSError):
        if entry.is_file():  # a linked worktree or a submodule
            entry = entry.parent / _read_path(entry).removeprefix("gitdir: ")
        if not (entry / "HEAD").exists():
            return None
        if (entry / "commondir").exists():
            entry = entry / _read_path(entry / "commondir")
        return real_path(entry)
    return None


def _read_path(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).strip()


def folder_keys(folder: Path) -> list[str]:
    """Return keys that identify a folder on this machine, the most reliable first.

    Inode and birth time survive a move, and differ for a new folder at the same path. The path is
    the fallback for file systems that record no birth time.
    """
    by_path = f"path:{os.fsencode(folder).hex()}"
    try:
        status = folder.stat()
    except OSError:
        return [by_path]
    born = getattr(status, "st_birthtime", None) or _linux_birth_time(folder)
    return [f"inode:{status.st_ino}:{born}", by_path] if born else [by_path]


def _linux_birth_time(folder: Path) -> int | None:
    statx = linux_function("statx")  # os.stat does not expose it
    if statx is None:
        return None
    import ctypes

    at_cwd, want_birth, birth_offset = -100, 0x800, 80
    result = ctypes.create_string_buffer(256)
    if statx(at_cwd, os.fsencode(folder), 0, want_birth, result) != 0:
        return None
    if not struct.unpack_from("I", result)[0] & want_birth:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", result, birth_offset)
    return int(seconds * 10**9 + nanoseconds)
