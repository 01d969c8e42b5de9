"""The requests and commands that list and decide leads, and give a repository's overview."""

from superclawd_ls.lsp.methods.params import Limit, Params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.lead import DEFAULT_LEADS
from superclawd_ls.service import leads
from superclawd_ls.service.core import Session


class OverviewParams(Params, frozen=True, kw_only=True):
    limit: Limit = DEFAULT_LEADS


class LearnParams(OverviewParams, frozen=True, kw_only=True):
    accept: str | None = None
    text: str | None = None
    dismiss: str | None = None


def register(server: Server) -> None:
    add_method(server, "learn", LearnParams, _learn)
    add_method(server, "overview", OverviewParams, lambda s, p: leads.overview(s, p.limit))


def _learn(session: Session, params: LearnParams) -> object:
    leads.require_one_decision(params.accept, params.text, params.dismiss)
    if params.accept is not None:
        return leads.accept_lead(session, params.accept, params.text)
    if params.dismiss is not None:
        return leads.dismiss_lead(session, params.dismiss)
    return leads.list_leads(session, params.limit)
