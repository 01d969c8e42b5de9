"""Turns the lessons of one rule file into drafts, apart from those that are as last imported."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.code import globs
from superclawd_ls.importers.front_matter import read_delivery
from superclawd_ls.importers.includes import OpenedFile
from superclawd_ls.importers.lessons import RuleLesson, read_lessons
from superclawd_ls.model import limits
from superclawd_ls.model.actor import Actor, choose_tier
from superclawd_ls.model.entry import ImportEntry
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.record import digest
from superclawd_ls.model.rules import EDITION, FollowedFile, Rule
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.transfer.drafts import Draft, draft
from superclawd_ls.service.transfer.earlier_rules import earlier_wordings
from superclawd_ls.service.transfer.report import SourceReport
from superclawd_ls.service.transfer.rule_anchors import NamedCode


class RuleDraft(NamedTuple):
    draft: Draft
    rule: Rule
    earlier: Rule | None = None  # the same words, as an earlier edition imported them


class Unchanged(NamedTuple):
    """A lesson that is as it was last imported, though it may be on another line."""

    rule: Rule
    line: int
    source: str | None


class RuleDrafts:
    def __init__(
        self, session: Session, opened: OpenedFile, followed: FollowedFile, code: NamedCode
    ) -> None:
        self._session = session
        self._opened = opened
        self._file = opened.file
        self._followed = followed
        self._code = code
        self._before = {rule.digest: rule for rule in session.store.rules.of_file(followed)}
        self._delivery = read_delivery(opened.front, opened.file.name)
        self._kept = {bounds.own_words for bounds in opened.kept_bounds}

    def read(
        self, report: SourceReport, now: float, *, trusts_unchanged: bool
    ) -> Iterator[RuleDraft | Unchanged]:
        usable = self._opened._replace(globs=tuple(filter(self._is_usable, self._opened.globs)))
        lessons = list(read_lessons(usable, self._session.location.root))
        wordings = earlier_wordings(list(self._before.values()), lessons)
        for at, lesson in enumerate(lessons):
            entry, earlier = lesson.entry, wordings.get(at)
            old = self._before.get(digest(entry.text)) if trusts_unchanged else None
            if earlier and self._keeps_its_wording(earlier):
                yield Unchanged(earlier, lesson.line, entry.source)
            elif old and self._is_unchanged(old, entry):
                yield Unchanged(old, lesson.line, entry.source)
            else:
                try:
                    yield self._drafted(lesson, earlier, now)
                except InvalidInput as error:
                    report.skip(str(error))

    def _drafted(self, lesson: RuleLesson, earlier: Rule | None, now: float) -> RuleDraft:
        file, entry = self._file, lesson.entry
        is_about_the_user = not file.is_inside and file.format == "markdown"
        is_about_the_user &= file.personal or file.tier == "private"
        repo_bound = not (file.applies_everywhere or is_about_the_user)
        entry = replace(entry, agent=entry.agent or file.agent)
        if self._followed.tracked and entry.origin == "human":  # whoever imports it
            entry = replace(entry, author=file.name[-limits.TITLE_CHARS :])
        made = draft(self._session, entry, file.tier, now, repo_bound=repo_bound)
        record, scope = made.record, made.record.pins
        is_kept = earlier is not None and earlier.own_words in self._kept
        old = self._before.get(digest(record.text))
        # Mentioned code is looked up only once. After that, its anchors track it.
        if record.repo and (old is None or (old.edition < EDITION and not is_kept)):
            named = self._code.pins(record.text, file)
            record = replace(record, pins=tuple(dict.fromkeys((*scope, *(e.pin for e in named)))))
            made = made._replace(
                record=record, secrets=made.secrets + sum(e.secrets for e in named)
            )
            mentions: Sequence[str] = [p.glob for p in record.pins if p.glob and p not in scope]
            targets = tuple(pin.target for pin in record.pins)
        else:
            mentions = old.named_globs if old else ()
            found = [each for each in old.targets if each not in old.file_globs] if old else []
            targets = tuple(dict.fromkeys((*(pin.target for pin in scope), *found)))
        rule = Rule(
            digest=digest(record.text),
            own_words=digest(lesson.rule),
            title=digest(record.title or ""),
            kind=record.kind,
            tier=record.tier,
            targets=targets,
            named_globs=tuple(mentions),
            line=lesson.line,
            delivery=self._delivery,
            edition=earlier.edition if earlier and is_kept else EDITION,
        )
        return RuleDraft(made.with_clock_at(now), rule, earlier)

    def _keeps_its_wording(self, rule: Rule) -> bool:
        """Whether the memory may not follow the file, although it still says what the file does."""
        record = self._session.store.memories.by_key(rule.memory)
        is_fixed = record is not None and (record.locked or not rule.owned)
        return is_fixed and rule.delivery == self._delivery

    def _is_unchanged(self, rule: Rule, entry: ImportEntry) -> bool:
        """Whether an entry with the rule's text has all its other fields too, but for its line."""
        importer = Actor("human", entry.agent or self._file.agent)
        tier = choose_tier(entry.kind, self._file.tier or entry.tier, importer, private_memory=True)
        then = rule.present, rule.edition, rule.delivery, rule.title, rule.kind, rule.tier
        now = True, EDITION, self._delivery, digest(entry.title or ""), entry.kind, tier
        return then == now and tuple(rule.file_globs) == entry.anchors

    def _is_usable(self, glob: str) -> bool:
        """Whether a glob is valid. A bad one gets a warning, and its lessons are still imported."""
        try:
            globs.require_valid(glob)
        except InvalidInput as error:
            self._session.runtime.warn(f"Imported without an anchor, as {error}")
            return False
        return True
