"""Reads .superclawd.toml. A file that cannot be understood counts as the strictest policy."""

import re
from functools import lru_cache
from pathlib import Path

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.file_syntax import BOOLEANS, unix_newlines
from superclawd_ls.model.policy import NO_POLICY, POLICY_FILE, Policy
from superclawd_ls.system.file_stamps import stamp_of_files
from superclawd_ls.system.text_files import decode, read_text
from superclawd_ls.system.toml_tables import parse_toml

_LARGEST_BYTES = 64 * 1024
_KEY = "share_review"


def read_policy(root: Path) -> Policy:
    """Return the policy in a checkout's own copy of the file."""
    stamp = stamp_of_files(root, [POLICY_FILE])
    return _read(root / POLICY_FILE, stamp) if stamp else NO_POLICY


@lru_cache(maxsize=32)
def _read(path: Path, _stamp: str) -> Policy:
    if path.is_symlink():
        return _faulty("it is a link, and must be the file itself")
    try:
        return _parse(read_text(path, _LARGEST_BYTES))
    except InvalidInput as error:
        return _faulty(str(error).rstrip("."))


def parse_policy(data: bytes) -> Policy:
    """Return the policy in a committed copy of the file."""
    if len(data) > _LARGEST_BYTES:
        return _faulty("it is too large")
    try:
        return _parse(unix_newlines(decode(data)))
    except InvalidInput:
        return _faulty("it is not text")


def _parse(text: str) -> Policy:
    try:
        table = parse_toml(f"{text}\n")
    except InvalidInput as error:
        last = text.rstrip().count("\n") + 1
        return _faulty(str(error).replace("at end of document", f"at line {last}"))
    for key in table:
        if key != _KEY:
            return _faulty(f"a policy can set only {_KEY}, not {key[:40]!r}", _line_of(key, text))
    if _KEY not in table:
        return NO_POLICY
    is_on = BOOLEANS.get(str(table[_KEY]).lower())
    if is_on is None:
        return _faulty(f"{_KEY} must be true", _line_of(_KEY, text))
    if is_on:
        return Policy(share_review=True)
    where = f"{POLICY_FILE}, line {_line_of(_KEY, text)}"
    return Policy(problem=f"{where}: a policy can only tighten, so `{_KEY} = false` is ignored.")


def _line_of(key: str, text: str) -> int:
    start = re.compile(rf"""[\s\["']*+{re.escape(key)}(?![\w-])""")
    return next((at for at, line in enumerate(text.split("\n"), 1) if start.match(line)), 1)


def _faulty(reason: str, line: int | None = None) -> Policy:
    where = f"{POLICY_FILE}, line {line}" if line else POLICY_FILE
    effect = "Until it is mended, assistants' captures need approval to be shared."
    return Policy(share_review=True, problem=f"{where}: {reason}. {effect}")
