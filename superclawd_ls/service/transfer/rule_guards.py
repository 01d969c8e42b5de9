"""Keeping the store's copy of a rule file's guards equal to this checkout's file."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from superclawd_ls.importers.guard_comments import GuardComment
from superclawd_ls.importers.includes import OpenedFile
from superclawd_ls.importers.lessons import RuleLesson, guards_in
from superclawd_ls.importers.rule_files import source_name
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard, StoredGuard
from superclawd_ls.model.limits import GUARDS_PER_MEMORY
from superclawd_ls.model.record import Record, digest
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.rules import FollowedFile, Rule
from superclawd_ls.presentation.wording import printable
from superclawd_ls.service.core.rule_sources import checkout_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.proofs import proved_for
from superclawd_ls.service.guards.records import guards_of, update_guards
from superclawd_ls.system.folders import shown_name

_ID_CHARS = 12


def follow_guards(
    session: Session, file: FollowedFile, opened: OpenedFile, *, dry_run: bool
) -> tuple[str, ...]:
    """Store the file's sound guards for this checkout. Return what is wrong with the others."""
    rules = RulesByText(session, file)
    found: dict[str, StoredGuard] = {}
    counts, problems = Counter[int](), []
    for comment, lesson in guards_in(opened, session.location.root):
        try:
            record = rules.memory_of(lesson) if lesson else None
            guard = _proved(comment, lesson, record)
            if lesson and not dry_run and rules.rule_of(lesson) is None:
                raise InvalidInput("its rule is new in this checkout; run `superclawd import`")
            if record:
                counts[record.key] += 1
                if counts[record.key] > GUARDS_PER_MEMORY:
                    raise InvalidInput(f"a rule can have at most {GUARDS_PER_MEMORY} guards")
                stored = _stored(session, file, record, guard, comment.line)
                found[stored.guard.id] = stored
        except InvalidInput as error:
            problem = f"{shown_name(file.name)}:{comment.line}: this guard is ignored: {error}"
            problems.append(printable(redact(problem).text))
    if not dry_run:
        replace_guards(session, file, found)
    return tuple(problems)


def replace_guards(session: Session, file: FollowedFile, wanted: dict[str, StoredGuard]) -> None:
    """Make these, by id, the file's only guards in this checkout."""
    known = session.store.guards.of_file(file.key, checkout_of(session, file.name))
    unchanged = {each.guard for each in known}
    changed = [each for each in wanted.values() if each.guard not in unchanged]
    gone = [each for each in known if each.guard.id not in wanted]
    update_guards(session, put=changed, remove=[*gone, *_exported_copies(session, changed)])


class RulesByText:
    """Finds what a file's lessons became when they were imported."""

    def __init__(self, session: Session, file: FollowedFile) -> None:
        rules = session.store.rules.of_file(file)
        self._memories = session.store.memories
        # Another checkout may have the rule under another heading.
        self._by_digest = {r.own_words: r for r in rules} | {r.digest: r for r in rules}

    def rule_of(self, lesson: RuleLesson) -> Rule | None:
        digests = (digest(redact(lesson.entry.text).text), digest(lesson.rule))
        return next(filter(None, map(self._by_digest.get, digests)), None)

    def memory_of(self, lesson: RuleLesson) -> Record | None:
        rule = self.rule_of(lesson)
        return self._memories.by_key(rule.memory) if rule else None


def _proved(comment: GuardComment, lesson: RuleLesson | None, record: Record | None) -> Guard:
    guard = comment.guard()
    if lesson is None:
        raise InvalidInput("there is no rule just above it")
    origin = lesson.entry.origin
    return proved_for(record, replace(guard, origin=origin, author=None, approved=False))


def _stored(
    session: Session, file: FollowedFile, record: Record, guard: Guard, line: int
) -> StoredGuard:
    """Return the guard's row. Its id comes from its target, so its firings survive an edit."""
    seed = (file.key, record.key, guard.on, guard.pattern, guard.language, sorted(guard.globs))
    source = f"{source_name(file.name, is_users_own=record.repo is None)}:{line}"
    guard = replace(guard, id=digest(ascii(seed))[:_ID_CHARS], source=source)
    return StoredGuard(guard, record.key, file.key, checkout_of(session, file.name))


def _exported_copies(session: Session, in_file: list[StoredGuard]) -> Iterator[StoredGuard]:
    """Yield the copies that an export brought in before the file itself was read."""
    for each in in_file:
        for other in guards_of(session, each.memory):
            if other.guard.source and not other.file and other.guard.target == each.guard.target:
                yield other
