"""Cached access to a checkout's files: their text, parsed source and Bloom filter."""

from collections import OrderedDict
from contextlib import suppress
from typing import TypeVar

from superclawd_ls.code import word_filters
from superclawd_ls.code.source import SourceFile, normalised
from superclawd_ls.code.worktree import Buffers, Stamp, Worktree
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.limits import PARSED_FILE_BYTES

_KEPT_FILES = 24
_KEPT_CHARS = 1_000_000  # a syntax tree takes some thirty times the size of its text
_KEPT_ANSWERS = 20_000

K = TypeVar("K")
V = TypeVar("V")


class BoundedCache(dict[K, V]):
    """A cache that is emptied whenever it is full."""

    def __setitem__(self, key: K, value: V) -> None:
        if len(self) >= _KEPT_ANSWERS:
            self.clear()
        super().__setitem__(key, value)


class Files:
    """Reads files, preferring an editor's open buffer to the disk. Not thread-safe."""

    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self._sources: OrderedDict[str, tuple[Stamp | str, SourceFile]] = OrderedDict()
        self._chars = 0  # in all of `_sources`
        self._edited = ""  # the path of the buffer that changed last
        self._peeked: tuple[Stamp | str | None, SourceFile] = None, SourceFile("", "")
        self._oversized: tuple[object, SourceFile | None] = None, None
        self._bloom_filters = BoundedCache[str, tuple[Stamp | str, int]]()
        # By path: the file's stamp with its buffer's text, and whether those were the same text.
        self._saved: dict[str, tuple[tuple[Stamp | None, str], bool]] = {}

    def exists(self, path: str, buffers: Buffers) -> bool:
        return self.version(path, buffers) is not None

    def version(self, path: str, buffers: Buffers) -> Stamp | str | None:
        """Return a value that changes whenever the text does, or None for a missing file."""
        return buffers[path] if path in buffers else self.worktree.stamp(path)

    def text(self, path: str, buffers: Buffers) -> str | None:
        """Return the text, or None for a file that is missing, binary or too large."""
        if path not in buffers:
            return self.worktree.read(path)
        return buffers[path] if len(buffers[path]) <= PARSED_FILE_BYTES else None

    def source(self, path: str, buffers: Buffers) -> SourceFile | None:
        version = self.version(path, buffers)
        seen, source = self._sources.get(path, (None, None))
        if version is None or version != seen:
            text = self.text(path, buffers)
            if version is None or text is None:
                return None
            self._chars -= len(source.text) if source else 0
            if source is None or source.text != text:
                self._edited = path if source and path in buffers else self._edited
                source = SourceFile(path, text, source)
            self._sources[path] = version, source
            self._chars += len(source.text)
        if self._edited in self._sources:  # or a search between two keystrokes would evict it
            self._sources.move_to_end(self._edited)
        self._sources.move_to_end(path)
        self._evict()
        return source

    def oversized(self, path: str, buffers: Buffers) -> SourceFile | None:
        """Return a file that is too large for `source`, or None if it cannot be read as text."""
        version = path, self.version(path, buffers)
        if self._oversized[0] != version:
            text = buffers.get(path)
            with suppress(OSError, InvalidInput):  # the caller says that it could not be read
                text = text or self.worktree.read_whole(path)
            self._oversized = version, SourceFile(path, text) if text and "\0" not in text else None
        return self._oversized[1]

    def peek(self, path: str, version: Stamp | str | None, buffers: Buffers) -> SourceFile:
        """Return a file without evicting a parsed one from the cache. A missing file is empty."""
        for seen, source in (self._sources.get(path, self._peeked), self._peeked):
            if source.path == path and seen == version:
                return source
        self._peeked = version, SourceFile(path, self.text(path, buffers) or "")
        return self._peeked[1]

    def bloom_filter(self, path: str, buffers: Buffers) -> int:
        version = self.version(path, buffers)
        seen, bloom_filter = self._bloom_filters.get(path, (None, 0))
        if version is None:
            return 0
        if version != seen:
            bloom_filter = word_filters.bloom_filter_of(self.text(path, buffers) or "")
            self._bloom_filters[path] = version, bloom_filter
        return bloom_filter

    def any_unsaved(self, buffers: Buffers) -> bool:
        self._saved = {path: each for path, each in self._saved.items() if path in buffers}
        return not all(self.is_saved(path, buffers) for path in buffers)

    def is_saved(self, path: str, buffers: Buffers) -> bool:
        """Return whether the file has no buffer, or one with the text that is on disk."""
        if path not in buffers:
            return True
        version = self.worktree.stamp(path), buffers[path]
        seen, is_saved = self._saved.get(path, (None, False))
        if seen != version:
            is_saved = normalised(self.worktree.read(path) or "") == normalised(buffers[path])
            self._saved[path] = version, is_saved
        return is_saved

    def _evict(self) -> None:
        """Evict the least recently used sources, but never the last, until within the limits."""
        while len(self._sources) > (1 if self._chars > _KEPT_CHARS else _KEPT_FILES):
            _, (_, source) = self._sources.popitem(last=False)
            self._chars -= len(source.text)
