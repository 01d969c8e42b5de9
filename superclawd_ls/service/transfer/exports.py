"""Writing memories out with all that an import needs to bring them back."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import asdict

from superclawd_ls.model import decay
from superclawd_ls.model.entry import ExportExtras
from superclawd_ls.model.memory import STATES, TIERS, Memory, State, Tier
from superclawd_ls.model.record import STATE_FIELDS, Record, field_values
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.reads import readable_history
from superclawd_ls.service.transfer.rule_origins import is_absent_rule, origins_of
from superclawd_ls.system.batches import batches

_PAGE = 500


def export(session: Session, tier: Tier | None = None) -> Iterator[dict[str, Any]]:
    """Yield every memory, oldest first, as its public fields plus `stored`."""
    session = session.alone()  # an import would take the others' memories for this one's
    _warn_of_private(session, tier, STATES)
    local = session.local_states().by_key
    records = session.store.memories.stream(session.review_scope(tier, states=STATES))
    if session.actor.is_person:  # an import holds these changes back again
        records = map(session.store.policy.as_received, records)
    for record, memory in _presented(session, records):
        fields = asdict(memory) | {"stored": _extras(session, record)}
        # These keep their stored state: a proposal, so that no reader takes it for a lesson, and
        # what a branch has corrected, as the correction says where each applies.
        if record.proposal or (record.key in local and not is_absent_rule(session, record)):
            fields |= field_values(record, STATE_FIELDS)
        yield fields


def active_by_tier(session: Session, tier: Tier | None = None) -> Iterator[Memory]:
    session = session.alone()
    _warn_of_private(session, tier, ("active",))
    for each in (tier,) if tier else TIERS:
        records = session.store.memories.stream(session.review_scope(each))
        yield from (memory for _, memory in _presented(session, records))


def _warn_of_private(session: Session, tier: Tier | None, states: tuple[State, ...]) -> None:
    scope = session.review_scope("private", states=states)
    if tier is None and (number := session.store.memories.count(scope)):
        private = wording.count(number, "private memory", "private memories")
        session.runtime.warn(f"This export holds {private}; `--tier` exports one tier alone.")


def _presented(session: Session, records: Iterable[Record]) -> Iterator[tuple[Record, Memory]]:
    for page in batches(records, _PAGE):
        yield from zip(page, present(session, page), strict=True)


def _extras(session: Session, record: Record) -> ExportExtras:
    repo = record.repo if session.whole_profile else None
    verdict, policy = session.store.verdicts.of(record.key), session.store.policy
    is_edit_held = record.approved_digest is not None and bool(policy.held_change(record.key))
    return ExportExtras(
        clock_at=record.clock_at,
        uses=record.uses,
        derived_title=record.title is None,
        decayed=record.state == "active" and decay.lapse(record, time.time()) is not None,
        repo_bound=record.repo is not None if record.tier == "private" else None,
        held=None if verdict == "approved" else verdict,
        unapproved=record.lacks_approval and (is_edit_held or policy.is_unapproved(record.key)),
        approved_title=policy.approved_title(record.key),
        pins=record.pins,
        history=tuple(readable_history(session, record)),
        rule_files=origins_of(session, record),
        repository=session.runtime.registry.repository(repo) if repo else None,
    )
