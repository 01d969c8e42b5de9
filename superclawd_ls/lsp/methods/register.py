"""Registers a use case as the request `superclawd/name` and the command `superclawd.name`."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import msgspec

from superclawd_ls.lsp.methods.params import P, read_params
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.memory import Origin
from superclawd_ls.service.core import Session


def add_method(
    server: Server,
    name: str,
    params_type: type[P],
    use_case: Callable[[Session, P], object],
    *,
    even_if_off: bool = False,
) -> None:
    """Register `use_case`, which runs in a thread and returns anything msgspec can encode."""
    add_async_method(
        server, name, params_type, partial(run_use_case, server, use_case, even_if_off=even_if_off)
    )


def add_async_method(
    server: Server, name: str, params_type: type[P], handler: Callable[[P], Awaitable[Any]]
) -> None:
    """Register `handler`, which runs on the event loop. Its params always have an `origin`."""

    def params_of(given: object, origin: Origin) -> P:
        params = read_params(given, params_type)
        return msgspec.structs.replace(params, origin=params.origin or origin)

    @server.feature(f"superclawd/{name}")
    async def request(params: Any) -> Any:
        return await handler(params_of(params, "assistant"))

    @server.command(f"superclawd.{name}")
    async def command(ls: Server, *arguments: Any) -> Any:
        return await handler(params_of(arguments[0] if arguments else None, "human"))


async def run_use_case(
    server: Server,
    use_case: Callable[[Session, P], object],
    params: P,
    even_if_off: bool = False,
    on_cancel: Callable[[], object] = lambda: None,
) -> Any:
    def work() -> Any:
        actor = Actor(params.origin or "assistant", params.agent or None)
        session = server.session(
            params.uri, actor, whole_profile=params.all, even_if_off=even_if_off
        )
        return msgspec.to_builtins(use_case(session, params))

    return await server.to_completion(work, on_cancel)
