"""Finds the files, folders and globs that a lesson is about."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from superclawd_ls.code import globs
from superclawd_ls.code.names import CODE_SPAN
from superclawd_ls.importers.front_matter import folder_globs
from superclawd_ls.importers.named_code import prose_of
from superclawd_ls.model.pins import Target

_PATH = re.compile(r"(?:mdc:|@)?([\w.$+/\\*~{}-]+)(?:(?::|#L)(\d{1,7})(?:-L?(\d{1,7}))?\b)?")
# From one of these to the end of the sentence, a name is part of a reason or a comparison.
_IN_PASSING = re.compile(
    r"(?:(?:[:;,.—]| -)[* ]{1,3}(?:[Ii]t|[Tt]hey|[Oo]therwise)\b(?! (?:is|are|lives?|goes|go)\b)"
    r"|\b(?:because|even (?:if|when|though)|unlike|similar to)\b)(?:[^.\n]|\.(?=\S)|\n(?![-*\n]))*"
)


class FileIndex:
    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = list(paths)
        self._files = _by_name(self._paths)

    def named_in(self, text: str, bases: Sequence[str]) -> list[str]:
        """Return the files that `text` mentions, even in passing.

        A name is resolved against each of `bases`, and then as a suffix that only one path has.
        """
        return list(dict.fromkeys(str(each.path) for each in self._files_in(prose_of(text), bases)))

    def subjects_of(self, text: str, bases: Sequence[str]) -> list[Target]:
        """Return the files, lines, folders and globs that `text` names other than in passing."""
        prose = _IN_PASSING.sub("", prose_of(text))
        files = self._files_in(prose, bases)
        narrowed = {each.path for each in files if each.start_line}
        files = [each for each in files if each.start_line or each.path not in narrowed]
        bare = (found[1].rstrip(".") for found in _PATH.finditer(CODE_SPAN.sub("", prose)))
        words = [*CODE_SPAN.findall(prose), *(word for word in bare if word.endswith(("/", "/**")))]
        found = (self._glob_for(word, bases) for word in words if " " not in word)
        return list(dict.fromkeys([*files, *(Target(glob=glob) for glob in found if glob)]))

    def _files_in(self, prose: str, bases: Sequence[str]) -> list[Target]:
        # Without a dot or a slash, `build` or `LICENSE` is more likely a word than a file.
        spans = (s for s in CODE_SPAN.findall(prose) if not (s.isalpha() and s.islower()))
        targets = [Target(path=_find(self._files, span, bases)) for span in spans]
        for word, first, last in _PATH.findall(prose):
            name = word.replace("\\", "/").rstrip(".")
            if "." in name or "/" in name:
                start, end = int(first or 0) or None, int(last or first or 0) or None
                path = _find(self._files, name, bases)
                targets.append(Target(path=path, start_line=start, end_line=end))
        return [each for each in targets if each.path]

    def _glob_for(self, word: str, bases: Sequence[str]) -> str | None:
        if "*" not in word:
            folder = _find(self._folders, word.rstrip("/"), bases) if "/" in word else None
            return folder_globs(folder)[0] if folder else None
        if globs.is_catch_all(word) or not any(map(str.isalnum, word)):
            return None
        under = (f"{bases[0]}/{'' if '/' in word else '**/'}{word}",) if bases[0] else ()
        usable = (g for g in (*under, word) if any(globs.matches(g, p) for p in self._paths))
        return next(usable, None)

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        folders: set[str] = set()
        for path in self._paths:
            while (path := posixpath.dirname(path)) and path not in folders:
                folders.add(path)
        return _by_name(sorted(folders))


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    by_name = defaultdict(list)
    for path in paths:
        by_name[posixpath.basename(path)].append(path)
    return by_name


def _find(by_name: dict[str, list[str]], name: str, bases: Sequence[str]) -> str | None:
    candidates = by_name.get(posixpath.basename(name))
    if not candidates:
        return None
    for base in bases:
        if (path := posixpath.normpath(posixpath.join(base, name.lstrip("/")))) in candidates:
            return path
    endings = [path for path in candidates if path.endswith(f"/{name}")]
    nearby = [path for path in endings if path.startswith(f"{bases[0]}/")] or endings
    return nearby[0] if len(nearby) == 1 else None
