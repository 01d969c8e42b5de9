"""What a person can do to guards."""

from collections.abc import Sequence

from superclawd_ls.lsp.actions.dialogue import (
    Dialogue,
    EditorAction,
    Item,
    Option,
    Outcome,
    Question,
    do_each,
    ids_of,
    named,
    report,
    sentences,
    stamp_for,
    titles_of,
)
from superclawd_ls.lsp.actions.guard_fields import form_fields, with_field
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.guard_json import definition_of, read_guard
from superclawd_ls.presentation import guard_summary
from superclawd_ls.service import review
from superclawd_ls.service.core import Session
from superclawd_ls.service.guards import change_guard, find_guard, remove_guards

_Items = Sequence[Item[Guard]]


def find_items(session: Session, ids: Sequence[str]) -> dict[str, Item[Guard]]:
    return {each: item_of(found.guard) for each in ids if (found := find_guard(session, each))}


def item_of(guard: Guard) -> Item[Guard]:
    title = guard_summary.pattern_line(guard)
    return Item(guard.id, title, stamp_for(guard), actions_of(guard), guard)


def actions_of(guard: Guard) -> list[EditorAction]:
    if guard.source:
        return []
    return [APPROVE, DECLINE] if guard.awaits_approval else [ADJUST, REMOVE]


def _approve(dialogue: Dialogue, items: _Items) -> Outcome:
    review.approve(dialogue.session, ids_of(items), seen_guards=[item.value for item in items])
    return report("Approved", items, noun="guards")


def _decline(dialogue: Dialogue, items: _Items) -> Outcome:
    review.decline(dialogue.session, ids_of(items))
    return report("Declined and removed", items, noun="guards")


def _adjust(dialogue: Dialogue, items: _Items) -> Outcome:
    """Change one field. What a guard looks at is left out, as its pattern would not fit."""
    if len(items) > 1:
        raise InvalidInput("adjust one guard at a time")
    definition = definition_of(items[0].value)
    fields = {field.name: field for field in form_fields(definition) if field.name != "on"}
    options = [Option(name, field.label, field.value or "none") for name, field in fields.items()]
    field = fields[dialogue.ask(Question("choice", f"Adjust {named(items)}", "", options))]
    if field.choices:
        options = [Option(each.value, each.value, each.detail) for each in field.choices]
        question = Question("choice", field.prompt, "", options)
    else:
        question = Question("text", field.label, field.prompt, (), field.value, is_optional=True)
    adjusted = read_guard(with_field(definition, field.name, dialogue.ask(question)))
    saved = change_guard(dialogue.session, items[0].id, adjusted)
    found = guard_summary.matches_now(saved.guard, saved.matches, complete=saved.complete)
    return Outcome(sentences("Adjusted the guard.", found), is_notable=True)


def _remove(dialogue: Dialogue, items: _Items) -> Outcome:
    def remove(item: Item[Guard]) -> None:
        remove_guards(dialogue.session, item.id)

    detail = sentences(titles_of(items), "A guard's memory stays.")
    dialogue.confirm(f"Remove {named(items, 'guards')}?", detail, "Remove")
    return report("Removed", *do_each(items, remove), noun="guards")


APPROVE = EditorAction("approve", "Approve the guard", _approve, "y", needs_same_stamp=True)
DECLINE = EditorAction("decline", "Decline the guard", _decline, "d", needs_same_stamp=True)
ADJUST = EditorAction("adjust", "Adjust the guard", _adjust, needs_same_stamp=True)
REMOVE = EditorAction("remove", "Remove the guard", _remove, "D", needs_same_stamp=True)

LISTED = (APPROVE, DECLINE, ADJUST, REMOVE)
