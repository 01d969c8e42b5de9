"""A hook's event as the clients send it, and the client-independent activity that it reports."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.tool_call import FinishedCall

# JavaScript can cut an emoji in half, and msgspec refuses the lone surrogate that is left.
# A NUL is replaced too, as no path can hold one.
# Group 1 is what stays: an escaped backslash, or a whole surrogate pair.
_ESCAPES = re.compile(r"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w|\\u0000")
_OUTPUT_FIELDS = ("stdout", "stderr", "output", "llmContent")

PATCH_TOOL = "apply_patch"  # its patch is the argument `command`

WORKTREE = "worktree"  # an argument that a hook adds to our tools: the project's folder there

TRIAL = "SuperclawdTrial"  # the event with which `doctor` tries a hook

Fields = dict[str, Any]


class TrialReply(Struct, frozen=True):
    version: str
    home: str


class HookEvent(Struct, frozen=True, kw_only=True):
    """The fields that we read, in Claude Code's spelling. An adapter translates any other."""

    hook_event_name: str
    session_id: str | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    source: str | None = None
    prompt: str | None = None
    tool_name: str | None = None
    tool_input: Any = None
    tool_response: Any = None
    error: Any = None  # in place of a response, after a call that failed
    stop_hook_active: bool | None = None
    agent_id: str | None = None
    agent_type: str | None = None
    is_attended: bool = True  # False in a headless run, if the client tells

    def argument(self, name: str) -> str:
        """Return one of the tool's arguments, or "" if it is missing or not a string."""
        return text_in(self.tool_input, name)

    @property
    def path(self) -> str:
        """The file that the tool is given, as the model wrote it."""
        return self.argument("file_path") or self.argument("notebook_path")

    def edits(self) -> dict[str, list[Fields]]:
        """Return the arguments of each replacement that the tool is given, by its file."""
        given = self.tool_input if isinstance(self.tool_input, dict) else {}
        listed = given.get("edits")
        by_file: dict[str, list[Fields]] = {}
        for each in listed if isinstance(listed, list) and listed else [given]:
            if isinstance(each, dict):
                by_file.setdefault(text_in(each, "file_path") or self.path, []).append(each)
        return by_file

    def output(self) -> str:
        """Return what a shell command printed."""
        fields = (text_in(self.tool_response, name) for name in _OUTPUT_FIELDS)
        parts = (self.tool_response, self.error, *fields)
        return "\n".join(part for part in parts if part and isinstance(part, str))


class Activity(NamedTuple):
    kind: Literal[
        "start",
        "resume",
        "fork",
        "compaction",
        "prompt",
        "before tool",
        "tool",
        "delegation",  # to a subagent
        "return",  # from it
        "stop",
    ]
    prompt: str = ""
    action: FinishedCall = FinishedCall()  # its paths are as the model wrote them

    @property
    def is_edit(self) -> bool:
        return any(touch.is_edit for touch in self.action.touches)


def text_in(fields: object, name: str) -> str:
    """Return a string in a JSON object, or "" if either is something else."""
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if isinstance(value, str) else ""


def read_fields(data: bytes) -> Fields:
    text = _ESCAPES.sub(lambda escape: escape[1] or "?", data.decode("utf-8-sig", "replace"))
    with _reading():
        return msgspec.json.decode(text, type=Fields)


def as_event(fields: Fields) -> HookEvent:
    with _reading():
        return msgspec.convert(fields, HookEvent)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (msgspec.DecodeError, RecursionError) as error:
        raise InvalidInput(f"stdin does not hold a hook event: {error}") from None
