"""Which memories matter most at the start of a conversation, when there is no prompt to go by."""

import math
import re
import time
from collections import Counter
from collections.abc import Collection, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.code import globs
from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.decay import DAY
from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.model.words import content_words
from superclawd_ls.search.paraphrases import Gist, are_alike, say_the_same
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

_POOL = 150  # more than a context holds in full
_SMALL_POOL = 60  # fills CORE and INDEX, where the store is too large to be sent whole
_OCCASIONAL_IN_POOL = 20  # at least
_CHANGED_FILES = 100
_GIT_SECONDS = 1.0
_HALF_LIFE = 30 * DAY
_USES_THAT_COUNT = 30

# Recency adds at most 1 to these. The first two outweigh all the others together.
_WEIGHTS = {
    "this agent's": 24.0,
    "a person's": 12.0,
    "about a changed file": 3.0,
    "locked": 3.0,
    "a preference": 2.5,
    "used": 2.0,
    "a command": 1.0,
    "a convention": 1.0,
    "a gotcha": 1.0,
}
_ANCHORED = -1.0  # its file may still bring it

_PASSING_STATE = lazy_pattern(
    r"\b(?:(?:currently|now|still|am|i'm|we're|we are) (?:working on|debugging|investigating)"
    r"|currently (?:waiting|blocked|fixing|implementing|refactoring|reviewing|in progress)"
    r"|(?:i|we) left off|(?:in|for) this (?:session|conversation))\b"
    r"|^(?:wip|todo|progress|in progress|next steps?|current (?:task|status)):"
    r"|^(?:working on|waiting (?:on|for)) (?:(?:pr|issue|ticket|review)\b|#)",
    re.IGNORECASE,
)
_OPENING_CHARS = 200


class Need(IntEnum):
    """How much a memory depends on being sent at the start, the most first."""

    STANDING = 0  # applies to any task, so no trigger can be counted on
    OCCASIONAL = 1  # only a matching prompt would bring it
    TRIGGERED = 2  # its lines, its glob or its guard will bring it
    PASSING = 3  # a note on work under way, soon out of date


class StartCandidates(NamedTuple):
    team: list[Scored]  # best first, as is `learned`
    learned: list[Scored]
    needs: dict[int, Need]  # by key
    total: int  # of the memories that apply, with those that did not make these lists
    rejected: list[Rejected]


class Repeats:
    """Tells whether two memories give the same lesson. Each pair is compared only once.

    Comparing vectors is the slow part. Without `by_meaning`, only similar wordings count.
    """

    def __init__(self, session: Session, *, by_meaning: bool) -> None:
        self._session = session
        self._by_meaning = by_meaning
        self._words = cache(content_words)
        self._gists: dict[int, Gist] = {}
        self._verdicts: dict[tuple[int, int], bool] = {}

    def say_the_same(self, one: Record, other: Record) -> bool:
        words, other_words = self._words(one.text), self._words(other.text)
        if words.isdisjoint(other_words) or not (self._by_meaning or are_alike(words, other_words)):
            return False
        if (pair := (one.key, other.key)) not in self._verdicts:
            if unread := [record for record in (one, other) if record.key not in self._gists]:
                self._gists |= gists_of(self._session, unread)
            self._verdicts[pair] = say_the_same(self._gists[one.key], self._gists[other.key])
        return self._verdicts[pair]


def for_start(
    session: Session, changed: Sequence[str], left_out: Collection[int]
) -> StartCandidates:
    """Rank the memories for a new conversation, given the changed files and the keys to skip."""
    scope, memories = session.scope(), session.store.memories
    learned_tiers = tuple(tier for tier in scope.tiers if tier != "team")
    skipped = memories.keys(replace(scope, among=tuple(left_out))) if left_out else []
    total = memories.count(scope) - len(skipped)
    left_out = {*left_out, *session.store.rules.delivered_only(["when relevant", "on request"])}
    learned_size = _POOL if total <= _POOL else _SMALL_POOL
    (all_team, team_needs), (all_learned, learned_needs) = (
        _ranked(session, replace(scope, tiers=tiers), changed, left_out, size)
        for tiers, size in ((("team",), _POOL), (learned_tiers, learned_size))
    )
    team, learned = (on_this_branch(session, ungrouped(each)) for each in (all_team, all_learned))
    elsewhere = [*team.rejected, *learned.rejected]
    return StartCandidates(
        [lesson[0] for lesson in team.lessons],
        [lesson[0] for lesson in learned.lessons],
        team_needs | learned_needs,
        total - len(elsewhere),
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
    session: Session, scope: Scope, changed: Sequence[str], left_out: Collection[int], size: int
) -> tuple[list[Scored], dict[int, Need]]:
    """Return the leading memories, by need and then by score, and the need of each."""
    store, now = session.store, time.time()
    on_changes = _about(session, scope, changed).difference(left_out)
    keys = ranking_queries.leading_keys(store, scope, left_out, size) | on_changes
    records = store.memories.by_keys(keys)
    guarded: set[int] = set()
    if session.settings.guards != "off":
        guarded = {each.memory for each in store.guards.of_memories(keys, session.checkout_key)}
    surfaces = session.settings.auto_retrieve
    needs = {
        each.key: _need(each, each.key in guarded, surfaces and each.key not in on_changes)
        for each in records
    }
    scores = {record.key: _score(record, record.key in on_changes, now) for record in records}
    turns = turns_of(session, records)
    records.sort(key=lambda it: (needs[it.key], -scores[it.key][0], turns[it.key], -it.key))
    best = _pool(records, needs, size)
    memories = zip(best, present(session, best), strict=True)
    return [Scored(record, memory, *scores[record.key]) for record, memory in memories], needs


def _need(record: Record, has_guard: bool, waits_for_its_file: bool) -> Need:
    if not record.locked and _PASSING_STATE.search(record.text[:_OPENING_CHARS]):
        return Need.PASSING
    if has_guard:
        return Need.TRIGGERED
    is_standing = record.kind in ranking_queries.STANDING_KINDS
    pins = [pin for pin in record.pins if is_specific(pin)]
    # A glob says where a convention applies. Any other anchor only shows one place where it does.
    if pins and waits_for_its_file and (not is_standing or any(pin.glob for pin in pins)):
        return Need.TRIGGERED
    is_standing = is_standing or record.locked or record.tier == "agent"
    return Need.STANDING if is_standing else Need.OCCASIONAL


def _pool(ranked: Sequence[Record], needs: dict[int, Need], size: int) -> list[Record]:
    """Return the first of the ranked records, but never let standing ones crowd out the next."""
    counts = Counter(needs.values())
    standing, occasional = counts[Need.STANDING], min(counts[Need.OCCASIONAL], _OCCASIONAL_IN_POOL)
    return [*ranked[: min(standing, size - occasional)], *ranked[standing:]][:size]


def _score(record: Record, is_on_a_change: bool, now: float) -> tuple[float, tuple[Evidence, ...]]:
    degrees = _degrees(record, is_on_a_change)
    score = sum(_WEIGHTS[reason] * degree for reason, degree in degrees.items())
    score += 0.5 ** (max(0.0, now - record.clock_at) / _HALF_LIFE)
    score += _ANCHORED * any(map(is_specific, record.pins))
    evidence = tuple(Evidence(reason) for reason, degree in degrees.items() if degree)
    return score, evidence or (Evidence("recent"),)


def _degrees(record: Record, is_on_a_change: bool) -> dict[str, float]:
    return {
        "this agent's": record.tier == "agent",
        "a person's": is_protected(record) and record.tier != "agent",
        "about a changed file": is_on_a_change,
        "locked": record.locked,
        "a preference": record.kind == "preference",
        "a command": record.kind == "command",
        "a convention": record.kind == "convention",
        "a gotcha": record.kind == "gotcha",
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
