"""Finding lessons in this checkout's rule files, as those are on disk now."""

from collections.abc import Iterator
from typing import NamedTuple

from superclawd_ls.importers.front_matter import read_front_matter
from superclawd_ls.importers.includes import OpenedFile, open_files
from superclawd_ls.importers.lessons import RuleLesson, read_lessons
from superclawd_ls.model.errors import NotFound, Refused
from superclawd_ls.model.file_syntax import unix_newlines
from superclawd_ls.model.record import Record
from superclawd_ls.model.rules import FollowedFile, Rule
from superclawd_ls.service.core.rule_sources import followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.transfer.earlier_rules import with_kept_bounds
from superclawd_ls.service.transfer.rule_guards import RulesByText
from superclawd_ls.system.folders import shown_name
from superclawd_ls.system.text_files import line_ending


class RulePlace(NamedTuple):
    file: FollowedFile
    opened: OpenedFile
    lesson: RuleLesson
    rule: Rule


def open_rule_files(session: Session) -> Iterator[tuple[FollowedFile, OpenedFile]]:
    followed = {file.name: file for file in followed_files(session) if not file.restored}
    given = (file.given for file in followed.values() if file.given)
    for opened in open_files(given, session.location.root):
        if isinstance(opened, OpenedFile) and (file := followed.get(opened.file.name)):
            yield file, with_kept_bounds(session, file, opened)


def places_of(session: Session, record: Record, what: str) -> list[RulePlace]:
    """Return where people's rule files have a memory. If nowhere, refuse to write `what`."""
    places = []
    for file, opened in open_rule_files(session):
        rules = RulesByText(session, file)
        for lesson in read_lessons(opened, session.location.root):
            rule = rules.rule_of(lesson)
            if rule and rule.memory == record.key and lesson.entry.origin == "human":
                places.append(RulePlace(file, opened, lesson, rule))
    if not places:
        raise NotFound(
            f"memory {record.id} is in no imported rule file of this checkout, so there is nowhere "
            f"to write {what}; leave out --write"
        )
    return places


def lines_of(session: Session, file: FollowedFile) -> tuple[list[bytes], bytes]:
    """Return a file's lines with their endings, and the ending for a new line."""
    content = (session.location.root / file.name).read_bytes()
    if b"\0" in content:
        raise Refused(f"{shown_name(file.name)} is in UTF-16; save it as UTF-8 first")
    lines = content.splitlines(keepends=True)
    return lines, line_ending(lines[0]) or b"\n"


def with_text(opened: OpenedFile, text: str) -> OpenedFile:
    return opened._replace(front=read_front_matter(unix_newlines(text)))
