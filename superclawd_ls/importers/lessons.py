"""Turns an opened Markdown file into import entries."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.importers.clauses import first_clause
from superclawd_ls.importers.cues import mentions_its_file
from superclawd_ls.importers.decision_records import is_decision_record, is_in_force, read_decision
from superclawd_ls.importers.earlier_bounds import split_around
from superclawd_ls.importers.guard_comments import GuardComment, rule_of, take_out_guards
from superclawd_ls.importers.headings import guess_kind, names_a_subject
from superclawd_ls.importers.includes import OpenedFile
from superclawd_ls.importers.passages import Passage
from superclawd_ls.importers.rule_files import source_name
from superclawd_ls.importers.titles import title
from superclawd_ls.importers.values import to_time
from superclawd_ls.model import limits
from superclawd_ls.model.entry import ImportEntry
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Kind, Tier
from superclawd_ls.model.pins import Target
from superclawd_ls.presentation.wording import HEADING_STEP, shorten

_SLUG = re.compile(r"[a-z0-9_-]+")  # a name such as feedback_tests makes a poor title
_SUBJECT_CHARS = 60
_NOTE_CHARS = 4000  # a longer note is a whole topic, and is split like any other file
_PERSONAL_NOTES = ("user", "feedback")
_INDEX_LINE = re.compile(r"(?m)^[ \t]*[-*] \[[^\]\n]*\]\(([^()\s:#]+\.md)\).*$")


class RuleLesson(NamedTuple):
    entry: ImportEntry
    rule: str  # the entry's own words, without its headings and lead-in
    line: int = 0  # 0 for a whole file


def read_lessons(opened: OpenedFile, root: Path) -> Iterator[RuleLesson]:
    """Yield the file's lessons, which are the same with and without its guards."""
    text, line_numbers, _ = take_out_guards(opened.front.body)
    for lesson in _lessons(opened._replace(front=opened.front._replace(body=text)), root):
        if lesson.line:
            line = line_numbers[min(lesson.line, len(line_numbers)) - 1]
            source = f"{lesson.entry.source}:{line}"
            yield lesson._replace(entry=replace(lesson.entry, source=source), line=line)
        else:
            yield lesson


def guards_in(opened: OpenedFile, root: Path) -> Iterator[tuple[GuardComment, RuleLesson | None]]:
    """Yield each guard's comment, with the lesson that it belongs to if there is one."""
    comments = take_out_guards(opened.front.body).comments
    lessons = list(read_lessons(opened, root)) if comments else []
    starts, texts = [each.line for each in lessons], [each.entry.text for each in lessons]
    for comment in comments:
        at = rule_of(comment, starts, texts)
        yield comment, None if at is None else lessons[at]


def _lessons(opened: OpenedFile, root: Path) -> Iterator[RuleLesson]:
    file = opened.file
    common = ImportEntry(
        text="",
        tier="private" if file.personal or not file.is_inside else None,
        source=source_name(file.name, is_users_own=file.applies_everywhere),
        anchors=tuple(Target(glob=glob) for glob in opened.globs),
    )
    if file.format == "claude-memory":
        yield from _read_note(opened, root, common)
        return
    # If an earlier release split a record and a person changed a part, it stays split.
    if is_decision_record(file.name) and not (opened.kept_bounds and is_in_force(opened.front)):
        for lesson, point in read_decision(opened.front, _topic(file.name)):
            entry = replace(common, text=lesson.text, title=point, kind="decision")
            yield RuleLesson(entry, lesson.rule, lesson.line)
        return
    for lesson in split_around(opened.front.body, _subject(opened), opened.kept_bounds):
        kind = "preference" if file.everywhere else _kind(lesson)
        yield _from_passage(lesson, replace(common, kind=kind))


def _from_passage(lesson: Passage, common: ImportEntry) -> RuleLesson:
    point = title(lesson.headings, lesson.lead, lesson.rule)
    if common.source and mentions_its_file(lesson.text):
        lesson = lesson._replace(headings=(common.source, *lesson.headings))
        if mentions_its_file(point):
            name = PurePosixPath(common.source).name
            point = shorten(f"{name}{HEADING_STEP}{point}", limits.TITLE_CHARS)
    entry = replace(common, text=lesson.text, title=point or None)
    return RuleLesson(entry, lesson.rule, lesson.line)


def _kind(lesson: Passage) -> Kind:
    return guess_kind(lesson.headings, f"{lesson.lead}\n{lesson.rule}")


def _subject(opened: OpenedFile) -> str:
    """Return the heading to use for text that has none."""
    if opened.file.format == "serena":
        return _topic(opened.file.name)
    name = next(filter(None, map(opened.front.text, ("title", "name", "description"))), "")
    if len(name) > _SUBJECT_CHARS:  # a whole sentence would open every lesson
        topic = " ".join(filter(names_a_subject, _topic(opened.file.name).split()))
        name = topic or first_clause(name)
    return shorten(name, _SUBJECT_CHARS)


def _topic(name: str) -> str:
    return re.sub(r"[._-]+", " ", PurePosixPath(name).stem).capitalize()


def _read_note(opened: OpenedFile, root: Path, common: ImportEntry) -> Iterator[RuleLesson]:
    """Yield the lessons in one file of Claude Code's auto memory."""
    file, front = opened.file, opened.front
    personal = file.personal or front.text("type").lower() in _PERSONAL_NOTES
    tier: Tier = "private" if personal or not file.is_inside else "agent" if file.agent else "repo"
    kind: Kind = "preference" if personal else "role" if file.agent else "fact"
    agent = file.agent if tier == "agent" else None
    common = replace(common, origin="assistant", tier=tier, kind=kind, agent=agent)
    with suppress(InvalidInput):
        common = replace(common, created_at=to_time(front.text("modified")))

    body, description = front.body.lstrip("\n").rstrip(), front.text("description")
    if front.fields and len(body) <= _NOTE_CHARS:
        text = body if description in body else f"{description}\n\n{body}".strip()
        name = front.text("name")
        name = shorten(description if _SLUG.fullmatch(name) else name, limits.TITLE_CHARS)
        if text:
            yield RuleLesson(replace(common, text=text, title=name or None), body)
        return
    folder = (root / file.name).parent
    index = PurePosixPath(file.name).name == "MEMORY.md"
    body = _INDEX_LINE.sub(
        lambda line: "" if index and (folder / line[1]).is_file() else line[0], front.body
    )
    subject = "" if index else front.text("name") or _topic(file.name)
    for lesson in split_around(body, subject, opened.kept_bounds):
        yield _from_passage(lesson, common)
