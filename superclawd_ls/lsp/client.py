"""A small blocking client of our server, for the demo and the benchmarks. It needs no pygls."""

import json
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from io import BufferedReader
from pathlib import Path
from typing import Any, Self, cast

from superclawd_ls.lsp.wire.frames import frame, read_bodies
from superclawd_ls.model.errors import SuperclawdError

Message = dict[str, Any]

SERVER = (sys.executable, "-P", "-m", "superclawd_ls.lsp.main")
CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}},
    }
}
_WAIT_SECONDS = 60


class ServerError(SuperclawdError):
    def __init__(self, error: Message) -> None:
        super().__init__(error["message"])
        self.code = error["code"]


class LspClient:
    def __init__(
        self, folder: Path, env: Mapping[str, str] | None = None, command: Sequence[str] = SERVER
    ) -> None:
        self.folder = folder
        self.process = subprocess.Popen(
            command, cwd=folder, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.unread: list[Message] = []  # messages that `wait_for` has skipped so far
        self._incoming: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        self._last_id = 0
        threading.Thread(target=self._listen, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        assert self.process.stdin is not None
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(_WAIT_SECONDS)
        finally:
            self.process.kill()

    def initialize(self, **params: Any) -> Any:
        folders = [{"uri": self.folder.as_uri(), "name": self.folder.name}]
        defaults = {"processId": None, "capabilities": CAPABILITIES, "workspaceFolders": folders}
        result = self.request("initialize", defaults | params)
        self.notify("initialized", {})
        return result

    def open(self, file: Path, text: str | None = None) -> None:
        if text is None:
            text = file.read_bytes().decode()
        document = {"uri": file.as_uri(), "languageId": "", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def request(self, method: str, params: object = None) -> Any:
        request_id = self.ask(method, params)
        reply = self.wait_for(lambda message: _is_reply(message, request_id))
        if "error" in reply:
            raise ServerError(reply["error"])
        return reply["result"]

    def ask(self, method: str, params: object = None) -> int:
        """Send a request and return its id, without waiting for the reply."""
        self._last_id += 1
        self._send({"id": self._last_id, "method": method, "params": params})
        return self._last_id

    def has_answered(self, request_id: int) -> bool:
        """Return whether the reply to this request is already in `unread`."""
        return any(_is_reply(message, request_id) for message in self.unread)

    def notify(self, method: str, params: object = None) -> None:
        self._send({"method": method, "params": params})

    def write(self, data: bytes) -> None:
        assert self.process.stdin is not None
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def wait_for(self, is_wanted: Callable[[Message], object]) -> Message:
        """Remove and return the first message that `is_wanted` accepts. Waits if needed."""
        for position, message in enumerate(self.unread):
            if is_wanted(message):
                return self.unread.pop(position)
        while not is_wanted(received := self._next()):
            self.unread.append(received)
        return received

    def _next(self) -> Message:
        try:
            message = self._incoming.get(timeout=_WAIT_SECONDS)
        except queue.Empty:
            raise SuperclawdError("the language server gave no answer") from None
        if message is None:
            raise SuperclawdError("the language server has stopped")
        if "id" in message and "method" in message:
            self._send({"id": message["id"], "result": None})
        return message

    def _send(self, message: Message) -> None:
        self.write(frame(json.dumps({"jsonrpc": "2.0", **message}).encode()))

    def _listen(self) -> None:
        with cast(BufferedReader, self.process.stdout) as output:
            for body in read_bodies(output.read1):
                self._incoming.put(json.loads(body))
        self._incoming.put(None)


def _is_reply(message: Message, request_id: int) -> bool:
    return message.get("id") == request_id and "method" not in message
