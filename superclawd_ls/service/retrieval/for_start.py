"""Which memories matter most at the start of a conversation, when there is no prompt to go by."""

import math
import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.code import globs
from superclawd_ls.model.decay import DAY
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.search.paraphrases import Gist, say_the_same
from superclawd_ls.search.terms import file_name_phrase
from superclawd_ls.service.core.ownership import is_specific
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.filters import (
    CLIENT_HAS_IT,
    gists_of,
    on_this_branch,
    turns_of,
)
from superclawd_ls.service.retrieval.selection import Evidence, Rejected, Scored, ungrouped
from superclawd_ls.store import ranking_queries
from superclawd_ls.system import git
from superclawd_ls.system.logs import best_effort

_POOL = 150  # more than an INDEX can hold
_CHANGED_FILES = 100
_GIT_SECONDS = 1.0
_HALF_LIFE = 30 * DAY
_USES_THAT_COUNT = 30

# Recency adds at most 1 to these.
_WEIGHTS = {
    "this agent's": 4.0,
    "about a changed file": 3.0,
    "locked": 3.0,
    "a preference": 2.5,
    "used": 2.0,
}
_WAITS_FOR_ITS_FILE = -0.5  # an anchored memory surfaces by itself when that file is read


class StartCandidates(NamedTuple):
    team: list[Scored]  # best first, as is `learned`
    learned: list[Scored]
    total: int  # of the memories that apply, with those that did not make these lists
    rejected: list[Rejected]


class Repeats:
    """Tells whether two memories give the same lesson. Each pair is compared only once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._gists: dict[int, Gist] = {}
        self._verdicts: dict[tuple[int, int], bool] = {}

    def say_the_same(self, one: Record, other: Record) -> bool:
        if (pair := (one.key, other.key)) not in self._verdicts:
            unread = [record for record in (one, other) if record.key not in self._gists]
            self._gists |= gists_of(self._session, unread)
            self._verdicts[pair] = say_the_same(self._gists[one.key], self._gists[other.key])
        return self._verdicts[pair]


def for_start(
    session: Session, changed: Sequence[str], left_out: Collection[int]
) -> StartCandidates:
    """Rank the memories for a new conversation, given the changed files and the keys to skip."""
    scope, memories = session.scope(), session.store.memories
    learned_tiers = tuple(tier for tier in scope.tiers if tier != "team")
    team, learned = (
        on_this_branch(
            session, ungrouped(_ranked(session, replace(scope, tiers=tiers), changed, left_out))
        )
        for tiers in (("team",), learned_tiers)
    )
    elsewhere = [*team.rejected, *learned.rejected]
    skipped = memories.keys(replace(scope, among=tuple(left_out))) if left_out else []
    return StartCandidates(
        [lesson[0] for lesson in team.lessons],
        [lesson[0] for lesson in learned.lessons],
        memories.count(scope) - len(skipped) - len(elsewhere),
        [*elsewhere, *(Rejected(key, 0, CLIENT_HAS_IT) for key in skipped)],
    )


def changed_files(session: Session) -> list[str]:
    """Return the edited, staged and new files, or none if git does not answer quickly."""
    if session.location.git_dir is None:
        return []
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    listed = b""
    with best_effort("list the changed files", git.GitError):
        listed = git.run(session.location.root, *status, timeout=_GIT_SECONDS).stdout
    lines = listed.decode(errors="replace").split("\0")[:_CHANGED_FILES]
    return [line[3:] for line in lines if line]


def _ranked(
    session: Session, scope: Scope, changed: Sequence[str], left_out: Collection[int]
) -> list[Scored]:
    store, now = session.store, time.time()
    on_changes = _about(session, scope, changed).difference(left_out)
    keys = ranking_queries.leading_keys(store, scope, left_out, _POOL) | on_changes
    records = store.memories.by_keys(keys)
    scores = {record.key: _score(record, record.key in on_changes, now) for record in records}
    turns = turns_of(session, records)
    best = sorted(records, key=lambda each: (-scores[each.key][0], turns[each.key], -each.key))
    return [
        Scored(record, memory, *scores[record.key])
        for record, memory in zip(best[:_POOL], present(session, best[:_POOL]), strict=True)
    ]


def _score(record: Record, is_on_a_change: bool, now: float) -> tuple[float, tuple[Evidence, ...]]:
    degrees = _degrees(record, is_on_a_change)
    score = sum(_WEIGHTS[reason] * degree for reason, degree in degrees.items())
    score += 0.5 ** (max(0.0, now - record.clock_at) / _HALF_LIFE)
    score += _WAITS_FOR_ITS_FILE * any(map(is_specific, record.pins))
    evidence = tuple(Evidence(reason) for reason, degree in degrees.items() if degree)
    return score, evidence or (Evidence("recent"),)


def _degrees(record: Record, is_on_a_change: bool) -> dict[str, float]:
    return {
        "this agent's": record.tier == "agent",
        "about a changed file": is_on_a_change,
        "locked": record.locked,
        "a preference": record.kind == "preference",
        "used": min(1.0, math.log1p(record.uses) / math.log1p(_USES_THAT_COUNT)),
    }


def _about(session: Session, scope: Scope, paths: Sequence[str]) -> set[int]:
    """Return the keys of the memories that name one of these files or are anchored to it."""
    if not paths:
        return set()
    memories, names = session.store.memories, {path.rpartition("/")[2] for path in paths}
    names = {name for name in names if not (name.isalpha() and name.islower())}  # plain words
    naming = session.store.keywords.search(scope, map(file_name_phrase, names), _POOL)
    keys = {r.key for r in memories.by_keys(naming) if any(name in r.text for name in names)}
    for record in memories.anchored(scope):
        for pin in filter(is_specific, record.pins):
            if pin.path in paths or (pin.glob and any(globs.matches(pin.glob, p) for p in paths)):
                keys.add(record.key)
    return keys
