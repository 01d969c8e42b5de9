"""The tool `guard`, and what `capture` shares with it: a guard's schema and its reply."""

from typing import Annotated, Any

from msgspec import Meta

from superclawd_ls.assistants.tools.base import Arguments, Caller, Tool, bare_id
from superclawd_ls.model.guard import GUARD_KINDS
from superclawd_ls.model.guard_json import read_guard
from superclawd_ls.presentation import guard_summary
from superclawd_ls.service.guards import Guarded, GuardPreview, add_guard, remove_guards

_PLACES_SHOWN = 3

_SCHEMA: dict[str, Any] = {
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
BRIEF_GUARD_SCHEMA = _SCHEMA | {
    "properties": {name: _SCHEMA["properties"][name] for name in ("on", "pattern", "bad", "good")},
    "description": "Stops its mistake; see the tool guard",
}


class GuardArguments(Arguments, frozen=True, kw_only=True):
    id: Annotated[str, Meta(description="The memory's id; or a guard's, to remove it")]
    guard: Annotated[Any, Meta(extra_json_schema=_SCHEMA)] = None
    remove: bool = False


def _guard(caller: Caller, given: GuardArguments) -> list[str]:
    session, some_id = caller.session(given.agent), bare_id(given.id)
    if given.remove:
        removed = remove_guards(session, some_id).removed
        return [f"Removed guard {each.id}: {guard_summary.summary(each)}." for each in removed]
    return guard_reply(add_guard(session, some_id, read_guard(given.guard)))


def guard_reply(added: Guarded | GuardPreview) -> list[str]:
    """Describe the guard with a few of its matches, so that the model can see if it is too wide."""
    guard = added.guard
    lines = [f"Guard {guard.id} is saved: {guard_summary.summary(guard)}."]
    if now := guard_summary.matches_now(guard, added.matches, complete=added.complete):
        lines.append(now)
    lines += [f"- {each.path}:{each.start_line}" for each in added.places[:_PLACES_SHOWN]]
    return lines


GUARD = Tool(
    "Add a guard to a memory: a pattern that stops its mistake before it happens. By `on`, "
    "pattern is: code, an ast-grep pattern, as in print($$$A); text, a regex for one line; "
    "command, words, as in git push --force; path, a glob not to write to; output, literal text. "
    "It must match the example `bad` and spare `good`. `unless` is a pattern that excuses a "
    "match, `globs` narrow code and text, `fix` replaces a match. warn (default) refuses once; "
    "note only tells.",
    GuardArguments,
    _guard,
    writes=True,
)
