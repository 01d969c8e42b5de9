"""The params that many methods share, and reading them."""

from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Origin

Limit = Annotated[int, Meta(ge=1, lt=2**31)]


class Params(Struct, frozen=True, kw_only=True, rename="camel"):
    """What every method takes."""

    uri: str | None = None
    origin: Origin | None = None  # by default an assistant for a request, a person for a command
    agent: str | None = None
    all: bool = False  # for a person: the whole profile, not only what applies here


class IdParams(Params, frozen=True, kw_only=True):
    id: str


class IdsParams(Params, frozen=True, kw_only=True):
    ids: tuple[str, ...]


P = TypeVar("P", bound=Params)


def read_params(given: object, shape: type[P]) -> P:
    if given is None or given == []:  # Lua cannot tell an empty table from an empty list
        given = {}
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if value is not None}
    try:
        return msgspec.convert(given, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(f"bad params: {error}") from None
