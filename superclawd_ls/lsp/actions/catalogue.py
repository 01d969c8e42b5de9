"""Every action, and running the one that a call means.

A kind of row is a module with `find_items`, which gives the items for the ids that it knows, and
`LISTED`, the actions that they may offer. Add it to `_ROW_KINDS`.
"""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.lsp.actions import (
    guard_actions,
    lead_actions,
    memory_actions,
    overrule_actions,
    repository_actions,
    selection_actions,
)
from superclawd_ls.lsp.actions.dialogue import (
    ActionCall,
    Dialogue,
    EditorAction,
    Item,
    Option,
    Outcome,
    Question,
    Unanswered,
    named,
    sentences,
    titles_of,
)
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import Conflict, InvalidInput, NotFound, Refused
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session
from superclawd_ls.service.review import group_page

_ROW_KINDS = (memory_actions, guard_actions, overrule_actions)
_WITHOUT_ROWS: dict[str, Callable[[Dialogue], Outcome]] = {
    "remember": selection_actions.remember,
    "rememberNote": selection_actions.remember_note,
    "supersede": selection_actions.supersede,
    "attach": selection_actions.attach,
    "restoreUnused": repository_actions.restore_unused,
    "import": repository_actions.import_rules,
    "declineImport": repository_actions.decline_import,
    "learn": lambda dialogue: Outcome(opens_walkthrough=True),
    "acceptLead": lead_actions.accept,
    "rewordLead": lead_actions.reword,
    "dismissLead": lead_actions.dismiss,
    "log": repository_actions.browse_log,
    "sync": repository_actions.sync,
    "switchProfile": repository_actions.switch_profile,
}
_WHOLE_GROUP = 2**31


class ActionName(Struct, frozen=True):
    name: str
    title: str
    key: str | None = None


class Asked(Struct, frozen=True):
    question: Question
    call: ActionCall  # to send back, with the `answer`


def row_actions() -> list[ActionName]:
    return [ActionName(a.name, a.title, a.key) for kind in _ROW_KINDS for a in kind.LISTED]


def act(server: Server, session: Session, call: ActionCall) -> Asked | Outcome:
    """Carry out an action, or return the next question that it needs answered."""
    require_person(session.actor, "use an editor's actions")
    if not session.settings.enabled and call.action != "switchProfile":
        session = server.session(call.uri, session.actor)  # raises, and says how to switch on
    if call.answer is not None:
        call = replace(call, answers=(*call.answers, call.answer), answer=None)
    dialogue = Dialogue(server, session, call)
    try:
        return _WITHOUT_ROWS.get(call.action or "", _act_on_rows)(dialogue)
    except Unanswered as unanswered:
        return Asked(unanswered.question, dialogue.call)


def _act_on_rows(dialogue: Dialogue) -> Outcome:
    session, call = dialogue.session, dialogue.call
    ids = call.ids
    if call.group and not ids:
        page = group_page(session, call.group, _WHOLE_GROUP)
        ids = (*(each.id for each in page.memories), *(each.change.id for each in page.forgotten))
    items = _find_items(session, ids)
    # From the first question on, the call stands for these rows as they are now.
    stamps = {item.id: item.stamp for item in items}
    shown = stamps | (call.shown or {})
    dialogue.call = replace(call, ids=tuple(stamps), shown=shown)
    action = _chosen_action(dialogue, items)
    able = [item for item in items if action in item.actions]
    changed = [item for item in able if shown[item.id] != item.stamp]
    if changed and action.needs_same_stamp:
        raise Conflict(f"{named(changed, 'rows')} changed just now; look again first")
    dialogue.has_changed = bool(changed)
    dialogue.call = replace(dialogue.call, shown=stamps)
    if call.group:
        dialogue.confirm(f"{action.title}: {named(able)}?", titles_of(able), action.title)
    outcome = action.run(dialogue, able)
    if others := len(items) - len(able):
        left = f"It does not apply to {wording.count(others, 'other row')}."
        return replace(outcome, message=sentences(outcome.message, left))
    return outcome


def _find_items(session: Session, ids: Sequence[str]) -> list[Item[Any]]:
    if not ids:
        raise InvalidInput("there is no row to act on")
    found: dict[str, Item[Any]] = {}
    for kind in _ROW_KINDS:
        found |= kind.find_items(session, [each for each in ids if each not in found])
    if not found:
        raise NotFound(f"nothing here has the id {ids[0][:80]!r}")
    return list({found[each].id: found[each] for each in ids if each in found}.values())


def _chosen_action(dialogue: Dialogue, items: Sequence[Item[Any]]) -> EditorAction:
    """Return the first action of these items that has the call's name or key, or else ask."""
    call = dialogue.call
    actions = list(dict.fromkeys(action for item in items for action in item.actions))
    if call.action:
        fitting = [action for action in actions if action.name == call.action]
    elif call.key:
        fitting = [action for action in actions if action.key == call.key]
    elif listed := {action.title: action for action in actions if action.is_listed}:
        options = [Option(title, title) for title in listed]
        return listed[dialogue.ask(Question("choice", named(items, "rows"), "", options))]
    else:
        raise Refused(f"nothing can be done to {named(items, 'rows')} here")
    if not fitting:
        raise Refused(f"{call.action or call.key} does not apply to {named(items, 'rows')}")
    return fitting[0]
