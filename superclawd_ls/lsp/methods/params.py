"""The params that many methods share, and their conversion to the service's types."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

import msgspec
from lsprotocol import types
from msgspec import Meta, Struct
from msgspec.structs import replace

from superclawd_ls.lsp.uris import is_cell, path_of
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Origin
from superclawd_ls.model.pins import Target
from superclawd_ls.service.core import Session

Limit = Annotated[int, Meta(ge=1, lt=2**31)]
_Index = Annotated[int, Meta(ge=0, lt=2**31)]


class Params(Struct, frozen=True, kw_only=True, rename="camel"):
    """The params that every method takes."""

    uri: str | None = None
    origin: Origin | None = None  # by default an assistant for a request, a person for a command
    agent: str | None = None
    all: bool = False  # for a person: the whole profile, not only what applies here


class IdParams(Params, frozen=True, kw_only=True):
    id: str


class IdsParams(Params, frozen=True, kw_only=True):
    ids: tuple[str, ...]


class Position(Struct, frozen=True):
    line: _Index
    character: _Index = 0


class Range(Struct, frozen=True):
    start: Position
    end: Position

    def as_lsp(self) -> types.Range:
        start, end = (types.Position(at.line, at.character) for at in (self.start, self.end))
        return types.Range(start=start, end=end)


P = TypeVar("P", bound=Params)


def read_params(given: object, params_type: type[P]) -> P:
    if given is None or given == []:  # Lua cannot tell an empty table from an empty list
        given = {}
    if isinstance(given, dict):
        given = {key: value for key, value in given.items() if value is not None}
    try:
        return msgspec.convert(given, params_type)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(f"bad params: {error}") from None


def file_in(session: Session, uri: str | None) -> str:
    """Return the repository-relative path of the file that `uri` names."""
    path = path_of(uri) if uri else None
    if path is None:
        raise InvalidInput("`uri` must name a file on disk; save the buffer first")
    return session.location.relative(path)


def target_of(
    session: Session, uri: str | None, span: Range | None, symbol: str | None = None
) -> Target | None:
    """Return what to anchor to, or None if `uri` only names the repository."""
    if is_cell(uri):
        return Target(path=file_in(session, uri))
    if span is None:
        path = path_of(uri) if uri else None
        if symbol is None and (path is None or path.is_dir()):
            return None
        return Target(path=file_in(session, uri), symbol=symbol)
    start, end = sorted((span.start, span.end), key=lambda at: (at.line, at.character))
    # A selection of whole lines ends at the start of the next one.
    last = end.line - 1 if end.character == 0 and end.line > start.line else end.line
    return Target(path=file_in(session, uri), start_line=start.line + 1, end_line=last + 1)


def places_of(
    session: Session, uri: str | None, anchors: Sequence[Target] | None
) -> list[Target] | None:
    """Return the anchors that a request names. One without a path is in the file at `uri`."""
    if anchors is None:
        return None
    return [
        each if each.path or each.glob else replace(each, path=file_in(session, uri))
        for each in anchors
    ]
