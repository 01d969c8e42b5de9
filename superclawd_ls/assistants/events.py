"""A hook's event as the clients send it, and what it means to us."""

from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput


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
        """One of the tool's arguments, or "" if it has none that is text."""
        value = self.tool_input.get(name) if isinstance(self.tool_input, dict) else None
        return value if isinstance(value, str) else ""


class Activity(NamedTuple):
    kind: Literal["start", "resume", "compaction", "prompt", "tool", "stop"]
    prompt: str = ""
    paths: tuple[str, ...] = ()  # as the model wrote them
    is_edit: bool = False


def read_event(data: bytes) -> HookEvent:
    try:
        try:
            return msgspec.json.decode(data, type=HookEvent)
        except (msgspec.DecodeError, UnicodeError):
            import json  # unlike msgspec, it takes the half of an emoji that JavaScript can leave

            parsed = json.loads(data.decode("utf-8-sig", errors="replace"))
            mended = json.dumps(parsed, ensure_ascii=False).encode(errors="replace")
            return msgspec.json.decode(mended, type=HookEvent)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise InvalidInput(f"stdin does not hold a hook event: {error}") from None
