"""Steps that an assistant's client takes: hook events, and calls to the MCP server."""

import json
from functools import partial

from support.scenario import shell_steps
from support.scenario.archive import ScenarioError
from support.scenario.rpc import Peer
from support.scenario.values import fields

# As the clients' makers document them, and so on purpose not taken from our adapters.
_CLAUDE = {
    "prompt": "UserPromptSubmit",
    "before": "PreToolUse",
    "after": "PostToolUse",
    "stop": "Stop",
    "read": "Read",
    "edit": "Edit",
    "write": "Write",
    "shell": "Bash",
}
_GEMINI = {
    "prompt": "BeforeAgent",
    "before": "BeforeTool",
    "after": "AfterTool",
    "stop": "AfterAgent",
    "read": "read_file",
    "edit": "replace",
    "write": "write_file",
    "shell": "run_shell_command",
}
_NAMES = {"claude": _CLAUDE, "codex": _CLAUDE, "gemini": _GEMINI}


def hook(client, world, *words):
    """Return the context that the reply adds, or the whole reply if it does anything else."""
    flags = [word for word in words if word == "--project"]
    event = {
        "session_id": f"{client}-{world.person.conversation}",
        "cwd": str(world.person.folder),
    } | _event(client, world, *(word for word in words if word not in flags))
    printed = world.run(["hook", client, *flags], json.dumps(event))
    if not printed:
        return None
    reply = json.loads(printed)
    text = reply.get("hookSpecificOutput", {}).get("additionalContext")
    only_context = {"hookEventName": event["hook_event_name"], "additionalContext": text}
    return text if reply == {"hookSpecificOutput": only_context} else reply


def _event(client, world, action, *words):
    names = _NAMES[client]
    match action:
        case "start":
            return {"hook_event_name": "SessionStart", "source": "startup"} | fields(words)
        case "prompt":
            return {"hook_event_name": names[action], "prompt": words[0]} | fields(words[1:])
        case "stop":
            return {"hook_event_name": names[action]} | fields(words)
        case "event":
            return {"hook_event_name": words[0]} | fields(words[1:])
        case "before":
            return {"hook_event_name": names[action]} | _tool_call(client, world, *words)
    call = _tool_call(client, world, action, *words)
    given = fields(words[1:])
    if action == "write":
        shell_steps.write(world, words[0])
    elif "old" in given:
        shell_steps.replace(world, words[0], str(given["old"]), str(given.get("new", "")))
    return {"hook_event_name": names["after"]} | call


def _tool_call(client, world, action, subject, *words):
    given, name = fields(words), _NAMES[client].get(action)
    old, new = str(given.pop("old", "")), str(given.pop("new", ""))
    if action == "tool":
        name, arguments = subject, {}
    elif action == "shell":
        arguments = {"command": subject}
    elif action == "read":
        name, arguments = _reading(client, world, subject)
    elif action not in ("edit", "write"):
        raise ScenarioError(f"{client} has no action {action!r}")
    elif client == "codex":
        name, arguments = (
            "apply_patch",
            {"command": _patch(action, subject, old, world.input or new)},
        )
    else:
        change = {"old_string": old, "new_string": new}
        arguments = {"file_path": str(world.path(subject))}
        arguments |= change if action == "edit" else {"content": world.input}
    return given | {"tool_name": name, "tool_input": arguments | given.get("tool_input", {})}


def _reading(client, world, place):
    path, _, lines = place.partition(":")
    if client == "codex":
        command = f"sed -n {lines.replace('-', ',')}p" if lines else "cat"
        return "Bash", {"command": f"{command} {path}"}
    arguments = {"file_path": str(world.path(path))}
    if lines:
        first, last = int(lines.split("-")[0]), int(lines.split("-")[-1])
        by_count = {"offset": first, "limit": last - first + 1}
        arguments |= by_count if client == "claude" else {"start_line": first, "end_line": last}
    return _NAMES[client]["read"], arguments


def _patch(action, path, old, new):
    head = [f"*** Add File: {path}"] if action == "write" else [f"*** Update File: {path}", "@@"]
    lines = [sign + line for sign, text in (("-", old), ("+", new)) for line in text.splitlines()]
    return "\n".join(["*** Begin Patch", *head, *lines, "*** End Patch\n"])


def new_conversation(world):
    world.person.conversation += 1
    world.stop_server("mcp")


class _McpClient:
    def __init__(self, world):
        process = world.start(["superclawd", "mcp"])
        self.peer = Peer(process, lambda body: body + b"\n", process.stdout)
        client = {"name": "scenario", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        self.peer.request("initialize", hello)
        self.peer.notify("notifications/initialized", {})


def mcp(world, name, *words):
    """Call a tool. A name with a slash, such as tools/list, is a method of the protocol."""
    if "mcp" not in world.person.servers:
        world.person.servers["mcp"] = _McpClient(world)
    peer = world.person.servers["mcp"].peer
    if "/" in name:
        return peer.request(name, fields(words))
    result = peer.request("tools/call", {"name": name, "arguments": fields(words)})
    if result.pop("isError", False):
        world.remarks.append("[failed]")
    match result:
        case {"content": [{"text": text}]} if "structuredContent" not in result:
            return text
    return result


STEPS = {client: partial(hook, client) for client in _NAMES}
STEPS |= {"mcp": mcp, "new-conversation": new_conversation}
