"""Rewording or removing a rule in the file that it came from. The memory then follows the file."""

import textwrap
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.importers.cues import LIST_MARKER
from superclawd_ls.importers.guard_comments import take_out_guards
from superclawd_ls.importers.lessons import RuleLesson, guards_in, read_lessons
from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import Conflict, Refused
from superclawd_ls.model.record import Record, digest
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.service.core.lookup import find, find_all
from superclawd_ls.service.core.presenter import present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.branch_corrections import settled
from superclawd_ls.service.memories.branch_edits import reworded_here
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.memories.lifecycle import Retired, restore, retire_everywhere
from superclawd_ls.service.memories.revisions import Edited
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.service.transfer.report import Tally
from superclawd_ls.service.transfer.rule_checkouts import RuleCheckouts
from superclawd_ls.service.transfer.rule_import import RuleImport
from superclawd_ls.service.transfer.rule_lock import all_rules_locked
from superclawd_ls.service.transfer.rule_places import RulePlace, lines_of, places_of, with_text
from superclawd_ls.system.folders import replace_file, shown_name
from superclawd_ls.system.text_files import decode, is_utf8, line_ending, split_bom


class _Rewrite(NamedTuple):
    place: RulePlace
    content: bytes
    lesson: RuleLesson | None  # as the file will give it; None if it is removed

    @property
    def text(self) -> str | None:
        return redact(self.lesson.entry.text).text if self.lesson else None


def write_edit(
    session: Session, memory_id: str, changes: Changes, *, confirms: bool = False
) -> Edited:
    """Edit a rule in its files. With no new text, write the one that its memory has."""
    with _rewriting(session):
        return _write_edit(session, memory_id, changes, confirms=confirms)


def _write_edit(session: Session, memory_id: str, changes: Changes, *, confirms: bool) -> Edited:
    record, places = _rule(session, memory_id)
    named = find(session, memory_id)
    if changes.revision not in (None, named.revision):
        raise Conflict(f"memory {named.id} was changed elsewhere since you opened it")
    latest = reworded_here(session, named)
    typed, secrets = clean(
        replace(latest, text=latest.text if changes.text is None else changes.text)
    )
    rewrites = [_rewrite(session, place, _own_words(typed.text, places)) for place in places]
    if latest.key != record.key:
        changes = replace(changes, text=rewrites[0].text, revision=None)
        edit(session, latest.id, changes, confirms=confirms, everywhere=True)
        _write_correction(session, latest.key, rewrites)
        memory = present_one(session, find(session, latest.id))
        return Edited(memory, secrets, f"Written to {_names(places)}.")
    # An earlier edit applied everywhere. Written to the file, it is this checkout's alone.
    kept = _kept_elsewhere(session, places)
    old_text = redact(kept.lesson.entry.text).text if kept and not record.locked else None
    edit(session, record.id, replace(changes, text=old_text), everywhere=True)
    _write(session, rewrites)
    first = rewrites[0]
    rules = {rule.digest: rule for rule in session.store.rules.of_file(first.place.file)}
    rule = rules.get(digest(first.text or ""))
    record = session.store.memories.by_key(rule.memory if rule else None) or record
    # A memory that a person has reworded or locked does not follow its file.
    has_old_title = digest(record.title or "") == first.place.rule.title
    title = first.lesson.entry.title if first.lesson and has_old_title else None
    changes = Changes(text=first.text, title=title)
    edited = edit(session, record.id, changes, confirms=confirms, everywhere=True)
    notice = " ".join(filter(None, [f"Written to {_names(places)}.", edited.notice]))
    return Edited(edited.memory, secrets, notice)


def write_retirements(session: Session, ids: Sequence[str], reason: str | None) -> list[Retired]:
    """Remove several rules from their files, after checking that each is in one."""
    with _rewriting(session):
        records = [_rule(session, record.id)[0] for record in find_all(session, ids)]
        return [_write_retirement(session, record.id, reason) for record in records]


def write_retirement(session: Session, memory_id: str, reason: str | None = None) -> Retired:
    """Remove a rule and its guards from its files. It stays in the checkouts that still have it."""
    with _rewriting(session):
        return _write_retirement(session, memory_id, reason)


def _write_retirement(session: Session, memory_id: str, reason: str | None) -> Retired:
    record, places = _rule(session, memory_id)
    rewrites = [_rewrite(session, place, None) for place in places]
    if record.retires_on_merge or (record.state == "retired" and _kept_elsewhere(session, places)):
        reason = reason or record.retired_reason
        restore(session, record.id)  # from now on, each checkout's file decides
    _write(session, rewrites)
    store = session.store
    with store.write():
        if (reworded := reworded_here(session, find(session, memory_id))).key != record.key:
            retire_everywhere(session, reworded.id, reason)
        is_elsewhere = record.key in session.local_states().retired
        if not is_elsewhere and record.state != "superseded":
            causes = [(f, r) for f, r in store.rules.of_memory(record.key) if r.caused_retirement]
            retire_everywhere(session, record.id, reason)
            for file, rule in causes:  # so that it still returns with its line, on another branch
                store.rules.put(store.rules.file(file), replace(rule, memory=record.key))
    return Retired(
        present_one(session, find(session, record.id)), f"Removed from {_names(places)}."
    )


@contextmanager
def _rewriting(session: Session) -> Iterator[None]:
    """Lock the rule files before they are read, so that an edit during the wait is kept."""
    require_person(session.actor, "change a rule file")
    follow_edits(session)
    with all_rules_locked(session):
        yield


def _rule(session: Session, memory_id: str) -> tuple[Record, list[RulePlace]]:
    """Return a rule and its places. An edit of it on a branch stands for it."""
    record = find(session, memory_id)
    tie = record.correction
    if tie and tie.by == "edit" and not session.store.rules.of_memory(record.key):
        record = find(session, tie.of[0])
    places = places_of(session, record, "the change")
    if len({place.file.key for place in places}) < len(places):
        raise _refusal(places[0], "a file has the rule twice")
    return record, places


def _kept_elsewhere(session: Session, places: list[RulePlace]) -> RulePlace | None:
    """Return a place whose rule came from its file, and is still in another checkout's copy."""
    owned = (place for place in places if place.rule.owned)
    return next((p for p in owned if RuleCheckouts(session, p.file).is_elsewhere(p.rule)), None)


def _write(session: Session, rewrites: list[_Rewrite]) -> None:
    for each in rewrites:
        replace_file(session.location.root / each.place.file.name, each.content)
    reworded = {digest(each.text): each.place.rule.digest for each in rewrites if each.text}
    RuleImport(session, [], Tally(time.time()), reworded).run()


def _write_correction(session: Session, key: int, rewrites: list[_Rewrite]) -> None:
    """Write a rule that was edited on a branch. Its memory follows the file from then on."""
    _write(session, rewrites)
    rules = session.store.rules
    with session.store.write():
        for file, rule in rules.of_memory(key):
            rules.put(rules.file(file), replace(rule, owned=True, is_source=True))
        for record in session.store.memories.by_keys([key]):
            settled(session, record)


def _own_words(text: str, places: list[RulePlace]) -> str:
    """Return a memory's text without the headings and lead-in that the file gives it."""
    contexts = {redact(p.lesson.entry.text.removesuffix(p.lesson.rule)).text for p in places}
    for context in sorted(contexts, key=len, reverse=True):
        for start in (context.rstrip(), context.partition("\n")[0]):
            if start and text.startswith(start) and (rest := text.removeprefix(start).strip()):
                return rest
    return text


def _rewrite(session: Session, place: RulePlace, words: str | None) -> _Rewrite:
    """Return the file with a rule reworded or removed. Only the rule's own lines change."""
    lines, newline = lines_of(session, place.file)
    bom, lines[0] = split_bom(lines[0])
    own, first = _own_lines(place), place.lesson.line
    changed = dict.fromkeys(own, b"")
    if words is None:
        for comment, lesson in guards_in(place.opened, session.location.root):
            if lesson == place.lesson:
                changed |= dict.fromkeys(range(comment.line, comment.last_line + 1), b"")
        after = max(changed) + 1
        if after <= len(lines) and not (
            lines[after - 1].strip() or (first > 1 and lines[first - 2].strip())
        ):
            changed[after] = b""
    else:
        new = [_encoded(place, line, lines) for line in _laid_out(place, words)]
        changed[first] = newline.join(new) + line_ending(lines[own[-1] - 1])
    content = bom + b"".join(changed.get(at, line) for at, line in enumerate(lines, 1))
    return _Rewrite(place, content, _lesson_in(session, place, content, is_kept=words is not None))


def _own_lines(place: RulePlace) -> list[int]:
    """Return the numbers of a rule's lines, without those of its guards."""
    body, lesson = place.opened.front.body, place.lesson
    written, rest, own = body.split("\n"), _squeezed(lesson.rule), list[int]()
    for number in take_out_guards(body).line_numbers:
        if lesson.line and number >= lesson.line and rest:
            line = _squeezed(written[number - 1])
            if not (own or rest.startswith(line)):
                line = _squeezed(_split_marker(written[number - 1])[1])
            if not rest.startswith(line):
                break
            own, rest = [*own, number], rest.removeprefix(line)
    if rest:
        raise _refusal(place, "the rule shares its lines with a comment or other text")
    return own


def _laid_out(place: RulePlace, words: str) -> list[str]:
    """Return the new lines, with the old rule's indent and list marker."""
    if redact(place.lesson.rule).text != place.lesson.rule:
        raise _refusal(place, "the rule holds a secret, which its memory lacks")
    marker, _ = _split_marker(place.opened.front.body.split("\n")[place.lesson.line - 1])
    given, rest = _split_marker(words) if marker.strip() else ("", words)
    first, *others = rest.split("\n")
    if not given:  # with a marker of its own, the text is indented as it is meant to be
        others = textwrap.indent("\n".join(others), " " * len(marker)).split("\n") if others else []
    return [marker + first, *others]


def _encoded(place: RulePlace, line: str, lines: list[bytes]) -> bytes:
    try:
        return line.encode("utf-8" if is_utf8(b"".join(lines)) else "cp1252")
    except UnicodeError:
        raise _refusal(place, "its encoding cannot hold the new text; save it as UTF-8") from None


def _lesson_in(
    session: Session, place: RulePlace, content: bytes, *, is_kept: bool
) -> RuleLesson | None:
    """Return the rule in the new content. Refuse if any other lesson would change."""
    root, line = session.location.root, place.lesson.line
    before = list(read_lessons(place.opened, root))
    after = list(read_lessons(with_text(place.opened, decode(content)), root))
    new = next((each for each in after if is_kept and each.line == line), None)
    if (is_kept and new is None) or _texts(after, but=new) != _texts(before, but=place.lesson):
        raise _refusal(place, "that would change its other rules, or not make one rule")
    return new


def _texts(lessons: list[RuleLesson], but: RuleLesson | None) -> Counter[str]:
    """Count the other lessons' texts, without list markers, which depend on their neighbours."""
    return Counter(_split_marker(each.rule)[1] for each in lessons if each != but)


def _split_marker(line: str) -> tuple[str, str]:
    marker = LIST_MARKER.match(line)
    end = marker.end() if marker else len(line) - len(line.lstrip())
    return line[:end], line[end:]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _names(places: list[RulePlace]) -> str:
    return " and ".join(shown_name(place.file.name) for place in places)


def _refusal(place: RulePlace, reason: str) -> Refused:
    name = shown_name(place.file.name)
    return Refused(f"{name} is unchanged, as {reason}. Edit it by hand, and the memory follows")
