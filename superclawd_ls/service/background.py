"""What a server does by itself: notice other processes' changes, and do the chores."""

import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from superclawd_ls.model.errors import SuperclawdError, SwitchedOff
from superclawd_ls.service.assistants.highlights import latest_matches
from superclawd_ls.service.chores import CHORES, INTERVALS, Chore
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session
from superclawd_ls.store.database import NeedsRestoring
from superclawd_ls.system.locations import locate
from superclawd_ls.system.logs import best_effort, log
from superclawd_ls.system.process import release_memory_after_work

_POLL_SECONDS = 0.25
_QUIET_SECONDS = 0.5  # before a log is emptied, so that a run of writes is not slowed
_ROUND_SECONDS = 30  # even without a change in the store, files change and chores are retried


class Background:
    """Runs the chores for `folders`, and calls `on_change` from another thread.

    It passes True after a change that it saw, and False when only time has passed.
    """

    def __init__(
        self,
        runtime: Runtime,
        folders: Callable[[], Iterable[Path]],
        on_change: Callable[[bool], None] = lambda is_certain: None,
    ) -> None:
        self._runtime = runtime
        self._folders = folders
        self._on_change = on_change
        # Each chore sleeps until its event is set, or its interval is over.
        self._wakeups = {chore: threading.Event() for chore in CHORES}

    def start(self) -> None:
        threading.Thread(target=self._watch, name="watch", daemon=True).start()
        threading.Thread(target=self._empty_logs, name="logs", daemon=True).start()
        threading.Thread(target=release_memory_after_work, name="heap", daemon=True).start()
        for chore in CHORES:  # a thread each, so that a download does not hold up the others
            threading.Thread(target=self._repeat, args=[chore], daemon=True).start()

    def wake(self) -> None:
        for wakeup in self._wakeups.values():
            wakeup.set()

    def _watch(self) -> None:
        seen: object = None
        expiries: object = None
        last_round = None
        git_stamps = latest = self._git_stamps()
        while True:
            this_round = time.time() // _ROUND_SECONDS
            if this_round != last_round:
                expiries = self._expiries()
            previous, latest = latest, self._git_stamps()
            if latest == previous:  # git is at rest, so a rebase is not followed commit by commit
                git_stamps = latest
            stamp = self._stamp(), git_stamps, expiries
            if stamp != seen or this_round != last_round:
                self._on_change(stamp != seen)
                self.wake()
                seen, last_round = stamp, this_round
            time.sleep(_POLL_SECONDS)

    def _empty_logs(self) -> None:
        """Empty each write-ahead log once it is quiet. As a chore, it would open sessions too."""
        while True:
            time.sleep(_QUIET_SECONDS)
            for database in self._runtime.open_databases():
                database.empty_log(quiet_seconds=_QUIET_SECONDS)

    def _stamp(self) -> object:
        stamps: list[object] = [self._runtime.settings_file.stamp()]
        for profile in self._runtime.open_profiles():
            try:
                stamps += [profile.store.was_replaced(), profile.store.memories.latest_change()]
                stamps.append(latest_matches(profile))
            except SuperclawdError as error:
                stamps.append(str(error))
        return stamps

    def _git_stamps(self) -> object:
        """Return a value that changes with a checkout's branch or commit."""
        roots = {locate(folder).root for folder in self._folders()}
        return {root: self._runtime.checkout(root).git_stamp() for root in roots}

    def _expiries(self) -> object:
        """Return a value that changes when a memory decays."""
        stamps = {}
        for profile in self._runtime.open_profiles():
            with best_effort("look for memories that have decayed", SuperclawdError):
                stamps[profile.folder] = profile.store.memories.next_expiry(time.time())
        return stamps

    def _repeat(self, chore: Chore) -> None:
        wakeup = self._wakeups[chore]
        failures: dict[Path, str] = {}  # so that a lasting failure is reported only once
        while True:
            wakeup.wait(INTERVALS.get(chore))
            wakeup.clear()
            for folder in self._folders():
                try:
                    chore(open_session(self._runtime, folder))
                except Exception as error:
                    if failures.get(folder) != str(error):
                        self._report(chore, error)
                    failures[folder] = str(error)
                else:
                    failures.pop(folder, None)

    def _report(self, chore: Chore, error: Exception) -> None:
        if isinstance(error, NeedsRestoring):
            self._runtime.warn(str(error))
        elif not isinstance(error, SuperclawdError):
            log.error("%s failed", chore.__name__, exc_info=error)
        elif not isinstance(error, SwitchedOff):
            log.warning("%s: %s", chore.__name__, error)
