"""The `note` guards that lessons imply by what they quote, and which of them an action matches.

Every tool call asks, so only the triggers that share a word with the action are loaded.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from superclawd_ls.model.guard import Guard, GuardKind, GuardMatch
from superclawd_ls.model.limits import MATCHED_END_CHARS
from superclawd_ls.model.tool_call import Action, Touch
from superclawd_ls.model.trigger import Trigger, TriggerKind
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import extract_some_triggers
from superclawd_ls.system import deadline

if TYPE_CHECKING:
    from superclawd_ls.guards.guard_set import GuardSet

GUARD_KIND: dict[TriggerKind, GuardKind] = {
    "command": "command",
    "step": "command",
    "name": "text",
    "test": "text",
    "error": "output",
}

_WORD = re.compile(r"\w+")
_COMMENT_LINE = r"^\s*(?:#(?:\s|$)|//|/?\*|--\s|<!--)"
_PROSE_SUFFIXES = (".md", ".mdc", ".mdx", ".rst", ".txt")


class Firing(NamedTuple):
    trigger: Trigger
    keys: list[int]  # of the memories that have it
    is_search: bool = False


def firings(session: Session, action: Action) -> list[Firing]:
    """Return the triggers that the action matches: errors first, then commands, then names."""
    extract_some_triggers(session.store)
    fired = partial(_fired, session)
    command, output, sought = action.command, action.output, action.sought
    found = [
        *fired(("error",), output, lambda guards: guards.in_output(output)),
        *fired(("command", "step"), command, lambda guards: guards.in_command(command)),
    ]
    for touch in action.touches:
        if not touch.path.endswith(_PROSE_SUFFIXES) and deadline.seconds_left():
            found += fired(("name", "test"), touch.new, partial(_added, touch))
    searched = fired(("name",), sought, lambda guards: guards.in_file("", sought))
    return [*found, *(each._replace(is_search=True) for each in searched)]


def _fired(
    session: Session,
    kinds: tuple[TriggerKind, ...],
    text: str,
    matches: Callable[["GuardSet"], Iterable[GuardMatch]],
) -> Iterator[Firing]:
    words = {*_WORD.findall(text[:MATCHED_END_CHARS]), *_WORD.findall(text[-MATCHED_END_CHARS:])}
    found = (
        session.store.triggers.with_words(session.scope(inner=()), kinds, words) if words else {}
    )
    if not found:
        return
    from superclawd_ls.guards.guard_set import GuardSet

    guards = {trigger: _as_guard(trigger) for trigger in found}
    matched = {each.guard for each in matches(GuardSet(guards.values()))}
    yield from (Firing(each, found[each]) for each, guard in guards.items() if guard in matched)


def _added(touch: Touch, guards: "GuardSet") -> list[GuardMatch]:
    return guards.added_to_file(touch.path, touch.old, touch.new)


def _as_guard(trigger: Trigger) -> Guard:
    kind = GUARD_KIND[trigger.kind]
    unless = _COMMENT_LINE if kind == "text" else None
    return Guard(on=kind, pattern=trigger.pattern, unless=unless, level="note", bad="")
