"""Finds the checkouts inside and around a folder, without running git."""

import os
import re
from contextlib import suppress
from pathlib import Path

from superclawd_ls.system.locations import Location, checkout_at, locate, real_path

_SUBMODULE_PATH = re.compile(rb'(?im)^[ \t]*path[ \t]*=[ \t]*(?:"([^"\r\n]+)"|([^#;\r\n]+))')
_CATCH_ALL_FOLDERS = ("Desktop", "Documents", "Downloads")


def submodules(root: Path) -> list[Location]:
    """Return the submodules that are checked out, with their own submodules."""
    found = filter(None, map(checkout_at, _submodule_folders(root)))
    return [each for direct in found for each in (direct, *submodules(direct.root))]


def superprojects(location: Location) -> list[Location]:
    """Return the checkouts that this one is a submodule of, the nearest first."""
    if location.git_dir is None or not any(map(_lists_submodules, location.root.parents)):
        return []
    around = locate(location.root.parent)
    if around.git_dir and location.root in _submodule_folders(around.root):
        return [around, *superprojects(around)]
    return []


def directly_under(folder: Path) -> list[Location]:
    """Return the checkouts directly under a folder, other than hidden ones and links."""
    with suppress(OSError), os.scandir(folder) as entries:  # it may be gone, or closed to us
        names = [each.name for each in entries if each.is_dir(follow_symlinks=False)]
        found = (checkout_at(folder / name) for name in names if not name.startswith("."))
        return list(filter(None, found))
    return []


def is_home_or_wider(folder: Path) -> bool:
    """Return whether it is the home folder, one above that, or the system's temporary folder."""
    temporary = filter(None, ("/tmp", "/var/tmp", *map(os.environ.get, ("TMPDIR", "TEMP"))))
    is_temporary = any(folder == Path(os.path.realpath(each)) for each in temporary)
    return is_temporary or folder == folder.parent or _home().is_relative_to(folder)


def holds_unrelated_projects(folder: Path) -> bool:
    is_catch_all = folder.name in _CATCH_ALL_FOLDERS and folder.parent == _home()
    return is_catch_all or is_home_or_wider(folder)


def _home() -> Path:
    return real_path(Path(os.path.expanduser("~")))  # noqa: PTH111  Path.home raises without one


def _lists_submodules(folder: Path) -> bool:
    return os.path.isfile(f"{folder}{os.sep}.gitmodules")  # noqa: PTH113  it runs for each request


def _submodule_folders(root: Path) -> list[Path]:
    if not _lists_submodules(root):
        return []
    with suppress(OSError, ValueError):  # git could not use such a file either
        paths = _SUBMODULE_PATH.findall((root / ".gitmodules").read_bytes())
        folders = (os.path.realpath(root / os.fsdecode(q or bare.strip())) for q, bare in paths)
        return [each for each in map(Path, dict.fromkeys(folders)) if root in each.parents]
    return []
