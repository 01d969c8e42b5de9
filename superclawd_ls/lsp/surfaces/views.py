"""Keeping each open file's view in step with its buffer and with the store."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces.view import FileView, build_view
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.model.errors import SuperclawdError, SwitchedOff
from superclawd_ls.service.core import Session
from superclawd_ls.service.retrieval import FileNote, related_to_file

# Takes a file, its new view, and whether its buffer has stayed the same since the last one.
Listener = Callable[[Document, FileView, bool], None]


class _OpenFile:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.view = FileView()
        self.session: Session | None = None  # the one that the view was built with
        self.viewed_text: str | None = None
        self.related: tuple[FileNote, ...] = ()
        self.is_outdated = True
        self.relating: asyncio.Task[None] | None = None
        self.worker: asyncio.Task[None] | None = None
        self.caught_up = asyncio.Event()  # the view fits the buffer


class Views:
    def __init__(self, server: Server, listener: Listener) -> None:
        self._server = server
        self._listener = listener
        self._files: dict[str, _OpenFile] = {}

    def opened(self, uri: str) -> None:
        if (document := self._server.document(uri)) and document.file:
            self.closed(uri)
            document.note_saved()
            self._files[uri] = _OpenFile(document)
            self._refresh(self._files[uri])

    def changed(self, uri: str) -> None:
        if file := self._files.get(uri):
            file.caught_up.clear()
            self._refresh(file)

    def saved(self, uri: str) -> None:
        if file := self._files.get(uri):
            file.document.note_saved()
            file.caught_up.clear()
        self.refresh_all()  # code may have moved between files

    def closed(self, uri: str) -> None:
        if file := self._files.pop(uri, None):
            for task in filter(None, (file.worker, file.relating)):
                task.cancel()
            file.view = FileView()
            file.caught_up.set()

    def refresh_all(self) -> None:
        for file in self._files.values():
            self._refresh(file)

    def session(self, uri: str) -> Session:
        """As fresh as the file's view. Opening another would double the cost of a hover."""
        file = self._files.get(uri)
        return (file and file.session) or self._server.session(uri)

    def roots(self) -> set[Path]:
        return {file.view.root for file in list(self._files.values()) if file.view.root}

    async def current(self, uri: str) -> tuple[Document, FileView] | None:
        """None for a file that is not open."""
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
        """Changes that arrive meanwhile are taken in by one more round, however many they are."""
        try:
            while file.is_outdated:
                file.is_outdated = False
                text, saved_text = file.document.source, file.document.saved_text
                view = await self._build(file, text, is_saved=text == saved_text)
                if text is file.document.source and saved_text is file.document.saved_text:
                    is_typed = text != saved_text and text is not file.viewed_text
                    self._show(file, text, view)
                    if view.root and not is_typed:
                        self._relate_later(file, text)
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
            return await server.off_loop(work)
        except SwitchedOff:
            return FileView()
        except SuperclawdError as error:
            server.warn_once(str(error))
            return FileView()

    def _relate_later(self, file: _OpenFile, text: str) -> None:
        """It needs the model, and nothing else that a file shows should wait for that."""
        shown, path = [note.key for note in file.view.notes], file.document.file
        assert path is not None

        def work() -> list[FileNote]:
            session = self._server.session(file.document.uri)
            return related_to_file(session, session.location.relative(path), text, shown)

        async def relate() -> None:
            with suppress(SuperclawdError):
                file.related = tuple(await self._server.off_loop(work))
            if file.viewed_text is file.document.source and file.caught_up.is_set():
                self._show(file, file.document.source, file.view)

        if file.relating:
            file.relating.cancel()
        file.relating = self._server.spawn(relate())

    def _show(self, file: _OpenFile, text: str, view: FileView) -> None:
        view = replace(view, related=file.related)
        same_text, same_view = text is file.viewed_text, view == file.view
        file.view, file.viewed_text = view, text
        file.caught_up.set()
        if not (same_text and same_view):
            self._listener(file.document, view, same_text)
