"""Keeps each open file's view up to date with its buffer and the store."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces.file_view import FileView, build_view
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.model.errors import SuperclawdError, SwitchedOff
from superclawd_ls.service.core import Session
from superclawd_ls.service.retrieval import FileNote, related_to_file
from superclawd_ls.system.logs import best_effort

# Called with the document, its new view, and whether its text is unchanged since the last call.
Listener = Callable[[Document, FileView, bool], None]


class _OpenFile:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.view = FileView()
        self.session: Session | None = None  # the one that the view was built with
        self.viewed_text: str | None = None
        self.related: tuple[FileNote, ...] = ()
        self.is_outdated = True
        self.related_search: asyncio.Task[None] | None = None
        self.worker: asyncio.Task[None] | None = None
        self.caught_up = asyncio.Event()  # set while the view matches the buffer


class ViewCache:
    def __init__(self, server: Server, listener: Listener) -> None:
        self._server = server
        self._listener = listener
        self._files: dict[str, _OpenFile] = {}

    def opened(self, uri: str) -> None:
        if (document := self._server.document(uri)) and document.file:
            self.closed(uri)
            document.record_save()
            self._files[uri] = _OpenFile(document)
            self._refresh(self._files[uri])

    def changed(self, uri: str) -> None:
        if file := self._files.get(uri):
            file.caught_up.clear()
            self._refresh(file)

    def saved(self, uri: str) -> None:
        if file := self._files.get(uri):
            file.document.record_save()
            file.caught_up.clear()
        self.refresh_all()  # code may have moved between files

    def closed(self, uri: str) -> None:
        if file := self._files.pop(uri, None):
            for task in filter(None, (file.worker, file.related_search)):
                task.cancel()
            file.view = FileView()
            file.caught_up.set()

    def refresh_all(self) -> None:
        for file in self._files.values():
            self._refresh(file)

    def session(self, uri: str) -> Session:
        """Return the session that built the file's view. A new one would double a hover's cost."""
        file = self._files.get(uri)
        return (file and file.session) or self._server.session(uri)

    def roots(self) -> set[Path]:
        return {file.view.root for file in list(self._files.values()) if file.view.root}

    async def current(self, uri: str) -> tuple[Document, FileView] | None:
        """Wait until the view matches the buffer and return both, or None if not open."""
        file = self._files.get(uri)
        if file is None:
            return None
        await file.caught_up.wait()
        return file.document, file.view

    def _refresh(self, file: _OpenFile) -> None:
        file.is_outdated = True
        if file.worker is None or file.worker.done():
            file.worker = self._server.spawn(self._catch_up(file))

    async def _catch_up(self, file: _OpenFile) -> None:
        """Rebuild the view until it is current. Changes during a rebuild cost one more in all."""
        try:
            while file.is_outdated:
                file.is_outdated = False
                text, saved_text = file.document.source, file.document.saved_text
                view = await self._build(file, text, is_saved=text == saved_text)
                if text is file.document.source and saved_text is file.document.saved_text:
                    is_typing = text != saved_text and text is not file.viewed_text
                    self._publish(file, text, view)
                    if view.root and not is_typing:
                        self._find_related_later(file, text)
        finally:
            file.caught_up.set()

    async def _build(self, file: _OpenFile, text: str, *, is_saved: bool) -> FileView:
        server, path = self._server, file.document.file
        assert path is not None

        def work() -> FileView:
            session = file.session = server.session(file.document.uri)
            return build_view(
                session, path, text, is_saved=is_saved, previous=file.view, options=server.options
            )

        try:
            return await server.in_thread(work)
        except SwitchedOff:
            return FileView()
        except SuperclawdError as error:
            server.warn_once(str(error))
            return FileView()

    def _find_related_later(self, file: _OpenFile, text: str) -> None:
        """Find related memories in the background, so that the view never waits for the model."""
        shown, path = [note.key for note in file.view.notes], file.document.file
        assert path is not None

        def work() -> list[FileNote]:
            session = self._server.session(file.document.uri)
            return related_to_file(session, session.location.relative(path), text, shown)

        async def find_related() -> None:
            with best_effort("find memories related to a file", SuperclawdError):
                file.related = tuple(await self._server.in_thread(work))
            if file.viewed_text is file.document.source and file.caught_up.is_set():
                self._publish(file, file.document.source, file.view)

        if file.related_search:
            file.related_search.cancel()
        file.related_search = self._server.spawn(find_related())

    def _publish(self, file: _OpenFile, text: str, view: FileView) -> None:
        view = replace(view, related=file.related)
        same_text, same_view = text is file.viewed_text, view == file.view
        file.view, file.viewed_text = view, text
        file.caught_up.set()
        if not (same_text and same_view):
            self._listener(file.document, view, same_text)
