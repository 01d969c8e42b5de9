"""The memories that bear on what an assistant has just done: read or edit some files."""

from collections.abc import Mapping, Sequence

from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.filters import by_lesson, turns_of
from superclawd_ls.service.retrieval.for_file import FileNote, notes_for
from superclawd_ls.service.retrieval.selection import Scored, Selection, ungrouped


def for_files(session: Session, paths: Sequence[str]) -> Selection:
    """Return the lessons about these files: stale ones first, then locked and team ones."""
    notes: dict[int, FileNote] = {}
    for path in paths:
        for note in notes_for(session, path):
            notes.setdefault(note.key, note)
    records = session.store.memories.by_keys(notes)
    scored = [
        Scored(record, note.memory, note.score, (note.evidence,))
        for record in records
        for note in [notes[record.key]]
    ]
    return by_lesson(session, ungrouped(_ranked(scored, turns_of(session, records))))


def _ranked(scored: Sequence[Scored], turns: Mapping[int, int]) -> list[Scored]:
    def weight(each: Scored) -> tuple[object, ...]:
        memory, key = each.memory, each.record.key
        is_firm = memory.locked or memory.tier == "team"
        return memory.is_stale, is_firm, each.score, memory.kind == "gotcha", -turns[key], key

    return sorted(scored, key=weight, reverse=True)
