"""The files that were written since a commit, and what each of them was then."""

from functools import cached_property

from superclawd_ls.model.limits import SEARCHED_FILE_BYTES
from superclawd_ls.service.core.session import Session

_SHARED_LINES = 0.5  # of the shorter file, for one to count as moved from the other


class ChangedFiles:
    def __init__(self, session: Session, commit: str) -> None:
        self._history, self._commit = session.checkout.history, commit
        self._on_disk = self._history.changes_since(commit, self._history.uncommitted())
        self._old_paths = {path: path for path in session.buffers} | self._on_disk

    @property
    def paths(self) -> list[str]:
        """Unsaved buffers are among them."""
        return sorted(self._old_paths)

    def is_written(self, path: str) -> bool:
        return path in self._on_disk

    def earlier(self, path: str, text: str) -> tuple[str, str] | None:
        """Return a file's path and text at the commit, or None if it is new."""
        old_path = self._old_paths[path] or self._moved_from(text)
        return (old_path, self._old_text(old_path)) if old_path else None

    def _moved_from(self, text: str) -> str | None:
        """Return the deleted file that this text came from, if any.

        Git sees no rename that is not staged, nor one of a file that also grew much or was split.
        """
        lines = _line_hashes(text)
        scores = (
            (len(lines & old) / min(len(lines), len(old)), path)
            for path, old in self._deleted.items()
            if lines and old
        )
        score, path = max(scores, default=(0, ""))
        return path if score >= _SHARED_LINES else None

    @cached_property
    def _deleted(self) -> dict[str, set[int]]:
        paths = self._history.removed_since(self._commit).difference(self._on_disk.values())
        return {path: _line_hashes(self._old_text(path)) for path in paths}

    def _old_text(self, path: str) -> str:
        return self._history.text_at(self._commit, path, SEARCHED_FILE_BYTES) or ""


def _line_hashes(text: str) -> set[int]:
    return {hash(line.strip()) for line in text.splitlines() if line.strip()}
