"""The requests and commands of the knowledge graph."""

from functools import partial
from typing import Annotated, Any

import msgspec
from lsprotocol import types
from msgspec import Meta

from superclawd_ls.lsp.methods.params import IdParams, Limit, Params
from superclawd_ls.lsp.methods.register import add_async_method, add_method, run_use_case
from superclawd_ls.lsp.progress import ProgressBar
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.graph import DEFAULT_CHUNK_SIZE, BuildOptions
from superclawd_ls.model.record import field_values
from superclawd_ls.presentation import wording
from superclawd_ls.service import graph
from superclawd_ls.service.core import Session
from superclawd_ls.service.retrieval import RELATED_LIMIT, related


class BuildParams(Params, frozen=True, kw_only=True):
    force: bool = False
    clustering: bool = False
    min_similarity: float | None = None
    chunk_size: Limit = DEFAULT_CHUNK_SIZE
    work_done_token: int | str | None = None


class RelatedParams(IdParams, frozen=True, kw_only=True):
    limit: Limit = RELATED_LIMIT


class GraphPageParams(Params, frozen=True, kw_only=True):
    private: bool = False
    nonce: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9+/_=-]{1,256}\Z")] | None = None


def register(server: Server) -> None:
    add_method(server, "related", RelatedParams, lambda s, p: related(s, p.id, p.limit))
    add_method(server, "topics", Params, lambda s, p: {"clusters": graph.clusters(s)})
    add_method(server, "graphPage", GraphPageParams, _page)
    add_async_method(server, "buildGraph", BuildParams, partial(_build, server))


def _page(session: Session, params: GraphPageParams) -> dict[str, str]:
    return {"html": graph.graph_page(session, private=params.private, nonce=params.nonce)}


async def _build(server: Server, params: BuildParams) -> Any:
    """Build the graph with a progress bar. Unlike other requests, it can be cancelled midway."""
    chosen = field_values(params, ("force", "clustering", "min_similarity", "chunk_size"))

    def build(session: Session, _: BuildParams) -> object:
        built = graph.build_graph(session, BuildOptions(**chosen), bar.track)
        entities = wording.count(built.nodes, "entity", "entities")
        summary = f"Graph built: {entities} and {wording.count(len(built.clusters), 'topic')}."
        return msgspec.to_builtins(built) | {"summary": summary}

    begin = types.WorkDoneProgressBegin("Building the graph", cancellable=True)
    with ProgressBar(server, server.loop, begin, params.work_done_token) as bar:
        return await run_use_case(server, build, params, on_cancel=bar.cancel)
