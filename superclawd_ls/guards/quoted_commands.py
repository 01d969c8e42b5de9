"""Reading a quoted shell line as the patterns of command guards."""

import re
from collections.abc import Iterator
from itertools import takewhile

from superclawd_ls.model.trigger import Trigger

_SEPARATOR = re.compile(r"&&|\|\||;|(?<= )\|(?= )")
_PREFIX = re.compile(r"^(?:(?:\$|sudo|env|time|\w++=\S*+) ++)*+")
_PROGRAM = re.compile(r"(?:[\w.-]++/)*+([a-z][\w.+-]*+)")
_ARGUMENT = re.compile(r"[\w.,:=/@+~-]+")
_STANDS_FOR_A_VALUE = re.compile(r"(?!HEAD$)[A-Z_]+|\.\.\.|.*path/to.*|.*=")
_WORDS = 8
# Run all day long, and with any options, so that a lesson which mentions one is not about it.
_EVERYDAY = re.compile(
    r"(?:awk|cat|cd|cut|date|diff|echo|exit|export|false|file|find|grep|head|jq|less|ls|mkdir|nl"
    r"|printf|pwd|read|rg|set|sleep|sort|tail|test|touch|tr|tree|true|type|uniq|wc|which|xargs"
    r"|git (?:blame|diff|grep|log|ls-files|rev-parse|show|status))(?: .*)?"
)
# These say nothing until a subcommand or an option follows.
_TOO_GENERAL = re.compile(
    r"bash|bundle|cargo|chmod|cp|curl|docker|dotnet|env|gh|git|git (?:add|branch)|go|java|kubectl"
    r"|make|mise|mv|node|npx|perl|python3?|python3? -[cm]|rm|ruby|sed|sed -n|sh|sudo|tee|time|uv"
    r"|(?:bun|mise|npm|pnpm|poetry|uv|yarn) run|bundle exec"
)


def commands_quoted(line: str) -> Iterator[Trigger]:
    """Yield each command's words up to its first placeholder, unless it is a common one.

    The line may be no command at all. It then gives a trigger that never matches.
    """
    for part in _SEPARATOR.split(line.partition(" #")[0]):
        first, *rest = _PREFIX.sub("", part.strip(), count=1).split()[:_WORDS] or [""]
        if program := _PROGRAM.fullmatch(first):
            pattern = " ".join([first, *takewhile(_is_literal, rest)])
            if not (_EVERYDAY.fullmatch(pattern) or _TOO_GENERAL.fullmatch(pattern)):
                yield Trigger("command", max(re.findall(r"\w+", program[1]), key=len), pattern)


def _is_literal(word: str) -> bool:
    return bool(_ARGUMENT.fullmatch(word)) and not _STANDS_FOR_A_VALUE.fullmatch(word)
