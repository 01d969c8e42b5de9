"""One progress bar for all the phases of a graph build, with a button that cancels it."""

import threading
import uuid
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Self

from lsprotocol import types
from pygls.exceptions import JsonRpcRequestCancelled

from superclawd_ls.lsp.server import Server
from superclawd_ls.model.progress import Advance


class BuildProgress:
    """Enter and leave it on the event loop. `phase` is for the thread that does the work."""

    def __init__(self, server: Server, token: int | str | None) -> None:
        self._server = server
        self._bar = server.work_done_progress
        self._token = token
        self._cancelled = threading.Event()

    def __enter__(self) -> Self:
        window = self._server.client_capabilities.window
        if self._token is None and window and window.work_done_progress:
            self._token = str(uuid.uuid4())
            created = types.WorkDoneProgressCreateParams(token=self._token)
            self._server.protocol.send_request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, created)
        if self._token is not None:
            button: Future[None] = Future()  # pygls cancels it when the editor asks
            button.add_done_callback(lambda _: self.cancel())
            self._bar.tokens[self._token] = button
            begin = types.WorkDoneProgressBegin("Building the graph", cancellable=True)
            self._bar.begin(self._token, begin)
        return self

    def __exit__(self, *problem: object) -> None:
        if self._token is not None:
            self._bar.end(self._token, types.WorkDoneProgressEnd())
            self._bar.tokens.pop(self._token, None)
            self._token = None

    def cancel(self) -> None:
        self._cancelled.set()

    @contextmanager
    def phase(self, title: str, total: int | None) -> Iterator[Advance]:
        done, shown = 0, ""

        def advance(steps: int) -> None:
            nonlocal done, shown
            if self._cancelled.is_set():
                raise JsonRpcRequestCancelled("the graph build was cancelled")
            done += steps
            message = f"{title} ({100 * done // total}%)" if total and done else title
            if message != shown:
                shown = message
                self._server.loop.call_soon_threadsafe(self._report, message)

        advance(0)
        yield advance

    def _report(self, message: str) -> None:
        if self._token is not None:
            self._bar.report(self._token, types.WorkDoneProgressReport(message=message))
