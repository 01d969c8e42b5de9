"""The LSP handlers for open files: hover, lenses, code actions and diagnostics."""

import time
from collections.abc import Sequence

from lsprotocol import types

from superclawd_ls.lsp.actions.dialogue import Button
from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces import hovers, violations
from superclawd_ls.lsp.surfaces.code_actions import actions_for, guard_edits
from superclawd_ls.lsp.surfaces.diagnostics import diagnostics_for
from superclawd_ls.lsp.surfaces.file_view import FileView, one_per_memory
from superclawd_ls.lsp.surfaces.lenses import lenses_for
from superclawd_ls.lsp.surfaces.view_cache import ViewCache
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.service.core import find_all, mark_used, present
from superclawd_ls.service.graph import has_graph_file
from superclawd_ls.service.guards import Violation, waiver_for
from superclawd_ls.service.retrieval import Cursor, FileNote, for_symbol_at, related_titles
from superclawd_ls.system.logs import best_effort

_USE_SECONDS = 60  # repeated hovers within this time count as one use


class Surfaces:
    def __init__(self, server: Server) -> None:
        self.views = ViewCache(server, self._publish)
        self.undos: dict[str, Button] = {}  # by URI, for editors without our plugin
        self._server = server
        self._used_at: dict[str, float] = {}
        self._is_lens_refresh_due = False

    def register(self) -> None:
        server, views = self._server, self.views

        @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
        def did_open(params: types.DidOpenTextDocumentParams) -> None:
            views.opened(params.text_document.uri)

        @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
        def did_change(params: types.DidChangeTextDocumentParams) -> None:
            views.changed(params.text_document.uri)

        @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
        def did_save(params: types.DidSaveTextDocumentParams) -> None:
            views.saved(params.text_document.uri)

        @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
        def did_close(params: types.DidCloseTextDocumentParams) -> None:
            views.closed(params.text_document.uri)
            self.undos.pop(params.text_document.uri, None)
            cleared = types.PublishDiagnosticsParams(uri=params.text_document.uri, diagnostics=[])
            server.text_document_publish_diagnostics(cleared)

        @server.feature(types.TEXT_DOCUMENT_HOVER)
        async def hover(params: types.HoverParams) -> types.Hover | None:
            current = await views.current(params.text_document.uri)
            return current and await self._hover(*current, params.position)

        @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
        async def code_lens(params: types.CodeLensParams) -> list[types.CodeLens]:
            current = await views.current_for_lenses(params.text_document.uri)
            return lenses_for(*current) if current else []

        @server.feature(types.TEXT_DOCUMENT_CODE_ACTION)
        async def code_action(
            params: types.CodeActionParams,
        ) -> Sequence[types.CodeAction | types.Command]:
            current = await views.current(params.text_document.uri)
            actions = await self._actions(*current, params) if current else []
            if self._takes_action_literals():
                return actions
            return [action.command for action in actions if action.command]

    async def _actions(
        self, document: Document, view: FileView, params: types.CodeActionParams
    ) -> list[types.CodeAction]:
        here = violations.violations_on(document, view.violations, params.range)
        undo = self.undos.get(document.uri)
        path, text = view.root and document.name_in(view.root), document.source
        if not (here and path and "code_actions" in view.surfaces):
            return actions_for(document, view, params, (), undo)
        by_line = {violation.match.start_line: violation for violation in here}
        waivers = await self._server.in_thread(
            lambda: {line: waiver_for(path, text, each) for line, each in by_line.items()}
        )
        if document.source is not text:  # the ranges are out of date, and the editor asks again
            return []
        fixes = [*violations.quick_fixes(document, here, waivers)]
        if self._server.has_plugin:
            fixes += guard_edits(document, here, params)
        return actions_for(document, view, params, fixes, undo)

    async def _hover(
        self, document: Document, view: FileView, at: types.Position
    ) -> types.Hover | None:
        if "hover" not in view.surfaces:
            return None
        broken = violations.violations_at(document, view.violations, at)[: hovers.SHOWN]
        notes = one_per_memory(
            [*await self._notes_for_symbol(document, at), *view.notes_on(at.line, at.line)]
        )
        lessons = await self._lessons(document, broken) if broken else {}
        notes = [note for note in notes if note.memory.id not in lessons]
        if not (notes or lessons):
            return None
        notes.sort(key=lambda note: note.key not in view.matched)
        self._record_use(document, notes[: hovers.SHOWN])
        related = await self._related(document, notes[: hovers.SHOWN])
        contents = hovers.hover_contents(
            notes,
            related,
            as_markdown=self._shows_markdown(),
            matched=view.matched,
            first=list(lessons.values()),
        )
        return types.Hover(contents)

    async def _lessons(self, document: Document, broken: list[Violation]) -> dict[str, str]:
        """Return the hover's card for each violation, by its memory's id."""
        as_markdown = self._shows_markdown()

        def work() -> dict[str, str]:
            session = self.views.session(document.uri)
            by_id = {violation.memory_id: violation for violation in broken}
            return {
                memory.id: violations.card_of(by_id[memory.id], memory, as_markdown=as_markdown)
                for memory in present(session, find_all(session, list(by_id)))
            }

        with best_effort("read the lessons of guards", SuperclawdError):
            return await self._server.in_thread(work)
        return {}

    async def _notes_for_symbol(self, document: Document, at: types.Position) -> list[FileNote]:
        """Return the memories whose text names the symbol under the pointer."""
        file, text = document.file, document.source
        cursor = Cursor(at.line + 1, document.line_text(at.line), document.column(at))
        if file is None or cursor.name is None:
            return []

        def work() -> list[FileNote]:
            session = self.views.session(document.uri)
            return for_symbol_at(session, session.location.relative(file), text, cursor)

        with best_effort("find memories for a symbol", SuperclawdError):
            return await self._server.in_thread(work)
        return []

    async def _related(self, document: Document, notes: list[FileNote]) -> dict[int, list[str]]:
        def work() -> dict[int, list[str]]:
            return related_titles(self.views.session(document.uri), [note.key for note in notes])

        if any(map(has_graph_file, self._server.runtime.open_profiles())):
            with best_effort("find related memories", SuperclawdError):
                return await self._server.in_thread(work)
        return {}

    def _shows_markdown(self) -> bool:
        documents = self._server.client_capabilities.text_document
        formats = documents and documents.hover and documents.hover.content_format
        return types.MarkupKind.Markdown in (formats or ())

    def _takes_action_literals(self) -> bool:
        documents = self._server.client_capabilities.text_document
        actions = documents and documents.code_action
        return bool(actions and actions.code_action_literal_support)

    def _record_use(self, document: Document, notes: list[FileNote]) -> None:
        now = time.monotonic()
        self._used_at = {key: at for key, at in self._used_at.items() if now - at < _USE_SECONDS}
        fresh = [note for note in notes if note.memory.id not in self._used_at]
        self._used_at |= {note.memory.id: now for note in fresh}

        def work() -> None:
            with best_effort("record a hover as use", SuperclawdError):
                mark_used(self.views.session(document.uri), (note.key for note in fresh))

        if fresh:
            self._server.spawn(self._server.in_thread(work))

    def _publish(self, document: Document, view: FileView, has_old_lenses: bool) -> None:
        self._server.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(
                uri=document.uri,
                version=document.version,
                diagnostics=diagnostics_for(document, view),
            )
        )
        if has_old_lenses and not self._is_lens_refresh_due:
            self._is_lens_refresh_due = True
            self._server.loop.call_soon(self._refresh_lenses)

    def _refresh_lenses(self) -> None:
        """Have the editor ask for every file's lenses, once for all views published together."""
        self._is_lens_refresh_due = False
        workspace = self._server.client_capabilities.workspace
        if workspace and workspace.code_lens and workspace.code_lens.refresh_support:
            self._server.workspace_code_lens_refresh(None)
