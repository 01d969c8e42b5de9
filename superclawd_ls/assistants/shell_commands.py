"""Which files a shell command or a patch touches, as far as its text tells."""

import re
import shlex
from contextlib import suppress
from itertools import groupby, pairwise

from superclawd_ls.assistants.events import Activity

_COMMAND_CHARS = 4000
_READERS = frozenset(
    {"awk", "bat", "cat", "get-content", "grep", "head", "less", "nl", "rg", "sed", "tail", "type"}
)
_SHELLS = ("bash", "sh", "zsh")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$", re.M)


def patching(patch: str) -> Activity:
    return Activity("tool", paths=tuple(_PATCHED_FILE.findall(patch)), is_edit=True)


def running(command: str) -> Activity:
    """Its paths are guesses: those that name no file are dropped later."""
    if _PATCHED_FILE.search(command):
        return patching(command)
    paths: list[str] = []
    folder, is_edit = "", False
    for program, *words in _simple_commands(command[:_COMMAND_CHARS]):
        name = program.rpartition("/")[2].lower()
        written = [after for word, after in pairwise(words) if word in (">", ">>")]
        written = [path for path in written if not path.startswith("/dev/")]
        named = [word for word in words if not word.startswith(("-", ">", "<"))]
        if name == "cd" and named:
            folder = _inside(folder, named[0])
        elif name in _SHELLS and len(words) == 2 and words[0] in ("-c", "-lc"):
            return running(words[1])
        elif name == "tee" or (name == "sed" and any(word.startswith("-i") for word in words)):
            written += named
        paths += [_inside(folder, path) for path in (named if name in _READERS else written)]
        is_edit = is_edit or bool(written)
    return Activity("tool", paths=tuple(paths), is_edit=is_edit)


def _simple_commands(command: str) -> list[list[str]]:
    lexer = shlex.shlex(command, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    words: list[str] = []
    with suppress(ValueError):  # an unclosed quote, as in a here-document; what came first stands
        words.extend(lexer)
    runs = groupby(words, key=lambda word: not word.strip("();|&\n"))
    return [list(run) for is_separator, run in runs if not is_separator]


def _inside(folder: str, path: str) -> str:
    return path if not folder or path.startswith(("/", "~")) else f"{folder}/{path}"
