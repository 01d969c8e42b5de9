"""Finding the names that a change took out of a file, and what it called them instead."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from superclawd_ls.code.names import is_path_of
from superclawd_ls.code.patches import FilePatch, Patch
from superclawd_ls.code.word_filters import words_in
from superclawd_ls.doubt import presence
from superclawd_ls.model.doubt import GoneName, Name

_LONGEST_NEW_NAME = 120


class NameIndex:
    """Names by their longest word, so that a patch is read once for all of them."""

    def __init__(self, names: Iterable[Name], is_code: Callable[[str], bool]) -> None:
        self._is_code = is_code
        self._paths: dict[str, list[Name]] = defaultdict(list)
        self._others: dict[bytes, list[Name]] = defaultdict(list)
        for name in set(names):
            if name.is_path:
                self._paths[name.text.rstrip("/").rpartition("/")[2]].append(name)
            elif words := words_in(name.text):
                self._others[max(words, key=len)].append(name)

    def taken_out(self, patch: Patch) -> dict[Name, GoneName]:
        """Return the names that left some file. Other files may still have them."""
        found = (gone for file in patch.files for gone in self._taken_out_of(file))
        best_last = sorted(found, key=lambda gone: (gone.was_defined, gone.new_name is not None))
        return {gone.name: gone for gone in best_last}

    def _taken_out_of(self, file: FilePatch) -> Iterator[GoneName]:
        for part in file.old_path.split("/") if file.takes_path_away else ():
            for name in self._paths.get(part, ()):
                if is_path_of(name.text, file.old_path):
                    yield GoneName(name, file.old_path, new_name=_new_path(name.text, file))
        if not self._is_code(file.old_path):
            return
        for word in words_in(file.removed).intersection(self._others):
            for name in self._others[word]:
                gone = GoneName(name, file.path, presence.defines(name.text, file.removed))
                if presence.is_in_code(gone, file.removed) and not presence.is_in(gone, file.added):
                    yield GoneName(name, file.path, gone.was_defined, _new_name(name.text, file))


def _new_path(name: str, file: FilePatch) -> str | None:
    """Return a renamed file's new path, or that of the folder which moved with it."""
    rest = f"/{file.old_path}".rpartition(f"/{name.rstrip('/')}")[2]
    if file.is_deleted or not file.path.endswith(rest):
        return None
    return file.path.removesuffix(rest) + ("/" if rest else "")


def _new_name(name: str, file: FilePatch) -> str | None:
    """Return what stands in the name's place, on lines that are otherwise the same."""
    form = r"\w+" if name.isidentifier() else r"[^\"'`]+"
    found = {
        new
        for old_line, new_line in file.replaced_lines()
        for before, after in presence.uses(name, old_line)
        if (before + after).strip(" \t,") and new_line.startswith(before)
        if new_line.endswith(after) and len(new_line) > len(before + after)
        if re.fullmatch(form, new := new_line[len(before) : len(new_line) - len(after)])
        if len(new) <= _LONGEST_NEW_NAME and not any(presence.uses(new, file.removed))
    }
    return found.pop() if len(found) == 1 else None
