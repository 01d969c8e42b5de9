"""A trigger: something in a lesson's own words that acts as a `note` guard."""

from typing import Literal, NamedTuple

# "step" and "test" come from a clause such as "before committing" or "when adding a test".
TriggerKind = Literal["command", "step", "name", "test", "error"]


class Trigger(NamedTuple):
    kind: TriggerKind
    word: str  # every match holds this word, so triggers are looked up by it
    pattern: str  # as for a command, text or output guard
