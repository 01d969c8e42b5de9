"""Builds the server and registers its features."""

import asyncio
from pathlib import Path

from lsprotocol import types

from superclawd_ls.assistants.sidecar_handlers import lend
from superclawd_ls.lsp.methods import (
    assistants,
    fallback_commands,
    graph,
    guard_drafts,
    guards,
    leads,
    memories,
    outline,
    review,
    setup,
    sharing,
    transfer,
    walkthrough,
)
from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces.handlers import Surfaces
from superclawd_ls.service.background import Background
from superclawd_ls.system.lifetime import exit_with_parent

CHANGED = "superclawd/changed"


def assemble(loop: asyncio.AbstractEventLoop) -> Server:
    server = Server(loop)
    surfaces = Surfaces(server)
    surfaces.register()
    review.register(server, surfaces.views)
    fallback_commands.register(server, surfaces.undos)
    for subject in (
        graph,
        guards,
        guard_drafts,
        leads,
        transfer,
        memories,
        outline,
        assistants,
        setup,
        sharing,
        walkthrough,
    ):
        subject.register(server)
    _register_lifecycle(server, surfaces)
    return server


def _register_lifecycle(server: Server, surfaces: Surfaces) -> None:
    def folders_in_use() -> set[Path]:
        return {*server.folders(), *surfaces.views.roots()}

    def refresh(is_certain: bool) -> None:
        surfaces.views.refresh_all(only_if_due=not is_certain)
        if server.options.get("notifyChanges"):
            server.protocol.notify(CHANGED, {})

    def on_change(is_certain: bool) -> None:
        server.loop.call_soon_threadsafe(refresh, is_certain)

    background = Background(server.runtime, folders_in_use, on_change)

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        if params.process_id:
            exit_with_parent(params.process_id)
        server.use_own_documents()
        _update_options(server, params.initialization_options)

    @server.feature(types.INITIALIZED)
    def initialized(params: types.InitializedParams) -> None:
        lend(server.runtime)
        background.start()
        transfer.offer_import(server)

    @server.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
    def did_change_configuration(params: types.DidChangeConfigurationParams) -> None:
        _update_options(server, params.settings)
        surfaces.views.refresh_all()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def did_change_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        surfaces.views.refresh_all()
        background.wake()
        transfer.offer_import(server)


def _update_options(server: Server, given: object) -> None:
    if isinstance(given, dict) and isinstance(ours := given.get("superclawd", given), dict):
        server.options = server.options | ours
