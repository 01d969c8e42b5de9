"""Which lessons a branch adds, corrects, removes and touches, for whoever reviews it."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache, cached_property
from typing import Literal, NamedTuple

from superclawd_ls.code import globs, patches
from superclawd_ls.doubt import absences, presence
from superclawd_ls.importers.edit_pairs import pair_up
from superclawd_ls.importers.front_matter import read_front_matter
from superclawd_ls.importers.includes import OpenedFile
from superclawd_ls.importers.lessons import RuleLesson, read_lessons
from superclawd_ls.importers.rule_files import describe_name
from superclawd_ls.model.file_syntax import unix_newlines
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.service.check.base_commits import base_commit
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.rule_sources import followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.transfer.rule_guards import RulesByText
from superclawd_ls.service.transfer.rule_places import open_rule_files, with_text
from superclawd_ls.system import git

Effect = Literal["adds", "corrects", "removes", "touches"]


class BranchLesson(NamedTuple):
    effect: Effect
    text: str
    id: str | None = None  # None for a rule that is gone from its file
    path: str | None = None
    line: int | None = None
    was: str | None = None  # the text that it corrects


def branch_lessons(session: Session, since: str) -> list[BranchLesson]:
    """Return each lesson once. Private ones are left out, as this is for a pull request."""
    session = session.alone()
    base = session.location.git_dir and base_commit(session, session, since)
    if not base:
        return []
    branch = _Branch(session, base)
    rules = [*branch.rules(), *branch.rules_of_deleted_files(), *branch.retirements()]
    listed = {each.id for each in rules}
    return [*rules, *(each for each in branch.memories() if each.id not in listed)]


class _Branch:
    def __init__(self, session: Session, base: str) -> None:
        self._session = session
        self._base = base
        self._history = history = session.checkout.history
        self._changes = history.changes_since(base, history.uncommitted())
        self._paths = {*self._changes, *history.removed_since(base)}
        self._commits = set(git.read(session.location.root, "rev-list", f"{base}..HEAD").split())
        self._changed_lines = cache(self._read_changed_lines)

    def rules(self) -> Iterator[BranchLesson]:
        """Compare each rule file with the base's, so that a fresh clone finds the same."""
        root = self._session.location.root
        for file, opened in open_rule_files(self._session):
            if (
                file.name not in self._changes
                or opened.file.personal
                or opened.file.tier == "private"
            ):
                continue
            then = self._text_at_base(file.name)
            before = {e.rule: e for e in read_lessons(with_text(opened, then), root)}
            after = {each.rule: each for each in read_lessons(opened, root)}
            gone = [each for rule, each in before.items() if rule not in after]
            new = [each for rule, each in after.items() if rule not in before]
            pairs = pair_up([e.entry.text for e in gone], [e.entry.text for e in new])
            stored = RulesByText(self._session, file)
            for at, lesson in enumerate(new):
                record = stored.memory_of(lesson)
                was = _text(gone[pairs[at]]) if at in pairs else None
                effect: Effect = "corrects" if was else "adds"
                place = file.name, lesson.line or None
                yield BranchLesson(
                    effect, _text(lesson), record.id if record else None, *place, was
                )
            removed = (each for at, each in enumerate(gone) if at not in pairs.values())
            yield from (BranchLesson("removes", _text(each), path=file.name) for each in removed)

    def rules_of_deleted_files(self) -> Iterator[BranchLesson]:
        """Yield the rules that went with their file, unless another file has them now."""
        session, root = self._session, self._session.location.root
        deleted = sorted(self._paths.difference(self._changes, self._changes.values()))
        followed = (f.given or RuleFile(name=f.name) for f in followed_files(session))
        by_name = (file for file in map(describe_name, deleted) if file.format != "markdown")
        known = {file.name: file for file in (*by_name, *followed)}
        files = [known[path] for path in deleted if path in known]
        files = [file for file in files if not (file.personal or file.tier == "private")]
        opened = [each for _, each in open_rule_files(session)] if files else []
        kept = {lesson.rule for each in opened for lesson in read_lessons(each, root)}
        for file in files:
            then = read_front_matter(
                unix_newlines(self._history.text_at(self._base, file.name) or "")
            )
            lessons = read_lessons(OpenedFile(file, None, then, ()), root)
            gone = (each for each in lessons if each.rule not in kept)
            yield from (BranchLesson("removes", _text(each), path=file.name) for each in gone)

    def retirements(self) -> Iterator[BranchLesson]:
        session = self._session
        for record in session.store.memories.by_keys(sorted(session.local_states().retired)):
            if record.retires_on_merge and record.tier != "private":
                yield BranchLesson("removes", record.text, record.id)

    def memories(self) -> Iterator[BranchLesson]:
        session = self._session
        scope = session.review_scope(tiers=("team", "repo", "agent"))
        stream = session.store.memories.stream(scope)
        records = [each for each in stream if each.pins or each.awaits_merge or self._is_new(each)]
        for record, memory in zip(records, present(session, records), strict=True):
            touched = next(filter(self._is_touched, memory.anchors), None)
            anchor = touched or next(iter(memory.anchors), Anchor())
            about = memory.text, memory.id, anchor.path or anchor.glob, anchor.start_line
            is_new = self._is_new(record)
            if (record.awaits_merge or is_new) and (old := self._corrected_by(record)):
                yield BranchLesson("corrects", *about, old.text)
            elif is_new:
                yield BranchLesson("adds", *about)
            elif touched:
                yield BranchLesson("touches", *about)

    def _corrected_by(self, record: Record) -> Record | None:
        """Return the earliest memory that it takes the place of, unless that is private."""
        memories, scope = self._session.store.memories, self._session.id_scope()
        tied = record.correction.of if record.correction else ()
        olds = [*memories.superseded_by(scope, record.id), *filter(None, map(memories.by_id, tied))]
        shown = [old for old in olds if old.tier != "private"]
        return min(shown, key=lambda old: old.created_at, default=None)

    def _is_new(self, record: Record) -> bool:
        """Return whether a memory was saved on this branch. A rule's anchors are made anew."""
        store = self._session.store
        if record.repo != self._session.repository.id or store.rules.of_memory(record.key):
            return False
        if any(pin.path for pin in record.pins):
            return self._was_anchored_on_it(record)
        basis = store.doubts.bases([record.key]).get(record.key)
        if basis is None or basis.commit is None:  # a teammate's, or it came from an export
            return record.created_at >= self._began and self._names_new_code(record)
        if basis.commit in self._commits or basis.site != self._site:
            return basis.commit in self._commits
        # It was saved before the branch's first commit, or before a rebase.
        return (
            basis.commit == self._base
            or self._history.fork(basis.commit, self._base) != basis.commit
        )

    def _names_new_code(self, record: Record) -> bool:
        """Return whether it names a file, symbol or literal that the branch brings."""
        for name in absences.needed_names(record):
            if name.is_path:
                if self._changes.get(name.text, name.text) != name.text:
                    return True
            elif any(presence.uses(name.text, self._added)):
                asked = ("grep", "-lIwF", f"-e{name.text}", self._base, "--")
                if not git.find(self._session.location.root, *asked):
                    return True
        return False

    @cached_property
    def _added(self) -> str:
        patch = patches.of_working_tree(self._session.location.root, self._base)
        return "\n".join(file.added for file in patch.files)

    @cached_property
    def _began(self) -> int:
        """The time of the commit at which the branch began."""
        asked = ("rev-list", "-1", "--timestamp", self._base, "--")
        return int(git.read(self._session.location.root, *asked).split()[0])

    @cached_property
    def _site(self) -> str | None:
        return self._history.head().site

    def _was_anchored_on_it(self, record: Record) -> bool:
        firsts = [pin.versions[-1] for pin in record.pins if pin.path]
        return all(
            made is not None
            and (
                made.commit in self._commits
                or (made.commit == self._base and not made.committed and pin.path in self._paths)
            )
            for pin, made in ((pin, pin.provenance) for pin in firsts)
        )

    def _is_touched(self, anchor: Anchor) -> bool:
        if glob := anchor.glob:
            return not globs.is_catch_all(glob) and any(globs.matches(glob, p) for p in self._paths)
        if anchor.path not in self._paths or anchor.state == "elsewhere":
            return False
        if anchor.start_line is None or anchor.end_line is None:
            return True
        return any(
            first <= anchor.end_line and anchor.start_line <= last
            for first, last in self._changed_lines(anchor.path)
        )

    def _read_changed_lines(self, path: str) -> list[tuple[int, int]]:
        """Return the first and last line of each change. For a deletion, the last comes first."""
        then, now = self._text_at_base(path), self._session.checkout.text(path) or ""
        steps = SequenceMatcher(None, then.splitlines(), now.splitlines()).get_opcodes()
        return [(start + 1, end) for step, _, _, start, end in steps if step != "equal"]

    def _text_at_base(self, path: str) -> str:
        old_path = self._changes.get(path)
        return (old_path and self._history.text_at(self._base, old_path)) or ""


def _text(lesson: RuleLesson) -> str:
    return redact(lesson.entry.text).text
