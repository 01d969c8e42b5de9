"""The checks on a guard that need no parser: its sizes, and which fields its kind takes."""

import re

from superclawd_ls.guards.languages import language_named
from superclawd_ls.guards.paths import expanded_size, require_quick
from superclawd_ls.model import limits
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import GUARD_KINDS, GUARD_LEVELS, Guard
from superclawd_ls.model.storable import require_storable

_VARIABLE = re.compile(r"\$[\w{]|\\[\dg]")


def require_well_formed(guard: Guard) -> None:
    if guard.on not in GUARD_KINDS:
        raise InvalidInput(f"`on` must be one of {', '.join(GUARD_KINDS)}")
    if guard.level not in GUARD_LEVELS:
        raise InvalidInput(f"`level` must be one of {', '.join(GUARD_LEVELS)}")
    if not guard.pattern.strip():
        raise InvalidInput("a guard needs a `pattern`")
    _require_sizes(guard)
    if guard.language and guard.on != "code":
        advice = "; narrow it with `globs`, such as `*.py`" if guard.on == "text" else ""
        raise InvalidInput(f"a {guard.on} guard takes no `language`{advice}")
    if guard.globs and guard.on not in ("code", "text"):
        raise InvalidInput(f"a {guard.on} guard takes no `globs`: they narrow code and text guards")
    if guard.language:
        language_named(guard.language)
    _require_cheap(guard)


def _require_cheap(guard: Guard) -> None:
    for glob in globs_of(guard):
        require_quick(glob)
    if sum(map(expanded_size, globs_of(guard))) > limits.EXPANDED_GLOB_BYTES:
        raise InvalidInput("the globs are too long, once their braces are spelled out")
    most = limits.VARIABLES_PER_GUARD
    if guard.on == "code" and f"{guard.pattern} {guard.unless}".count("$$$") > most:
        raise InvalidInput(f"a code guard can have at most {most} list variables")
    if guard.on in ("code", "text") and len(_VARIABLE.findall(guard.fix or "")) > most:
        raise InvalidInput(f"`fix` can use at most {most} variables")


def globs_of(guard: Guard) -> list[str]:
    """Return every glob that the guard holds, without its `!`."""
    if guard.on == "path":
        return [glob for glob in (guard.pattern, guard.unless) if glob]
    return [glob.removeprefix("!") for glob in guard.globs]


def _require_sizes(guard: Guard) -> None:
    if len(guard.globs) > limits.GLOBS_PER_GUARD:
        raise InvalidInput(f"a guard can have at most {limits.GLOBS_PER_GUARD} globs")
    pattern_bytes = limits.GLOB_BYTES if guard.on == "path" else limits.PATTERN_BYTES
    for name, value, limit in (
        ("`pattern`", guard.pattern, pattern_bytes),
        ("`unless` pattern", guard.unless, pattern_bytes),
        ("`fix`", guard.fix, limits.PATTERN_BYTES),
        ("`bad` example", guard.bad, limits.EXAMPLE_BYTES),
        ("`good` example", guard.good, limits.EXAMPLE_BYTES),
        *(("glob", glob, limits.GLOB_BYTES) for glob in guard.globs),
    ):
        if value:
            require_storable(name, value)
            if len(value.encode()) > limit:
                raise InvalidInput(f"the {name} is longer than {limit // 1024} KB")
