"""Clearing a shell command early, in a hook that has no server. It avoids loading msgspec."""

import os
from contextlib import suppress

from superclawd_ls.system.sidecar import usual_home

_EVENTS = ("PreToolUse", "BeforeTool")
_LONGEST_LINE = 4096  # a longer one may be slow to parse, and the handler would do so again
_CARRIES_A_FILE = ("<<", "*** ")  # a here-document or a patch, which code and text guards judge


def needs_no_answer(data: bytes, directory: str) -> bool:
    """Return True if the event announces a shell command that no guard can match."""
    if not any(name.encode() in data for name in _EVENTS):
        return False
    import json

    with suppress(ValueError, RecursionError):  # the handler says what is wrong with it
        match json.loads(data):
            case {
                "hook_event_name": name,
                "tool_input": {"command": str(line)} as arguments,
            } as event if name in _EVENTS and _is_a_short_command(line, arguments):
                from superclawd_ls.service.guards import is_clear

                steps = (event.get("cwd"), arguments.get("dir_path"))
                folder = os.path.join(directory, *(s for s in steps if isinstance(s, str)))  # noqa: PTH118
                return is_clear(usual_home(), folder, line)
    return False


def _is_a_short_command(line: str, arguments: dict[str, object]) -> bool:
    is_short = len(line) <= _LONGEST_LINE
    # One of Copilot CLI's edit tools takes a `command` too, with a `path`.
    return (
        is_short and "path" not in arguments and not any(sign in line for sign in _CARRIES_A_FILE)
    )
