"""Finds the symbols that a lesson mentions, to anchor it to their definitions.

A wrong anchor misleads, so this takes only calls and code spans, and keeps a qualified name whole.
code/names.py, which looks for names that have left the code, takes anything that may be one.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from superclawd_ls.code.names import CODE_SPAN
from superclawd_ls.importers.cues import without_code_blocks

_URL = re.compile(r"\b[a-z][a-z0-9+]{1,15}://\S+")

_NAME = re.compile(r"([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\([^()]*\))?", re.ASCII)
_CALL = re.compile(r"(?<![\w.`])([A-Za-z_][\w.]*)\(\)", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(r"[_.]|[a-z][A-Z]|[A-Z]{2}[a-z]")
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))  # a table for `bytes.translate`
_DECLARING = frozenset(
    b"class const def enum fn func function interface module record struct trait type".split()
)
_MAX_FILES = 12


class NamedSymbol(NamedTuple):
    name: str
    distinctive: bool  # false for a common word such as `build` or `Result`


def mentioned_symbols(text: str) -> list[NamedSymbol]:
    prose = prose_of(text)
    found = dict.fromkeys(_CALL.findall(prose), True)
    for match in filter(None, map(_NAME.fullmatch, CODE_SPAN.findall(prose))):
        name = re.sub(r"::|#", ".", match[1])
        found[name] = found.get(name, False) or bool(match[2] or _LOOKS_LIKE_CODE.search(name))
    return [NamedSymbol(*each) for each in found.items()]


def files_to_parse(
    names: Iterable[str], sources: Iterable[tuple[str, str]]
) -> dict[str, list[str]]:
    """Return, for each name, the few files that are worth parsing to find its definition."""
    wanted = {name.encode() for name in names}
    mentions: dict[str, list[str]] = defaultdict(list)
    declarations: dict[str, list[str]] = defaultdict(list)
    for path, text in sources:
        words = text.encode().translate(_ONLY_WORDS).split()
        if present := wanted.intersection(words):
            declared = {word for before, word in pairwise(words) if before in _DECLARING}
            for name in present:
                mentions[name.decode()].append(path)
                if name in declared:
                    declarations[name.decode()].append(path)
    candidates = {
        n: paths if len(paths) <= _MAX_FILES else declarations[n] for n, paths in mentions.items()
    }
    return {name: paths for name, paths in candidates.items() if len(paths) <= _MAX_FILES}


def prose_of(text: str) -> str:
    """Remove URLs and code blocks. Names in them are examples, not the lesson's subject."""
    return _URL.sub("", without_code_blocks(text))
