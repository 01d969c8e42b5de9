"""What follows from the guards that a tool call breaks: a refusal, a note, or nothing."""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.conversation import Conversation, Occasion
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.presentation import guard_notice
from superclawd_ls.presentation.guard_notice import Notice
from superclawd_ls.service.assistants.breaches import Breach
from superclawd_ls.service.assistants.conversations import delivery, receipts_of
from superclawd_ls.service.assistants.decision_log import log_sent
from superclawd_ls.service.core.name_watches import rechecked
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.in_force import record_firing

_GUARDS_NAMED = 5
_PLACES_NAMED = 3


class Ruling(NamedTuple):
    text: str = ""  # for a model to read
    refuses: bool = False


class _Message(NamedTuple):
    ruling: Ruling
    breaches: list[Breach]  # those that it tells of


def rule_on(
    session: Session,
    conversation: Conversation,
    breaches: Sequence[Breach],
    *,
    can_refuse: bool,
    can_note: bool,
    is_repeat: bool = False,
) -> Ruling:
    """Return what to tell the assistant, and record it.

    `is_repeat` means that another hook answers the same event, so only a block is said again.
    """
    records = session.store.memories.by_keys({each.memory_key for each in breaches})
    memories = dict(zip((each.key for each in records), present(session, records), strict=True))
    memories |= rechecked(session, [(each, memories[each.key]) for each in records])
    breaches = [each for each in breaches if each.memory_key in memories]
    persons = _persons_words(session, records)
    blocks = [each for each in breaches if can_refuse and each.match.guard.level == "block"]
    if is_repeat:
        return _message(blocks, memories, persons, refuses=True).ruling

    def decided(known: Collection[str], *, can_warn: bool) -> _Message:
        fresh = [each for each in breaches if _receipt(each, "refusal") not in known]
        warnings = [each for each in fresh if can_warn and each.match.guard.level == "warn"]
        if blocks or warnings:
            return _message([*blocks, *warnings], memories, persons, refuses=True)
        notes = [each for each in fresh if can_note and _receipt(each, "note") not in known]
        return _message(notes, memories, persons, refuses=False)

    with delivery(session, conversation) as pending:
        ruling, told = decided(pending.known, can_warn=can_refuse and bool(conversation.id))
        occasion: Occasion = "refusal" if ruling.refuses else "note"
        if told:
            pending.added = {_receipt(each, occasion) for each in told}
            pending.added |= receipts_of(memories[each.memory_key] for each in told)
            pending.added |= receipts_of(filter(None, (persons.get(e.memory_key) for e in told)))
            pending.send(occasion, ruling.text, _reasons(told, memories), told[0].path)
    if not pending.is_recorded:  # a warning would refuse every retry, so give a note
        ruling, told = decided(pending.known, can_warn=False)
    record_firing(session, _guards(told))
    log_sent("refusal" if ruling.refuses else "note", _reasons(told, memories))
    return ruling


def _persons_words(session: Session, records: Sequence[Record]) -> dict[int, Memory]:
    """Return the person's lesson on the point of each assistant's that has one, by the latter."""
    if all(map(is_protected, records)):
        return {}
    from superclawd_ls.service.retrieval.persons_word import PersonsWord  # few hooks need it

    before = PersonsWord(session).before
    return {each.key: found.memory for each in records if (found := before(each))}


def _receipt(breach: Breach, occasion: Occasion) -> str:
    """Return the key that records a guard as told, for one file or one command."""
    subject = breach.path or " ".join(breach.match.text.split())
    return f"{occasion} {breach.match.guard.id} {zlib.crc32(subject.encode(errors='replace'))}"


def _guards(breaches: Iterable[Breach]) -> list[Guard]:
    return list(dict.fromkeys(each.match.guard for each in breaches))


def _message(
    breaches: Sequence[Breach],
    memories: Mapping[int, Memory],
    persons: Mapping[int, Memory],
    *,
    refuses: bool,
) -> _Message:
    if not breaches:
        return _Message(Ruling(), [])
    guards = _guards(breaches)
    groups = [[b for b in breaches if b.match.guard == guard] for guard in guards[:_GUARDS_NAMED]]
    notices = [_notice(group, memories, persons) for group in groups]
    if refuses:
        text = guard_notice.refusal(notices, is_complete=len(guards) == len(notices))
    else:
        text = guard_notice.note(notices)
    return _Message(Ruling(str(text), refuses), [each for group in groups for each in group])


def _notice(
    group: Sequence[Breach], memories: Mapping[int, Memory], persons: Mapping[int, Memory]
) -> Notice:
    key, first = group[0].memory_key, group[0].match
    places = [
        guard_notice.place(first.guard, each.match.text, each.path, each.line)
        for each in group[:_PLACES_NAMED]
    ]
    if len(group) > len(places):
        places.append(f"{len(group) - len(places)} more")
    has_new_waiver = any(each.match.waiver_is_new for each in group)
    places = list(dict.fromkeys(places))
    return Notice(memories[key], first.guard, places, first.fix, has_new_waiver, persons.get(key))


def _reasons(told: Sequence[Breach], memories: dict[int, Memory]) -> dict[str, str]:
    """Return why each memory was sent, by id. What matched is left out: it may be a secret."""
    guards = {memories[each.memory_key].id: each.match.guard for each in reversed(told)}
    return {key: f"{guard.on} guard, {guard.level}" for key, guard in reversed(guards.items())}
