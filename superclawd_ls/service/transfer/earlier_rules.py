"""Carries rules over from an earlier edition, which split and worded the same file differently."""

from collections import defaultdict
from collections.abc import Sequence

from superclawd_ls.importers.includes import OpenedFile
from superclawd_ls.importers.lessons import RuleLesson
from superclawd_ls.model.record import digest
from superclawd_ls.model.rules import EDITION, Bounds, FollowedFile, Rule
from superclawd_ls.service.core.rule_sources import belongs_to_person
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.records import guards_of


def with_kept_bounds(session: Session, file: FollowedFile, opened: OpenedFile) -> OpenedFile:
    """Return the file, set to keep the bounds of the earlier lessons that a person acted on."""
    earlier = (r for r in session.store.rules.of_earlier_editions(file) if _is_changed(session, r))
    return opened._replace(kept_bounds=tuple(Bounds(r.own_words, r.line or 0) for r in earlier))


def earlier_wordings(rules: Sequence[Rule], lessons: Sequence[RuleLesson]) -> dict[int, Rule]:
    """Return, by a lesson's position, the earlier edition's rule that has the same own words."""
    earlier = [rule for rule in rules if rule.present and rule.edition < EDITION]
    positions = defaultdict(list)
    for at, lesson in enumerate(lessons if earlier else ()):
        positions[digest(lesson.rule)].append(at)
    found: dict[int, Rule] = {}
    for rule in sorted(earlier, key=lambda rule: not rule.line):
        if same := positions[rule.own_words]:
            nearest = min((abs(lessons[at].line - (rule.line or 0)), at) for at in same)[1]
            same.remove(nearest)
            found[nearest] = rule
    return found


def _is_changed(session: Session, rule: Rule) -> bool:
    """Whether the rule's memory was forgotten, or holds anything that its file does not."""
    record = session.store.memories.by_key(rule.memory)
    if record is None or record.state != "active" or belongs_to_person(record, rule):
        return True
    now = digest(record.title or ""), record.kind, record.tier, record.tags, record.correction
    return (
        now != (rule.title, rule.kind, rule.tier, (), None)
        or any(pin.target not in rule.targets for pin in record.pins)
        or any(not each.file for each in guards_of(session, record.key))
    )
