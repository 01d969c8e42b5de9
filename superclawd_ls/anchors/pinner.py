"""Making pins: from what a caller points at, to what is stored."""

from msgspec.structs import replace

from superclawd_ls.anchors import naming, recording, shapes, vocabulary
from superclawd_ls.anchors.files import Buffers, Files
from superclawd_ls.anchors.history import History
from superclawd_ls.anchors.source import Source, normalised
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.limits import PARSED_FILE_BYTES
from superclawd_ls.model.pins import Pin, Pinned, Provenance, Target, Trace
from superclawd_ls.model.redaction import redact


class Pinner:
    """Pins made by one of these share one look at git, so it is not kept for long."""

    def __init__(self, files: Files, history: History) -> None:
        self._files = files
        self._history = history
        self._head = history.head()
        self._base = self._head.commit and history.base_of(self._head.commit)

    def pin(self, target: Target, buffers: Buffers) -> Pinned:
        path, first = target.path, target.start_line
        if path is not None and not self._files.exists(path, buffers):
            raise InvalidInput(f"there is no file {path} in this repository")
        if path is not None and first is not None:
            return self._on_lines(self._source(path, buffers), first, target.end_line or first)
        if target.symbol:
            source, symbol = naming.resolve(self._files, path, target.symbol, buffers)
            return self._on_lines(source, symbol.first, symbol.last)
        if path is None:
            raise InvalidInput("an anchor needs a path, a symbol or a glob")
        return Pinned(self._placed_in_history(self._on_file(path, buffers), ""))

    def _source(self, path: str, buffers: Buffers) -> Source:
        source = self._files.source(path, buffers)
        if source is None:
            raise InvalidInput(
                f"{path} is binary, unreadable or larger than {PARSED_FILE_BYTES // 1024**2} MB, "
                "so a memory can only be anchored to the whole file"
            )
        return source

    def _on_lines(self, source: Source, first: int, last: int) -> Pinned:
        pin, secrets = recording.record(source, first, last)
        return Pinned(self._placed_in_history(pin, source.excerpt(first, last)), secrets)

    def _on_file(self, path: str, buffers: Buffers) -> Pin:
        text = self._files.text(path, buffers)
        if text is None:
            return Pin(path=path, trace=Trace(file_digest=self._files.worktree.fingerprint(path)))
        return Pin(path=path, trace=Trace(shape=shapes.pack(vocabulary.sample(redact(text).text))))

    def _placed_in_history(self, pin: Pin, code: str) -> Pin:
        path, commit = pin.path or "", self._head.commit
        is_tracked = self._history.tracks(path)
        committed = self._history.text_at(commit, path) if commit and is_tracked else None
        provenance = Provenance(
            commit=commit,
            base=self._base,
            committed=committed is not None and code in normalised(committed),
            site=self._head.site,
        )
        return replace(pin, untracked=not is_tracked, provenance=provenance if commit else None)
