"""The server object: it turns a URI into a session, and keeps slow work off the event loop."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from lsprotocol import types
from msgspec.structs import replace
from pygls.lsp.server import LanguageServer

from superclawd_ls import __version__
from superclawd_ls.lsp.progress import editor_progress
from superclawd_ls.lsp.uris import path_of
from superclawd_ls.lsp.wire.documents import Document, Documents
from superclawd_ls.lsp.wire.protocol import Protocol, plain_converter
from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import SERVER, Runtime, Session, open_session
from superclawd_ls.system.locations import real_path
from superclawd_ls.system.logs import log

T = TypeVar("T")

# Many, so that writes blocked on another process's lock leave threads free for reads.
_WORKERS = 16


class Server(LanguageServer):
    protocol: Protocol

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        super().__init__(
            "superclawd-ls", __version__, protocol_cls=Protocol, converter_factory=plain_converter
        )
        self.loop = loop
        self.runtime = Runtime(
            role=SERVER, progress=partial(editor_progress, self, loop), warn=self.warn_once
        )
        self.options: dict[str, Any] = {}  # the client's own settings
        self._workers = ThreadPoolExecutor(_WORKERS, "request")
        self._tasks: set[asyncio.Task[None]] = set()
        self._warned: set[str] = set()

    def use_own_documents(self) -> None:
        given = self.workspace
        self.protocol._workspace = Documents(
            given.root_uri,
            workspace_folders=list(given.folders.values()),
            position_encoding=given.position_encoding,
        )

    def document(self, uri: str) -> Document | None:
        return cast(Document | None, self.workspace.text_documents.get(unquote(uri)))

    def documents(self) -> list[Document]:
        return cast(list[Document], list(self.workspace.text_documents.values()))

    def folders(self) -> list[Path]:
        uris = [folder.uri for folder in list(self.workspace.folders.values())]
        paths = map(path_of, uris or [self.workspace.root_uri or ""])
        return [real_path(path) for path in paths if path]

    def session(self, uri: str | None, actor: Actor = PERSON, **options: bool) -> Session:
        """Open a session in the repository that holds `uri`, with its open files' unsaved text."""
        folders = self.folders()
        named = path_of(uri) if uri else None
        path = real_path(named) if named else next(iter(folders), Path.cwd())
        enclosing = [folder for folder in folders or [Path.cwd()] if path.is_relative_to(folder)]
        nearest = max(enclosing, key=lambda folder: len(folder.parts), default=None)
        fallback = nearest or (path if path.is_dir() else next(iter(folders), path.parent))
        session = open_session(self.runtime, path, actor, fallback=fallback, **options)  # type: ignore[arg-type]
        root = session.location.root
        buffers = {
            document.file.relative_to(root).as_posix(): document.source
            for document in self.documents()
            if document.file and document.file.is_relative_to(root)
            if document.file == path or not document.is_behind_disk
        }
        return replace(session, buffers=buffers)

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await self.loop.run_in_executor(self._workers, work)

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start a background task, keep it from being garbage-collected, and log its failure."""
        task = self.loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._task_done)
        return task

    def show_message(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        """Show a message, from any thread."""
        shown = types.ShowMessageParams(type=kind, message=_without_links(message))
        self.loop.call_soon_threadsafe(self.window_show_message, shown)

    async def ask(self, question: str, *answers: str) -> str | None:
        actions = [types.MessageActionItem(title=answer) for answer in answers]
        chosen = await self.window_show_message_request_async(
            types.ShowMessageRequestParams(
                types.MessageType.Info, _without_links(question), actions
            )
        )
        return chosen.title if chosen else None

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.show_message(f"superclawd: {message}", types.MessageType.Warning)

    def report_server_error(self, error: Exception, source: object) -> None:
        log.warning("%s", error)  # pygls would show the user a pop-up

    def _task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("background work failed", exc_info=error)


def _without_links(message: str) -> str:
    """Break Markdown links: some editors make [text](command:...) in a message clickable."""
    return wording.printable(message).replace("](", "] (")
