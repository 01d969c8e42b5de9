"""Per-conversation state. It has a file of its own, which can be deleted at any time."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from superclawd_ls.model.conversation import Injection
from superclawd_ls.model.decay import DAY
from superclawd_ls.model.errors import StoreBusy
from superclawd_ls.store.database import Database, NeedsRestoring, as_json, delete
from superclawd_ls.system.logs import best_effort

FILE_NAME = "conversations.db"

_WAIT_SECONDS = 0.3
_NO_WAITING_SECONDS = 5.0
_IDLE_SECONDS = 30 * DAY
_INJECTIONS_KEPT = 2000

# A hook writes several times, but should wait for a busy lock only once.
_no_waiting_until: dict[Path, float] = {}


class ConversationProgress(NamedTuple):
    """When a conversation was last briefed and reminded, and the work done since."""

    briefed_after: int | None = None  # the compaction after which it last got its context
    work: int = 0  # weighted tool calls, since a reminder was last considered
    work_since: float | None = None
    reminded_at: float | None = None


_PROGRESS_COLUMNS = ", ".join(ConversationProgress._fields)


@contextmanager
def _tracking_busy(path: Path) -> Iterator[None]:
    """After a lock times out, stop waiting for this database's lock for a few seconds."""
    try:
        yield
    except StoreBusy:
        # The period is never extended, or a busy server would never wait again.
        if (now := time.monotonic()) >= _no_waiting_until.get(path, 0.0):
            _no_waiting_until[path] = now + _NO_WAITING_SECONDS
        raise


class Conversations(Database):
    def __init__(self, folder: Path) -> None:
        with _tracking_busy(folder / FILE_NAME):
            super().__init__(folder / FILE_NAME, "conversations", wait_seconds=_WAIT_SECONDS)

    @classmethod
    def open(cls, folder: Path) -> "Conversations":
        """Open the database, replacing a damaged file with an empty one."""
        try:
            return cls(folder)
        except NeedsRestoring:
            with best_effort("delete the damaged record of conversations", OSError):
                delete(folder / FILE_NAME)
        return cls(folder)

    @contextmanager
    def write(self) -> Iterator[None]:
        """Open a write transaction without fsync, as this data is not worth a slower hook."""
        if not self._in_transaction():
            wait = int(self._wait_seconds * 1000)
            self.rows(f"PRAGMA synchronous = OFF; PRAGMA busy_timeout = {wait}")
        with _tracking_busy(self.path), super().write():
            yield

    def progress(self, conversation: str) -> ConversationProgress:
        sql = f"SELECT {_PROGRESS_COLUMNS} FROM conversations WHERE id = ?"
        rows = self.rows(sql, [conversation])
        return ConversationProgress(*rows[0]) if rows else ConversationProgress()

    def put_progress(self, conversation: str, progress: ConversationProgress) -> None:
        self._touch(conversation)
        self.rows(
            f"UPDATE conversations SET ({_PROGRESS_COLUMNS}) = (?, ?, ?, ?) WHERE id = ?",
            [*progress, conversation],
        )

    def receipts(self, conversation: str) -> set[str]:
        return set(self.column("SELECT mark FROM told WHERE conversation = ?", [conversation]))

    def add_receipts(self, conversation: str, items: Iterable[str]) -> None:
        self._touch(conversation)
        self.run_many(
            "INSERT OR IGNORE INTO told VALUES (?, ?)", ((conversation, item) for item in items)
        )

    def remove_receipts(self, conversation: str, prefix: str) -> None:
        sql = "DELETE FROM told WHERE conversation = ? AND instr(mark, ?) = 1"
        self.rows(sql, [conversation, prefix])

    def claim(self, conversation: str, event: str, claimant: str, seconds: float) -> bool:
        """Claim an event. Return False if another claimant did so within the last `seconds`."""
        self._touch(conversation)
        claimed = self.value(
            """INSERT INTO claims VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET claimant = excluded.claimant, at = excluded.at
            WHERE claimant = excluded.claimant OR abs(excluded.at - at) > ? RETURNING 1""",
            [conversation, event, claimant, time.time(), seconds],
        )
        return bool(claimed)

    def start_afresh(self, conversation: str, briefed_after: int) -> None:
        self.rows("DELETE FROM conversations WHERE active_at < ?", [time.time() - _IDLE_SECONDS])
        self.rows("DELETE FROM told WHERE conversation = ?", [conversation])
        progress = self.progress(conversation)
        self.put_progress(conversation, progress._replace(briefed_after=briefed_after))

    def log(self, repo: str, injection: Injection) -> None:
        serial = self.value(
            "INSERT INTO injections (repo, injection) VALUES (?, ?) RETURNING serial",
            [repo, as_json(injection)],
        )
        self.rows("DELETE FROM injections WHERE serial <= ?", [serial - _INJECTIONS_KEPT])

    def injections(
        self, repo: str | None, limit: int = _INJECTIONS_KEPT, since: float = 0
    ) -> list[Injection]:
        """Return the latest injections, newest first."""
        rows = self.column(
            """SELECT injection FROM injections
            WHERE repo = coalesce(?, repo) AND injection ->> 'at' >= ?
            ORDER BY serial DESC LIMIT ?""",
            [repo, since, limit],
        )
        return [msgspec.json.decode(row, type=Injection) for row in rows]

    def put_latest_match(self, checkout: Path, ids: list[str]) -> None:
        self.rows(
            "INSERT OR REPLACE INTO latest_matches VALUES (?, ?, ?)",
            [os.fsencode(checkout), time.time(), as_json(ids)],
        )

    def latest_matches(self, since: float) -> dict[Path, list[str]]:
        """Return, for each checkout, the ids that its latest prompt matched."""
        rows = self.rows("SELECT checkout, ids FROM latest_matches WHERE at > ?", [since])
        return {Path(os.fsdecode(root)): msgspec.json.decode(ids) for root, ids in rows}

    @property
    def _wait_seconds(self) -> float:
        was_busy = time.monotonic() < _no_waiting_until.get(self.path, 0.0)
        return 0.0 if was_busy else super()._wait_seconds

    def _touch(self, conversation: str) -> None:
        self.rows(
            """INSERT INTO conversations (id, active_at) VALUES (?, ?)
            ON CONFLICT DO UPDATE SET active_at = excluded.active_at""",
            [conversation, time.time()],
        )
