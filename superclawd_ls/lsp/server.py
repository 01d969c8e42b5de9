"""The server object: it turns a URI into a session, and keeps slow work off the event loop."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast
from urllib.parse import unquote

from lsprotocol import types
from msgspec.structs import replace
from pygls.lsp.server import LanguageServer

from superclawd_ls import __version__
from superclawd_ls.lsp.progress import editor_progress
from superclawd_ls.lsp.uris import is_cell, path_of
from superclawd_ls.lsp.wire.documents import Document, Documents
from superclawd_ls.lsp.wire.protocol import Protocol, plain_converter
from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import SERVER, Runtime, Session, open_session
from superclawd_ls.system.locations import real_path
from superclawd_ls.system.logs import log
from superclawd_ls.system.workers import Workers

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
        self.offered_imports: set[Path] = set()
        self._workers = Workers(_WORKERS, "request")
        self._tasks: set[asyncio.Task[None]] = set()
        self._warned: set[str] = set()

    def use_own_documents(self) -> None:
        """Replace the workspace that pygls made at `initialize` with our subclass."""
        given = self.workspace
        self.protocol._workspace = Documents(
            given.root_uri,
            workspace_folders=list(given.folders.values()),
            position_encoding=given.position_encoding,
        )

    @property
    def has_plugin(self) -> bool:
        """Whether the editor can ask an action's questions and show its outcome."""
        return bool(self.options.get("showsOutcomes"))

    def document(self, uri: str) -> Document | None:
        return cast(Document | None, self.workspace.text_documents.get(unquote(uri)))

    def documents(self) -> list[Document]:
        return cast(list[Document], list(self.workspace.text_documents.values()))

    def folders(self) -> list[Path]:
        return [real_path(path) for path in self._named_folders()]

    def uri_of(self, file: Path) -> str:
        """Return a file's URI as the editor spells it, which may be through a symbolic link."""
        for folder in self._named_folders():
            if file.is_relative_to(real := real_path(folder)):
                return (folder / file.relative_to(real)).as_uri()
        return file.as_uri()

    def _named_folders(self) -> list[Path]:
        uris = [folder.uri for folder in list(self.workspace.folders.values())]
        return list(filter(None, map(path_of, uris or [self.workspace.root_uri or ""])))

    def session(self, uri: str | None, actor: Actor = PERSON, **options: bool) -> Session:
        """Open a session in the repository that holds `uri`, with its open files' unsaved text."""
        return self.sessions(actor, **options)(uri)

    def sessions(self, actor: Actor = PERSON, **options: bool) -> Callable[[str | None], Session]:
        """Return a function like `session` for many URIs. It collects the buffers only once."""
        folders, buffers_in = self.folders(), cache(self._buffers_in)

        def session_for(uri: str | None) -> Session:
            path, fallback = self._place_of(uri, folders)
            session = open_session(self.runtime, path, actor, fallback=fallback, **options)  # type: ignore[arg-type]
            root = session.location.root
            buffers, behind_disk = buffers_in(root)
            if path in behind_disk:  # the caller means the text that the editor shows
                buffers = buffers | {path.relative_to(root).as_posix(): behind_disk[path]}
            return replace(session, buffers=buffers)

        return session_for

    def _place_of(self, uri: str | None, folders: list[Path]) -> tuple[Path, Path]:
        """Return the path that `uri` means, and the folder that it belongs to outside git."""
        # The working directory is the default, unless the client has removed its folders.
        defaults = folders or ([] if self._documents.has_removed_a_folder else [Path.cwd()])
        named = path_of(uri) if uri else None
        if not (named or defaults):
            raise InvalidInput("no workspace folder is open; name a file or a folder in `uri`")
        path = real_path(named) if named else defaults[0]
        enclosing = [folder for folder in defaults if path.is_relative_to(folder)]
        nearest = max(enclosing, key=lambda folder: len(folder.parts), default=None)
        return path, nearest or (path if path.is_dir() else next(iter(folders), path.parent))

    def _buffers_in(self, root: Path) -> tuple[dict[str, str], dict[Path, str]]:
        """Return the texts of the open files under `root`: current ones, and those behind disk."""
        current, behind_disk = {}, {}
        for document in self.documents():
            if document.file and not is_cell(document.uri) and (name := document.name_in(root)):
                if document.is_behind_disk:
                    behind_disk[document.file] = document.source
                else:
                    current[name] = document.source
        return current, behind_disk

    @property
    def _documents(self) -> Documents:
        return cast(Documents, self.workspace)

    async def in_thread(self, work: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._workers.submit(work))

    async def to_completion(
        self, work: Callable[[], T], on_cancel: Callable[[], object] = lambda: None
    ) -> T:
        """Run `work` in a thread. Once it has begun, cancelling only calls `on_cancel`.

        A thread cannot be stopped, so a caller who was told "cancelled" might yet find it done.
        """
        job = self._workers.submit(work)
        outcome = asyncio.wrap_future(job)
        while not outcome.done():
            try:
                await asyncio.wait([outcome])
            except asyncio.CancelledError:
                if job.cancel():
                    raise
                on_cancel()
        return outcome.result()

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
