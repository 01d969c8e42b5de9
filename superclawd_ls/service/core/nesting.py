"""Which folder a path belongs to outside git, and which repositories lie inside or around one."""

from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.store.registry import KnownFolder
from superclawd_ls.system import nested_checkouts
from superclawd_ls.system.lineage import folder_keys
from superclawd_ls.system.locations import (
    Location,
    at_main_folder,
    checkout_at,
    locate,
    real_path,
)
from superclawd_ls.system.logs import best_effort

_NEW_AT_ONCE = 20  # reading a new checkout runs git, so the rest wait for the next call


def find_location(runtime: Runtime, path: Path, fallback: Path | None = None) -> Location:
    """Return the checkout that holds `path`, or outside git the nearest folder that is in use.

    With neither, do the same for `fallback`, or without one treat `path` as a plain folder.
    """
    location = locate(path)
    if location.git_dir:
        return location
    path = real_path(path)
    for folder in (path, *path.parents):
        if folder == location.root and location.first_workspace:
            return location
        if folder != path and nested_checkouts.holds_unrelated_projects(folder):
            break
        known = runtime.registry.folder(folder_keys(folder))
        if known and _is_in_use(runtime, known):
            return Location(folder)
    if fallback is None or location.first_workspace:
        return location
    return find_location(runtime, fallback)


def inner_locations(runtime: Runtime, location: Location) -> Iterator[Location]:
    """Yield a folder's submodules, the checkouts directly under it, and known plain subfolders."""
    registry, root = runtime.registry, location.root
    found = nested_checkouts.submodules(root) if location.git_dir else []
    below = registry.folders_under(root)
    if (below or not location.git_dir) and not nested_checkouts.is_home_or_wider(root):
        if location.git_dir:
            found += filter(None, (checkout_at(f.path) for f in below if f.path.parent == root))
        else:
            found += nested_checkouts.directly_under(root)
            plain = (each.path for each in below if each.path.is_dir())
            folders = map(at_main_folder, plain)
            found += (at for at in folders if not (at.git_dir or locate(at.root).git_dir))
    new = 0
    # Of several checkouts of one repository the first is used, so worktrees come last.
    for each in sorted(
        set(found) - {location}, key=lambda at: (at.root != at.main_folder, at.root)
    ):
        is_new = registry.folder(folder_keys(each.clone.main_folder)) is None
        new += is_new
        if not is_new or new <= _NEW_AT_ONCE:
            yield each


def _is_in_use(runtime: Runtime, folder: KnownFolder) -> bool:
    """Return whether it has memories or settings: any command makes a folder known."""
    with best_effort("see whether a folder has memories", SuperclawdError):
        if runtime.settings_file.of_repository(folder.repository):
            return True
        profile = runtime.profile(runtime.settings_file.load(folder.repository).profile)
        return profile.until_changed(
            ("has memories", folder.repository),
            lambda: bool(profile.store.memories.keys_of_repository(folder.repository)),
        )
    return False
