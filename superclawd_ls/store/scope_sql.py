"""The one place where a Scope becomes SQL."""

import time
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from superclawd_ls.model import decay
from superclawd_ls.model.scope import Scope
from superclawd_ls.store.database import as_json

_HERE = """(
    (memories.workspace IS NULL AND memories.repo = :repo) OR memories.workspace = :workspace
    OR (memories.tier = 'private' AND memories.repo IS NULL))"""
_OWNER = "coalesce(memories.workspace, memories.repo)"
# A subquery, as `until` is stored behind the text, which may fill several pages.
HAS_ENDED = "+memories.key IN (SELECT key FROM memories WHERE until < :today)"
_STATE = f"""CASE
    WHEN memories.expires_at <= :now AND memories.state != 'superseded' THEN 'retired'
    WHEN memories.state = 'active' AND {HAS_ENDED} THEN 'retired'
    WHEN memories.state = 'retired' AND memories.retired_reason IS NULL
        AND memories.proposal != 'null' THEN 'proposed'
    ELSE memories.state END"""
_PROTECTED = "(memories.locked OR memories.origin = 'human' OR memories.tier = 'team')"
_STATE_HERE = f"""CASE
    WHEN +memories.key IN (SELECT value FROM json_each(:retired_here)) THEN 'retired'
    WHEN +memories.key IN (SELECT value FROM json_each(:superseded_here)) THEN 'superseded'
    ELSE {_STATE} END"""
_TAGGED = """NOT EXISTS (
    SELECT lower(value) FROM json_each(:tags)
    EXCEPT SELECT lower(value) FROM json_each(memories.tags))"""


def in_scope(scope: Scope) -> tuple[str, dict[str, Any]]:
    """Return a condition on the table `memories`, and its named bindings."""
    condition, bindings = _timeless(scope)
    now = time.time()
    return condition, bindings | {"now": now, "today": decay.day_at(now)}


@lru_cache(maxsize=16)
def _timeless(scope: Scope) -> tuple[str, dict[str, Any]]:
    """Return the condition, and the bindings that do not depend on the clock."""
    bindings: dict[str, Any] = {}
    state = _STATE
    if scope.retired_here or scope.superseded_here:
        state = _STATE_HERE
        bindings["retired_here"] = as_json(scope.retired_here)
        bindings["superseded_here"] = as_json(scope.superseded_here)
    conditions = [
        f"memories.tier IN ({_placeholders('tier', scope.tiers, bindings)})",
        f"{state} IN ({_placeholders('state', scope.states, bindings)})",
    ]
    if scope.repo is not None:
        places = [_HERE]
        if scope.inner:
            places.append(f"{_OWNER} IN ({_placeholders('inner', scope.inner, bindings)})")
        if scope.outer:
            owners = _placeholders("outer", scope.outer, bindings)
            places.append(f"({_OWNER} IN ({owners}) AND memories.pins = '[]')")
        conditions.append(f"({' OR '.join(places)})")
        bindings |= {"repo": scope.repo, "workspace": scope.workspace}
    if not scope.every_agent:
        conditions.append("(memories.tier != 'agent' OR memories.agent = :agent)")
        bindings["agent"] = scope.agent
    return " AND ".join([*conditions, *_narrowing(scope, bindings)]), bindings


def _narrowing(scope: Scope, bindings: dict[str, Any]) -> list[str]:
    """Return the conditions of the scope's optional filters, and add their bindings."""
    conditions = []
    for column, wanted in (("kind", scope.kind), ("origin", scope.origin)):
        if wanted:
            conditions.append(f"memories.{column} = :only_{column}")
            bindings[f"only_{column}"] = wanted
    if scope.only_approved:
        conditions.append("+memories.key NOT IN (SELECT memory FROM unapproved_arrivals)")
    if scope.protected:
        conditions.append(_PROTECTED)
    if scope.tags:
        conditions.append(_TAGGED)
        bindings["tags"] = as_json(scope.tags)
    if scope.among is not None:
        # The plus keeps the planner from running a full-text search once for each key.
        conditions.append("+memories.key IN (SELECT value FROM json_each(:among))")
        bindings["among"] = as_json(scope.among)
    return conditions


def owned_within(scope: Scope) -> tuple[str, dict[str, Any]]:
    """Return a condition on the column `owner` of rows that have outlived their memory."""
    if scope.repo is None:
        return "true", {}
    owners = as_json([scope.repo, scope.workspace, *scope.inner])
    return "(owner IS NULL OR owner IN (SELECT value FROM json_each(:owners)))", {"owners": owners}


def _placeholders(name: str, values: Iterable[str], bindings: dict[str, Any]) -> str:
    named = {f"{name}{position}": value for position, value in enumerate(values)}
    bindings.update(named)
    return ", ".join(f":{key}" for key in named)
