"""What a model is told about guards: their schema, and the reply when it has added one."""

from typing import Any

from superclawd_ls.model.guard import GUARD_KINDS
from superclawd_ls.model.guard_json import DEFINITION
from superclawd_ls.presentation import guard_summary
from superclawd_ls.service.guards import Guarded, GuardPreview

_PLACES_SHOWN = 3

GUARD_SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "on": {"type": "string", "enum": list(GUARD_KINDS)},
        "pattern": {"type": "string"},
        "bad": {"type": "string"},
        "good": {"type": "string"},
        "unless": {"type": "string"},
        "language": {"type": "string"},
        "globs": {"type": "array", "items": {"type": "string"}},
        "fix": {"type": "string"},
        "level": {"type": "string", "enum": ["note", "warn"]},
    },
    "required": ["on", "pattern", "bad"],
}
# `capture` takes every field too, but lists the main ones: the tool list is in every prompt.
BRIEF_GUARD_SCHEMA = GUARD_SCHEMA | {
    "properties": {
        name: GUARD_SCHEMA["properties"][name] for name in ("on", "pattern", "bad", "good")
    },
    "description": "Stops its mistake; see the tool guard",
}

GUARD_DESCRIPTION = (
    "Add a guard to a memory: a pattern that stops its mistake before it happens. By `on`, "
    "pattern is: code, an ast-grep pattern, as in print($$$A); text, a regex for one line; "
    "command, words, as in git push --force; path, a glob not to write to; output, literal text. "
    "It must match the example `bad` and spare `good`. `unless` is a pattern that excuses a "
    "match, `globs` narrow code and text, `fix` replaces a match. warn (default) refuses once; "
    "note only tells."
)


def with_guard_nested(arguments: dict[str, Any]) -> dict[str, Any]:
    """Move a guard's fields under `guard`, if the model gave them beside the other arguments."""
    if "guard" in arguments or "pattern" not in arguments:
        return arguments
    guard = {name: arguments[name] for name in (*DEFINITION, "glob") if name in arguments}
    return {name: arguments[name] for name in arguments.keys() - guard.keys()} | {"guard": guard}


def guard_reply(added: Guarded | GuardPreview) -> list[str]:
    """Describe the guard with a few of its matches, so that the model can see if it is too wide."""
    guard = added.guard
    lines = [f"Guard {guard.id} is saved: {guard_summary.summary(guard)}."]
    if now := guard_summary.matches_now(guard, added.matches, complete=added.complete):
        lines.append(now)
    lines += [f"- {each.path}:{each.start_line}" for each in added.places[:_PLACES_SHOWN]]
    return lines
