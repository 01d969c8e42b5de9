"""Deciding which repository a folder belongs to. The folder's name is never used for that."""

from collections.abc import Iterable
from typing import NamedTuple

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.record import new_id
from superclawd_ls.model.scope import REMOTE, Repository, of_kind
from superclawd_ls.service.core import kinship
from superclawd_ls.service.core.fingerprints import unused_id
from superclawd_ls.service.core.kinship import existing, stored_remotes, strangers
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.store.database import NeedsRestoring
from superclawd_ls.store.registry import KnownFolder, Registry
from superclawd_ls.system import git
from superclawd_ls.system.lineage import (
    Lineage,
    as_secondary,
    folder_keys,
    head_commit,
    lineage_stamp,
    read_lineage,
)
from superclawd_ls.system.locations import Location, at_main_folder
from superclawd_ls.system.logs import best_effort

# Added to the stamp of a folder whose lineage is not known yet.
_WITHOUT_GIT = ":without git"
_NO_COMMIT = ":no commit"


class Identity(NamedTuple):
    repository: Repository
    clone: str  # the id of the clone or plain folder, which all its worktrees have


def identify(runtime: Runtime, location: Location) -> Identity:
    """Return what the folder is. Raise `GitError` if that is not known, and git cannot read it."""
    registry, location = runtime.registry, location.clone
    known = registry.folder(folder_keys(location.main_folder))
    if known is None or not _is_current(known, location):
        try:
            known = _Registration(runtime).register(location)
        except NeedsRestoring:
            raise
        except (StoreError, git.GitError):
            # A full disk or a failing git must not stop a read. The next call tries again.
            if known is None or (location.git_dir and _is_unidentified(registry, known)):
                raise
    return Identity(require_repository(registry, known.repository), known.id)


def refresh(runtime: Runtime, folders: Iterable[KnownFolder]) -> None:
    """Read again those of these folders whose remotes or history may have changed."""
    _Registration(runtime).refresh(folders)


def require_repository(registry: Registry, repository_id: str) -> Repository:
    repository = registry.repository(repository_id)
    assert repository is not None  # held by a foreign key
    return repository


def start_repository(runtime: Runtime, lineage: Lineage, parted_from: str | None) -> str:
    """Register a new repository, with the settings of the one that it parts from."""
    registry = runtime.registry
    started = unused_id(registry, lineage.fingerprints) if lineage.first_commit else new_id()
    registry.add(started, lineage.name, lineage.fingerprints)
    if parted_from:
        for key, value in runtime.settings_file.of_repository(parted_from).items():
            runtime.settings_file.write(key, value, started)
    return started


def _is_current(known: KnownFolder, location: Location) -> bool:
    stamp = lineage_stamp(location)
    is_same = known.stamp == stamp or (
        known.stamp == stamp + _WITHOUT_GIT and not git.is_installed()
    )
    return is_same and known.path == location.main_folder


def _is_unidentified(registry: Registry, known: KnownFolder) -> bool:
    """Return whether 0.1.0 registered the folder while git refused to read it."""
    return known.remotes is None and not require_repository(registry, known.repository).fingerprints


class _Registration:
    """One pass over new and changed folders, in which each is read at most once."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._registry = runtime.registry
        self._visited: set[str] = set()

    def refresh(self, folders: Iterable[KnownFolder]) -> None:
        for known in existing(folders):
            self._visit(at_main_folder(known.path))

    def _visit(self, location: Location) -> None:
        keys = folder_keys(location.main_folder)
        known = self._registry.folder(keys)
        with best_effort("read another checkout", git.GitError, OSError):
            if keys[0] not in self._visited and not (known and _is_current(known, location)):
                self.register(location)

    def register(self, location: Location) -> KnownFolder:
        registry, keys = self._registry, folder_keys(location.main_folder)
        self._visited.add(keys[0])
        stamp, known = lineage_stamp(location), registry.folder(keys)
        earlier = require_repository(registry, known.repository).fingerprints if known else ()
        # All that runs git comes before the write lock is taken.
        lineage = read_lineage(location, earlier)
        if location.git_dir and not git.is_installed():
            stamp += _WITHOUT_GIT
            lineage = lineage._replace(remotes=stored_remotes(known)) if known else lineage
        elif location.git_dir and not (lineage.first_commit or head_commit(location.root)):
            stamp += _NO_COMMIT
        read = KnownFolder(keys[0], location.main_folder, stamp, "", new_id(), lineage.remotes)
        if known and known == _as_read(known, read):
            return known
        if lineage.source:
            self._visit(lineage.source)
        if location.git_dir and (known is None or known.remotes != lineage.remotes):
            self.refresh(self._possible_kin(lineage, known))
        original = self._original_of_copy(location, lineage)
        with registry.write():
            if known := registry.folder(keys):
                folder = self._changed(known, read, lineage, original)
            else:
                found = self._by_remotes(lineage, read) or original
                chosen = found.id if found else start_repository(self._runtime, lineage, None)
                folder = read._replace(repository=chosen)
            registry.add(folder.repository, lineage.name, lineage.fingerprints)
            registry.put_folder(folder)
            if known and known.remotes != folder.remotes:
                self._retire_origins(known, folder)
        return folder

    def _possible_kin(self, lineage: Lineage, known: KnownFolder | None) -> list[KnownFolder]:
        """Return the folders to read first: one may have gained a commit or changed a remote."""
        registry = self._registry
        kin = registry.with_fingerprint(*lineage.fingerprints, lineage.origin_as_written)
        ids = {known and known.repository, *(repository.id for repository in kin)}

        def may_be_original(folder: KnownFolder) -> bool:
            repository = require_repository(registry, folder.repository)
            return not (lineage.first_commit and kinship.has_history(repository))

        return [
            folder
            for folder in registry.folders()
            if folder.repository in ids or (known is None and may_be_original(folder))
        ]

    def _by_remotes(self, lineage: Lineage, folder: KnownFolder) -> Repository | None:
        registry = self._registry
        return kinship.by_origin(registry, lineage) or kinship.by_fork(registry, lineage, folder)

    def _original_of_copy(self, location: Location, lineage: Lineage) -> Repository | None:
        """Return the repository that this clone is a copy of, if exactly one fits.

        One with the same first commit and no remote fits if its checkouts are gone, or if this copy
        has no remote either and is at the same commit. So does one in a 0.1.0 store from another
        machine, where its local origin had another path.
        """
        found = []
        for repository in self._registry.with_fingerprint(lineage.first_commit):
            present = existing(self._registry.folders_of(repository.id))
            if kinship.ever_had_remote(repository):
                is_unread = self._registry.is_unread(repository.id)
                fits = is_unread and not present and not lineage.is_hosted
            elif present and not lineage.remotes.origin:
                fits = head_commit(location.root) in self._heads(present, location)
            else:
                fits = not present
            if fits:
                found.append(repository)
        return found[0] if len(found) == 1 else None

    def _heads(self, folders: Iterable[KnownFolder], apart_from: Location) -> set[str | None]:
        heads = set()
        for folder in folders:
            if folder.path != apart_from.main_folder:
                with best_effort("read another checkout", git.GitError):
                    heads.add(head_commit(folder.path))
        return heads

    def _changed(
        self, known: KnownFolder, read: KnownFolder, lineage: Lineage, original: Repository | None
    ) -> KnownFolder:
        """Return a known folder as it is now, in the repository that it now belongs to."""
        previous = require_repository(self._registry, known.repository)
        folder = _as_read(known, read)
        has_new_origin = _has_new_origin(known, lineage, previous)
        if has_new_origin:
            folder = folder._replace(basis="found")
        if folder.basis == "chosen":
            return folder
        members = existing(self._registry.folders_of(previous.id))
        siblings = [each for each in members if each.id != known.id]
        target = self._target(known, folder, lineage, has_new_origin)
        if not kinship.has_history(previous):
            target = target or original
        elif target and lineage.first_commit and lineage.first_commit not in previous.fingerprints:
            return folder._replace(repository=target.id)  # it was reset to that repository
        if target and target.id == previous.id:
            return folder
        if _has_diverged(known, folder, siblings, has_new_origin):
            if not has_new_origin:
                origin = of_kind(REMOTE, lineage.fingerprints)
                self._registry.remove_fingerprints(previous.id, origin)
            new = target.id if target else start_repository(self._runtime, lineage, previous.id)
            return folder._replace(repository=new, parted_from=previous.id)
        if target and (merged := self._merge(previous, target)):
            left = None if folder.parted_from in (previous.id, target.id) else folder.parted_from
            return folder._replace(repository=merged, parted_from=left)
        return folder

    def _target(
        self, known: KnownFolder, folder: KnownFolder, lineage: Lineage, has_new_origin: bool
    ) -> Repository | None:
        """Return the repository that a change of remotes or of history points to."""
        registry, commit = self._registry, lineage.first_commit
        previous = require_repository(registry, known.repository)
        if not kinship.has_history(previous):
            return self._by_remotes(lineage, folder)
        if has_new_origin:
            target = self._by_remotes(lineage, folder)
        elif stored_remotes(folder).upstream not in (None, stored_remotes(known).upstream):
            target = kinship.by_fork(registry, lineage, folder)
        elif commit not in previous.fingerprints:
            target = kinship.by_origin(registry, lineage)
        else:
            return None
        if target and commit and kinship.has_history(target) and commit not in target.fingerprints:
            return None  # the remote of another history
        return target

    def _merge(self, previous: Repository, target: Repository) -> str | None:
        """Make two repositories one and return its id, unless that would undo a person's choice."""
        # After a move, the clones that were updated first come back to the repository they left.
        if any(f.parted_from == previous.id for f in self._registry.folders_of(target.id)):
            previous, target = target, previous
        runtime, settings = self._runtime, self._runtime.settings_file
        store = runtime.profile(settings.load(previous.id).profile).store
        channel = store.channels.find("repo", previous.id)
        if (
            (channel and channel.enabled)
            or previous.workspace not in (None, target.workspace)
            or settings.of_repository(previous.id) not in ({}, settings.of_repository(target.id))
        ):
            return None
        self._registry.merge(previous.id, target.id)
        return target.id

    def _retire_origins(self, known: KnownFolder, folder: KnownFolder) -> None:
        """Stop knowing a repository by an origin that its checkouts no longer have.

        Otherwise the next clone of a starter would be taken for the project that began from it.
        """
        registry = self._registry
        members = registry.folders_of(folder.repository)
        present = existing(members)
        if known.remotes is None:
            if len(present) < len(members):
                return  # the origin may be that of a checkout which is gone
        elif known.remotes.origin in (None, folder.origin):
            return
        if any(each.remotes is None for each in present):
            return
        repository = require_repository(registry, folder.repository)
        held = {each.origin for each in present}
        former = of_kind(REMOTE, repository.fingerprints) - held
        registry.remove_fingerprints(repository.id, former)
        registry.add(repository.id, repository.name, map(as_secondary, former))


def _as_read(known: KnownFolder, read: KnownFolder) -> KnownFolder:
    return known._replace(key=read.key, path=read.path, stamp=read.stamp, remotes=read.remotes)


def _has_new_origin(known: KnownFolder, lineage: Lineage, previous: Repository) -> bool:
    origin = lineage.remotes.origin
    if known.remotes is not None:
        return origin != known.remotes.origin
    return bool(origin) and {origin, lineage.origin_as_written}.isdisjoint(previous.fingerprints)


def _has_diverged(
    known: KnownFolder, folder: KnownFolder, siblings: list[KnownFolder], has_new_origin: bool
) -> bool:
    """Return whether a change of remotes has parted the folder from another checkout."""
    apart = strangers(folder, siblings)
    if not has_new_origin:
        origin = folder.origin
        if known.remotes is None or any(each.origin == origin for each in siblings):
            return False
        return not set(apart) <= set(strangers(known, siblings))
    source = kinship.first_source(known, siblings)
    keeps_source = kinship.first_source(folder, siblings) == source
    has_left_source = source != known and not keeps_source and not source.origin
    return bool(apart) or has_left_source
