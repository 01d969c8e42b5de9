"""A bare MCP client on stdio. The SDK's own would add its time to every figure."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any, Self

_GREETING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


class McpClient:
    def __init__(
        self, command: Sequence[str], folder: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self._log = folder.parent / f"{folder.name}.log"
        self._ids = count(1)
        pipe = subprocess.PIPE
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                command, cwd=folder, env=env, stdin=pipe, stdout=pipe, stderr=log
            )
        self._request("initialize", _GREETING)
        self._send({"method": "notifications/initialized"})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()

    def call(self, tool: str, **arguments: object) -> str:
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        text = "\n".join(part["text"] for part in result["content"])
        if result.get("isError") or text.startswith("Error"):
            raise RuntimeError(f"{tool} failed: {text}")
        return text

    def _request(self, method: str, params: object) -> Any:
        asked = next(self._ids)
        self._send({"id": asked, "method": method, "params": params})
        assert self.process.stdout is not None
        for line in self.process.stdout:
            message = json.loads(line) if line.startswith(b"{") else {}
            if message.get("id") == asked and "method" not in message:
                if "error" in message:
                    raise RuntimeError(f"{method} failed: {message['error']}")
                return message["result"]
        raise RuntimeError(f"the server stopped:\n{self._log.read_text()[-2000:]}")

    def _send(self, message: Mapping[str, object]) -> None:
        assert self.process.stdin is not None
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()
