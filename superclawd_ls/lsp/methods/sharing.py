"""The requests and commands for memories that are shared."""

from superclawd_ls.lsp.methods.params import IdParams, IdsParams, Params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.service import sharing
from superclawd_ls.service.core import Session, find
from superclawd_ls.service.review import approve, decline, list_proposals, resolve


class ApproveParams(IdsParams, frozen=True, kw_only=True):
    revisions: dict[str, int] | None = None


class ProposalsParams(Params, frozen=True, kw_only=True):
    ids: tuple[str, ...] | None = None


class ResolveParams(IdParams, frozen=True, kw_only=True):
    take: int | None = None
    undo: bool = False


def register(server: Server) -> None:
    add_method(server, "sync", Params, lambda s, p: sharing.sync(s))
    add_method(server, "proposals", ProposalsParams, lambda s, p: list_proposals(s, p.ids))
    add_method(server, "approve", ApproveParams, lambda s, p: approve(s, p.ids, p.revisions))
    add_method(server, "decline", IdsParams, lambda s, p: decline(s, p.ids))
    add_method(server, "resolve", ResolveParams, lambda s, p: resolve(s, p.id, p.take, undo=p.undo))
    add_method(server, "forgetWarning", IdParams, _forget_warning)


def _forget_warning(session: Session, params: IdParams) -> dict[str, str | None]:
    return {"warning": sharing.forget_warning(session, find(session, params.id))}
