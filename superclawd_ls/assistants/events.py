"""A hook's event as the clients send it, and the client-independent activity that it reports."""

import re
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput

# JavaScript can cut an emoji in half, and msgspec refuses the lone surrogate that is left.
# Group 1 is what stays: an escaped backslash, or a whole surrogate pair.
_ESCAPES = re.compile(r"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")


class HookEvent(Struct, frozen=True, kw_only=True):
    """The fields that we read. Claude Code, Codex and Gemini CLI spell them alike."""

    hook_event_name: str
    session_id: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    source: str | None = None
    prompt: str | None = None
    tool_name: str | None = None
    tool_input: Any = None
    stop_hook_active: bool | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    cursor_version: Any = None

    def argument(self, name: str) -> str:
        """Return one of the tool's arguments, or "" if it is missing or not a string."""
        value = self.tool_input.get(name) if isinstance(self.tool_input, dict) else None
        return value if isinstance(value, str) else ""


class Activity(NamedTuple):
    kind: Literal["start", "resume", "compaction", "prompt", "tool", "stop"]
    prompt: str = ""
    paths: tuple[str, ...] = ()  # as the model wrote them
    is_edit: bool = False


def read_event(data: bytes) -> HookEvent:
    text = _ESCAPES.sub(lambda escape: escape[1] or "?", data.decode("utf-8-sig", "replace"))
    try:
        return msgspec.json.decode(text, type=HookEvent)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidInput(f"stdin does not hold a hook event: {error}") from None
