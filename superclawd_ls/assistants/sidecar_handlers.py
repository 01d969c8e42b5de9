"""What a running server does for hooks and the command line, which have no model loaded."""

import os

from superclawd_ls.assistants import hook
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.service.core import EMBED_REQUEST, Runtime
from superclawd_ls.system.sidecar_listener import listen


def lend(runtime: Runtime) -> None:
    def answer(request: list[bytes]) -> bytes | None:
        kind, *parts = request
        if kind == hook.REQUEST:
            return _answer_hook(runtime, parts)
        if kind == EMBED_REQUEST:
            name, identity, text = (part.decode() for part in parts)
            model = runtime.model(name)
            return model.lent_vector(identity, text) if model else None
        return None

    listen(runtime.home, answer)


def _answer_hook(runtime: Runtime, parts: list[bytes]) -> bytes | None:
    from superclawd_ls.assistants import hook_handler

    client, scope, directory, *pairs = map(os.fsdecode, parts[:-1])
    variables = dict(pair.split("=", 1) for pair in pairs)
    call = hook_handler.Call(client, scope, parts[-1], directory, variables)
    try:
        return hook_handler.answer(runtime, call)
    except hook_handler.OtherModel:
        return None
    except SuperclawdError as error:
        return hook.FAILED + str(error).encode(errors="replace")
