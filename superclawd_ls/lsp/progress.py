"""Progress bars in the editor (LSP work-done progress)."""

import asyncio
import uuid
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any, Self

from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled
from pygls.lsp.server import LanguageServer

from superclawd_ls.model.progress import Advance


class ProgressBar:
    """One bar, usable from any thread. It shows nothing if the editor cannot show progress."""

    def __init__(
        self,
        server: LanguageServer,
        loop: asyncio.AbstractEventLoop,
        begin: types.WorkDoneProgressBegin,
        token: int | str | None = None,
    ) -> None:
        self._server = server
        self._loop = loop
        self._begin = begin
        self._token = token
        self._held: list[object] | None = None  # until the editor accepts a token that we made
        self._work: Future[None] = Future()  # pygls cancels it when the user presses Cancel

    def __enter__(self) -> Self:
        self._loop.call_soon_threadsafe(self._open)
        return self

    def __exit__(self, *problem: object) -> None:
        self._loop.call_soon_threadsafe(self._close)

    def cancel(self) -> None:
        self._work.cancel()

    @contextmanager
    def track(self, phase: str | None, total: int | None) -> Iterator[Advance]:
        """Report steps as a percentage, or in the bar's message if they are one named `phase`.

        Once a cancellable bar is cancelled, the next step raises.
        """
        done, shown = 0, None if phase else 0

        def advance(steps: int) -> None:
            nonlocal done, shown
            if self._begin.cancellable and self._work.cancelled():
                raise JsonRpcRequestCancelled(f"cancelled: {self._begin.title}")
            done += steps
            percentage = min(100, 100 * done // total) if total else 0
            if percentage != shown:
                shown = percentage
                message = f"{phase} ({percentage}%)" if phase and percentage else phase
                self._loop.call_soon_threadsafe(self._report, message, percentage)

        advance(0)
        yield advance

    def _open(self) -> None:
        window = self._server.client_capabilities.window
        if self._token is None and window and window.work_done_progress:
            self._token, self._held = str(uuid.uuid4()), []
            created = types.WorkDoneProgressCreateParams(token=self._token)
            reply = self._server.protocol.send_request(
                types.WINDOW_WORK_DONE_PROGRESS_CREATE, created
            )
            reply.add_done_callback(self._on_created)
        if self._token is not None:
            self._server.work_done_progress.tokens[self._token] = self._work
            self._send(self._begin)

    def _on_created(self, reply: Future[Any]) -> None:
        """Send what was held back, unless the editor refused the token."""
        if not reply.cancelled() and reply.exception() is None:
            held, self._held = self._held, None
            for value in held or ():
                self._send(value)

    def _report(self, message: str | None, percentage: int) -> None:
        self._send(
            types.WorkDoneProgressReport(
                message=message, percentage=None if message else percentage
            )
        )

    def _close(self) -> None:
        self._send(types.WorkDoneProgressEnd())
        if self._token is not None:
            self._server.work_done_progress.tokens.pop(self._token, None)

    def _send(self, value: object) -> None:
        if self._held is not None:
            self._held.append(value)
        elif self._token is not None:
            self._server.progress(types.ProgressParams(token=self._token, value=value))


@contextmanager
def editor_progress(
    server: LanguageServer, loop: asyncio.AbstractEventLoop, title: str, total: int | None
) -> Iterator[Advance]:
    """Show a bar for work that has a single phase and cannot be cancelled."""
    begin = types.WorkDoneProgressBegin(title, percentage=0 if total else None)
    with ProgressBar(server, loop, begin) as bar, bar.track(None, total) as advance:
        yield advance
