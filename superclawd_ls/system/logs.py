"""The diagnostic log, and the one way to let optional work fail.

Log lines name memories by id. They never hold the text of a memory, a prompt or a query.
"""

import io
import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from superclawd_ls.model.errors import InvalidInput, NotFound

LEVEL_VARIABLE = "SUPERCLAWD_LOG"
FILE_VARIABLE = "SUPERCLAWD_LOG_FILE"

_LEVELS = ("debug", "info", "warning", "error")
_FORMAT = logging.Formatter("%(asctime)s superclawd[%(process)d] %(levelname)s %(message)s")
_QUOTES_ITS_INPUT = (InvalidInput, NotFound, ValueError)

log = logging.getLogger("superclawd_ls")


def start_logging(default_level: str = "warning") -> None:
    """Log at the level in SUPERCLAWD_LOG, to the file in SUPERCLAWD_LOG_FILE or else stderr."""
    level = os.environ.get(LEVEL_VARIABLE, "").strip().lower() or default_level
    problems = []
    if level not in _LEVELS:
        problems.append(f"{LEVEL_VARIABLE} must be one of {', '.join(_LEVELS)}, not {level!r}")
        level = default_level
    handler: logging.Handler = logging.StreamHandler(sys.stderr)
    if path := os.environ.get(FILE_VARIABLE):
        try:
            handler = logging.FileHandler(path, encoding="utf-8", errors="replace")
        except OSError as error:
            problems.append(f"cannot write to {FILE_VARIABLE}, {path}: {error.strerror}")
    handler.setLevel(level.upper())
    handler.setFormatter(_FORMAT)
    handler.addFilter(_OncePerMinute())
    log.handlers = [handler]
    log.setLevel(logging.DEBUG)  # handlers filter, so that `recorded` can see everything
    log.propagate = False
    for problem in problems:
        log.error(problem)


class _OncePerMinute(logging.Filter):
    """Drops repeats of a message above debug level, as a server retries failed work often."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0.0
        self._seen: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno == logging.DEBUG:
            return True
        if (minute := record.created // 60) != self._minute:
            self._minute, self._seen = minute, set()
        is_new = record.getMessage() not in self._seen
        self._seen.add(record.getMessage())
        return is_new


def is_debugging() -> bool:
    """Return whether debug messages go anywhere. For those that are costly to work out."""
    return any(handler.level <= logging.DEBUG for handler in log.handlers)


@contextmanager
def recorded() -> Iterator[io.StringIO]:
    """Collect this thread's log messages, one to a line, each after its numeric level."""
    lines, thread = io.StringIO(), threading.get_ident()
    handler = logging.StreamHandler(lines)
    handler.setFormatter(logging.Formatter("%(levelno)d %(message)s"))
    handler.addFilter(lambda record: record.thread == thread)
    log.addHandler(handler)
    try:
        yield lines
    finally:
        log.removeHandler(handler)


def replay(lines: str) -> None:
    """Log here what `recorded` collected in another process."""
    for line in lines.splitlines():
        level, _, message = line.partition(" ")
        if level.isdecimal():
            log.log(int(level), "%s", message)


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
        log.info("could not %s (%s%s)", self._task, type(error).__name__, detail)
        return True
