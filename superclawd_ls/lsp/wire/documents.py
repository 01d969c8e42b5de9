"""Open buffers. pygls's class also ends a line at a form feed, which no editor does."""

import io
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.workspace import TextDocument, Workspace

from superclawd_ls.lsp.uris import path_of
from superclawd_ls.system.locations import real_path

_CODECS: dict[str, tuple[str, int]] = {
    types.PositionEncodingKind.Utf8: ("utf-8", 1),
    types.PositionEncodingKind.Utf16: ("utf-16-le", 2),
    types.PositionEncodingKind.Utf32: ("utf-32-le", 4),
}


class Document(TextDocument):
    _cached_lines: tuple[str, Sequence[str]] = ("", ("",))
    _cached_name: tuple[Path | None, str | None] = (None, None)
    saved_text: str | None = None  # as it was opened, or last saved
    _saved_size_and_mtime: tuple[int, int] | None = None

    def record_save(self) -> None:
        self.saved_text, self._saved_size_and_mtime = self.source, self._size_and_mtime()

    @property
    def is_behind_disk(self) -> bool:
        """Whether the buffer has no edits and its file has since changed or been removed.

        Editors do not reload hidden buffers, so such a buffer's text is out of date.
        """
        is_unedited = self.source == self.saved_text
        return is_unedited and self._saved_size_and_mtime not in (None, self._size_and_mtime())

    @cached_property
    def file(self) -> Path | None:
        """The real path, or None for a buffer with no file, such as an untitled one."""
        path = path_of(self.uri)
        return path and real_path(path)

    def name_in(self, root: Path) -> str | None:
        """Return the file's path relative to `root`, with `/`, or None if it is not under it."""
        file, (cached_for, name) = self.file, self._cached_name
        if cached_for != root:
            name = file.relative_to(root).as_posix() if file and file.is_relative_to(root) else None
            self._cached_name = root, name
        return name

    @property
    def lines(self) -> Sequence[str]:
        source, lines = self._cached_lines
        if source is not self.source:
            lines = [*io.StringIO(self.source, newline="").readlines(), ""]
            self._cached_lines = (self.source, lines)
        return lines

    def line_text(self, line: int) -> str:
        return self.lines[line].rstrip("\r\n") if line < len(self.lines) else ""

    def column(self, position: types.Position) -> int:
        """Return the position's column in code points, whichever encoding the client uses."""
        content = self.line_text(position.line)
        if content.isascii():
            return min(position.character, len(content))
        columns, units = range(len(content)), self._client_length
        return bisect_left(columns, position.character, key=lambda at: units(content[:at]))

    def position(self, line: int, column: int) -> types.Position:
        """Return the client's position for a column in code points, after any byte order mark."""
        content = self.line_text(line)
        if line == 0 and content.startswith("\ufeff"):
            column += 1
        return types.Position(line=line, character=self._client_length(content[:column]))

    def span(self, first: int, last: int) -> types.Range:
        """Return the range of these zero-based lines, without the first one's indentation."""
        units, opening = self._client_length, self.line_text(first)
        indentation = opening[: len(opening) - len(opening.lstrip())]
        return types.Range(
            start=types.Position(line=first, character=units(indentation)),
            end=types.Position(line=last, character=units(self.line_text(last))),
        )

    def selection(self, span: types.Range) -> str:
        """Return the selected text, or the cursor's line if nothing is selected."""
        return self.text_in(span) or self.line_text(span.start.line)

    def text_in(self, span: types.Range) -> str:
        return self.source[self._offset(span.start) : self._offset(span.end)]

    def _size_and_mtime(self) -> tuple[int, int] | None:
        with suppress(OSError, ValueError):
            if self.file:
                status = self.file.stat()
                return status.st_size, status.st_mtime_ns
        return None

    def _client_length(self, text: str) -> int:
        """Return the length in the client's encoding. pygls's own count is slow."""
        codec, unit_bytes = _CODECS[
            self.position_codec.encoding or types.PositionEncodingKind.Utf16
        ]
        return len(text.encode(codec, "surrogatepass")) // unit_bytes

    def _offset(self, position: types.Position) -> int:
        return sum(map(len, self.lines[: position.line])) + self.column(position)

    def _apply_incremental_change(self, change: types.TextDocumentContentChangePartial) -> None:
        start, end = sorted((self._offset(change.range.start), self._offset(change.range.end)))
        self._source = self.source[:start] + change.text + self.source[end:]


class Documents(Workspace):
    has_removed_a_folder = False

    def remove_folder(self, folder_uri: str) -> None:
        super().remove_folder(folder_uri)
        self.has_removed_a_folder = True
        self._root_uri = None  # it stands in only for a client that names no folders

    def _create_text_document(
        self,
        doc_uri: str,
        source: str | None = None,
        version: int | None = None,
        language_id: str | None = None,
    ) -> Document:
        # An empty source keeps pygls from reading a file that was never opened.
        return Document(
            doc_uri, source or "", version, language_id, position_codec=self.position_codec
        )
