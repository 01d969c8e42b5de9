"""Offering a use case as the request `superclawd/name` and as the command `superclawd.name`."""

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
    shape: type[P],
    use_case: Callable[[Session, P], object],
    *,
    even_if_off: bool = False,
) -> None:
    """`use_case` runs in a thread, and returns anything that msgspec can encode."""
    offer(server, name, shape, partial(run, server, use_case, even_if_off=even_if_off))


def offer(server: Server, name: str, shape: type[P], answer: Callable[[P], Awaitable[Any]]) -> None:
    """`answer` runs on the event loop, and gets params whose origin is filled in."""

    def params_of(given: object, origin: Origin) -> P:
        params = read_params(given, shape)
        return msgspec.structs.replace(params, origin=params.origin or origin)

    @server.feature(f"superclawd/{name}")
    async def request(params: Any) -> Any:
        return await answer(params_of(params, "assistant"))

    @server.command(f"superclawd.{name}")
    async def command(ls: Server, *arguments: Any) -> Any:
        return await answer(params_of(arguments[0] if arguments else None, "human"))


async def run(
    server: Server, use_case: Callable[[Session, P], object], params: P, even_if_off: bool = False
) -> Any:
    def work() -> Any:
        actor = Actor(params.origin or "assistant", params.agent or None)
        session = server.session(
            params.uri, actor, whole_profile=params.all, even_if_off=even_if_off
        )
        return msgspec.to_builtins(use_case(session, params))

    return await server.off_loop(work)
