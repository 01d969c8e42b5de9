"""Telling the user, once in a conversation, that hooks cannot use the store."""

import time
import zlib
from pathlib import Path

from superclawd_ls.model.decay import DAY
from superclawd_ls.system import folders
from superclawd_ls.system.logs import best_effort

ALERT = "superclawd gives no memories, and its guards stop nothing, until this is mended: {}"

_KEPT_SECONDS = 7 * DAY


def is_first_alert(home: Path, conversation: str) -> bool:
    """Record an alert, and return whether it is the conversation's first.

    The record is an empty file, as no database can be relied on.
    """
    folder = home / "alerts"
    with best_effort("record an alert", OSError):
        folders.make_private(folder)
        try:
            name = f"{zlib.crc32(conversation.encode(errors='replace')):x}"
            (folder / name).touch(0o600, exist_ok=False)
        except FileExistsError:
            return False
        for file in folder.iterdir():
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()
    return True
