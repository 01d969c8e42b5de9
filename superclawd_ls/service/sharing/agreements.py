"""Which clones a person has agreed to send from, on each channel.

A repository's id is no proof, as it may join a private fork to its upstream. What counts is the
clone, and the remotes that it had.
"""

from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from superclawd_ls.model.clones import UNKNOWN_CLONE, Clone
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import REMOTE, SECONDARY
from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.clones import clone_here, read_clone
from superclawd_ls.service.core.kinship import existing
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.routes import is_on, memories_for
from superclawd_ls.sharing.clone_remotes import remotes_of
from superclawd_ls.store.clearances import Agreements, UnsentWrites
from superclawd_ls.store.guard_copies import GuardCopies
from superclawd_ls.system.locations import at_main_folder
from superclawd_ls.system.remote_addresses import address_fingerprint


def note_write(session: Session, record: Record, *, is_chosen: bool = False) -> None:
    """Record that a memory was written in this clone.

    With `is_chosen`, a person has chosen it for this clone, so earlier clones no longer count.
    """
    writes = UnsentWrites(session.store)
    if is_chosen:
        writes.put(record.key, [clone_here(session)])
    elif record.tier != "private":
        is_foreign = record.repo != session.repository.id and record.workspace is None
        writes.add(record.key, UNKNOWN_CLONE if is_foreign else clone_here(session))


def claim_unknown(session: Session, keys: Iterable[int]) -> None:
    """Record this clone for memories that 0.1.0 wrote, once a person has said that they are its."""
    writes, here = UnsentWrites(session.store), clone_here(session)
    for key in keys:
        writes.put(key, [here if each == UNKNOWN_CLONE else each for each in writes.of(key)])


class AgreedClones:
    """Answers whether a channel was agreed for a clone."""

    def __init__(self, session: Session, channel: Channel) -> None:
        self._session = session
        self._channel = channel
        self._answers: dict[Clone, bool] = {}

    @cached_property
    def here(self) -> Clone:
        return clone_here(self._session)

    @cached_property
    def address(self) -> str:
        return remotes_of(self._session.location).address(self._channel.url)

    @cached_property
    def is_inherited(self) -> bool:
        """Whether the channel is from 0.1.0, and can only have been agreed for this project."""
        session, channel = self._session, self._channel
        if not channel.predates_agreements or self.here == UNKNOWN_CLONE:
            return False
        if Agreements(session.store).has_repository(channel, session.repository.id):
            return False
        return self.address not in self.here.remotes[1:] and not _may_be_mixed(session, self.here)

    def cover(self, clone: Clone) -> bool:
        """Return whether the clone was agreed as it was, and has not been pointed elsewhere."""
        if clone not in self._answers:
            self._answers[clone] = self._covers(clone) and self._covers(self._as_it_is(clone))
        return self._answers[clone]

    def record_here(self) -> None:
        """Store this clone's own agreement, if it relied on 0.1.0's or on another clone's."""
        if self.is_inherited or self.here.id not in {each.id for each in self._agreed}:
            with self._session.store.write():
                agree(self._session, self._channel, adopts_unknown=self.is_inherited)

    @cached_property
    def _agreed(self) -> list[Clone]:
        stored = Agreements(self._session.store).of(self._channel)
        return [*stored, self.here] if self.is_inherited else stored

    def _covers(self, clone: Clone) -> bool:
        if not clone.id:
            return clone.remotes == (self.address,)
        return any(_extends_to(agreed, clone, self.address) for agreed in self._agreed)

    def _as_it_is(self, clone: Clone) -> Clone:
        if clone.id == self.here.id:
            return self.here
        folders = (each for each in self._session.runtime.registry.folders() if each.id == clone.id)
        now = (read_clone(clone.id, at_main_folder(each.path)) for each in existing(folders))
        return next(now, clone)


def agree(session: Session, channel: Channel, *, adopts_unknown: bool | None = None) -> None:
    """Agree to a channel for this clone, and for what was written in it under former remotes.

    By default, memories from an unknown clone are included unless projects may have been mixed.
    """
    store, here = session.store, clone_here(session)
    if adopts_unknown is None:
        adopts_unknown = not _may_be_mixed(session, here)
    Agreements(store).put(channel, here, session.repository.id)
    writes = UnsentWrites(store)
    for record in memories_for(session, channel):
        clones = writes.of(record.key)
        if not (clones or is_on(session, channel, record.id)):
            clones = [UNKNOWN_CLONE]
        adopts = adopts_unknown and record.repo == session.repository.id
        own = [here if c.id == here.id or (adopts and c == UNKNOWN_CLONE) else c for c in clones]
        if own != clones:
            writes.put(record.key, own)
    for *_, stored in GuardCopies(store, channel).local().values():
        if stored and (clone := stored.clearance.written_in) and clone.id == here.id:
            store.guards.put(replace(stored, clearance=replace(stored.clearance, written_in=here)))


def leave_address(session: Session, channel: Channel) -> None:
    """End a channel's agreements before it gets another remote.

    What the old remote holds may follow only if this clone was one of those that shared with it.
    """
    store, agreed = session.store, AgreedClones(session, channel)
    was_member = agreed.here.id in {each.id for each in Agreements(store).of(channel)}
    is_only_project = channel.predates_agreements and not _has_other_projects(session, agreed.here)
    follows = was_member or is_only_project or agreed.cover(agreed.here)
    source = agreed.here if follows else Clone("", (agreed.address,))
    for record in memories_for(session, channel):
        if is_on(session, channel, record.id):
            UnsentWrites(store).add(record.key, source)
    Agreements(store).clear(channel)


def was_own_remote(session: Session, address: str) -> bool:
    """Return whether the address is, or was, the origin or upstream of this repository."""
    return address_fingerprint(address).removeprefix(REMOTE) in _remote_digests(session)


def _extends_to(agreed: Clone, clone: Clone, address: str) -> bool:
    """Return whether what was agreed in one clone for this address holds for `clone` too."""
    if address in agreed.remotes and address not in clone.remotes:
        return False
    has_same_origin = agreed.remotes[:1] == clone.remotes[:1]
    if agreed.id == clone.id:
        return has_same_origin or not agreed.remotes
    # A sibling with a remote of its own may be a private fork.
    return bool(clone.remotes) and has_same_origin and set(clone.remotes) <= set(agreed.remotes)


def _may_be_mixed(session: Session, here: Clone) -> bool:
    """Return whether the repository has ever stood for a project with another remote."""
    own = {address_fingerprint(address).removeprefix(REMOTE) for address in here.remotes}
    return not _remote_digests(session) <= own or _has_other_projects(session, here)


def _has_other_projects(session: Session, here: Clone) -> bool:
    registry, repository = session.runtime.registry, session.repository.id
    others = [each for each in registry.folders_of(repository) if each.id != here.id]
    present = existing(others)
    origins = {read_clone(each.id, at_main_folder(each.path)).remotes[:1] for each in present}
    is_unaccounted = len(present) < len(others) and len(_remote_digests(session)) > 1
    return bool(
        registry.parted_folders(repository) or origins - {here.remotes[:1]} or is_unaccounted
    )


def _remote_digests(session: Session) -> set[str]:
    fingerprints = session.repository.fingerprints
    return {each.partition(":")[2] for each in fingerprints if each.startswith((REMOTE, SECONDARY))}
