"""Anchoring a lesson to the files and symbols that it names, where they exist."""

import posixpath
from functools import cached_property

from superclawd_ls.importers.named_code import FileIndex, symbols_in
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Pinned, Target
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.service.session import Session

_MOST = 12  # a lesson that names more is a map of the project, and about none of them


class NamedCode:
    """For one import, as many lessons name the same things."""

    def __init__(self, session: Session) -> None:
        self._checkout = session.checkout
        self._pinned: dict[Target, Pinned | None] = {}

    def pins(self, text: str, file: RuleFile) -> list[Pinned]:
        folders = (file.folder, posixpath.dirname(file.name) if file.is_inside else "", "")
        paths = [path for path in self._files.named_in(text, folders) if path != file.name]
        if len(paths) > _MOST:
            return []
        symbols = []
        for name, distinctive in symbols_in(text)[:_MOST]:
            if self._files.named_in(name, folders):
                continue
            places: list[str | None] = [*paths, None] if distinctive else [*paths]
            found = (self._pin(Target(path=path, symbol=name)) for path in places)
            if pinned := next(filter(None, found), None):
                symbols.append(pinned)
        narrowed = {pinned.pin.path for pinned in symbols}
        files = (self._pin(Target(path=path)) for path in paths if path not in narrowed)
        return [*filter(None, files), *symbols]

    @cached_property
    def _files(self) -> FileIndex:
        return FileIndex(self._checkout.files())

    def _pin(self, target: Target) -> Pinned | None:
        if target not in self._pinned:
            try:
                self._pinned[target] = self._checkout.pin(target)
            except InvalidInput:
                self._pinned[target] = None
        return self._pinned[target]
