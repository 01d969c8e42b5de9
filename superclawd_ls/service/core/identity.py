"""Deciding which repository a folder belongs to. The folder's name is never used for that."""

import hashlib

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.record import new_id
from superclawd_ls.model.scope import Repository
from superclawd_ls.store.database import NeedsRestoring
from superclawd_ls.store.registry import KnownFolder, Registry
from superclawd_ls.system import git
from superclawd_ls.system.lineage import COMMIT_PREFIX, Lineage, lineage_stamp, read_lineage
from superclawd_ls.system.locations import Location, folder_keys, locate

_WITHOUT_GIT = ":without git"  # its lineage is read once git is there


def identify(registry: Registry, location: Location) -> Repository:
    known = registry.folder(folder_keys(location.main_folder))
    if known is None:
        _refresh_known_folders(registry)
        return _register(registry, location)
    if known.path != location.main_folder or not _is_current(known, location):
        try:
            return _register(registry, location)
        except NeedsRestoring:
            raise
        except StoreError:
            pass  # a full or read-only disk must not stop a read; the next call tries again
    return _repository(registry, known.repository)


def adopt(registry: Registry, foreign: Repository) -> Repository:
    """Return the local entry for a repository that another machine's export names."""
    with registry.write():
        local_id = next(
            filter(None, map(registry.id_by_fingerprint, foreign.fingerprints)), foreign.id
        )
        registry.add(local_id, foreign.name, foreign.fingerprints)
    return _repository(registry, local_id)


def _is_current(known: KnownFolder, location: Location) -> bool:
    stamp = lineage_stamp(location)
    return known.stamp == stamp or (known.stamp == stamp + _WITHOUT_GIT and not git.is_installed())


def _refresh_known_folders(registry: Registry) -> None:
    """Read changed folders again: a new clone's original may have gained a commit or a remote."""
    for known in registry.folders():
        location = locate(known.path)
        is_still_there = known.key in folder_keys(location.main_folder)
        if is_still_there and not _is_current(known, location):
            _register(registry, location)


def _register(registry: Registry, location: Location) -> Repository:
    keys, stamp = folder_keys(location.main_folder), lineage_stamp(location)
    if location.git_dir and not git.is_installed():
        stamp += _WITHOUT_GIT
    _, previous = _last_seen(registry, keys)
    # This runs git, so it comes before the write lock is taken.
    lineage = read_lineage(
        location, previous.fingerprints if previous else ()
    )  # runs git, so no lock yet
    with registry.write():
        known, previous = _last_seen(registry, keys)
        chosen = _choose(registry, lineage, previous)
        registry.add(chosen, lineage.name, lineage.fingerprints)
        if previous and previous.id != chosen and not _has_history(previous):
            registry.merge(previous.id, chosen)
        registry.put_folder(KnownFolder(keys[0], location.main_folder, stamp, chosen), known)
    return _repository(registry, chosen)


def _last_seen(registry: Registry, keys: list[str]) -> tuple[KnownFolder | None, Repository | None]:
    known = registry.folder(keys)
    return known, _repository(registry, known.repository) if known else None


def _choose(registry: Registry, lineage: Lineage, previous: Repository | None) -> str:
    if by_commit := registry.id_by_fingerprint(lineage.first_commit):
        return by_commit
    if previous and _has_history(previous):
        return previous.id  # a rewritten history or a changed remote
    if by_remote := registry.id_by_fingerprint(lineage.remote):
        return by_remote
    if previous:
        return previous.id
    if lineage.first_commit:
        return hashlib.sha256(lineage.first_commit.encode()).hexdigest()[:12]
    return new_id()


def _has_history(repository: Repository) -> bool:
    return any(fingerprint.startswith(COMMIT_PREFIX) for fingerprint in repository.fingerprints)


def _repository(registry: Registry, repository_id: str) -> Repository:
    repository = registry.repository(repository_id)
    assert repository is not None  # held by a foreign key
    return repository
