"""The review list: what needs a person's attention, then every memory by tier and by topic."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import decay
from superclawd_ls.model.actor import require_person
from superclawd_ls.model.branches import is_elsewhere
from superclawd_ls.model.memory import TIERS, Memory
from superclawd_ls.model.sharing import LosingText
from superclawd_ls.presentation import wording
from superclawd_ls.service.check.doubted import in_doubt
from superclawd_ls.service.core.disputes import DISPUTED, open_proposals
from superclawd_ls.service.core.held_edits import held_edits
from superclawd_ls.service.core.presenter import present, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph import report
from superclawd_ls.service.memories.lifecycle import unused_keys
from superclawd_ls.service.review.overruled import (
    Overruled,
    forgotten_ids,
    list_overruled,
    overruled_keys,
)
from superclawd_ls.service.review.proposals import Proposed, list_proposals
from superclawd_ls.service.sharing.summary import conflict_keys, waiting_keys
from superclawd_ls.store import reviews

Members = Callable[[Session], Collection[int]]


class ReviewGroup(Struct, frozen=True):
    """A branch of the review list. It holds either memories or other groups."""

    id: str
    label: str
    count: int
    groups: tuple["ReviewGroup", ...] = ()
    has_unused: bool = False  # `restore_unused` would restore some of its memories


class ReviewOutline(Struct, frozen=True, kw_only=True):
    groups: list[ReviewGroup] = []
    memories: int = 0
    # Those that need attention: by key, or by id if they were forgotten.
    flagged: set[int | str] = set()
    oldest_clock: float | None = None  # when the first to expire was last used
    through: int = 0  # the store's latest change, for `mark_all_seen`


class GroupPage(Struct, frozen=True):
    memories: list[Memory]
    more: int
    forgotten: list[Overruled]  # by teammates, so they are listed with no memory


class Decisions(Struct, frozen=True):
    """The approvals and conflicts that await a person, by memory id."""

    waiting: set[str]
    rivals: dict[str, tuple[LosingText, ...]]


class Contested(Struct, frozen=True):
    memory: Memory
    rivals: tuple[LosingText, ...]


class DecayReview(Struct, frozen=True):
    """The result of `superclawd decay`: what expires soon, and what else awaits a person."""

    expiring: list[Memory]
    retired: list[Memory]
    waiting: list[Memory]  # for a person to approve their sharing
    conflicts: list[Contested]
    overruled: list[Overruled]
    proposals: list[Proposed]
    in_force: dict[str, str]  # by id, the approved texts that waiting edits would replace


def review_outline(session: Session, *, with_topics: bool) -> ReviewOutline:
    """Return the non-empty groups with their counts. Topics are optional, as they are slow."""
    through = session.store.memories.latest_change()
    members = {name: found(session) for name, (_, found) in _ATTENTION.items()}
    flagged: dict[str, Collection[int | str]] = {**members}
    flagged["overruled"] = [*members["overruled"], *forgotten_ids(session)]
    reasons = [
        ReviewGroup(name, _ATTENTION[name][0], len(keys)) for name, keys in flagged.items() if keys
    ]
    attention = ReviewGroup(
        "attention", "Needs attention", _distinct(*flagged.values()), tuple(reasons)
    )
    count = session.store.memories.count
    tiers = [ReviewGroup(tier, tier.title(), count(session.review_scope(tier))) for tier in TIERS]
    topics = tuple(map(_topic_group, report.topics(session))) if with_topics else ()
    has_unused = bool(unused_keys(session))
    past = [
        ReviewGroup(name, label, len(found(session)), has_unused=name == "retired" and has_unused)
        for name, (label, found) in _INACTIVE.items()
    ]
    groups = [attention, *tiers, ReviewGroup("topics", "Topics", len(topics), topics), *past]
    soonest = session.store.memories.by_keys([*members["expiring"]][:1])
    return ReviewOutline(
        groups=[group for group in groups if group.count],
        memories=sum(tier.count for tier in tiers),
        flagged={key for keys in flagged.values() for key in keys},
        oldest_clock=min((record.clock_at for record in soonest), default=None),
        through=through,
    )


def group_page(session: Session, group: str, limit: int) -> GroupPage:
    """Return a group's newest memories, or its most urgent ones. An unknown one is empty."""
    keys = list(_members(group)(session))
    if group not in ("expiring", "stale"):
        keys.sort(reverse=True)
    records = session.store.memories.by_keys(keys[:limit])
    gone = forgotten_ids(session) if group == "overruled" else []
    shown = gone[: limit - len(records)]
    forgotten = list_overruled(session, shown) if shown else []
    return GroupPage(present(session, records), max(0, len(keys) + len(gone) - limit), forgotten)


def decay_review(session: Session) -> DecayReview:
    memories, rivals = session.store.memories, session.store.conflicts.of
    scope = session.id_scope(states=("active",))
    contested = memories.by_keys(conflict_keys(session))
    retired = present(session, memories.newest(replace(scope, states=("retired",))))
    return DecayReview(
        present(session, memories.expiring(scope, _soon())),
        [memory for memory in retired if not is_elsewhere(memory.retired_reason)],
        to_decide_on(session, waiting_keys(session)),
        [Contested(present_one(session, record), rivals(record.key)) for record in contested],
        list_overruled(session),
        list_proposals(session).proposals,
        {record.id: record.text for record in memories.by_keys(held_edits(session))},
    )


def decisions(session: Session) -> Decisions:
    by_keys, rivals = session.store.memories.by_keys, session.store.conflicts.of
    return Decisions(
        {record.id for record in by_keys(waiting_keys(session))},
        {record.id: rivals(record.key) for record in by_keys(conflict_keys(session))},
    )


def to_decide_on(session: Session, keys: Sequence[int]) -> list[Memory]:
    """Return waiting memories in the words that approving them would accept."""
    edits, records = held_edits(session), session.store.memories.by_keys(keys)
    return present(session, [edits.get(each.key, each) for each in records])


def mark_seen(session: Session, shown: Mapping[str, int]) -> None:
    """Take memories out of Newly learned, if they still have the revision that was shown."""
    require_person(session.actor, "mark memories as seen")
    with session.store.write():
        records = filter(None, map(session.store.memories.by_id, shown))
        reviews.mark_seen(session.store, (r.key for r in records if r.revision == shown[r.id]))


def mark_all_seen(session: Session, through: int) -> None:
    """Empty Newly learned, but for what has arrived or changed since the change `through`."""
    require_person(session.actor, "mark memories as seen")
    memories = session.store.memories
    with session.store.write():
        later = memories.changed_since(min(through, memories.latest_change()))
        reviews.mark_seen(session.store, set(_new(session)).difference(later))


def _members(group: str) -> Members:
    members: dict[str, Members] = {tier: partial(_in_scope, tier=tier) for tier in TIERS}
    members |= {name: found for name, (_, found) in (_ATTENTION | _INACTIVE).items()}
    return members.get(group, partial(_of_topic, group))


def _distinct(*groups: Collection[int | str]) -> int:
    return len(set().union(*groups))


def _in_scope(session: Session, **narrowing: Any) -> list[int]:
    return session.store.memories.keys(session.review_scope(**narrowing))


def _retired(session: Session, *, elsewhere: bool) -> list[int]:
    """Return the retired memories, or else those that only this checkout leaves out."""
    local = session.local_states().by_key
    keys = _in_scope(session, states=("retired",))
    return [k for k in keys if (k in local and is_elsewhere(local[k].retired_reason)) == elsewhere]


def _topic_group(topic: report.Topic) -> ReviewGroup:
    inner = tuple(map(_topic_group, topic.subtopics))
    return ReviewGroup(f"topic:{topic.id}", wording.printable(topic.name), len(topic.keys), inner)


def _of_topic(group: str, session: Session) -> list[int]:
    return next((t.keys for t in report.every_topic(session) if group == f"topic:{t.id}"), [])


def _stale(session: Session) -> list[int]:
    """Return those in high doubt first, and the newest first among equals."""
    found = {key: memory for key, memory in in_doubt(session).items() if memory.doubt != DISPUTED}
    return sorted(found, key=lambda key: (found[key].is_doubted, key), reverse=True)


def _new(session: Session) -> list[int]:
    """Return the unseen memories, except those that are listed for some other decision."""
    scope = session.review_scope()
    listed = {*waiting_keys(session), *conflict_keys(session), *overruled_keys(session)}
    unseen = reviews.unseen_keys(session.store, scope, session.repository.id, session.author)
    return [key for key in unseen if key not in listed]


def _with_new_guards(session: Session) -> set[int]:
    guards = session.store.guards.in_scope(session.review_scope(), session.checkout_key)
    return {each.memory for each in guards if each.awaits_verdict}


def _expiring(session: Session) -> list[int]:
    return [r.key for r in session.store.memories.expiring(session.review_scope(), _soon())]


def _soon() -> float:
    return time.time() + decay.REVIEW_DAYS * decay.DAY


_ATTENTION: dict[str, tuple[str, Members]] = {
    "overruled": ("Changed by teammates", overruled_keys),
    "conflicts": ("In conflict", conflict_keys),
    "proposals": ("Proposals", lambda session: [each.key for each in open_proposals(session)]),
    "waiting": ("Waiting for approval", waiting_keys),
    "guards": ("Guards to approve", _with_new_guards),
    "stale": ("Stale", _stale),
    "new": ("Newly learned", _new),
    "expiring": ("Expiring", _expiring),
}
_INACTIVE: dict[str, tuple[str, Members]] = {
    "elsewhere": ("Not in this checkout", partial(_retired, elsewhere=True)),
    "retired": ("Retired", partial(_retired, elsewhere=False)),
    "superseded": ("Superseded", partial(_in_scope, states=("superseded",))),
}
