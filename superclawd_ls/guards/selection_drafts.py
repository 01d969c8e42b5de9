"""A first guard against a selected piece of a file, for a person to adjust."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from superclawd_ls.guards.languages import language_of_file
from superclawd_ls.guards.proof import prove
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.limits import EXAMPLE_BYTES
from superclawd_ls.model.redaction import PLACEHOLDER, redact

_CALL = re.compile(
    r"(?:[\w\s,.:$]+=\s*)?(?:(?:return|await|defer)\s+)*"
    r"(?P<callee>(?:new )?[\w$](?:[\w$.:!]|->)*)\((?P<arguments>.*)\);?",
    re.S,
)
_REGEX_SIGN = re.compile(r"[\\.^$*+?()\[\]{}|]")


def draft_guard(path: str, selection: str) -> Guard:
    """Return a proved guard that matches the selection.

    A call becomes a pattern for any call of that function, and other code stands for itself.
    What does not parse, or is in no known language, gives a text guard on its first line.
    """
    if len(selection) > EXAMPLE_BYTES:
        raise InvalidInput("the selection is too long; select just the mistake")
    bad = redact(textwrap.dedent(selection.replace("\r\n", "\n")).strip()).text
    if language := language_of_file(path):
        for pattern in _code_patterns(bad):
            with suppress(InvalidInput):
                return prove(Guard(on="code", pattern=pattern, language=language, bad=bad))
    line = bad.partition("\n")[0].partition(PLACEHOLDER)[0].strip()
    if not line:
        raise InvalidInput("select the code or text to guard against")
    name = path.rpartition("/")[2]
    glob = f"*.{name.rpartition('.')[2]}" if "." in name[1:] else name
    pattern = r"\s+".join(_REGEX_SIGN.sub(r"\\\g<0>", word) for word in line.split())
    return prove(Guard(on="text", pattern=pattern, globs=(glob,), bad=bad))


def _code_patterns(code: str) -> Iterator[str]:
    call = _CALL.fullmatch(code)
    if call and _is_balanced(call["arguments"]):
        yield f"{call['callee']}({'$$$ARGS' if call['arguments'].strip() else ''})"
    if PLACEHOLDER not in code:
        yield code


def _is_balanced(arguments: str) -> bool:
    """Return False for the `a).g(b` of `f(a).g(b)`."""
    depth = 0
    for character in arguments:
        depth += (character == "(") - (character == ")")
        if depth < 0:
            return False
    return True
