"""Offering a use case as the request `superclawd/name` and as the command `superclawd.name`."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from superclawd_ls.lsp.server import Server
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Origin
from superclawd_ls.service.session import Session


class Params(Struct, frozen=True, kw_only=True, rename="camel"):
    """What every method takes."""

    uri: str | None = None
    origin: Origin | None = None  # by default an assistant for a request, a person for a command
    agent: str | None = None
    all: bool = False  # for a person: the whole profile, not only what applies here


P = TypeVar("P", bound=Params)


def add_method(
    server: Server,
    name: str,
    shape: type[P],
    use_case: Callable[[Session, P], object],
    *,
    even_if_off: bool = False,
) -> None:
    """`use_case` runs in a thread, and returns anything that msgspec can encode."""

    async def answer(given: object, origin: Origin) -> Any:
        params = read_params(given, shape)

        def work() -> Any:
            actor = Actor(params.origin or origin, params.agent or None)
            session = server.session(
                params.uri, actor, whole_profile=params.all, even_if_off=even_if_off
            )
            return msgspec.to_builtins(use_case(session, params))

        return await server.off_loop(work)

    @server.feature(f"superclawd/{name}")
    async def request(params: Any) -> Any:
        return await answer(params, "assistant")

    @server.command(f"superclawd.{name}")
    async def command(ls: Server, *arguments: Any) -> Any:
        return await answer(arguments[0] if arguments else None, "human")


def read_params(given: object, shape: type[P]) -> P:
    if given is None or given == []:  # Lua cannot tell an empty table from an empty list
        given = {}
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if value is not None}
    try:
        return msgspec.convert(given, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(f"bad params: {error}") from None
