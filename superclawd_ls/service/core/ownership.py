"""Which repository, workspace or agent owns a memory."""

from msgspec.structs import replace

from superclawd_ls.code import globs
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import Record, field_values
from superclawd_ls.model.scope import EVERY_MEMORY, Repository
from superclawd_ls.store.profile import Store


def assign_owner(record: Record, repository: Repository, *, repo_bound: bool = False) -> Record:
    """Return the record with the owner that its tier implies.

    With `repo_bound`, a private memory stays in the repository even without anchors.
    """
    stays = repo_bound or record.tier != "private" or any(map(is_specific, record.pins))
    workspace = repository.workspace if record.tier in ("team", "agent") else None
    return replace(
        record,
        repo=repository.id if stays else None,
        workspace=workspace.id if workspace else None,
        agent=record.agent if record.tier == "agent" else None,
    )


def with_owner_of(other: Record, record: Record) -> Record:
    return replace(record, **field_values(other, ("tier", "repo", "workspace", "agent")))


def is_repo_bound(record: Record) -> bool:
    """Return whether it stays in its repository even without anchors, as an imported one does."""
    is_unanchored = record.tier == "private" and not any(map(is_specific, record.pins))
    return record.repo is not None and (is_unanchored or record.source is not None)


def is_specific(pin: Pin) -> bool:
    """Return False for a glob that matches every file, which says nothing about a place."""
    return pin.glob is None or not globs.is_catch_all(pin.glob)


def same_owner(one: Record, other: Record) -> bool:
    return _owner(one) == _owner(other)


def twin_of(store: Store, record: Record) -> Record | None:
    """Return another memory with the same text and owner, preferring an active one.

    A proposal is nobody's twin, so that no lesson is ever merged into one.
    """
    twins = (t for t in store.memories.with_text(EVERY_MEMORY, record.text) if not t.proposal)
    return next((t for t in twins if t.key != record.key and same_owner(t, record)), None)


def active_twin_of(store: Store, record: Record) -> Record | None:
    twin = twin_of(store, record)
    return twin if twin and twin.state == "active" else None


def _owner(record: Record) -> tuple[str | None, ...]:
    return record.tier, record.owner, record.agent
