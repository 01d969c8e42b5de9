"""What clients send and keep: hooks' events, MCP's lines, LSP's frames, and their settings."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from benchmarks.fuzz_targets.guards import GUARDS, SHELL_LINES
from benchmarks.fuzz_targets.target import (
    CODE,
    Target,
    as_json,
    as_text,
    session_with_a_lesson,
)
from superclawd_ls.assistants.adapters import adapter_for
from superclawd_ls.assistants.adapters.base import Adapter
from superclawd_ls.assistants.command_screen import needs_no_answer
from superclawd_ls.assistants.hook_handler import HookInput, answer
from superclawd_ls.assistants.mcp.connection import Connection, JsonObject, RpcError
from superclawd_ls.assistants.mcp.server import protocol_for
from superclawd_ls.assistants.setup import jsonc
from superclawd_ls.assistants.tools.base import Caller
from superclawd_ls.lsp.wire.frames import frame, read_bodies
from superclawd_ls.service.memories.captures import Lesson, capture

_PATCH = (
    "*** Begin Patch\n*** Update File: auth.py\n*** Move to: gen/a.py\n@@ def refresh(session):\n"
    "-    with session.lock:\n+    if print(1):\n*** Add File: b.py\n+print(2)\n*** End Patch\n"
)
_NOTEBOOK = '{"cells": [{"id": "a", "cell_type": "code", "source": ["print(1)\\n"]}]}'
_REPLACEMENT = {"old_string": "renew(session)", "new_string": "print(1)", "replace_all": True}
_EDITS = [
    {"file_path": "auth.py"} | _REPLACEMENT,
    {"file_path": "auth.py", "edits": [_REPLACEMENT]},
    {"file_path": "b.ipynb", "content": _NOTEBOOK},
]
_OWN_ARGUMENTS = {
    "apply_patch": {"command": _PATCH},
    "NotebookEdit": {"notebook_path": "a.ipynb", "cell_id": "a", "new_source": "print(2)"},
}
_RESPONSE = {"stdout": "EADDRINUSE", "originalFile": CODE, "file": {"startLine": 1, "numLines": 2}}
_RESPONSE |= {"returnDisplay": {"originalContent": CODE, "newContent": "print(1)\n"}}
_OWN_FIELDS: dict[str, JsonObject] = {
    "claude": {"tool_use_id": "b", "agent_id": "c", "agent_type": "reviewer"},
    "copilot": {"timestamp": "2026-01-05T09:30:00Z"},
    "copilot-cli": {"parent_agent_id": "b", "tool_result": {"text_result_for_llm": "EADDRINUSE"}},
    "cursor": {"conversation_id": "b", "cursor_version": "1", "workspace_roots": ["."]}
    | {"tool_output": '{"output": "EADDRINUSE"}', "status": "completed", "loop_count": 0},
    "gemini": {"timestamp": "2026-01-05T09:30:00Z"},
}
_CLIENT_SETTINGS = b'{\n  // ours\n  "hooks": {"Stop": [{"a": 1.5e3},], /* b */ "c": "\\n"},\n}\n'


def hooks(client: str, root: Path) -> Target:
    def parse(data: bytes) -> None:
        needs_no_answer(data, str(root))
        if reply := answer(session.runtime, HookInput(client, "user", data, str(root), {})):
            json.loads(reply)

    session = session_with_a_lesson(root)
    (root / "a.ipynb").write_text(_NOTEBOOK)
    for guard in GUARDS:
        capture(session, Lesson(text=f"Avoid `{guard['bad']}`", guard=guard))
    common = {"session_id": "a", "cwd": ".", "transcript_path": "auth.py"}
    common |= _OWN_FIELDS.get(client, {})
    return Target(parse, [as_json(common | each) for each in _events(adapter_for(client))])


def _events(adapter: Adapter) -> Iterator[JsonObject]:
    """Yield each event that the client's hooks listen to, with each of its tools."""
    for name in filter(None, (*adapter.starts, adapter.stop, adapter.compaction)):
        yield {"hook_event_name": name, "source": "resume", "stop_hook_active": False}
    prompt = "<hook_context>a</hook_context> Why does refresh need the lock?"
    yield {"hook_event_name": adapter.prompt, "prompt": prompt}
    reading = {"file_path": "auth.py", "offset": 1, "limit": 2, "view_range": [1, 2]}
    for tools, arguments in [
        (adapter.read_tools, [reading]),
        (adapter.search_tools, [{"pattern": r"renew\(", "path": "auth.py"}]),
        (adapter.shell_tools[:1], [{"command": line, "dir_path": "."} for line in SHELL_LINES]),
        (adapter.edit_tools, _EDITS),
        (adapter.subagent_tools, [{}]),
    ]:
        for tool in tools:
            for given in [_OWN_ARGUMENTS[tool]] if tool in _OWN_ARGUMENTS else arguments:
                call = {"tool_name": tool, "tool_input": _as_spelt_by(adapter, given)}
                yield {"hook_event_name": adapter.before_tool} | call
                yield {"hook_event_name": adapter.after_tool, "tool_response": _RESPONSE} | call
    if adapter.failed_tool:
        call = {"tool_name": adapter.shell_tools[0], "tool_input": {"command": "make"}}
        yield {"hook_event_name": adapter.failed_tool, "error": "EADDRINUSE"} | call


def _as_spelt_by(adapter: Adapter, arguments: JsonObject) -> JsonObject:
    spelling = {ours: theirs for theirs, ours in reversed([*adapter.argument_names.items()])}
    return {spelling.get(name, name): value for name, value in arguments.items()}


def mcp(root: Path) -> Target:
    def parse(data: bytes) -> None:
        """Requests are answered on this thread, as the connection would only log a failure."""
        requests, sent = [], io.BytesIO()
        Connection(io.BytesIO(data), sent).serve(lambda *request: requests.append(request) or {})
        for line in sent.getvalue().splitlines():
            json.loads(line)
        for request in requests:
            with suppress(RpcError):
                as_json(protocol.answer(*request))

    session = session_with_a_lesson(root)
    caller = Caller(session.runtime, root, "claude")
    protocol = protocol_for(lambda: caller)
    own = capture(caller.session(""), Lesson(text="Orders are sent twice")).memory.id
    [persons] = session.store.memories.anchored(session.scope())
    lesson = {"text": "Renew early", "kind": "gotcha", "tags": ["a"], "until": "2099-01-05"}
    calls = [
        ("capture", lesson | {"file": "auth.py", "lines": "1-2", "guard": GUARDS[0]}),
        ("capture", {"text": "It needs no lock", "symbol": "refresh", "supersedes": persons.id}),
        ("recall", {"query": "lock", "limit": 3, "agent": "reviewer"}),
        ("get_memories", {"ids": [own]}),
        ("memories_for_file", {"file": "auth.py"}),
        ("guard", {"id": own, "guard": GUARDS[3]}),
        ("confirm", {"ids": [own], "places": ["auth.py:1"]}),
        ("withdraw", {"id": own}),
        ("review", {"limit": 3}),
        ("learn", {"accept": own, "text": "A"}),
    ]
    stateless = {"_meta": {"io.modelcontextprotocol/protocolVersion": "2026-07-28"}}
    requests = [
        ("initialize", {"protocolVersion": "2025-06-18", "capabilities": {"roots": {}}}),
        ("server/discover", stateless),
        ("tools/list", stateless),
        ("prompts/get", {"name": "remember", "arguments": {}}),
        ("notifications/cancelled", {"requestId": 1}),
        *(("tools/call", {"name": name, "arguments": given}) for name, given in calls),
    ]
    messages = [{"method": method, "params": params} for method, params in requests]
    messages.append({"result": {"roots": []}})
    return Target(parse, [as_json({"jsonrpc": "2.0", "id": 1} | each) for each in messages])


def frames(root: Path) -> Target:
    return Target(lambda data: list(read_bodies(io.BytesIO(data).read)), [frame(b'{"id": 1}') * 2])


def settings(root: Path) -> Target:
    def parse(data: bytes) -> None:
        try:
            document = jsonc.JsonDocument(as_text(data))
        except json.JSONDecodeError:
            return
        if isinstance(document.get(()), dict):
            document.put(("superclawd",), [1])
            assert jsonc.JsonDocument(document.text).get(("superclawd",)) == [1]

    return Target(parse, [_CLIENT_SETTINGS])
