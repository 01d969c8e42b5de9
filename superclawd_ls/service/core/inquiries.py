"""Asking git which of the lessons' names are gone, and which commit caused each doubt."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from superclawd_ls.code.names import names_in
from superclawd_ls.code.patches import Patch
from superclawd_ls.doubt import causes
from superclawd_ls.model.doubt import Cause, Inquiry, Name
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.pins import Placement
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.doubts import NO_INQUIRY, change_key, grade_of, lesson_key
from superclawd_ls.service.core.name_history import Fates, NameHistory
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.logs import best_effort

Placed = Mapping[int, Sequence[Placement]]  # by memory key

_NO_FATES = Fates()


def inquire(
    session: Session,
    records: Sequence[Record],
    placed: Placed,
    base: str | None = None,
    *,
    waits: bool = False,
) -> dict[int, Inquiry]:
    """Return what git says about one checkout's memories, and store it for hooks and editors.

    With `base`, the names are those that the checkout had at that commit, and nothing is stored.
    While the store is busy nothing is stored either, unless the caller `waits`.
    """
    active = {record.key: record for record in records if record.state == "active"}
    placements = (each for key in active for each in placed.get(key, ()))
    edited = {each.anchor.path or "" for each in placements if each.needs_a_look}
    has_questions = edited or any(names_in(record.text) for record in active.values())
    head = session.checkout.head() if has_questions and session.location.git_dir else None
    if head is None:
        return {}
    store, history = session.store, NameHistory(session, active, head)
    last = store.doubts.inquiries(session.checkout_key, active)
    bases = {key: basis.commit for key, basis in store.doubts.bases(active).items()}
    about = {key: lesson_key(record, bases.get(key)) for key, record in active.items()}
    latest: list[Patch] = []
    if base:
        history.read_since(base)
    else:
        still_valid = {key: each for key, each in last.items() if each.about == about[key]}
        latest = history.read_commits(still_valid, bases, edited)
    fates = history.fates()
    found: dict[int, Inquiry] = {}
    sought: dict[tuple[int, str | Name], causes.Change] = {}
    for key, record in active.items():
        earlier, (gone, uncommitted) = last.get(key, NO_INQUIRY), fates.get(key, _NO_FATES)
        known = _known_causes(record, placed.get(key), earlier, head)
        found[key] = Inquiry(about[key], head, gone, uncommitted, known)
        untraced = _untraced(session, record, placed.get(key, ()), found[key], earlier)
        sought.update(((key, what), change) for what, change in untraced.items())
    if sought:
        traced = causes.find(session.location.root, sought, history.uncommitted, latest)
        for (key, what), cause in traced.items():
            found[key] = _with_cause(found[key], what, cause)
    if not base and (changed := {k: each for k, each in found.items() if each != last.get(k)}):
        writing = store.write() if waits else store.write_if_free()
        with best_effort("keep doubts", StoreError), writing:
            store.doubts.put_inquiries(session.checkout_key, changed)
    return found


def _known_causes(
    record: Record, placements: Sequence[Placement] | None, last: Inquiry, head: str
) -> dict[str, Cause | None]:
    """Return the causes from the last inquiry that still hold for a memory's anchors."""
    if placements is None:
        return {change: cause for change, cause in last.causes.items() if cause}
    if not last.causes or last.through != head:
        return {}
    changes = map(change_key, record.pins, placements)
    return {change: last.causes[change] for change in changes if change in last.causes}


def _untraced(
    session: Session, record: Record, placements: Sequence[Placement], now: Inquiry, last: Inquiry
) -> dict[str | Name, causes.Change]:
    """Return the changes whose commit has yet to be sought, by gone name or by `change_key`."""
    changes: dict[str | Name, causes.Change] = {
        gone.name: causes.of_name(gone)
        for gone in now.gone
        if not gone.cause and (last.through != now.through or gone not in last.gone)
    }
    for pin, placement in zip(record.pins, placements, strict=False):
        if placement.needs_a_look and (change := change_key(pin, placement)) not in now.causes:
            word = grade_of(session, record, pin, placement).word
            changes[change] = causes.of_anchor(pin, placement, word)
    return changes


def _with_cause(inquiry: Inquiry, what: str | Name, cause: Cause | None) -> Inquiry:
    if isinstance(what, str):
        return replace(inquiry, causes=inquiry.causes | {what: cause})
    gone = (replace(each, cause=cause) if each.name == what else each for each in inquiry.gone)
    return replace(inquiry, gone=tuple(gone))
