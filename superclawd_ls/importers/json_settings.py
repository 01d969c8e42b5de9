"""One value from another tool's JSON settings."""

import json
from pathlib import Path

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.text_files import read_text

_FILE_BYTES = 4 * 1024 * 1024


def setting(path: Path, *keys: str) -> object:
    """None if it is not set, or if the file is missing or broken: that is for its tool to say."""
    try:
        value = json.loads(read_text(path, _FILE_BYTES))
    except (InvalidInput, ValueError, RecursionError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
