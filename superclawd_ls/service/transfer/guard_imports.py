"""The guards of a memory that is imported from JSON Lines."""

from collections.abc import Sequence

from msgspec.structs import replace

from superclawd_ls.model.entry import ImportEntry
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard, StoredGuard
from superclawd_ls.model.limits import GUARDS_PER_MEMORY, SOURCE_CHARS
from superclawd_ls.model.record import Record, new_id
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.sanitizer import is_valid_id
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.clearance import clearance_for
from superclawd_ls.service.guards.proofs import proved_for
from superclawd_ls.service.guards.records import guards_of, update_guards


def proved_guards(
    session: Session, entry: ImportEntry, record: Record
) -> tuple[list[Guard], list[str]]:
    """Return the entry's sound guards, and what is wrong with the others.

    A bad guard raises `InvalidInput` instead, unless the entry is from an export: that must always
    restore its memories.
    """
    if len(entry.guards) > GUARDS_PER_MEMORY and entry.stored is None:
        raise InvalidInput(f'"guards": more than the limit of {GUARDS_PER_MEMORY}')
    guards, problems = [], []
    for guard in entry.guards:
        try:
            sound = proved_for(record, guard)
        except InvalidInput as error:
            if entry.stored is None:
                raise InvalidInput(f'"guards": {error}') from None
            problems.append(f"A guard of memory {record.id} is left out: {error}")
            continue
        author = guard.author or (None if entry.stored else session.author)
        guards.append(replace(sound, author=_label(author), source=_label(guard.source)))
    return guards, problems


def add_imported(
    session: Session, record: Record, guards: Sequence[Guard], *, is_new: bool
) -> None:
    """Give a memory the guards that it lacks. One that was removed from it stays removed."""
    for guard in guards:
        targets = {each.guard.target for each in guards_of(session, record.key)}
        is_taken = session.store.guards.knows(guard.id)
        is_full = len(targets) >= GUARDS_PER_MEMORY
        if is_full or guard.target in targets or (is_taken and not is_new):
            continue
        guard_id = guard.id if is_valid_id(guard.id) and not is_taken else new_id()
        from_teammate = guard.author not in (None, session.author)
        stored = StoredGuard(replace(guard, id=guard_id), record.key, from_teammate=from_teammate)
        clearance = clearance_for(session, record, guard)
        update_guards(session, put=[replace(stored, clearance=clearance)])


def _label(text: str | None) -> str | None:
    return text and redact(text).text[:SOURCE_CHARS]
