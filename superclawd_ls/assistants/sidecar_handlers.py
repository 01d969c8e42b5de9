"""What a running server does for hooks, commands and other servers, which have no model loaded."""

import os
from typing import TYPE_CHECKING

from superclawd_ls.assistants import hook
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.service.core import EMBED_REQUEST, Runtime
from superclawd_ls.system import logs
from superclawd_ls.system.sidecar_listener import listen

if TYPE_CHECKING:
    from superclawd_ls.assistants.hook_handler import HookInput


def lend(runtime: Runtime) -> None:
    """Start answering hooks and requests for embeddings on the server's socket.

    Call this before the model is first used, or the server loads a copy of its own.
    """

    def answer(request: list[bytes]) -> bytes | None:
        kind, *parts = request
        if kind == hook.REQUEST:
            return _answer_hook(runtime, parts)
        if kind == EMBED_REQUEST:
            name, identity, text = (part.decode() for part in parts)
            model = runtime.model(name)
            return model.lent_vector(identity, text) if model else None
        return None

    runtime.own_socket = listen(runtime.home, answer)


def _answer_hook(runtime: Runtime, parts: list[bytes]) -> bytes | None:
    from superclawd_ls.assistants import hook_handler

    client, scope, directory, *pairs = map(os.fsdecode, parts[:-1])
    variables = dict(pair.split("=", 1) for pair in pairs)
    given = hook_handler.HookInput(client, scope, parts[-1], directory, variables)
    if not variables.get(logs.LEVEL_VARIABLE):
        return _reply(runtime, given)
    with logs.recorded() as lines:  # the log belongs where the hook's own settings say
        reply = _reply(runtime, given)
    logged = lines.getvalue().replace("\0", "").encode(errors="replace")
    return None if reply is None else hook.LOGGED + logged + b"\0" + reply


def _reply(runtime: Runtime, given: "HookInput") -> bytes | None:
    from superclawd_ls.assistants import hook_handler

    try:
        return hook_handler.answer(runtime, given)
    except hook_handler.OtherModel:
        return None
    except hook.HookFailure as failure:
        return hook.FAILED + str(failure).encode(errors="replace") + b"\0" + failure.reply
    except SuperclawdError as error:
        return hook.FAILED + str(error).encode(errors="replace")
