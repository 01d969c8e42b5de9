"""A conversation with an assistant, and the log of the memories that were sent to it."""

from typing import Literal, NamedTuple

from msgspec import Struct

Occasion = Literal["start", "prompt", "file", "action", "reminder", "refusal", "note"]


class Conversation(NamedTuple):
    id: str | None = None  # without an id, repeats cannot be avoided
    client: str | None = None


class Injection(Struct, frozen=True, kw_only=True):
    at: float
    conversation: str | None
    client: str | None
    agent: str | None
    occasion: Occasion
    path: str | None
    size: int  # in bytes
    reasons: dict[str, str]  # why each memory was sent, by its id
