"""Finding the memories whose anchored code has changed or is gone."""

from collections.abc import Sequence

from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.presenter import place, points_here, present, present_placed
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import git


class Unverified(Struct, frozen=True):
    """An anchor whose code is not in its place, and whose fate git could not tell."""

    id: str
    path: str | None
    reason: str


class Checked(Struct, frozen=True, omit_defaults=True):
    memories: list[Memory]  # by path and line
    anchored: int  # how many memories are anchored here, whether or not `since` left them out
    unverified: list[Unverified] = []

    @property
    def stale(self) -> list[Memory]:
        return [memory for memory in self.memories if memory.is_stale]


def check(session: Session, since: str | None = None) -> Checked:
    """Return the memories anchored here; with `since`, only those made stale after that commit."""
    records = [
        record
        for record in session.store.memories.anchored(session.review_scope())
        if any(
            pin.path and points_here(session.holding(record), record, pin) for pin in record.pins
        )
    ]
    doubted = records if since is None else _doubted_anywhere(session, records, since)
    placements = place(session, doubted)
    unverified = [
        Unverified(record.id, placement.anchor.path, placement.unverified)
        for record, placed in zip(doubted, placements, strict=True)
        for placement in placed
        if placement.unverified
    ]
    memories = sorted(present_placed(session, doubted, placements), key=_position)
    return Checked(memories, len(records), unverified)


def _doubted_anywhere(session: Session, records: Sequence[Record], revision: str) -> list[Record]:
    """Return those made stale since `revision`, here and in the repositories inside this one."""
    own = [record for record in records if session.holding(record) is session]
    only_holds_others = session.inner and not (own or session.location.git_dir)
    doubted = [] if only_holds_others else _doubted_since(session, own, revision)
    for inner in session.inner:
        if theirs := [record for record in records if record.repo == inner.repository.id]:
            holder = session.holding(theirs[0])
            start = _submodule_commit(session, holder, revision) or revision
            if holder.checkout.history.resolve(start):
                doubted += _doubted_since(holder, theirs, start)
            else:  # with nothing to compare it with, all that is stale counts
                stale = {memory.id for memory in present(holder, theirs) if memory.is_stale}
                doubted += (record for record in theirs if record.id in stale)
    return doubted


def _submodule_commit(session: Session, inner: Session, revision: str) -> str | None:
    """Return the commit that the superproject had for this submodule at `revision`."""
    commit = session.location.git_dir and session.checkout.history.resolve(revision)
    entry = f"{commit}:{session.folder_of(inner)}"
    return git.find(session.location.root, "rev-parse", "-q", "--verify", entry) if commit else None


def _doubted_since(session: Session, records: Sequence[Record], revision: str) -> list[Record]:
    history = session.checkout.history
    commit = history.resolve(revision)
    if commit is None and not git.is_installed():
        raise InvalidInput("checking since a commit needs git, which is not installed")
    if commit is None:
        raise InvalidInput(f"git knows no commit {revision!r} here; in CI it may need fetching")
    # Compare from the merge base, so that later commits on the other branch do not count.
    fork = history.fork(commit, history.head().commit) or commit
    owned = [(record.key, pin) for record in records for pin in record.pins if pin.path]
    verdicts = session.checkout.made_stale([pin for _, pin in owned], fork, session.buffers)
    keys = {key for (key, _), is_doubted in zip(owned, verdicts, strict=True) if is_doubted}
    return [record for record in records if record.key in keys]


def _position(memory: Memory) -> tuple[str, int, str]:
    anchor = min(memory.anchors, key=lambda each: (not each.is_stale, each.path is None))
    return anchor.path or "", anchor.start_line or 0, memory.id
