"""The `note` guards that lessons imply by what they quote, and which of them an action matches.

Every tool call asks, so only the triggers that share a word with the action are loaded.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from superclawd_ls.code.prose import COMMENT_LINE, is_document
from superclawd_ls.guards.prefilter import literals_of
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.guard import Guard, GuardKind, GuardMatch
from superclawd_ls.model.limits import MATCHED_END_CHARS
from superclawd_ls.model.tool_call import FinishedCall, Touch
from superclawd_ls.model.trigger import Trigger, TriggerKind
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.profile import Store
from superclawd_ls.system import deadline
from superclawd_ls.system.logs import best_effort

if TYPE_CHECKING:
    from superclawd_ls.guards.guard_set import GuardSet

GUARD_KIND: dict[TriggerKind, GuardKind] = {
    "command": "command",
    "step": "command",
    "name": "text",
    "test": "text",
    "error": "output",
}

_BACKLOG_BATCH = 1000
_WORD = re.compile(r"\w+")
# A trigger also matches the command that these start. A guard does not: it may ask for `uv run`.
_RUNNER = re.compile(
    r"\b(?:(?:hatch|pdm|pipenv|poetry|uv) run|(?:bundle|npm|pnpm|yarn) exec) +"
    r"(?:--(?:active|all-extras|frozen|locked|no-sync|offline|quiet)? +)*"
)


class Firing(NamedTuple):
    trigger: Trigger
    keys: list[int]  # of the memories that have it
    is_search: bool = False


def firings(session: Session, action: FinishedCall) -> list[Firing]:
    """Return the triggers that the action matches: errors first, then commands, then names."""
    _extract_from_backlog(session.store)
    fired = partial(_fired, session)
    command, output, sought = action.command, action.output, action.sought
    found = [
        *fired(("error",), output, lambda guards: guards.in_output(output)),
        *fired(("command", "step"), command, lambda guards: guards.in_command(command)),
    ]
    if (started := _RUNNER.sub("", command)) != command:
        behind = fired(("command",), started, lambda guards: guards.in_command(started))
        # A lesson that quotes a bare program is often about how to start it.
        found += (each for each in behind if " " in each.trigger.pattern)
    for touch in action.touches:
        if not is_document(touch.path) and deadline.seconds_left():
            found += fired(("name", "test"), touch.new, partial(_added, touch))
    searched = fired(("name",), sought, lambda guards: guards.in_file("", sought))
    return [*found, *(each._replace(is_search=True) for each in searched)]


def _extract_from_backlog(store: Store) -> None:
    """Extract some of the triggers that an upgrade or a restore left out, if the store is free."""
    if keys := store.triggers.backlog(_BACKLOG_BATCH):
        from superclawd_ls.guards.quotes import triggers_in

        with best_effort("extract triggers", StoreError), store.write_if_free():
            for record in store.memories.by_keys(keys):
                store.triggers.put(record.key, triggers_in(record.text))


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
    guards = {
        trigger: _as_guard(trigger)
        for trigger in found
        if literals_of(GUARD_KIND[trigger.kind], trigger.pattern).occur_in(text)
    }
    if not guards:
        return
    from superclawd_ls.guards.guard_set import GuardSet

    matched = {each.guard for each in matches(GuardSet(guards.values()))}
    yield from (Firing(each, found[each]) for each, guard in guards.items() if guard in matched)


def _added(touch: Touch, guards: "GuardSet") -> list[GuardMatch]:
    return guards.added_to_file(touch.path, touch.old, touch.new)


def _as_guard(trigger: Trigger) -> Guard:
    kind = GUARD_KIND[trigger.kind]
    unless = COMMENT_LINE if kind == "text" else None
    return Guard(on=kind, pattern=trigger.pattern, unless=unless, level="note", bad="")
