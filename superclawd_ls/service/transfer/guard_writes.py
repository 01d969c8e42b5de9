"""Putting a guard into the rule file that its memory came from."""

from contextlib import suppress
from pathlib import Path

from superclawd_ls.importers.guard_comments import GuardComment, comment_for, place_after
from superclawd_ls.importers.includes import OpenedFile
from superclawd_ls.importers.lessons import guards_in, read_lessons
from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.additions import Guarded, guard_to_replace, with_matches
from superclawd_ls.service.guards.proofs import proved
from superclawd_ls.service.guards.records import guards_of, update_guards
from superclawd_ls.service.guards.removals import guards_named
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.service.transfer.rule_guards import follow_guards
from superclawd_ls.service.transfer.rule_lock import all_rules_locked
from superclawd_ls.service.transfer.rule_places import RulePlace, lines_of, places_of, with_text
from superclawd_ls.system.folders import replace_file, shown_name
from superclawd_ls.system.text_files import decode


def write_guard(session: Session, some_id: str, guard: Guard | None = None) -> Guarded:
    """Write a guard into its memory's rule file, in place of one with the same target.

    With no `guard`, move there the stored guard that has this id, or those of that memory.
    """
    require_person(session.actor, "write a guard into a rule file")
    follow_edits(session)
    if guard:
        record, guards = find(session, some_id), [guard]
    else:
        named = guards_named(session, some_id)
        [record] = session.store.memories.by_keys([named[0].memory])
        guards = [each.guard for each in named if not each.file] or [named[0].guard]
    with all_rules_locked(session):
        for each in guards:
            written = _write(session, record, proved(session, each, record))
    return with_matches(session, record.id, written)


def _write(session: Session, record: Record, guard: Guard) -> Guard:
    earlier = guard_to_replace(session, record, guard)
    place, root = places_of(session, record, "its guard")[0], session.location.root
    path = root / place.file.name
    comments = [
        comment
        for comment, _ in guards_in(place.opened, root)
        if earlier and earlier.file == place.file.key
        if (earlier.guard.source or "").endswith(f":{comment.line}")
    ]
    content = _with_comment(session, place, guard, next(iter(comments), None))

    edited = with_text(place.opened, decode(content))
    _require_same_lessons(place, edited, root, guard)
    replace_file(path, content)
    follow_guards(session, place.file, edited, dry_run=False)
    update_guards(session, remove=[earlier] if earlier and not earlier.file else [])
    return next(e.guard for e in guards_of(session, record.key) if e.guard.target == guard.target)


def _with_comment(
    session: Session, place: RulePlace, guard: Guard, replaced: GuardComment | None
) -> bytes:
    """Return the file's bytes with the guard in them. No other line changes."""
    lines, newline = lines_of(session, place.file)
    comment = comment_for(guard).encode() + newline
    if replaced:
        before = lines[replaced.line - 1].rpartition(b"<!--")[0]
        lines[replaced.line - 1 : replaced.last_line] = [before + comment]
        return b"".join(lines)
    try:
        last, indent = place_after(place.opened.front.body, place.lesson.line, place.lesson.rule)
    except InvalidInput as error:
        raise _cannot_place(place, guard, str(error)) from None
    ending = b"" if lines[last - 1].endswith((b"\n", b"\r")) else newline
    lines.insert(last, ending + indent.encode() + comment)
    return b"".join(lines)


def _require_same_lessons(place: RulePlace, edited: OpenedFile, root: Path, guard: Guard) -> None:
    before, after = (
        [lesson.entry.text for lesson in read_lessons(each, root)]
        for each in (place.opened, edited)
    )
    for comment, lesson in guards_in(edited, root) if before == after else ():
        with suppress(InvalidInput):  # another guard of the file may be malformed
            is_ours = comment.guard().target == guard.target
            if is_ours and lesson and lesson.entry.text == place.lesson.entry.text:
                return
    raise _cannot_place(place, guard, "the end of its rule is unclear")


def _cannot_place(place: RulePlace, guard: Guard, reason: str) -> Refused:
    return Refused(
        f"{shown_name(place.file.name)} is unchanged, as {reason}. "
        f"This line can go after the rule by hand: {comment_for(guard)}"
    )
