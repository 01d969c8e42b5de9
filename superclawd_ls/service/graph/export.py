"""Exporting the graph as an HTML page or GraphML. Private memories are left out by default."""

from superclawd_ls.model.scope import Scope
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.report import viewing


def graph_page(session: Session, *, private: bool = False, nonce: str | None = None) -> str:
    from superclawd_ls.graph.layout import lay_out
    from superclawd_ls.graph.page import render
    from superclawd_ls.service.graph.picture_data import picture_of

    with viewing(session, _scope(session, private)) as view:
        ends, _, scores = view.links
        return render(picture_of(session, view), lay_out(view.topics, ends, scores), nonce)


def graphml_document(session: Session, *, private: bool = False) -> str:
    from superclawd_ls.graph.graphml import graphml
    from superclawd_ls.service.graph.picture_data import picture_of

    with viewing(session, _scope(session, private)) as view:
        return graphml(picture_of(session, view))


def _scope(session: Session, private: bool) -> Scope:
    allowed = session.review_scope().tiers
    tiers = tuple(tier for tier in allowed if private or tier != "private")
    return session.review_scope(tiers=tiers)
