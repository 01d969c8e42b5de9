"""Making a pin for the file, lines or symbol that a caller names."""

import time

from msgspec.structs import replace

from superclawd_ls.anchors import symbol_lookup, traces
from superclawd_ls.code.files import Files
from superclawd_ls.code.history import GitHistory
from superclawd_ls.code.source import SourceFile, normalised
from superclawd_ls.code.worktree import Buffers
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.limits import PARSED_FILE_BYTES
from superclawd_ls.model.pins import Pin, Pinned, Provenance, Target, Trace

_LASTS_SECONDS = 5.0
_ASKED_ONE_BY_ONE = 3


class Pinner:
    """Makes pins. It caches git's state, so replace it once it `is_outdated`."""

    def __init__(self, files: Files, history: GitHistory) -> None:
        self._files = files
        self._history = history
        self._as_of = files.worktree.git_stamp(), time.monotonic()
        self._tracked: set[str] = set()
        self._asked = 0
        self._head = history.head()
        self._base = self._head.commit and history.base_of(self._head.commit)

    @property
    def is_outdated(self) -> bool:
        stamp, at = self._as_of
        return time.monotonic() - at > _LASTS_SECONDS or stamp != self._files.worktree.git_stamp()

    def pin(self, target: Target, buffers: Buffers) -> Pinned:
        path, first = target.path, target.start_line
        if path is not None and not self._files.exists(path, buffers):
            raise InvalidInput(f"there is no file {path} in this repository")
        if path is not None and first is not None:
            return self._on_lines(self._source(path, buffers), first, target.end_line or first)
        if target.symbol:
            source, symbol = symbol_lookup.resolve(self._files, path, target.symbol, buffers)
            pinned = self._on_lines(source, symbol.first, symbol.last)
            return pinned._replace(remark=symbol_lookup.choice_remark(source, symbol))
        if path is None:
            raise InvalidInput("an anchor needs a path, a symbol or a glob")
        return Pinned(self._with_provenance(self._on_file(path, buffers), code=None))

    def _source(self, path: str, buffers: Buffers) -> SourceFile:
        source = self._files.source(path, buffers)
        if source is None:
            raise InvalidInput(
                f"{path} is binary, unreadable or larger than {PARSED_FILE_BYTES // 1024**2} MB, "
                "so a memory can only be anchored to the whole file"
            )
        return source

    def _on_lines(self, source: SourceFile, first: int, last: int) -> Pinned:
        pin, secrets, _ = traces.record(source, first, last)
        return Pinned(self._with_provenance(pin, source.excerpt(first, last)), secrets)

    def _on_file(self, path: str, buffers: Buffers) -> Pin:
        text = self._files.text(path, buffers)
        if text is None:
            return Pin(path=path, trace=Trace(file_digest=self._files.worktree.fingerprint(path)))
        return Pin(path=path, trace=traces.of_whole_file(text))

    def _is_tracked(self, path: str) -> bool:
        """Return whether git tracks the file. For a symbolic link, its target decides."""
        root = self._files.worktree.root.resolve()
        real = (root / path).resolve()
        if not real.is_relative_to(root):
            return False
        path = real.relative_to(root).as_posix()
        self._asked += 1
        if self._asked <= _ASKED_ONE_BY_ONE:
            return path in self._history.tracked(path)
        self._tracked = self._tracked or self._history.tracked()
        return path in self._tracked

    def _is_in(self, commit: str, path: str, code: str | None) -> bool:
        """Return whether a commit has the code, or with None for `code`, the file."""
        if code is None:
            return self._history.has(commit, path)
        text = self._history.text_at(commit, path)
        return text is not None and code in normalised(text)

    def _with_provenance(self, pin: Pin, code: str | None) -> Pin:
        path, commit = pin.path or "", self._head.commit
        is_tracked = self._is_tracked(path)
        provenance = Provenance(
            commit=commit,
            base=self._base,
            committed=commit is not None and is_tracked and self._is_in(commit, path, code),
            site=self._head.site,
        )
        return replace(pin, untracked=not is_tracked, provenance=provenance if commit else None)
