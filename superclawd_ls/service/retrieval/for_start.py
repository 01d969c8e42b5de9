"""Which memories matter most at the start of a conversation, when there is no prompt to go by."""

import math
import time
from collections.abc import Collection, Sequence

from superclawd_ls.code import globs
from superclawd_ls.model.decay import DAY
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.search.terms import file_name_phrase
from superclawd_ls.service.core.ownership import is_specific
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.filters import turns_of
from superclawd_ls.store import ranking_queries
from superclawd_ls.system import git

_POOL = 150  # more than an INDEX can hold
_CHANGED_FILES = 100
_GIT_SECONDS = 1.0
_HALF_LIFE = 30 * DAY
_USES_THAT_COUNT = 30

# Recency adds at most 1.
_WEIGHTS = {
    "this agent's": 4.0,
    "about a changed file": 3.0,
    "locked": 3.0,
    "a preference": 2.5,
    "used": 2.0,
}
_WAITS_FOR_ITS_FILE = -0.5  # an anchored memory surfaces by itself when that file is read


def changed_files(session: Session) -> list[str]:
    """Edited, staged or new. Empty, if git cannot say so quickly."""
    if session.location.git_dir is None:
        return []
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    try:
        listed = git.run(session.location.root, *status, timeout=_GIT_SECONDS).stdout
    except git.GitError:
        return []
    lines = listed.decode(errors="replace").split("\0")[:_CHANGED_FILES]
    return [line[3:] for line in lines if line]


def most_relevant(
    session: Session, scope: Scope, changed: Sequence[str], left_out: Collection[int]
) -> list[tuple[Record, str]]:
    """Best first, each with the reasons."""
    store, now = session.store, time.time()
    on_changes = _about(session, scope, changed).difference(left_out)
    keys = ranking_queries.leading_keys(store, scope, left_out, _POOL) | on_changes
    scored = []
    for record in store.memories.by_keys(keys):
        degrees = _degrees(record, record.key in on_changes)
        score = sum(_WEIGHTS[reason] * degree for reason, degree in degrees.items())
        score += 0.5 ** (max(0.0, now - record.clock_at) / _HALF_LIFE)
        score += _WAITS_FOR_ITS_FILE * any(map(is_specific, record.pins))
        why = ", ".join(reason for reason, degree in degrees.items() if degree)
        scored.append((score, record, why or "recent"))
    turns = turns_of(record for _, record, _ in scored)
    scored.sort(key=lambda each: (-each[0], turns[each[1].key], -each[1].key))
    return [(record, why) for _, record, why in scored[:_POOL]]


def _degrees(record: Record, is_on_a_change: bool) -> dict[str, float]:
    return {
        "this agent's": record.tier == "agent",
        "about a changed file": is_on_a_change,
        "locked": record.locked,
        "a preference": record.kind == "preference",
        "used": min(1.0, math.log1p(record.uses) / math.log1p(_USES_THAT_COUNT)),
    }


def _about(session: Session, scope: Scope, paths: Sequence[str]) -> set[int]:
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
