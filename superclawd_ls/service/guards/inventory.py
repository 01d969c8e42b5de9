"""The list of guards: how often each fired, and which can no longer match."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from superclawd_ls.guards.languages import covers, language_named, language_of_file
from superclawd_ls.guards.paths import glob_matches, is_selected
from superclawd_ls.guards.proof import prove
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard, GuardLevel, level_in_force
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.presenter import as_datetime
from superclawd_ls.service.core.rule_sources import guard_problems, ignored_among
from superclawd_ls.service.core.session import Session


class GuardRow(Struct, frozen=True, kw_only=True):
    id: str  # its memory's
    title: str
    guard: Guard
    fired: int
    last_fired: datetime | None
    acts_as: GuardLevel | None  # its level for this user; None if the setting `guards` is off
    problem: str | None  # why it can no longer match


class GuardList(Struct, frozen=True):
    guards: list[GuardRow]
    problems: list[str]  # guards in rule files that are ignored, each with its file and line


def list_guards(session: Session) -> GuardList:
    """Return the guards of active memories, oldest first."""
    stored = session.store.guards.in_scope(session.review_scope(), session.checkout_key)
    records = {each.key: each for each in session.store.memories.by_keys(s.memory for s in stored)}
    cap = session.settings.guards
    return GuardList(
        [
            GuardRow(
                id=record.id,
                title=wording.title_of(record),
                guard=each.guard,
                fired=each.fired,
                last_fired=as_datetime(each.last_fired_at) if each.last_fired_at else None,
                acts_as=None if cap == "off" else level_in_force(each, cap),
                problem=_problem(session, each.guard),
            )
            for each in stored
            if (record := records.get(each.memory))
        ],
        guard_problems(session),
    )


def _problem(session: Session, guard: Guard) -> str | None:
    try:
        prove(guard)
    except InvalidInput as error:
        return str(error)
    if guard.on == "path":
        return None if _fits_a_path(session, guard) else "its path fits no file here"
    if guard.on in ("command", "output") or not (guard.globs or guard.language):
        return None
    paths = [path for path in session.checkout.files() if is_selected(path, guard.globs)]
    if guard.globs and not paths:
        return "its globs fit no file here"
    if guard.language and not _has_language(session, paths, language_named(guard.language)):
        return f"no file {'in its globs' if guard.globs else 'here'} is in {guard.language}"
    return None


def _fits_a_path(session: Session, guard: Guard) -> bool:
    """Return whether a file fits a path guard. An ignored one may, though it is not listed."""
    fits = any(glob_matches(guard.pattern, path) for path in session.checkout.files())
    return fits or bool(ignored_among(session, [guard.bad]))


def _has_language(session: Session, paths: Sequence[str], language: str) -> bool:
    def language_of(path: str) -> str | None:
        is_script = "." not in path.rpartition("/")[2]  # only its first line can tell
        return language_of_file(path, (is_script and session.checkout.text(path)) or "")

    return any(found and covers(language, found) for found in map(language_of, paths))
