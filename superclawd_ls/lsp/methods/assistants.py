"""The requests that give memories to an assistant running inside the editor."""

from typing import Any

import msgspec

from superclawd_ls.lsp.methods.params import Limit, Params, Range, file_in, read_params, target_of
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import InvalidInput, SuperclawdError, SwitchedOff
from superclawd_ls.model.tool_call import Touch
from superclawd_ls.service.assistants import (
    NOTHING,
    Context,
    Explanation,
    Surfaced,
    context,
    explain_file,
    explain_prompt,
    injections,
    surface_files,
    surface_prompt,
)
from superclawd_ls.service.core import Session
from superclawd_ls.service.memories import usage

PROMPT = "superclawd/prompt"
SURFACED = "superclawd/surfaced"


class ContextParams(Params, frozen=True, kw_only=True):
    conversation: str | None = None
    client: str | None = None  # rule files that this assistant reads itself are left out


class SurfaceParams(ContextParams, frozen=True, kw_only=True):
    prompt: str | None = None  # with a prompt, `uri` only names the repository
    range: Range | None = None  # the part of the file that was read or edited


class LatestParams(Params, frozen=True, kw_only=True):
    limit: Limit = 20


def register(server: Server) -> None:
    add_method(server, "context", ContextParams, _context)
    add_method(server, "surface", SurfaceParams, _surface)
    add_method(server, "explain", SurfaceParams, _explain)
    add_method(server, "injections", LatestParams, lambda s, p: injections(s, p.limit))
    add_method(server, "usage", LatestParams, lambda s, p: usage(s, p.limit), even_if_off=True)

    @server.feature(PROMPT)
    async def prompt(params: Any) -> None:
        server.protocol.notify(
            SURFACED, await server.in_thread(lambda: _answer_prompt(server, params))
        )


def _context(session: Session, params: ContextParams) -> Context:
    return context(session, Conversation(params.conversation, params.client))


def _explain(session: Session, params: SurfaceParams) -> Explanation:
    session = session.as_assistant()
    if params.prompt is not None:
        return explain_prompt(session, params.prompt, params.client)
    if (read := target_of(session, params.uri, params.range)) is None:
        raise InvalidInput("give a `prompt`, or the `uri` of a file")
    return explain_file(session, read, params.client)


def _surface(session: Session, params: SurfaceParams) -> Surfaced:
    session = session.as_assistant()
    conversation = Conversation(params.conversation, params.client)
    if params.prompt is not None:
        return surface_prompt(session, params.prompt, conversation)
    if params.uri is None:
        raise InvalidInput("give a `prompt`, or the `uri` of a file")
    target = params.range and target_of(session, params.uri, params.range)
    read = Touch.of_target(target) if target else Touch(file_in(session, params.uri))
    return surface_files(session, [read], conversation, nested=True)


def _answer_prompt(server: Server, given: Any) -> dict[str, Any]:
    """Return the params of the `surfaced` notification. A failure goes in its `error` field."""
    about = {"conversation": given.get("conversation") if isinstance(given, dict) else None}
    surfaced = NOTHING
    try:
        params = read_params(given, SurfaceParams)
        surfaced = _surface(server.session(params.uri, Actor(agent=params.agent or None)), params)
    except SwitchedOff:
        pass
    except SuperclawdError as error:
        about["error"] = str(error)
    return dict(msgspec.to_builtins(surfaced)) | about
