"""From a request's `uri` and `range` to something that a memory can be anchored to."""

from typing import Annotated

from lsprotocol import types
from msgspec import Meta, Struct

from superclawd_ls.lsp.uris import path_of
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Target
from superclawd_ls.service.core import Session

_Index = Annotated[int, Meta(ge=0, lt=2**31)]


class Position(Struct, frozen=True):
    line: _Index
    character: _Index = 0


class Range(Struct, frozen=True):
    start: Position
    end: Position

    def as_lsp(self) -> types.Range:
        start, end = (types.Position(at.line, at.character) for at in (self.start, self.end))
        return types.Range(start=start, end=end)


def file_in(session: Session, uri: str | None) -> str:
    path = path_of(uri) if uri else None
    if path is None:
        raise InvalidInput("`uri` must name a file on disk; save the buffer first")
    return session.location.relative(path)


def target_of(
    session: Session, uri: str | None, span: Range | None, symbol: str | None = None
) -> Target | None:
    """None when the URI only says which repository is meant."""
    if span is None:
        path = path_of(uri) if uri else None
        if symbol is None and (path is None or path.is_dir()):
            return None
        return Target(path=file_in(session, uri), symbol=symbol)
    start, end = sorted((span.start, span.end), key=lambda at: (at.line, at.character))
    # A selection of whole lines ends at the start of the next one.
    last = end.line - 1 if end.character == 0 and end.line > start.line else end.line
    return Target(path=file_in(session, uri), start_line=start.line + 1, end_line=last + 1)
