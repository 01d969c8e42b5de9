"""Bringing an assistant the few memories that match a prompt or a file, once per conversation."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.memory import Hit
from superclawd_ls.model.record import Record
from superclawd_ls.presentation import briefing, wording
from superclawd_ls.search import paraphrases
from superclawd_ls.service.assistants.conversations import delivery, mark_of, marks_of
from superclawd_ls.service.assistants.highlights import note_latest_match
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.retrieval import filters, for_file
from superclawd_ls.service.retrieval.for_prompt import clear_matches

MEMORIES = 3
BUDGET = 2500

_COMPARED = 40
_STALE_NAMED = 10
_PATH_CHARS = 150


class Surfaced(Struct, frozen=True):
    results: list[Hit]
    text: str  # for a model to read; empty without results


class _Found(NamedTuple):
    record: Record
    hit: Hit


NOTHING = Surfaced([], "")


def surface_prompt(
    session: Session,
    prompt: str,
    conversation: Conversation,
    directory: Path | None = None,
) -> Surfaced:
    if not session.settings.auto_retrieve:
        return NOTHING
    # A hook on its own has no time to load a model.
    matches = clear_matches(
        session, prompt, session.embedder() if session.runtime.role.keeps_model_loaded else None
    )
    memories = present(session, [each.record for each in matches])
    found = [
        _Found(each.record, Hit(memory, each.score, each.why))
        for each, memory in zip(matches, memories, strict=True)
        if not filters.is_about_another_branch(session, each.record, memory)
    ]
    lessons = _by_lesson(session, found)[:MEMORIES]
    mark_used(session, (lesson[0].record.key for lesson in lessons))
    note_latest_match(session, [lesson[0].hit.memory.id for lesson in lessons])
    # A client reads a nested rule file only on touching its folder, which a prompt may precede.
    lessons = _not_loaded(session, lessons, conversation, directory, nested=False)
    if not lessons:
        return NOTHING
    with delivery(session, conversation) as look:
        hits = [lesson[0].hit for lesson in lessons if not _marks(lesson) & look.known]
        text = _text(briefing.FOR_PROMPT, hits)
        if hits:
            look.added = marks_of(hit.memory for hit in hits)
            look.send("prompt", text, _reasons(hits))
    return Surfaced(hits, text)


def surface_files(
    session: Session,
    paths: Sequence[str],
    conversation: Conversation,
    directory: Path | None = None,
) -> Surfaced:
    """What is stale comes first. Past the limit the rest are counted once, and never trickle in."""
    if not session.settings.auto_retrieve:
        return NOTHING
    lessons = _by_lesson(session, _about(session, paths))
    mark_used(session, (lesson[0].record.key for lesson in lessons))
    lessons = _not_loaded(session, lessons, conversation, directory, nested=True)
    if not lessons:
        return NOTHING
    named = wording.shorten(" ".join(wording.printable(", ".join(paths)).split()), _PATH_CHARS)
    with delivery(session, conversation) as look:
        known = {mark.removeprefix("counted ") for mark in look.known}
        fresh = [lesson[0].hit for lesson in lessons if not _marks(lesson) & known]
        hits, counted = fresh[:MEMORIES], fresh[MEMORIES:]
        text = _text(briefing.FOR_FILE.format(named), hits, counted)
        if hits:
            look.added = marks_of(hit.memory for hit in hits)
            look.added |= {f"counted {mark}" for mark in marks_of(h.memory for h in counted)}
            look.send("file", text, _reasons(hits), named)
    return Surfaced(hits, text)


def _about(session: Session, paths: Sequence[str]) -> list[_Found]:
    hits: dict[int, Hit] = {}
    for path in paths:
        for note in for_file.notes_for(session, path):
            hits.setdefault(note.key, for_file.as_hit(note))
    found = [_Found(record, hits[record.key]) for record in session.store.memories.by_keys(hits)]
    turns = filters.turns_of(each.record for each in found)

    def weight(each: _Found) -> tuple[object, ...]:
        memory = each.hit.memory
        is_firm = memory.locked or memory.tier == "team"
        tie = -turns[each.record.key], each.record.key
        return memory.is_stale, is_firm, each.hit.score, memory.kind == "gotcha", tie

    return sorted(found, key=weight, reverse=True)


def _by_lesson(session: Session, found: list[_Found]) -> list[list[_Found]]:
    """The wordings of one lesson go together, the best first. Each stale one stands alone."""
    sound = [place for place, each in enumerate(found[:_COMPARED]) if not each.hit.memory.is_stale]
    if len(sound) < 2:
        return [[each] for each in found]
    gists = filters.gists_of(session, [found[place].record for place in sound])
    groups = [[sound[member] for member in group] for group in paraphrases.by_lesson(gists)]
    groups += [[place] for place in range(len(found)) if place not in sound]
    return [[found[place] for place in group] for group in sorted(groups)]


def _not_loaded(
    session: Session,
    lessons: list[list[_Found]],
    conversation: Conversation,
    directory: Path | None,
    *,
    nested: bool,
) -> list[list[_Found]]:
    """A client's own copy of a rule does not say that it has gone stale."""
    if not any(each.record.source for lesson in lessons for each in lesson):
        return lessons
    loaded = filters.read_by_the_client(session, conversation.client, directory, nested=nested)
    return [
        lesson
        for lesson in lessons
        if lesson[0].hit.memory.is_stale or loaded.isdisjoint(each.record.key for each in lesson)
    ]


def _marks(lesson: list[_Found]) -> set[str]:
    return {mark_of(each.hit.memory) for each in lesson}


def _text(heading: str, hits: list[Hit], counted: Sequence[Hit] = ()) -> str:
    if not hits:
        return ""
    memories = [hit.memory for hit in hits]
    also_stale = [hit.memory for hit in counted if hit.memory.is_stale][:_STALE_NAMED]
    closing = briefing.stale_advice([*memories, *also_stale])
    if counted:
        closing.insert(0, briefing.MORE_FOR_FILE.format(len(counted)))
    room = BUDGET - briefing.size_of("\n".join([heading, *closing])) - 1
    return "\n".join([heading, *briefing.entries_within(memories, room), *closing])


def _reasons(hits: list[Hit]) -> dict[str, str]:
    """Without the words that matched: they are the memory's own, and must go when it is erased."""

    def reason(hit: Hit) -> str:
        kinds = dict.fromkeys(why.partition(":")[0] for why in hit.why)
        return ", ".join([*kinds, *(["stale"] if hit.memory.is_stale else [])])

    return {hit.memory.id: reason(hit) for hit in hits}
