"""The imported lessons that are never synced."""

import re
from typing import Literal

from superclawd_ls.model.record import Record
from superclawd_ls.store.profile import Store
from superclawd_ls.store.rules import Rules
from superclawd_ls.store.verdicts import Conflicts

Reason = Literal["tracked file", "untracked code"]

# Fenced, indented or in HTML. A deeply indented paragraph matches too, which is the safe mistake.
_CODE_BLOCK = re.compile(r"```|~~~|\n\n(?: {4}|\t)|<pre\b")


class LeftOut:
    """Every clone has a tracked file already, and no code may leave one that is not tracked."""

    def __init__(self, store: Store) -> None:
        self._conflicts = Conflicts(store)
        self._tracked = Rules(store).from_tracked_files()
        self._untracked = Rules(store).from_untracked_files()

    def reason(self, record: Record) -> Reason | None:
        if record.key in self._tracked:
            return "tracked file"
        if record.key in self._untracked:
            texts = [record.text, *(rival.text for rival in self._conflicts.of(record.key))]
            if any(map(_CODE_BLOCK.search, texts)):
                return "untracked code"
        return None
