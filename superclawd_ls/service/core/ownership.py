"""Where a memory lives, and which memories live together."""

from msgspec.structs import replace

from superclawd_ls.code import globs
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import Record
from superclawd_ls.model.repository import Repository
from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.store.profile import Store


def assign_owner(record: Record, repository: Repository, *, tied: bool = False) -> Record:
    """The record as its tier places it. `tied` keeps any private one in the repository."""
    stays = tied or record.tier != "private" or any(map(is_specific, record.pins))
    workspace = repository.workspace if record.tier in ("team", "agent") else None
    return replace(
        record,
        repo=repository.id if stays else None,
        workspace=workspace.id if workspace else None,
        agent=record.agent if record.tier == "agent" else None,
    )


def is_repo_bound(record: Record) -> bool:
    """Whether more than its anchors keeps it in its repository, such as the file it came from."""
    is_unanchored = record.tier == "private" and not any(map(is_specific, record.pins))
    return record.repo is not None and (is_unanchored or record.source is not None)


def is_specific(pin: Pin) -> bool:
    return pin.glob is None or not globs.is_catch_all(pin.glob)


def same_owner(one: Record, other: Record) -> bool:
    return _home(one) == _home(other)


def twin_of(store: Store, record: Record) -> Record | None:
    """Another memory with the same text in the same scope, an active one for choice."""
    twins = store.memories.with_text(EVERY_MEMORY, record.text)
    return next((t for t in twins if t.key != record.key and same_owner(t, record)), None)


def _home(record: Record) -> tuple[str | None, ...]:
    return record.tier, record.workspace or record.repo, record.agent
