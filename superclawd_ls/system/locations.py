"""Finds the checkout that holds a path, without running git."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.errors import InvalidInput

HEAD_FILES = ("HEAD", "logs/HEAD", "reftable/tables.list")  # one changes whenever HEAD moves


class Location(NamedTuple):
    root: Path
    git_dir: Path | None = None  # the one that all worktrees share; None for a plain folder
    first_workspace: Path | None = None  # for a Jujutsu workspace that git does not know

    @property
    def clone(self) -> "Location":
        """The location that identifies the repository: for a Jujutsu workspace, the first one."""
        return self if self.git_dir else at_main_folder(self.first_workspace or self.root)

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
    """Return the path without links, and spelt as on disk where the disk ignores case."""
    try:
        real = os.path.realpath(path)
        return Path(real if os.name == "nt" else _as_on_disk(real))  # realpath does it on Windows
    except ValueError:
        raise InvalidInput(f"{str(path)!r} is not a valid path") from None


def _as_on_disk(path: str) -> str:
    folder = ""
    for name in path.split("/")[1:]:
        other_case = name.swapcase()
        if other_case != name and os.access(f"{folder}/{other_case}", os.F_OK):
            name = _entry_named(folder or "/", name)
        folder = f"{folder}/{name}"
    return folder


def _entry_named(folder: str, name: str) -> str:
    """Return the name of the folder's entry that `name` opens."""
    with suppress(OSError):  # there is none, or the folder cannot be listed
        os.lstat(f"{folder}/{name}")
        names = _listing(folder, os.stat(folder).st_mtime_ns)  # noqa: PTH116
        if name not in names:
            return next((each for each in names if each.casefold() == name.casefold()), name)
    return name


@lru_cache(maxsize=256)
def _listing(folder: str, _modified: int) -> frozenset[str]:
    return frozenset(os.listdir(folder))  # noqa: PTH208


def locate(path: Path, fallback: Path | None = None) -> Location:
    """Return the git checkout or Jujutsu workspace that holds `path`.

    Outside git, locate `fallback` instead, or without one treat `path` as a plain folder.
    """
    path = real_path(path)
    for folder in (path, *path.parents):
        if git_dir := _shared_git_dir(folder / ".git"):
            return Location(folder, git_dir)
        if first := _first_workspace(folder):
            return Location(folder, None, first)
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


def own_git_dir(root: Path) -> Path:
    """Return the folder that holds a git checkout's own HEAD."""
    entry = root / ".git"
    return root / _read_path(entry).removeprefix("gitdir: ") if entry.is_file() else entry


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


def _first_workspace(folder: Path) -> Path | None:
    """Return the Jujutsu workspace that holds this one's store, or None if it is no workspace."""
    store = folder / ".jj" / "repo"
    with suppress(OSError):
        if store.is_file():
            store = real_path(store.parent / _read_path(store))
        return store.parent.parent if store.is_dir() else None
    return None


def _read_path(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).strip()


def key_of_checkout(root: Path) -> str:
    """Return a checkout's path as the store keeps it: escaped, as a path need not be Unicode."""
    return ascii(str(root))


def root_of_checkout(key: str) -> Path:
    """Return the path that `key_of_checkout` escaped."""
    return Path(key[1:-1].encode().decode("unicode_escape"))
