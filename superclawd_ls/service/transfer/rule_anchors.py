"""Anchors a lesson to the existing files, folders and symbols that it mentions."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from superclawd_ls.code.languages import is_data, language_of
from superclawd_ls.code.worktree import Worktree
from superclawd_ls.importers.named_code import files_to_parse, mentioned_symbols
from superclawd_ls.importers.named_places import FileIndex
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Pinned, Target
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.service.core.session import Session

_MAX_MENTIONS = 12  # a lesson that mentions more files is an overview, and gets no anchors
_MAX_GLOBS = 3  # and one that mentions more folders gets none on those


class NamedCode:
    """Resolves mentions for one import, with one pass over the code for all its `documents`."""

    def __init__(self, session: Session, documents: Sequence[str]) -> None:
        self._checkout = session.checkout
        self._documents = documents
        self._pin = cache(self._try_to_pin)
        self._defined_in = cache(session.checkout.symbols)

    def pins(self, text: str, file: RuleFile) -> list[Pinned]:
        folders = (file.folder, posixpath.dirname(file.name) if file.is_inside else "", "")
        paths = [path for path in self._files.named_in(text, folders) if path != file.name]
        if len(paths) > _MAX_MENTIONS:
            return []
        symbols = []
        for name, distinctive in mentioned_symbols(text)[:_MAX_MENTIONS]:
            if self._files.named_in(name, folders):
                continue
            found = self._definitions(name, paths)
            if not found and distinctive:
                found = self._definitions(
                    name, self._candidate_files.get(name.rpartition(".")[2], ())
                )
                found = [t for t in found if f"{t.path}".startswith(f"{file.folder}/")] or found
            if len(found) == 1 and (pinned := self._pin(found[0])):
                symbols.append(pinned)
        narrowed = {pinned.pin.path for pinned in symbols}
        subjects = [t for t in self._files.subjects_of(text, folders) if t.path != file.name]
        if sum(bool(each.glob) for each in subjects) > _MAX_GLOBS:
            subjects = [each for each in subjects if each.path]
        places = (
            self._pin(each) or self._pin(Target(path=each.path))  # its lines may be gone
            for each in subjects
            if each.start_line or each.glob or each.path not in narrowed
        )
        return [*filter(None, places), *symbols]

    def _definitions(self, name: str, paths: Sequence[str]) -> list[Target]:
        targets = (
            Target(path=path, symbol=defined.name)
            for path in filter(_is_program, paths)
            for defined in self._defined_in(path)
            if f".{defined.name}".endswith(f".{name}")
        )
        return list(dict.fromkeys(targets))

    @cached_property
    def _paths(self) -> Sequence[str]:
        return self._checkout.files_now()  # a rule and its code often arrive together

    @cached_property
    def _files(self) -> FileIndex:
        return FileIndex(self._paths)

    @cached_property
    def _candidate_files(self) -> dict[str, list[str]]:
        named = (symbol for text in self._documents for symbol in mentioned_symbols(text))
        names = {symbol.name.rpartition(".")[2] for symbol in named if symbol.distinctive}
        return files_to_parse(names, self._sources())

    def _sources(self) -> Iterator[tuple[str, str]]:
        worktree = Worktree(self._checkout.root)
        for path in filter(_is_program, self._paths):
            yield path, worktree.read(path) or ""

    def _try_to_pin(self, target: Target) -> Pinned | None:
        try:
            return self._checkout.pin(target)
        except InvalidInput:
            return None


def _is_program(path: str) -> bool:
    return language_of(path) is not None and not is_data(path)
