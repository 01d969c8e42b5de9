"""The literal words that any match of a pattern holds. Finding them needs no parser."""

import re
from typing import TYPE_CHECKING, NamedTuple

from superclawd_ls.guards.command_aliases import SUBCOMMAND_ALIASES
from superclawd_ls.model.lazy_pattern import lazy_pattern

if TYPE_CHECKING:  # it loads msgspec, which screening a command does without
    from superclawd_ls.model.guard import GuardKind

CODE_VARIABLE = lazy_pattern(r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?|\$\$?[A-Z_][A-Z0-9_]*")

_WORD = lazy_pattern(r"\w+")
_GLOB_CHOICE = lazy_pattern(r"\[(?:.*\]|.*)|\{(?:.*\}|.*)")
_REGEX_TOKEN = lazy_pattern(
    r"\\[pPx]\{[^{}]*+\}|\\[pP].|\\x..|\\\d+|\\."  # an escape
    r"|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\]?"  # a class
    r"|\{\d*+,?\d*+\}|.",
    re.S,
)
_IGNORES_CASE = lazy_pattern(r"\(\?[a-zA-Z]*i")


class Literals(NamedTuple):
    """A match holds every word of at least one choice."""

    choices: tuple[tuple[str, ...], ...]  # each has its longest word first
    ignores_case: bool = False  # the words are then case-folded

    def occur_in(self, text: str) -> bool:
        return any(all(word in text for word in words) for words in self.choices)


def literals_of(kind: "GuardKind", pattern: str) -> Literals:
    if kind == "text":
        ignores_case = bool(_IGNORES_CASE.search(pattern))
        choices = _regex_runs(pattern)
        if ignores_case:
            choices = [[run.casefold() for run in runs] for runs in choices]
        return Literals(tuple(map(_longest_first, choices)), ignores_case)
    if kind == "output":
        return Literals(((pattern,),))
    if kind == "code":
        pattern = CODE_VARIABLE.sub(" ", pattern)
    elif kind == "path":
        pattern = _GLOB_CHOICE.sub(" ", pattern)
    else:  # options have several spellings, and a program may be named with its folder
        words = without_quoting(pattern).split()
        plain = [word.rpartition("/")[2].removesuffix(".exe") for word in words if word[0] != "-"]
        aliases = SUBCOMMAND_ALIASES.get(plain[0], {}) if plain else {}
        pattern = " ".join(word for word in plain if word not in aliases.values())
    return Literals((_longest_first(_WORD.findall(pattern)),))


def without_quoting(shell_line: str) -> str:
    for quoting in ("\\\n", "\\", "'", '"'):
        shell_line = shell_line.replace(quoting, "")
    return shell_line


def _longest_first(words: list[str]) -> tuple[str, ...]:
    return tuple(sorted(dict.fromkeys(filter(None, words)), key=len, reverse=True))


def _regex_runs(pattern: str) -> list[list[str]]:
    """Return the runs of plain characters outside groups, for each top-level alternative."""
    if "\\Q" in pattern:
        return [[]]
    choices, depth = [[""]], 0
    for token in _REGEX_TOKEN.findall(pattern):
        runs = choices[-1]
        depth += (token == "(") - (token == ")")
        is_escaped_sign = len(token) == 2 and token[0] == "\\" and not token[1].isalnum()
        if depth:
            runs.append("")
        elif token == "|":
            choices.append([""])
        elif token[0] in "?*{":  # the character before is optional
            runs[-1:] = [runs[-1][:-1], ""]
        elif is_escaped_sign or (len(token) == 1 and token not in ".^$+)"):
            runs[-1] += token[-1]
        else:
            runs.append("")
    return choices
