"""The requests and commands that add, remove and list guards."""

from typing import Any

from superclawd_ls.lsp.methods.params import IdParams, Params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.guard_json import DEFINITION, read_guard
from superclawd_ls.service import transfer
from superclawd_ls.service.core import Session
from superclawd_ls.service.guards import Guarded, Unguarded, add_guard, list_guards, remove_guards


class GuardParams(IdParams, frozen=True, kw_only=True):
    """The guard comes whole, in `guard`, or field by field. `read_guard` checks either."""

    guard: Any = None
    on: Any = None
    pattern: Any = None
    unless: Any = None
    language: Any = None
    glob: Any = None
    globs: Any = None
    level: Any = None
    bad: Any = None
    good: Any = None
    fix: Any = None
    remove: bool = False
    write: bool = False


def register(server: Server) -> None:
    add_method(server, "guard", GuardParams, _guard)
    add_method(server, "guards", Params, lambda s, p: list_guards(s))


def _guard(session: Session, params: GuardParams) -> Guarded | Unguarded:
    if params.remove:
        return remove_guards(session, params.id)
    fields = {name: value for name in (*DEFINITION, "glob") if (value := getattr(params, name))}
    given = params.guard or fields
    if params.write:
        return transfer.write_guard(session, params.id, read_guard(given) if given else None)
    return add_guard(session, params.id, read_guard(given))
