"""Showing which checkouts are one repository, and joining or parting them on a person's word."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import InvalidInput, NotFound, Refused
from superclawd_ls.model.memory import STATES, Memory
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Repository, Scope
from superclawd_ls.service.core import kinship
from superclawd_ls.service.core.handover import hand_over, move_memories
from superclawd_ls.service.core.identity import identify, refresh, start_repository
from superclawd_ls.service.core.identity_advice import (
    identity_warnings,
    own_folder,
    relatives_of,
    shown_path,
)
from superclawd_ls.service.core.kinship import existing
from superclawd_ls.service.core.lookup import find_within
from superclawd_ls.service.core.nesting import find_location
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.agreements import claim_unknown
from superclawd_ls.store.registry import KnownFolder
from superclawd_ls.system import git
from superclawd_ls.system.lineage import read_lineage, url_fingerprint


class Relative(Struct, frozen=True):
    """Another repository that has the same first commit."""

    id: str
    name: str
    checkouts: list[str]


class Membership(Struct, frozen=True):
    id: str
    name: str
    checkouts: list[str]
    relatives: list[Relative]
    warnings: list[str]


class Joined(Struct, frozen=True):
    id: str
    name: str
    stopped_sharing: bool


class Parting(Struct, frozen=True):
    checkouts: list[str]  # those that leave
    memories: list[Memory]  # those that go with them
    unattributed: int  # those that stay, though nothing says where they were saved


class PartingPlan(Struct, frozen=True):
    preview: Parting
    folders: list[KnownFolder]
    keys: list[int]


def membership(session: Session) -> Membership:
    warnings = identity_warnings(session)
    relatives = [Relative(r.id, r.name, _checkouts(session, r.id)) for r in relatives_of(session)]
    own = session.repository
    return Membership(own.id, own.name, _checkouts(session, own.id), relatives, warnings)


def find_repository(session: Session, named: str, directory: Path) -> Repository:
    """Return the repository that has this id, or a checkout at this path."""
    registry, path = session.runtime.registry, directory / Path(named).expanduser()
    if path.is_dir():
        return identify(session.runtime, find_location(session.runtime, path)).repository
    if found := named.isalnum() and registry.repository(registry.successor(named)):
        return found
    raise NotFound(f"{named[:200]!r} is neither a folder nor a repository's id")


def join(session: Session, target: Repository) -> Joined:
    """Merge the session's repository into `target`, whose settings and sharing then apply."""
    require_person(session.actor, "join repositories")
    runtime, own, store = session.runtime, session.repository, session.store
    registry, channels = runtime.registry, store.channels
    if (profile := runtime.settings_file.load(target.id).profile) != session.profile.name:
        raise Refused(
            f"{target.name} uses the profile {profile}, so this repository's memories would be "
            "out of sight; export them, switch this repository to that profile, and import them"
        )
    if own.workspace not in (None, target.workspace):
        raise Refused(f"{target.name} is not in this repository's workspace; leave that first")
    channel = channels.find("repo", own.id) if own.id != target.id else None
    with registry.write():
        if own.id != target.id:
            registry.merge(own.id, target.id)
        for folder in registry.folders_of(target.id):
            registry.put_folder(folder._replace(basis="chosen"))
    with store.write():
        if channel:
            channels.update(channel, enabled=False)
        hand_over(registry, session.profile, target.id)
        session.store.notify_servers()
    return Joined(target.id, target.name, bool(channel and channel.enabled))


def plan_parting(session: Session, ids: Sequence[str]) -> PartingPlan:
    """Return what would leave the repository with this checkout, with the memories `ids` too.

    A checkout that is already on its own can still take memories from the repository that it left.
    """
    require_person(session.actor, "part a checkout from its repository")
    registry, store = session.runtime.registry, session.store
    refresh(session.runtime, registry.folders_of(session.repository.id))
    folder = own_folder(session)
    leaving, staying = _sides(folder, existing(registry.folders_of(folder.repository)))
    source = folder.repository if staying else folder.parted_from
    if source is None and ids:
        raise InvalidInput("this checkout has left no repository to take memories from")
    scope = Scope(repo=source or "", states=STATES, every_agent=True)
    taken = {record.key: record for record in (find_within(session, scope, i) for i in ids)}
    unknown: list[Record] = []
    if staying:
        _require_sharing_stays(session, leaving, staying)
        saved_in, stream = store.saved_in, store.memories.stream(scope)
        own = [key for each in leaving for key in saved_in.unshared(each.id, folder.repository)]
        unknown = [record for record in stream if record.repo and not saved_in.clone_of(record.key)]
        found = [r for r in unknown if _is_only_about(session, r, staying)]
        taken |= {record.key: record for record in (*store.memories.by_keys(own), *found)}
    records = [record for record in taken.values() if record.repo]
    preview = Parting(
        [shown_path(each.path) for each in leaving],
        present(session, records),
        sum(record.key not in taken for record in unknown),
    )
    return PartingPlan(preview, leaving if staying else [], [record.key for record in records])


def part(session: Session, plan: PartingPlan) -> Parting:
    runtime, old = session.runtime, session.repository.id
    registry, new = runtime.registry, old
    lineage = read_lineage(session.location.clone, session.repository.fingerprints)
    with registry.write():
        if plan.folders:
            leaving = {each.id for each in plan.folders}
            staying = (f for f in existing(registry.folders_of(old)) if f.id not in leaving)
            if lineage.remotes.origin not in {each.origin for each in staying}:
                origins = (lineage.remotes.origin, lineage.origin_as_written)
                registry.remove_fingerprints(old, filter(None, origins))
            new = start_repository(runtime, lineage, old)
        for folder in plan.folders:
            registry.put_folder(folder._replace(repository=new, parted_from=old, basis="chosen"))
        registry.put_folder(own_folder(session)._replace(basis="chosen"))
    with session.store.write():
        move_memories(session.store, plan.keys, new)
        claim_unknown(session, plan.keys)
        for key in plan.keys:
            session.store.saved_in.put(key, session.clone)
        session.store.notify_servers()
    return plan.preview


def _sides(
    folder: KnownFolder, members: list[KnownFolder]
) -> tuple[list[KnownFolder], list[KnownFolder]]:
    """Return the checkouts that leave and those that stay. Those of one origin go together."""

    def origin(member: KnownFolder) -> str | None:
        return kinship.first_source(member, members).origin

    leaving = [each for each in members if origin(folder) and origin(each) == origin(folder)]
    if len(leaving) in (0, len(members)):
        leaving = [folder]
    return leaving, [each for each in members if each not in leaving]


def _require_sharing_stays(
    session: Session, leaving: list[KnownFolder], staying: list[KnownFolder]
) -> None:
    """Raise if the repository shares with the origin of the checkouts that would leave it."""
    channel = session.store.channels.find("repo", session.repository.id)
    if channel is None or not git.is_installed():
        return
    remote = url_fingerprint(session.location.clone.root, channel.url)
    is_ours = any(each.origin == remote for each in leaving)
    if is_ours and not any(each.origin == remote for each in staying):
        raise Refused(
            "the memories are shared with this checkout's origin, so it is the one to stay; "
            f"run this in {shown_path(staying[0].path)}"
        )


def _is_only_about(session: Session, record: Record, others: list[KnownFolder]) -> bool:
    """Return whether the user's own memory is anchored to code that only this checkout has."""
    pins = [pin for pin in record.pins if pin.path]
    if not pins or not session.has_written(record):
        return False

    def states(root: Path) -> set[str]:
        return {each.anchor.state for each in session.runtime.checkout(root).locate(pins)}

    absent = {"lost", "elsewhere"}
    return states(session.location.root).isdisjoint(absent) and all(
        states(each.path) <= absent for each in others
    )


def _checkouts(session: Session, repository_id: str) -> list[str]:
    folders = existing(session.runtime.registry.folders_of(repository_id))
    return sorted(shown_path(each.path) for each in folders)
