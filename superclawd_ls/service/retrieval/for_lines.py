"""The memories that bear on the lines that an assistant has read, searched or edited."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Definition
from superclawd_ls.model.record import Record
from superclawd_ls.model.tool_call import Touch
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.filters import by_lesson, turns_of, without_manual_rules
from superclawd_ls.service.retrieval.for_file import FileNote, notes_for
from superclawd_ls.service.retrieval.selection import (
    Evidence,
    Rejected,
    Scored,
    Selection,
    ungrouped,
)
from superclawd_ls.service.retrieval.touched_lines import touched_lines
from superclawd_ls.system.locations import real_path

ON_THESE_LINES = Evidence("anchored to these lines")
IN_THIS_DEFINITION = Evidence("anchored in the same definition")
ON_OTHER_LINES = "it is about other lines of the file"

_ATTACHED = re.compile(
    r"""(?<![\w/@])@("[^"\n]{1,300}"|[^\s#,;()`'"]{1,300})(?:#L?(\d{1,9})(?:-L?(\d{1,9}))?)?"""
)
_ATTACHED_FILES = 20
_DEFINITION_SCORE = 0.95  # below the lines themselves, and above the whole file


class FileSelection(NamedTuple):
    selection: Selection
    on_other_lines: Sequence[FileNote] = ()  # one for each memory; these are in `rejected` too


class _Fit(NamedTuple):
    score: float
    evidence: Evidence


def attached_files(session: Session, prompt: str, directory: Path | None) -> list[Touch]:
    """Return a read of each file that a prompt attaches, as `@src/pay.py` or `@pay.py#L4-9`."""
    root, reads = session.location.root, []
    for name, first, last in _ATTACHED.findall(prompt)[:_ATTACHED_FILES]:
        file = (directory or root) / name.strip('"').rstrip(".:!?")
        if os.path.isfile(file) and (file := real_path(file)).is_relative_to(root):  # noqa: PTH113
            lines = (int(first), int(last or first)) if first else None
            reads.append(Touch(session.location.relative(file), lines))
    return reads


def for_files(session: Session, touches: Sequence[Touch]) -> FileSelection:
    """Return the lessons on the touched lines, in their definitions, and about the whole files."""
    scored: dict[int, Scored] = {}
    others: dict[int, FileNote] = {}
    for path in dict.fromkeys(touch.path for touch in touches):
        notes = notes_for(session, path)
        records = {r.key: r for r in session.store.memories.by_keys(note.key for note in notes)}
        notes = [note for note in notes if note.key in records]
        own = [touch for touch in touches if touch.path == path]
        for note, fit in zip(notes, _fits(session, own, notes, records), strict=True):
            if fit is None:
                others.setdefault(note.key, note)
            elif note.key not in scored or fit.score > scored[note.key].score:
                scored[note.key] = Scored(
                    records[note.key], note.memory, fit.score, (fit.evidence,)
                )
    rest = [note for key, note in others.items() if key not in scored]
    rejected = [Rejected(note.key, 0, ON_OTHER_LINES) for note in rest]
    ranked = _ranked(session, list(scored.values()))
    return FileSelection(
        by_lesson(session, without_manual_rules(session, ungrouped(ranked, rejected))), rest
    )


def _fits(
    session: Session,
    touches: Sequence[Touch],
    notes: Sequence[FileNote],
    records: Mapping[int, Record],
) -> Iterator[_Fit | None]:
    """Yield how well each of a file's notes fits what was touched there, or None if not at all."""
    path, is_edit = touches[0].path, any(touch.is_edit for touch in touches)
    text = session.checkout.text(path, session.buffers) if notes else None
    touched = touched_lines(touches, text) if text else None
    around: set[Definition | None] | None = None
    for note in notes:
        lines = _lines(note.anchor)
        if touched is None or note.relation != "range":
            yield _Fit(note.score, note.evidence)
        elif lines is None:  # lost, perhaps through this very edit
            yield _Fit(note.score, note.evidence) if is_edit else None
        elif closeness := max((_jaccard(lines, each) for each in touched), default=0):
            yield _Fit(note.score + closeness, ON_THESE_LINES)
        elif note.anchor.state == "changed" and any(each.old and not each.new for each in touches):
            yield _Fit(note.score, note.evidence)
        elif note.anchor.symbol and _pins_part_of_a_symbol(records[note.key]):
            if around is None:  # only now is the file worth parsing
                definitions = session.checkout.symbols(path, session.buffers)
                ends = (line for each in touched if each for line in (each[0], each[-1]))
                around = {_innermost(definitions, range(line, line + 1)) for line in ends} - {None}
            is_near = _innermost(definitions, lines) in around
            yield _Fit(_DEFINITION_SCORE, IN_THIS_DEFINITION) if is_near else None
        else:
            yield None


def _lines(anchor: Anchor) -> range | None:
    first = anchor.start_line
    return None if first is None else range(first, (anchor.end_line or first) + 1)


def _jaccard(one: range, other: range) -> float:
    shared = len(range(max(one.start, other.start), min(one.stop, other.stop)))
    return shared / (len(one) + len(other) - shared)


def _pins_part_of_a_symbol(record: Record) -> bool:
    """Return whether an anchor is on some lines, rather than on a whole definition."""
    return any(pin.trace is None or pin.trace.span for pin in record.pins)


def _innermost(definitions: Iterable[Definition], lines: range) -> Definition | None:
    holders = (each for each in definitions if each.first <= lines[0] and lines[-1] <= each.last)
    return min(holders, key=lambda each: each.last - each.first, default=None)


def _ranked(session: Session, scored: Sequence[Scored]) -> list[Scored]:
    """Put changed code first and lost code last. Then come the lines, and locks and the team."""
    turns = turns_of(session, (each.record for each in scored))

    def weight(each: Scored) -> tuple[object, ...]:
        memory, key = each.memory, each.record.key
        states = {anchor.state for anchor in memory.anchors}
        urgency = 1 if "changed" in states and memory.is_doubted else -("lost" in states)
        is_firm = memory.locked or memory.tier == "team"
        is_on_lines = ON_THESE_LINES in each.evidence
        return urgency, is_on_lines, is_firm, each.score, memory.kind == "gotcha", -turns[key], key

    return sorted(scored, key=weight, reverse=True)
