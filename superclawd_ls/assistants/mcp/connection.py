"""JSON-RPC with one message on each line."""

import json
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from itertools import count
from typing import Any, BinaryIO

import msgspec

from superclawd_ls.system.logs import log
from superclawd_ls.system.workers import Workers

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603

_WORKERS = 8
_GRACE_SECONDS = 2.0  # for calls that are still running when the client closes its end

JsonObject = dict[str, Any]
Answerer = Callable[[str, JsonObject], JsonObject]  # takes a request's method and params


class RpcError(Exception):
    def __init__(self, code: int, message: str, **data: object) -> None:
        super().__init__(message)
        self.json = {"code": code, "message": message} | ({"data": data} if data else {})


class _RpcMessage(msgspec.Struct):
    """A request, a notification (no id) or a response (no method)."""

    id: int | str | None = None
    method: str | None = None
    params: JsonObject | None = None
    result: Any = None


class Connection:
    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader, self._writer = reader, writer
        self._writing = threading.Lock()
        self._workers = Workers(_WORKERS, "tool")
        self._calls: set[Future[None]] = set()
        self._awaited_by_client: set[object] = set()  # the ids of its requests
        self._own_requests: dict[object, Future[Any]] = {}
        self._own_ids = count(1)

    def serve(self, answer: Answerer) -> None:
        """Answer requests until the client leaves. Tool calls run on other threads."""
        for line in self._reader:
            if line.strip() and (message := self._parse(line)):
                self._receive(message, answer)
        wait(self._calls, _GRACE_SECONDS)

    def request(self, method: str, seconds: float) -> Any:
        """Return the client's result, or None for an error. Raises TimeoutError."""
        request_id = next(self._own_ids)
        result = self._own_requests[request_id] = Future()
        self._send(id=request_id, method=method)
        return result.result(seconds)

    def _parse(self, line: bytes) -> _RpcMessage | None:
        """Return the line's message, or else tell the client what is wrong with it."""
        try:
            data = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            self._send(id=None, error=RpcError(PARSE_ERROR, "the message is not valid JSON").json)
            return None
        try:
            return msgspec.convert(data, _RpcMessage)
        except (msgspec.ValidationError, UnicodeError) as problem:
            error = RpcError(INVALID_REQUEST, f"not a JSON-RPC message: {problem}")
            given = data.get("id") if isinstance(data, dict) else None
            self._send(id=given if isinstance(given, int | str) else None, error=error.json)
            return None

    def _receive(self, message: _RpcMessage, answer: Answerer) -> None:
        params = message.params or {}
        if message.method is None:
            if result := self._own_requests.pop(message.id, None):
                result.set_result(message.result)
        elif message.method == "notifications/cancelled":
            if isinstance(cancelled := params.get("requestId"), int | str):
                self._awaited_by_client.discard(cancelled)
        elif message.id is not None:
            self._awaited_by_client.add(message.id)
            request = (answer, message.id, message.method, params)
            if message.method == "tools/call":
                self._calls = {call for call in self._calls if not call.done()}
                self._calls.add(self._workers.submit(partial(self._respond, *request)))
            else:
                self._respond(*request)

    def _respond(
        self, answer: Answerer, request_id: int | str, method: str, params: JsonObject
    ) -> None:
        try:
            outcome = {"result": answer(method, params)}
        except RpcError as error:
            outcome = {"error": error.json}
        except Exception:
            log.exception("%s failed", method)
            outcome = {"error": RpcError(INTERNAL_ERROR, "internal error; see the log").json}
        if request_id in self._awaited_by_client:
            self._awaited_by_client.discard(request_id)
            self._send(id=request_id, **outcome)

    def _send(self, **fields: object) -> None:
        line = json.dumps({"jsonrpc": "2.0", **fields}, separators=(",", ":"))
        with self._writing, suppress(OSError):  # the client has gone, and the reader will notice
            self._writer.write(f"{line}\n".encode())
            self._writer.flush()
