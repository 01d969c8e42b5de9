"""Remembering something about a selection, a file or the project, and attaching a memory there."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from superclawd_ls.lsp.actions.dialogue import (
    UNDO,
    Dialogue,
    Option,
    Outcome,
    Question,
    sentences,
)
from superclawd_ls.lsp.actions.memory_actions import OPEN, TAKE_BACK, stamp_of
from superclawd_ls.lsp.methods.params import places_of, target_of
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.model.errors import Conflict, InvalidInput, NotFound
from superclawd_ls.model.memory import Anchor, AnchorFields, Memory
from superclawd_ls.model.pins import Target
from superclawd_ls.model.record import field_values
from superclawd_ls.presentation import wording
from superclawd_ls.service import memories
from superclawd_ls.service.core import find, find_all, present
from superclawd_ls.service.review import group_page

_STALE_OFFERED = 1000

# The version and lines of a document when a question about a range in it was last asked.
_asked_about: WeakKeyDictionary[Document, tuple[int | None, Sequence[str]]] = WeakKeyDictionary()


def remember(dialogue: Dialogue) -> Outcome:
    target = _selected(dialogue)
    return _capture(dialogue, _place(target), (target,) if target else ())


def remember_note(dialogue: Dialogue) -> Outcome:
    return _capture(dialogue, _place(None), ())


def supersede(dialogue: Dialogue) -> Outcome:
    """Let the call's first memory take the place of its second."""
    session = dialogue.session
    if len(records := find_all(session, dialogue.call.ids)) != 2:
        raise InvalidInput("`ids` must name the new memory, and then the old one")
    new, old = records
    # A repeat is folded into the memory that has its text.
    memories.capture(session, memories.Lesson(text=new.text, tier=new.tier, supersedes=old.id))
    return Outcome(f"Replaced “{wording.label(wording.title_of(old))}”.")


def attach(dialogue: Dialogue) -> Outcome:
    session, call = dialogue.session, dialogue.call
    if (target := _selected(dialogue)) is None:
        raise InvalidInput("`uri` must name the file to attach the memory to")
    memory_id = call.ids[0] if call.ids else _choose_stale(dialogue, target)
    [memory] = present(session, [find(session, memory_id)])
    stale = [anchor for anchor in memory.anchors if anchor.is_stale]
    places = places_of(session, call.uri, call.anchors)
    if places is None and len(stale) > 1:
        by_name = {f"{wording.anchor_name(each)}, {each.state}": each for each in stale}
        options = [Option(name, wording.printable(name)) for name in by_name]
        stale = [by_name[dialogue.ask(Question("choice", "In place of which code?", "", options))]]
        places = [_as_target(stale[0])]
    elif places is None and not call.ids:
        places = [_as_target(each) for each in stale]
    memories.attach(session, memory.id, target, places)
    return Outcome(f"Attached “{wording.label(memory.title)}” {_place(target)}.")


def _capture(dialogue: Dialogue, place: str, targets: tuple[Target, ...]) -> Outcome:
    hint = "What should the next person, or assistant, know?"
    text = dialogue.ask(Question("text", f"Remember {place}", hint))
    captured = memories.capture(dialogue.session, memories.Lesson(text=text, targets=targets))
    memory = captured.memory
    buttons = [dialogue.button(OPEN.title, OPEN.name, [memory.id])]
    if captured.outcome == "duplicate":
        return Outcome(sentences("Already remembered.", captured.notice), buttons, True)
    shown = {memory.id: stamp_of(memory)}
    buttons.insert(0, dialogue.button(UNDO, TAKE_BACK.name, [memory.id], shown=shown))
    message = f"Remembered {place}{', with a secret taken out' * bool(captured.redactions)}."
    if alike := next((each for each in captured.similar if each.tier == memory.tier), None):
        message += f" It is like “{wording.label(alike.title)}”."
        buttons.append(dialogue.button("Replace That One", "supersede", [memory.id, alike.id]))
    return Outcome(message, buttons, True)


def _place(target: Target | None) -> str:
    if target is None:
        return "as a note"
    if target.start_line is None:
        return "for this file"
    if target.start_line == target.end_line:
        return f"for line {target.start_line}"
    return f"for lines {target.start_line}-{target.end_line}"


def _as_target(anchor: Anchor) -> Target:
    return Target(**field_values(anchor, AnchorFields.__struct_fields__))


def _choose_stale(dialogue: Dialogue, target: Target) -> str:
    def likelihood(memory: Memory) -> tuple[bool, bool]:
        is_lost = any(anchor.state == "lost" for anchor in memory.anchors)
        return is_lost, any(anchor.path == target.path for anchor in memory.anchors)

    doubted = group_page(dialogue.session, "stale", _STALE_OFFERED).memories
    if not (stale := [memory for memory in doubted if memory.is_stale]):
        raise NotFound("no memory is stale")
    options = [
        Option(m.id, wording.label(m.title), wording.printable(wording.location(m.anchors[0])))
        for m in sorted(stale, key=likelihood, reverse=True)
    ]
    return dialogue.ask(Question("choice", "Attach which memory here?", "", options))


def _selected(dialogue: Dialogue) -> Target | None:
    """Return the call's place. Its lines follow the edits that were made while a question stood."""
    call = dialogue.call
    target = target_of(dialogue.session, call.uri, call.range)
    document = dialogue.server.document(call.uri or "")
    if not (document and target and target.start_line and target.end_line):
        return target
    if call.version in (None, document.version):
        _asked_about[document] = document.version, document.lines
        dialogue.call = replace(call, version=document.version)
        return target
    version, before = _asked_about.get(document, (None, ()))
    moved = version == call.version and _followed(before, document.lines, target)
    if not moved:
        raise Conflict("the selected code has changed meanwhile; select it again")
    return moved


def _followed(before: Sequence[str], after: Sequence[str], target: Target) -> Target | None:
    """Return the target with the lines that remain of it, where they are now."""
    first, end = (target.start_line or 1) - 1, target.end_line or 1
    kept = [
        (now + max(first - then, 0), now + min(end - then, size))
        for then, now, size in SequenceMatcher(None, before, after).get_matching_blocks()
        if size and then < end and first < then + size
    ]
    return replace(target, start_line=kept[0][0] + 1, end_line=kept[-1][1]) if kept else None
