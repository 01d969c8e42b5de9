"""Finds the files and symbols that a lesson mentions."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from superclawd_ls.importers.cues import without_code_blocks

_URL = re.compile(r"\b[a-z][a-z0-9+]{1,15}://\S+")
_PATH = re.compile(r"(?:mdc:|@)?([\w.$+/\\*~{}-]+)")
_SPAN = re.compile(r"`([^`\n]+)`")
_NAME = re.compile(r"([A-Za-z_]\w*(?:(?:\.|::|#)[A-Za-z_]\w*)*)(\([^()]*\))?", re.ASCII)
_CALL = re.compile(r"(?<![\w.`])([A-Za-z_][\w.]*)\(\)", re.ASCII)
_LOOKS_LIKE_CODE = re.compile(r"[_.]|[a-z][A-Z]|[A-Z]{2}[a-z]")
_ONLY_WORDS = re.sub(rb"\W", b" ", bytes(range(256)))
_DECLARING = frozenset(
    b"class const def enum fn func function interface module record struct trait type".split()
)
_MAX_FILES = 12


class NamedSymbol(NamedTuple):
    name: str
    distinctive: bool  # false for a common word such as `build` or `Result`


class FileIndex:
    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            self._by_name[posixpath.basename(path)].append(path)

    def named_in(self, text: str, folders: Sequence[str]) -> list[str]:
        """Return the files that `text` mentions.

        A name is resolved against each of `folders`, and then as a suffix that only one path has.
        """
        prose = _prose(text)
        spans = _SPAN.findall(prose)
        words = (word.replace("\\", "/").rstrip(".") for word in _PATH.findall(prose))
        # Without a dot or a slash, `build` or `LICENSE` is more likely a word than a file.
        names = [
            *(span for span in spans if not (span.isalpha() and span.islower())),
            *(word for word in words if "." in word or "/" in word),
        ]
        return list(dict.fromkeys(filter(None, (self._find(name, folders) for name in names))))

    def _find(self, name: str, folders: Sequence[str]) -> str | None:
        candidates = self._by_name.get(posixpath.basename(name))
        if not candidates:
            return None
        for folder in folders:
            if (path := posixpath.normpath(posixpath.join(folder, name.lstrip("/")))) in candidates:
                return path
        endings = [path for path in candidates if path.endswith(f"/{name}")]
        nearby = [path for path in endings if path.startswith(f"{folders[0]}/")] or endings
        return nearby[0] if len(nearby) == 1 else None


def symbols_in(text: str) -> list[NamedSymbol]:
    prose = _prose(text)
    found = dict.fromkeys(_CALL.findall(prose), True)
    for match in filter(None, map(_NAME.fullmatch, _SPAN.findall(prose))):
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


def _prose(text: str) -> str:
    """Remove URLs and code blocks. Names in them are examples, not the lesson's subject."""
    return _URL.sub("", without_code_blocks(text))
