"""pygls's protocol, changed so that every request gets a reply and no reply holds a traceback."""

import asyncio
import json
import re
from concurrent.futures import Future
from enum import EnumType
from typing import Any

from cattrs import Converter, transform_error
from lsprotocol import converters, types
from pygls.exceptions import JsonRpcException, JsonRpcRequestCancelled
from pygls.protocol import (
    JsonRPCNotification,
    JsonRPCRequestMessage,
    JsonRPCResponseMessage,
    LanguageServerProtocol,
)

from superclawd_ls.model.errors import InvalidInput, SuperclawdError
from superclawd_ls.system.logs import log

_ID_IN_BAD_JSON = re.compile(rb'"id"\s*:\s*(\d{1,15}|"[\w.-]*")\s*[,}]')


def plain_converter() -> Converter:
    """Return a converter that leaves our own methods' params and results as plain JSON."""
    converter = converters.get_converter()
    for kind in vars(types).values():
        if isinstance(kind, EnumType):
            converter.register_structure_hook(kind, _member_or_value)
    for shape, fields in (
        (JsonRPCRequestMessage, ("id", "method", "jsonrpc", "params")),
        (JsonRPCNotification, ("method", "jsonrpc", "params")),
        (JsonRPCResponseMessage, ("id", "jsonrpc", "result")),
    ):
        converter.register_structure_hook(
            shape, lambda data, kind, fields=fields: kind(**{f: data.get(f) for f in fields})
        )
    converter.register_unstructure_hook(
        JsonRPCResponseMessage, lambda m: {"jsonrpc": m.jsonrpc, "id": m.id, "result": m.result}
    )
    return converter


def _member_or_value(value: object, kind: EnumType) -> object:
    """Keep a value that the enumeration lacks: LSP lets a newer client send such values."""
    members: list[Any] = list(kind)
    return next((member for member in members if member.value == value), value)


class Protocol(LanguageServerProtocol):
    exit_code: int | None = None  # set once the client has said `exit`

    def receive(self, body: bytes) -> None:
        try:
            data = json.loads(body)
        except (ValueError, RecursionError):
            found = _ID_IN_BAD_JSON.search(body)
            request_id = json.loads(found[1].lstrip(b"0") or b"0") if found else None
            self._send_error(
                request_id, types.ErrorCodes.ParseError, "the message is not valid JSON"
            )
            return
        if not isinstance(data, dict) or not isinstance(data.get("id", 0), int | str):
            self._send_error(None, types.ErrorCodes.InvalidRequest, "not a JSON-RPC message")
        elif data.get("method") == types.EXIT:
            self.exit_code = 0 if self._shutdown else 1
        elif error := self._protocol_error(data):
            if "id" in data:
                self._send_error(data["id"], *error)
        else:
            self._dispatch(data)

    async def finish_requests(self, seconds: float) -> None:
        pending: list[object] = [*self._request_futures.values()]
        tasks = [task for task in pending if isinstance(task, asyncio.Task)]
        if tasks:
            await asyncio.wait(tasks, timeout=seconds)
            await asyncio.sleep(0)  # lets their callbacks send the replies

    def _protocol_error(self, data: dict[str, Any]) -> tuple[int, str] | None:
        method = data.get("method")
        if method is None and ("result" in data or "error" in data):
            return None
        if data.get("jsonrpc") != "2.0" or not isinstance(method, str):
            return types.ErrorCodes.InvalidRequest, "not a JSON-RPC 2.0 request"
        if self._shutdown:
            return types.ErrorCodes.InvalidRequest, "the server is shutting down"
        if self._workspace is None and method != types.INITIALIZE:
            return types.ErrorCodes.ServerNotInitialized, "send initialize first"
        if self._workspace is not None and method == types.INITIALIZE:
            return types.ErrorCodes.InvalidRequest, "the server is initialized already"
        return None

    def _dispatch(self, data: dict[str, Any]) -> None:
        try:
            self.handle_message(self.structure_message(data))
        except Exception as error:
            cause = "; ".join(transform_error(error.__cause__ or error))
            if "id" in data and "method" in data:
                self._send_error(data["id"], types.ErrorCodes.InvalidParams, f"bad params: {cause}")
            else:
                log.warning("ignored a malformed %s: %s", data.get("method", "reply"), cause)

    def _execute_handler(self, msg_id: int | str, *args: Any, **kwargs: Any) -> None:
        # pygls drops a future only when it replies, so each notification would leak one.
        super()._execute_handler(msg_id, *args, **kwargs)
        if future := self._request_futures.get(msg_id):
            future.add_done_callback(lambda _: self._request_futures.pop(msg_id, None))

    def _run_generator(self, future: Any, *, gen: Any, result_future: Future[Any]) -> None:
        # A command runs in a task of its own, which pygls leaves running when it cancels the
        # request. So only that task's outcome may end the request.
        if future is None:
            result_future.set_running_or_notify_cancel()
        elif future.cancelled():
            result_future.set_exception(JsonRpcRequestCancelled("cancelled before it began"))
            return
        super()._run_generator(future, gen=gen, result_future=result_future)

    def _handle_cancel_notification(self, msg_id: int | str) -> None:
        # pygls would forget the request, but work that has begun must still get its reply.
        if future := self._request_futures.get(msg_id):
            future.cancel()

    def _send_handler_result(self, future: Future[Any], *, msg_id: int | str) -> None:
        error = None if future.cancelled() else future.exception()
        if error is None:
            super()._send_handler_result(future, msg_id=msg_id)
            return
        self._request_futures.pop(msg_id, None)
        if isinstance(error, JsonRpcException):
            self._send_error(msg_id, error.code, error.message)
        elif isinstance(error, InvalidInput):
            self._send_error(msg_id, types.ErrorCodes.InvalidParams, str(error), error)
        elif isinstance(error, SuperclawdError):
            self._send_error(msg_id, types.LSPErrorCodes.RequestFailed, str(error), error)
        else:
            log.error("a request failed", exc_info=error)
            self._send_error(msg_id, types.ErrorCodes.InternalError, f"internal error: {error!r}")

    def _send_error(
        self, request_id: int | str | None, code: int, message: str, cause: Exception | None = None
    ) -> None:
        error: dict[str, Any] = {"code": int(code), "message": message}
        if cause is not None:
            error["data"] = {"kind": type(cause).__name__}
        self._send_data({"jsonrpc": "2.0", "id": request_id, "error": error})
