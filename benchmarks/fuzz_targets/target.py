"""A parser with its samples, and what the targets share."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.model.pins import Target as Place
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import Session, open_session
from superclawd_ls.service.memories.captures import Lesson, capture

CODE = "def refresh(session):\n    with session.lock:\n        session.token = renew(session)\n"


class Target(NamedTuple):
    parse: Callable[[bytes], object]
    samples: list[bytes]


def session_with_a_lesson(root: Path) -> Session:
    (root / "auth.py").write_text(CODE)
    session = open_session(Runtime(), root)
    place = Place(path="auth.py", symbol="refresh")
    capture(session, Lesson(text="refresh needs the lock", tags=("auth",), targets=(place,)))
    return session


def for_files(files: Mapping[str, str], parse: Callable[[str, bytes], object]) -> Target:
    """Each sample starts with its file's name. A name that was mutated is never used as a path."""

    def parse_file(data: bytes) -> object:
        first_line, _, content = data.partition(b"\n")
        name = as_text(first_line)
        return parse(name if name in files else next(iter(files)), content)

    return Target(parse_file, [f"{name}\n{text}".encode() for name, text in files.items()])


def as_text(data: bytes) -> str:
    return data.decode(errors="replace")


def as_json(value: object) -> bytes:
    return json.dumps(value).encode()


@contextmanager
def never_refused() -> Iterator[None]:
    """For a parser that must take any input, even one of our own errors is a fault."""
    try:
        yield
    except SuperclawdError as error:
        raise AssertionError(error) from error
