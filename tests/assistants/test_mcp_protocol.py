"""MCP itself: with the Python SDK's client in both generations, and line by line."""

import json
import os
import subprocess

import pytest
from mcp import Client, MCPError, StdioServerParameters

from support.project import CLI

VERSION = "io.modelcontextprotocol/protocolVersion"


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
async def test_the_sdks_client_uses_tools_and_prompts(project, mode, version):
    command, *arguments = map(str, [*CLI, "mcp"])
    server = StdioServerParameters(
        command=command, args=arguments, cwd=project.root, env=dict(os.environ)
    )
    async with Client(server, mode=mode) as client:
        assert client.protocol_version == version
        assert "long-term memory" in client.instructions
        assert "recall" in [tool.name for tool in (await client.list_tools()).tools]
        await client.call_tool("capture", {"text": "Prices are in cents, as with 5 €"})
        recalled = await client.call_tool("recall", {"query": "prices"})
        assert "as with 5 €" in recalled.content[0].text
        (first, *_) = (await client.list_prompts()).prompts
        assert "capture" in (await client.get_prompt(first.name)).messages[0].content.text
        with pytest.raises(MCPError, match="there is no tool 'forget'"):
            await client.call_tool("forget", {})


class Wire:
    def __init__(self, process):
        self.process = process

    def send(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def tell(self, **fields):
        self.send(json.dumps({"jsonrpc": "2.0", **fields}).encode())

    def read(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, method, **params):
        self.tell(id=method, method=method, params=params)
        return self.read()


@pytest.fixture
def wire(project, monkeypatch):
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    pipe = subprocess.PIPE
    with subprocess.Popen([*CLI, "mcp"], cwd=project.root, stdin=pipe, stdout=pipe) as process:
        yield Wire(process)
    assert process.returncode == 0


def test_a_bad_message_gets_an_error_and_the_server_goes_on(wire):
    for line, request_id, code in [
        (b'{"id": 1, "method"', None, -32700),
        (b"[" * 100_000, None, -32700),
        (b'[{"id": 1, "method": "ping"}]', None, -32600),
        (b'{"id": [], "method": "ping"}', None, -32600),
        (b'{"id": 2, "method": "ping", "params": 5}', 2, -32600),
        (b'{"id": 3, "method": "resources/list"}', 3, -32601),
        (b'{"id": 4, "method": "tools/call"}', 4, -32602),
        (b'{"id": 5, "method": "initialize", "params": {"protocolVersion": 1}}', 5, -32602),
    ]:
        wire.send(line)
        reply = wire.read()
        assert (reply["id"], reply["error"]["code"]) == (request_id, code)
    wire.send(b'\r\n{"method": "notifications/unknown"}\r\n{"id": 99, "result": {}}\r')
    assert wire.ask("ping")["result"] == {}


def test_half_a_surrogate_pair_is_refused_by_the_tool(wire):
    saved = wire.ask("tools/call", name="capture", arguments={"text": "Carts expire \ud83d soon"})
    assert saved["result"]["isError"]
    assert "not valid UTF-8" in saved["result"]["content"][0]["text"]


def test_a_client_of_a_later_version_is_told_ours(wire):
    refusal = wire.ask("server/discover", _meta={VERSION: "2099-01-01"})["error"]
    assert (refusal["code"], refusal["data"]["supported"]) == (-32022, ["2026-07-28"])
    for asked, agreed in [("2099-01-01", "2025-11-25"), ("2024-11-05", "2024-11-05")]:
        assert wire.ask("initialize", protocolVersion=asked)["result"]["protocolVersion"] == agreed


def test_a_waiting_call_holds_up_no_ping_and_gets_no_reply_once_cancelled(wire):
    wire.ask("initialize", protocolVersion="2025-06-18", capabilities={"roots": {}})
    asked = wire.ask("tools/call", name="recall", arguments={"query": "prices"})
    assert asked["method"] == "roots/list"

    wire.tell(method="notifications/cancelled", params={"requestId": "tools/call"})
    assert wire.ask("ping")["result"] == {}
    wire.tell(id=asked["id"], error={"code": -32601, "message": "no roots after all"})
    wire.tell(id=7, method="tools/call", params={"name": "recall", "arguments": {"query": "tax"}})

    assert wire.read()["result"]["content"][0]["text"] == "No memory matches."
    wire.process.stdin.close()
    assert wire.process.stdout.read() == b""
