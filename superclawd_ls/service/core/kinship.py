"""The rules for which clones are one repository.

A first commit in common is not enough, as every project begun from a starter has the starter's.
"""

from collections.abc import Iterable, Sequence

from superclawd_ls.model.scope import COMMIT, REMOTE, SECONDARY, Remotes, Repository, of_kind
from superclawd_ls.store.registry import KnownFolder, Registry
from superclawd_ls.system.lineage import Lineage, folder_keys
from superclawd_ls.system.remote_addresses import address_fingerprint


def stored_remotes(folder: KnownFolder) -> Remotes:
    return folder.remotes or Remotes()


def existing(folders: Iterable[KnownFolder]) -> list[KnownFolder]:
    """Return the folders that are still where they were last seen."""
    return [each for each in folders if each.path.exists() and each.key in folder_keys(each.path)]


def strangers(folder: KnownFolder, siblings: Sequence[KnownFolder]) -> list[KnownFolder]:
    """Return the siblings that have an origin, and no remote in common with the folder."""
    own = first_source(folder, siblings)
    sources = ((each, first_source(each, [folder, *siblings])) for each in siblings)
    return [
        sibling
        for sibling, source in sources
        if source.id != own.id and source.origin
        if not _have_remote_in_common(stored_remotes(own), stored_remotes(source))
    ]


def mixed(registry: Registry, repository_id: str) -> tuple[KnownFolder, KnownFolder] | None:
    """Return two checkouts of different projects that 0.1.0 took for this one repository."""
    members = registry.folders_of(repository_id)
    if len(members) < 2 or not any(each.basis == "inherited" for each in members):
        return None
    members = existing(members)
    pairs = (
        (folder, other)
        for folder in members
        if folder.basis == "inherited" and first_source(folder, members).origin
        for other in strangers(folder, members)
    )
    return next(pairs, None)


def first_source(folder: KnownFolder, among: Sequence[KnownFolder]) -> KnownFolder:
    """Follow a clone of a local clone back to the first one, whose remotes count for them all."""
    by_address = {address_fingerprint(str(each.path)): each for each in among}
    while source := by_address.pop(folder.origin or "", None):
        folder = source
    return folder


def by_origin(registry: Registry, lineage: Lineage) -> Repository | None:
    """Return the repository that has the same origin, or whose checkout is the origin."""
    source = lineage.source and registry.folder(folder_keys(lineage.source.main_folder))
    if source:
        return registry.repository(source.repository)
    by_address = registry.with_fingerprint(lineage.remotes.origin)
    return next(iter(by_address or registry.with_fingerprint(lineage.origin_as_written)), None)


def by_fork(registry: Registry, lineage: Lineage, folder: KnownFolder) -> Repository | None:
    """Return the only other repository that this clone is a fork of, or that is its fork."""
    found = []
    for repository in registry.with_fingerprint(lineage.first_commit):
        members = registry.folders_of(repository.id)
        is_upstream = not set(lineage.remotes.others).isdisjoint(repository.fingerprints)
        is_fork = any(lineage.remotes.origin in stored_remotes(each).others for each in members)
        is_other = repository.id != folder.repository
        if is_other and (is_upstream or is_fork) and not strangers(folder, existing(members)):
            found.append(repository)
    return found[0] if len(found) == 1 else None


def has_history(repository: Repository) -> bool:
    return bool(of_kind(COMMIT, repository.fingerprints))


def ever_had_remote(repository: Repository) -> bool:
    return any(each.startswith((REMOTE, SECONDARY)) for each in repository.fingerprints)


def _have_remote_in_common(one: Remotes, other: Remotes) -> bool:
    """Return whether one's origin is a remote of the other.

    Any shared remote would not do, as two projects may both keep their starter's.
    """
    return any(
        a.origin is not None and a.origin in (b.origin, *b.others)
        for a, b in ((one, other), (other, one))
    )
