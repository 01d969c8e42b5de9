"""Showing long work in the editor. Work runs in threads, and the protocol on the event loop."""

import asyncio
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from superclawd_ls.model.progress import Advance


@contextmanager
def editor_progress(
    server: LanguageServer, loop: asyncio.AbstractEventLoop, title: str, total: int | None
) -> Iterator[Advance]:
    window = server.client_capabilities.window
    if not (window and window.work_done_progress):
        yield lambda steps: None
        return
    token, bar = str(uuid.uuid4()), server.work_done_progress
    done = shown = 0

    def begin() -> None:
        server.protocol.send_request(
            types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(token=token)
        )
        percentage = 0 if total else None
        bar.begin(token, types.WorkDoneProgressBegin(title=title, percentage=percentage))

    def advance(steps: int) -> None:
        nonlocal done, shown
        done += steps
        if total and (percentage := min(100, 100 * done // total)) > shown:
            shown = percentage
            report = types.WorkDoneProgressReport(percentage=percentage)
            loop.call_soon_threadsafe(bar.report, token, report)

    def end() -> None:
        bar.end(token, types.WorkDoneProgressEnd())
        bar.tokens.pop(token, None)

    loop.call_soon_threadsafe(begin)
    try:
        yield advance
    finally:
        loop.call_soon_threadsafe(end)
