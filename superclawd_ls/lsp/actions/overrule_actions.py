"""Accepting or undoing a teammate's change to a lesson of this person's, or to a locked one.

A memory's own row offers these. The items here are for the memories that were forgotten.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from superclawd_ls.lsp.actions.dialogue import (
    Dialogue,
    EditorAction,
    Item,
    Outcome,
    do_each,
    report,
    stamp_for,
)
from superclawd_ls.service import review
from superclawd_ls.service.core import Session
from superclawd_ls.service.review import Overruled


def find_items(session: Session, ids: Sequence[str]) -> dict[str, Item[Overruled]]:
    found = review.list_overruled(session, ids)
    return {each.change.id: item_of(each) for each in found if each.memory is None}


def item_of(forgotten: Overruled) -> Item[Overruled]:
    change = forgotten.change
    return Item(
        change.id, f"Memory {change.id}", stamp_for(change.at), applicable(forgotten), forgotten
    )


def applicable(overruled: Overruled) -> list[EditorAction]:
    return [ACCEPT, UNDO_CHANGE] if overruled.can_undo else [ACCEPT]


def _answer(dialogue: Dialogue, items: Sequence[Item[Any]], *, undo: bool) -> Outcome:
    def answer(item: Item[Any]) -> None:
        review.resolve(dialogue.session, item.id, undo=undo)

    return report(f"{'Undid' if undo else 'Accepted'} the change to", *do_each(items, answer))


ACCEPT = EditorAction(
    "accept", "Accept the change", partial(_answer, undo=False), "y", needs_same_stamp=True
)
UNDO_CHANGE = EditorAction(
    "undoChange", "Undo the change", partial(_answer, undo=True), "r", needs_same_stamp=True
)

LISTED = (ACCEPT, UNDO_CHANGE)
