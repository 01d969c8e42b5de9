"""MCP's two generations: one starts with a handshake, and in the other each request stands alone.

A client may mix them. One that gets no answer to `server/discover` in time sends `initialize`.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import msgspec

from superclawd_ls import __version__
from superclawd_ls.assistants.mcp.connection import (
    INVALID_PARAMS,
    METHOD_NOT_FOUND,
    JsonObject,
    RpcError,
)

_HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_STATELESS_VERSION = "2026-07-28"
_UNSUPPORTED_VERSION = -32022
_VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
_SERVER_KEY = "io.modelcontextprotocol/serverInfo"
_SERVER = {"name": "superclawd", "version": __version__}
_CACHEABLE = ("server/discover", "tools/list", "prompts/list")

Method = Callable[[JsonObject], JsonObject]
_Params = TypeVar("_Params")


class _Initialize(msgspec.Struct, rename="camel"):
    protocol_version: str
    capabilities: JsonObject = {}


class _Envelope(msgspec.Struct):
    meta: JsonObject | None = msgspec.field(name="_meta", default=None)


class McpProtocol:
    """Answers the protocol's own requests, and passes the others to `methods`."""

    def __init__(self, methods: Mapping[str, Method], instructions: str | None = None) -> None:
        self._methods = methods
        self._instructions = instructions
        self.client_has_roots = False

    def answer(self, method: str, params: JsonObject) -> JsonObject:
        version = (read_params(params, _Envelope).meta or {}).get(_VERSION_KEY)
        if version is None or method == "initialize":
            own: Mapping[str, Method] = {"initialize": self._initialize, "ping": lambda _: {}}
            return self._find(method, own)(params)
        if version != _STATELESS_VERSION:
            data: dict[str, Any] = {"requested": version, "supported": [_STATELESS_VERSION]}
            raise RpcError(_UNSUPPORTED_VERSION, "unsupported protocol version", **data)
        result = self._find(method, {"server/discover": self._discover})(params)
        caching = {"cacheScope": "private", "ttlMs": 0} if method in _CACHEABLE else {}
        return {**result, **caching, "resultType": "complete", "_meta": {_SERVER_KEY: _SERVER}}

    def _find(self, method: str, own: Mapping[str, Method]) -> Method:
        if found := own.get(method) or self._methods.get(method):
            return found
        raise RpcError(METHOD_NOT_FOUND, f"there is no method {method[:80]!r}")

    def _initialize(self, params: JsonObject) -> JsonObject:
        client = read_params(params, _Initialize)
        self.client_has_roots = client.capabilities.get("roots") is not None
        is_known = client.protocol_version in _HANDSHAKE_VERSIONS
        version = client.protocol_version if is_known else _HANDSHAKE_VERSIONS[-1]
        return {"protocolVersion": version, "serverInfo": _SERVER, **self._offer()}

    def _discover(self, params: JsonObject) -> JsonObject:
        return {"supportedVersions": [_STATELESS_VERSION], **self._offer()}

    def _offer(self) -> JsonObject:
        features = {method.partition("/")[0]: {"listChanged": False} for method in self._methods}
        instructions = {"instructions": self._instructions} if self._instructions else {}
        return {"capabilities": features, **instructions}


def read_params(params: JsonObject, shape: type[_Params]) -> _Params:
    try:
        return msgspec.convert(params, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise RpcError(INVALID_PARAMS, f"bad params: {error}") from None
