"""What a person can do to guards."""

from collections.abc import Sequence

from superclawd_ls.lsp.actions.dialogue import (
    Dialogue,
    EditorAction,
    Item,
    Outcome,
    do_each,
    ids_of,
    named,
    report,
    sentences,
    stamp_for,
    titles_of,
)
from superclawd_ls.model.guard import Guard
from superclawd_ls.presentation import guard_summary
from superclawd_ls.service import review
from superclawd_ls.service.core import Session
from superclawd_ls.service.guards import find_guard, remove_guards

_Items = Sequence[Item[Guard]]


def find_items(session: Session, ids: Sequence[str]) -> dict[str, Item[Guard]]:
    return {each: item_of(found.guard) for each in ids if (found := find_guard(session, each))}


def item_of(guard: Guard) -> Item[Guard]:
    actions = [APPROVE, DECLINE] if guard.awaits_approval else [REMOVE]
    title = guard_summary.pattern_line(guard)
    return Item(guard.id, title, stamp_for(guard), [] if guard.source else actions, guard)


def _approve(dialogue: Dialogue, items: _Items) -> Outcome:
    review.approve(dialogue.session, ids_of(items), seen_guards=[item.value for item in items])
    return report("Approved", items, noun="guards")


def _decline(dialogue: Dialogue, items: _Items) -> Outcome:
    review.decline(dialogue.session, ids_of(items))
    return report("Declined and removed", items, noun="guards")


def _remove(dialogue: Dialogue, items: _Items) -> Outcome:
    def remove(item: Item[Guard]) -> None:
        remove_guards(dialogue.session, item.id)

    detail = sentences(titles_of(items), "A guard's memory stays.")
    dialogue.confirm(f"Remove {named(items, 'guards')}?", detail, "Remove")
    return report("Removed", *do_each(items, remove), noun="guards")


APPROVE = EditorAction("approve", "Approve the guard", _approve, "y", needs_same_stamp=True)
DECLINE = EditorAction("decline", "Decline the guard", _decline, "d", needs_same_stamp=True)
REMOVE = EditorAction("remove", "Remove the guard", _remove, "D", needs_same_stamp=True)

LISTED = (APPROVE, DECLINE, REMOVE)
