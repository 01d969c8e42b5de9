"""The memories that quote what a tool call ran, printed, added or searched for."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from pathlib import Path

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.record import Record
from superclawd_ls.model.trigger import TriggerKind
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.implied import GUARD_KIND, Firing
from superclawd_ls.service.retrieval.filters import (
    by_lesson,
    on_this_branch,
    read_by_the_client,
    without_manual_rules,
)
from superclawd_ls.service.retrieval.selection import (
    Evidence,
    Rejected,
    Scored,
    Selection,
    ungrouped,
)

_LESSONS_PER_TRIGGER = 2
_SHARED_NAME = 4  # a name in more lessons than this is the project's everyday vocabulary
_TRIGGER_EVIDENCE: dict[TriggerKind, str] = {
    "error": "quotes the error",
    "command": "quotes the command",
    "step": "says what comes before this command",
    "name": "names what the edit adds",
    "test": "says how to add a test",
}


def for_firings(
    session: Session, firings: Sequence[Firing], client: str | None, directory: Path | None
) -> Selection:
    """Return the lessons behind the triggers that fired.

    For each, a person's come first and then the briefest, as a long lesson tends to mention a
    command or a name only in passing. Rules that the client loads by itself come last.
    """
    loaded = cache(partial(read_by_the_client, session, client, directory, nested=False))

    def precedence(record: Record) -> tuple[bool, bool, int, int]:
        is_known = bool(record.source) and record.key in loaded()
        return is_known, not is_protected(record), len(record.text), -record.key

    chosen: dict[int, tuple[Record, Evidence]] = {}
    rejected: dict[int, str] = {}
    for trigger, keys, is_search in firings:
        if trigger.kind == "name" and len(keys) > _SHARED_NAME:
            rejected |= dict.fromkeys(keys, "too many lessons name that word")
            continue
        records = session.store.memories.by_keys(keys)
        if not is_search:
            guarded = _guarded(session, keys, trigger.kind)
            rejected |= dict.fromkeys(guarded, "its own guard says when it applies")
            records = [each for each in records if each.key not in guarded]
        records.sort(key=precedence)
        why = "names what was searched for" if is_search else _TRIGGER_EVIDENCE[trigger.kind]
        for record in records[:_LESSONS_PER_TRIGGER]:
            chosen.setdefault(record.key, (record, Evidence(why)))
        surplus = (each.key for each in records[_LESSONS_PER_TRIGGER:])
        rejected |= dict.fromkeys(surplus, "other lessons quote the same, more briefly")
    memories = present(session, [record for record, _ in chosen.values()])
    scored = [
        Scored(record, memory, 1.0, (evidence,))
        for (record, evidence), memory in zip(chosen.values(), memories, strict=True)
    ]
    dropped = [Rejected(key, 0, why_not) for key, why_not in rejected.items() if key not in chosen]
    return by_lesson(
        session, on_this_branch(session, without_manual_rules(session, ungrouped(scored, dropped)))
    )


def _guarded(session: Session, keys: Iterable[int], kind: TriggerKind) -> set[int]:
    """Return the memories with a written guard of this kind, which is more exact than a quote."""
    if session.settings.guards == "off":
        return set()
    kinds = ("code", "text") if GUARD_KIND[kind] == "text" else (GUARD_KIND[kind],)
    stored = session.store.guards.of_memories(keys, session.checkout_key)
    return {each.memory for each in stored if each.guard.on in kinds}
