"""The requests and commands of the knowledge graph."""

import asyncio
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from superclawd_ls.lsp.methods.build_progress import BuildProgress
from superclawd_ls.lsp.methods.memories import IdParams, Limit
from superclawd_ls.lsp.methods.offering import Params, add_method, read_params
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.graph import DEFAULT_CHUNK_SIZE, BuildOptions
from superclawd_ls.model.memory import Origin
from superclawd_ls.service.graph import drawing, neighbours, reporting
from superclawd_ls.service.graph.building import build_graph


class BuildParams(Params, frozen=True, kw_only=True):
    force: bool = False
    clustering: bool = False
    min_similarity: float | None = None
    chunk_size: Limit = DEFAULT_CHUNK_SIZE
    work_done_token: int | str | None = None


class RelatedParams(IdParams, frozen=True, kw_only=True):
    limit: Limit = neighbours.DEFAULT_LIMIT


class PageParams(Params, frozen=True, kw_only=True):
    private: bool = False
    nonce: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9+/_=-]{1,256}\Z")] | None = None


def register(server: Server) -> None:
    add_method(server, "related", RelatedParams, lambda s, p: neighbours.related(s, p.id, p.limit))
    add_method(server, "topics", Params, lambda s, p: {"clusters": reporting.clusters(s)})
    add_method(
        server,
        "graphPage",
        PageParams,
        lambda s, p: {"html": drawing.page(s, private=p.private, nonce=p.nonce)},
    )

    # Not through add_method, whose work cannot be stopped once it runs.
    @server.feature("superclawd/buildGraph")
    async def request(params: Any) -> Any:
        return await _build(server, read_params(params, BuildParams), "assistant")

    @server.command("superclawd.buildGraph")
    async def command(ls: Server, *arguments: Any) -> Any:
        given = arguments[0] if arguments else None
        return await _build(server, read_params(given, BuildParams), "human")


async def _build(server: Server, params: BuildParams, origin: Origin) -> Any:
    options = BuildOptions(
        force=params.force,
        clustering=params.clustering,
        min_similarity=params.min_similarity,
        chunk_size=params.chunk_size,
    )

    def work() -> Any:
        actor = Actor(params.origin or origin, params.agent or None)
        session = server.session(params.uri, actor, whole_profile=params.all)
        return msgspec.to_builtins(build_graph(session, options, progress.phase))

    with BuildProgress(server, params.work_done_token) as progress:
        try:
            return await server.off_loop(work)
        except asyncio.CancelledError:
            progress.cancel()
            raise
