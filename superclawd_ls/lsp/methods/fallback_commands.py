"""Fallbacks for the commands of lenses and code actions, in editors without our plugin."""

import textwrap

from msgspec.structs import replace

from superclawd_ls.lsp.actions.catalogue import Asked, act
from superclawd_ls.lsp.actions.dialogue import UNDO, ActionCall, Button, Outcome
from superclawd_ls.lsp.methods.params import IdsParams, Params, Range, target_of
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session, find_all, present
from superclawd_ls.service.memories import Captured, Lesson, Memories, capture

_TEXT_CHARS = 400


class SelectionParams(Params, frozen=True, kw_only=True):
    range: Range
    text: str | None = None


def register(server: Server, undos: dict[str, Button]) -> None:
    """Register the commands. Each file's last undo is put in `undos`, for its code actions."""

    def perform(session: Session, call: ActionCall) -> Outcome:
        """Run an action, and skip its optional questions, since LSP cannot prompt for input."""
        undos.pop(call.uri or "", None)
        reply = act(server, session, call)
        while isinstance(reply, Asked):
            if not reply.question.is_optional:
                raise InvalidInput(f"this needs an answer: {reply.question.prompt}")
            reply = act(server, session, replace(reply.call, answer=""))
        message = reply.message
        if undo := next((each for each in reply.buttons if each.title == UNDO), None):
            undos[call.uri or ""] = Button(f"{UNDO}: {message}", undo.call)
            message += " The code actions have an undo."
        server.show_message(message)
        return reply

    def open_memories(session: Session, params: IdsParams) -> Memories:
        memories = present(session, find_all(session, params.ids))
        texts = [f"{wording.shorten(m.text, _TEXT_CHARS)} ({m.id})" for m in memories]
        server.show_message("\n".join([*texts, "To change one, run: superclawd edit ID"]))
        return Memories(memories)

    def remember_selection(session: Session, params: SelectionParams) -> Captured:
        """Save the selected text as the lesson, since LSP cannot prompt for input."""
        document = server.document(params.uri or "")
        target = target_of(session, params.uri, params.range)
        if document is None or target is None:
            raise InvalidInput("`uri` must name an open file")
        selected = document.selection(params.range.as_lsp())
        lesson = Lesson(text=params.text or textwrap.dedent(selected), targets=(target,))
        captured = capture(session, lesson)
        server.show_message(f"Remembered. To reword it, run: superclawd edit {captured.memory.id}")
        return captured

    add_method(server, "perform", ActionCall, perform)
    add_method(server, "open", IdsParams, open_memories)
    add_method(server, "rememberSelection", SelectionParams, remember_selection)
