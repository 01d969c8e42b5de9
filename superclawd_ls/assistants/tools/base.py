"""What the tools share: their caller, their schemas, and reading arguments as models send them."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

import msgspec
from msgspec import Meta, Struct

from superclawd_ls.assistants.events import WORKTREE
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard_json import DEFINITION
from superclawd_ls.model.memory import Kind
from superclawd_ls.presentation import model_text
from superclawd_ls.presentation.model_text import ModelText
from superclawd_ls.service.core import Runtime, Session, open_session
from superclawd_ls.service.transfer import follow_edits
from superclawd_ls.system.locations import locate, real_path

ENTRY_BYTES = 1500
UNSAVED = "Nothing was saved."

_KINDS = f"The kinds are {', '.join(get_args(Kind))}"
_ADDED_BY_CLIENTS = {"wait_for_previous"}  # Gemini CLI gives every tool this argument
_LISTS = ("ids", "tags", "places")

Ids = Annotated[list[str], Meta(min_length=1, max_length=50)]


class Caller(NamedTuple):
    runtime: Runtime
    project: Path
    client: str | None

    def in_worktree(self, folder: str) -> "Caller":
        there = real_path(self.project / folder)
        if locate(there).main_folder != locate(self.project).main_folder:
            raise InvalidInput(f"{folder} is not in a worktree of this repository")
        return self._replace(project=there)

    def session(self, agent: str, file: str = "") -> Session:
        actor = Actor("assistant", agent or None)
        session = open_session(self.runtime, self.project / file, actor, fallback=self.project)
        follow_edits(session)
        return session


class Arguments(Struct, frozen=True, kw_only=True):
    agent: str = ""


class IdsArguments(Arguments, frozen=True, kw_only=True):
    ids: Ids

    @property
    def bare_ids(self) -> list[str]:
        return list(map(bare_id, self.ids))


class Tool(NamedTuple):
    description: str
    shape: type[Arguments]
    run: Callable[[Caller, Any], list[str]]  # returns the lines of its reply
    writes: bool = False
    replaces: bool = False  # it can take an existing memory out of recall

    def call(self, caller: Caller, given: dict[str, Any]) -> ModelText:
        given = {name: value for name, value in given.items() if value is not None}
        if folder := given.pop(WORKTREE, None):
            caller = caller.in_worktree(str(folder))
        if isinstance(given.get("lines"), int):
            given["lines"] = str(given["lines"])
        given |= {name: _as_list(given[name]) for name in _LISTS if name in given}
        if "guard" in self.shape.__struct_fields__:
            given = _with_guard_nested(given)
        try:
            arguments = msgspec.convert(given, self.shape, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            takes = ", ".join(self.shape.__struct_fields__)
            hint = _KINDS if "$.kind" in str(error) else f"This tool takes {takes}"
            unsaved = f". {UNSAVED}" if self.writes else ""
            raise InvalidInput(f"bad arguments: {error}. {hint}{unsaved}") from None
        reply = self.run(caller, arguments)
        if unknown := sorted(given.keys() - {*self.shape.__struct_fields__, *_ADDED_BY_CLIENTS}):
            reply.append(f"Ignored, as this tool has no such argument: {', '.join(unknown)[:200]}.")
        return model_text.join(*reply)

    def schema(self) -> dict[str, Any]:
        """Return the JSON Schema, without references or unions, which some models' APIs refuse."""
        whole = msgspec.json.schema(self.shape)["$defs"][self.shape.__name__]
        properties = {}
        for name, field in whole["properties"].items():
            field |= next((each for each in field.pop("anyOf", ()) if "enum" in each), {})
            if not field.get("default"):
                field.pop("default", None)
            properties[name] = {"type": "string"} | field
        required = {"required": whole["required"]} if whole["required"] else {}
        return {"type": "object", "properties": properties, **required}


def bare_id(given: str) -> str:
    """Return an id without the brackets that our lists put around it."""
    return given.strip("[] ")


def _with_guard_nested(arguments: dict[str, Any]) -> dict[str, Any]:
    """Move a guard's fields under `guard`, if the model gave them beside the other arguments."""
    if "guard" in arguments or "pattern" not in arguments:
        return arguments
    guard = {name: arguments[name] for name in (*DEFINITION, "glob") if name in arguments}
    return {name: arguments[name] for name in arguments.keys() - guard.keys()} | {"guard": guard}


def _as_list(value: object) -> object:
    """Read a list that a model sent as a string: in JSON, or with commas."""
    if not isinstance(value, str):
        return value
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(value, type=list[str])
    return [item for each in value.split(",") if (item := each.strip("[]'\" "))]
