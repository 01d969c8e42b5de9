"""Says in a few words what a code block holds, for a title."""

import re
from collections.abc import Sequence

from superclawd_ls.importers import cues
from superclawd_ls.importers.clauses import SPARE_CHARS, fitted, listed
from superclawd_ls.model.words import WORD
from superclawd_ls.presentation.wording import shorten

_SHOWN_CALLS = 3
_TELLING_WORDS = 3  # a shorter comment or line of code says too little for a title
_COMMENT = re.compile(r"(?:#|//) +((?:[^\w\s]{1,2} )?\w.*)")
_COMMAND = re.compile(r"[a-z./][\w./-]*(?: [^\s=(){};][^\s(){};]*)+")
_DRAWING = re.compile(r"[─-╿←-↓▲▼►◄]+")
_PATH = re.compile(r"[\w.<>:\[\]/-]{1,200}(?:/|\.[a-z]{1,10})|\.\w{1,30}")
_TREE_ENTRY = re.compile(r"[\s│├└─|]*([\w.<{]\S*)")
_IMPORT = re.compile(r"(?:from|import|using|use) ")
_CALL = re.compile(
    r"(?:[\w ]{1,40} :?= )?(?:await |new |return )?(?!(?:for|while|function|print|main)\b)"
    r"(@?[A-Za-z_][\w.]{2,40})\((?![\w-]{1,30}\):)"  # not a commit's `fix(scope):`
)


def language_of(lines: Sequence[str]) -> str:
    """Return the language that a block's first line, its fence, names."""
    return next(iter(lines[0].strip("`~ \t").split()), "")


def summarise_code(lines: Sequence[str], room: int) -> str:
    """Return the commands, the folders of a tree, or what else the code says about itself."""
    language = language_of(lines)
    code = [" ".join(line.split()) for line in lines[1:] if line.strip()]
    if not code:
        return ""
    if language[1:2].isupper() and language.startswith("<"):
        return f"how to write `{language}`"
    may_be_a_tree = language not in cues.SHELLS or any("─" in line for line in code)
    if may_be_a_tree and (entries := _top_entries(lines[1:])):
        return f"a map of {listed(entries, room - len('a map of '))}"
    commands = [line.partition(" #")[0].removeprefix("$ ").strip("\\ ") for line in code]
    commands = [each for each in commands if each and each[0] not in "#-"]
    looks_like_shell = not language and all(map(_COMMAND.fullmatch, commands))
    if commands and (language in cues.SHELLS or looks_like_shell or len(code) == 1):
        return _of_commands(commands, room)
    if language in ("", "text") and sum(bool(_DRAWING.search(line)) for line in code) > 1:
        labels = (label.strip("• ") for line in code for label in _DRAWING.split(line))
        return f"a diagram of {listed(list(filter(None, labels)), room - len('a diagram of '))}"
    return _of_source([line for line in code if not _IMPORT.match(line)] or code, room)


def _of_commands(commands: Sequence[str], room: int) -> str:
    """Return all the commands, or all that do not just extend another, or else the first few."""
    stems: list[str] = []
    for command in commands:
        if not command.startswith(tuple(stem + mark for stem in stems for mark in " .")):
            stems.append(command)
    fitting = (each for each in (commands, stems) if len("`, `".join(each)) + 2 <= room)
    return listed([f"`{shorten(each, room - 2)}`" for each in next(fitting, commands)], room)


def _of_source(code: Sequence[str], room: int) -> str:
    """Return what its comments say, the code if it is short, what it calls, or its first line."""
    comments = [found[1].rstrip(".:") for found in map(_COMMENT.fullmatch, code) if found]
    has_counterexample = any(map(cues.is_negative, comments))
    if has_counterexample or 2 * len(comments) > len(code):
        return listed([fitted(each, room) for each in comments], room, "; ")
    if _COMMENT.fullmatch(code[0]) and cues.count_words(comments[0]) >= _TELLING_WORDS:
        return fitted(comments[0], room)
    code = [line.replace("`", "") for line in code if not _COMMENT.fullmatch(line)] or code
    if len(whole := " ".join(code)) <= room - SPARE_CHARS:
        return f"`{whole}`"
    if calls := [*dict.fromkeys(f"`{found[1]}()`" for found in map(_CALL.match, code) if found)]:
        return f"via {listed(calls[:_SHOWN_CALLS], room - len('via '))}"
    first = next((line for line in code if len(WORD.findall(line)) >= _TELLING_WORDS), code[0])
    return f"as in `{shorten(first, room - len('as in ``'))}`"


def _top_entries(tree: Sequence[str]) -> list[str]:
    """Return the outermost level with several entries, folders first, if this is a file tree."""
    levels: dict[int, list[str]] = {}
    for found in filter(None, map(_TREE_ENTRY.match, tree)):
        if _PATH.fullmatch(found[1]):
            levels.setdefault(found.start(1), []).append(found[1])
    if sum(map(len, levels.values())) <= max(1, sum(bool(line.strip("│| ")) for line in tree) // 2):
        return []
    several = (levels[indent] for indent in sorted(levels) if len(levels[indent]) > 1)
    entries = next(several, [name for names in levels.values() for name in names])
    return sorted(entries, key=lambda name: not name.endswith("/"))
