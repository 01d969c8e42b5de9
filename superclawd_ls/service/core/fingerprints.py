"""Recognising the repository that an export or a shared file names by its fingerprints."""

from collections.abc import Sequence

from superclawd_ls.model.record import derived_id, new_id
from superclawd_ls.model.scope import COMMIT, REMOTE, SECONDARY, Repository, of_kind
from superclawd_ls.store.registry import Registry
from superclawd_ls.system.lineage import as_secondary


def recognise(registry: Registry, fingerprints: Sequence[str], here: str) -> str | None:
    """Return the id of the repository with these fingerprints. Of several, `here` is preferred."""
    commits, remotes = of_kind(COMMIT, fingerprints), of_kind(REMOTE, fingerprints)
    # Any other kind, such as a plain folder's id, names one repository.
    exact = set(fingerprints) - commits - of_kind(SECONDARY, fingerprints)
    if found := [each.id for each in registry.with_fingerprint(*exact)]:
        return here if here in found else found[0]
    kin = registry.with_fingerprint(*commits)
    if remotes:
        kin = [each for each in kin if _is_fork_or_moved(each.fingerprints, fingerprints)]
    elif len(kin) > 1:
        kin = [each for each in kin if not of_kind(REMOTE, each.fingerprints)][:1]
    return kin[0].id if len(kin) == 1 else None


def register_unknown(registry: Registry, name: str, fingerprints: Sequence[str]) -> str:
    """Register a repository that a shared file names, and return its id.

    Only one origin is kept, as a file must not be able to declare two repositories the same.
    """
    kinds = (of_kind(COMMIT, fingerprints), of_kind(REMOTE, fingerprints))
    kept = [min(kind) for kind in kinds if kind] or [fingerprints[0]]
    with registry.write():
        repository_id = unused_id(registry, kept)
        registry.add(repository_id, name, kept)
    return repository_id


def adopt(registry: Registry, foreign: Repository, here: str) -> Repository:
    """Return the local entry for a repository that an export names, registering it if need be."""
    with registry.write():
        local_id = _same_id(registry, foreign) or recognise(registry, foreign.fingerprints, here)
        if local_id is None:
            is_taken = registry.repository(foreign.id) is not None
            local_id = unused_id(registry, foreign.fingerprints) if is_taken else foreign.id
            registry.add(local_id, foreign.name, foreign.fingerprints)
    adopted = registry.repository(local_id)
    assert adopted is not None
    return adopted


def unused_id(registry: Registry, fingerprints: Sequence[str]) -> str:
    """Return an id for a new repository, if possible the one that it gets on any machine."""
    seeds = [*fingerprints[:1], " ".join(fingerprints[:2])]
    ids = map(derived_id, seeds)
    return next((each for each in ids if registry.repository(each) is None), new_id())


def _same_id(registry: Registry, foreign: Repository) -> str | None:
    """Return the repository with the export's id, unless another project took that id here."""
    local = registry.repository(registry.successor(foreign.id))
    if local is None:
        return None
    ours, theirs = of_kind(REMOTE, local.fingerprints), of_kind(REMOTE, foreign.fingerprints)
    return local.id if ours & theirs or not theirs else None


def _is_fork_or_moved(one: Sequence[str], other: Sequence[str]) -> bool:
    return any(
        as_secondary(origin) in b
        for a, b in ((one, other), (other, one))
        for origin in of_kind(REMOTE, a)
    )
