"""A guard's JSON, as a person or an assistant writes it."""

import json
from typing import Any

import msgspec

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import GUARD_KINDS, GUARD_LEVELS, Guard

# What its writer chooses. The other fields are set when it is saved.
DEFINITION = ("on", "pattern", "unless", "language", "globs", "level", "bad", "good", "fix")

_CHOICES = {"on": GUARD_KINDS, "level": GUARD_LEVELS}


def read_guard(given: object) -> Guard:
    """Return the unproved guard in an object, or in its JSON text. Raise `InvalidInput`.

    An unknown key is refused, as a misspelt `globs` or `unless` would widen the guard.
    """
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"the guard is not valid JSON: {error}") from None
    if not isinstance(given, dict):
        raise InvalidInput('a guard is an object with "on", "pattern" and "bad"')
    fields = {name: value for name, value in given.items() if value not in (None, "", [], {})}
    if "glob" in fields and "globs" not in fields:
        fields["globs"] = fields.pop("glob")
    if isinstance(fields.get("globs"), str):
        fields["globs"] = [fields["globs"]]
    _require_keys(fields)
    try:
        return msgspec.convert(fields, Guard)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InvalidInput(f"the guard is malformed: {error}") from None


def definition_of(guard: Guard) -> dict[str, Any]:
    """Return what its writer chose, without the fields that are empty."""
    return {name: value for name in DEFINITION if (value := getattr(guard, name))}


def _require_keys(fields: dict[str, Any]) -> None:
    if unknown := sorted(fields.keys() - set(Guard.__struct_fields__)):
        raise InvalidInput(f"a guard has no {unknown[0][:40]!r}; it takes {', '.join(DEFINITION)}")
    if missing := [f"`{name}`" for name in ("on", "pattern", "bad") if name not in fields]:
        example = ", an example of the mistake that it must match" * ("bad" not in fields)
        raise InvalidInput(f"a guard needs {' and '.join(missing)}{example}")
    for name, choices in _CHOICES.items():
        if name in fields and fields[name] not in choices:
            raise InvalidInput(f"`{name}` must be one of {', '.join(choices)}")
