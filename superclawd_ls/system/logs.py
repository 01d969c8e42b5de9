"""The diagnostic log, and the one way to let optional work fail.

Log lines name memories by id. They never hold the text of a memory, a prompt or a query.
"""

import io
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TextIO

from superclawd_ls.model.errors import InvalidInput, NotFound, StoreBusy

if TYPE_CHECKING:
    from logging import Logger, LogRecord

LEVEL_VARIABLE = "SUPERCLAWD_LOG"
FILE_VARIABLE = "SUPERCLAWD_LOG_FILE"

_LEVELS = {"debug": 10, "info": 20, "warning": 30, "error": 40}  # as in `logging`
_FORMAT = "%(asctime)s superclawd[%(process)d] %(levelname)s %(message)s"
_QUOTES_ITS_INPUT = (InvalidInput, NotFound, ValueError)


class _Log:
    """A front for `logging`, which is slow to import and which most hooks have no use for."""

    def __init__(self) -> None:
        self.level = _LEVELS["warning"]
        self.stream: TextIO | None = None
        self.recordings: dict[int, io.StringIO] = {}  # by thread
        self.debug = partial(self.write, _LEVELS["debug"])
        self.info = partial(self.write, _LEVELS["info"])
        self.warning = partial(self.write, _LEVELS["warning"])
        self.error = partial(self.write, _LEVELS["error"])
        self.exception = partial(self.error, exc_info=True)

    def write(
        self, level: int, message: str, *values: object, exc_info: BaseException | bool = False
    ) -> None:
        if recording := self.recordings.get(threading.get_ident()):
            print(level, message % values if values else message, file=recording)
        if level >= self.level:
            _logger(self.stream).log(level, message, *values, exc_info=exc_info)


log = _Log()


def start_logging(default_level: str = "warning") -> None:
    """Log at the level in SUPERCLAWD_LOG, to the file in SUPERCLAWD_LOG_FILE or else stderr."""
    level = os.environ.get(LEVEL_VARIABLE, "").strip().lower() or default_level
    problems = []
    if level not in _LEVELS:
        problems.append(f"{LEVEL_VARIABLE} must be one of {', '.join(_LEVELS)}, not {level!r}")
        level = default_level
    log.level, log.stream = _LEVELS[level], sys.stderr
    if path := os.environ.get(FILE_VARIABLE):
        try:
            log.stream = open(path, "a", encoding="utf-8", errors="replace")  # noqa: PTH123, SIM115
        except OSError as error:
            problems.append(f"cannot write to {FILE_VARIABLE}, {path}: {error.strerror}")
    for problem in problems:
        log.error(problem)


@lru_cache(maxsize=1)
def _logger(stream: TextIO | None) -> "Logger":
    """Return the package's logger. Before `start_logging` there is no stream to give it."""
    import logging

    logger = logging.getLogger("superclawd_ls")
    if stream:
        handler = logging.StreamHandler(stream)
        handler.setFormatter(logging.Formatter(_FORMAT))
        handler.addFilter(_OncePerMinute())
        logger.handlers = [handler]
        logger.setLevel(logging.DEBUG)
        logger.propagate = False
    return logger


class _OncePerMinute:
    """Drops repeats of a message above debug level, as a server retries failed work often."""

    def __init__(self) -> None:
        self._minute = 0.0
        self._seen: set[str] = set()

    def filter(self, record: "LogRecord") -> bool:
        if record.levelno == _LEVELS["debug"]:
            return True
        if (minute := record.created // 60) != self._minute:
            self._minute, self._seen = minute, set()
        is_new = record.getMessage() not in self._seen
        self._seen.add(record.getMessage())
        return is_new


def is_debugging() -> bool:
    """Return whether debug messages go anywhere. For those that are costly to work out."""
    return log.level == _LEVELS["debug"] or threading.get_ident() in log.recordings


@contextmanager
def recorded() -> Iterator[io.StringIO]:
    """Collect this thread's log messages, one to a line, each after its numeric level."""
    thread = threading.get_ident()
    log.recordings[thread] = io.StringIO()
    try:
        yield log.recordings[thread]
    finally:
        del log.recordings[thread]


def replay(lines: str) -> None:
    """Log here what `recorded` collected in another process."""
    for line in lines.splitlines():
        level, _, message = line.partition(" ")
        if level.isdecimal():
            log.write(int(level), "%s", message)


class best_effort:  # noqa: N801 - used like contextlib.suppress
    """Run work that may fail without failing its caller. An `expected` error is logged.

    `task` completes "could not ...", as in `with best_effort("record use", StoreError):`.
    """

    def __init__(self, task: str, *expected: type[Exception]) -> None:
        self._task = task
        self._expected = expected

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, self._expected):
            return False
        detail = "" if isinstance(error, _QUOTES_ITS_INPUT) else f": {error}"
        write = log.debug if isinstance(error, StoreBusy) else log.info  # contention is routine
        write("could not %s (%s%s)", self._task, type(error).__name__, detail)
        return True
