"""Stable names for what differs between runs: ids, paths, dates and commits."""

import re
import subprocess
import time
from contextlib import closing, suppress
from datetime import UTC, date, datetime

import apsw

from support.scenario.archive import ScenarioError

_ID = re.compile(r"\b[0-9a-z]{12}\b")
_LABEL = re.compile(r"(?<![\w.])@([\w-]+)(?:\[:(\d+)\])?")
_DATE = re.compile(r"\b(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|\+00:00)?)?")
_HASH = re.compile(r"\b[0-9a-f]{7,40}\b")
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_NEAR_DAYS = 1000  # a date further from today is one that the scenario spelt out


class Labels:
    def __init__(self, root):
        self._root = root
        self._ids = {}
        self._unnamed = self._guards = 0
        self._started = time.time()

    def name(self, label, memory_id):
        self._ids = {label: memory_id} | self._ids | {label: memory_id}  # first, so that it prints

    def name_new(self, text, labels):
        """Label the memories that `text` is the first to show: with `labels`, then by number."""
        unknown = [word for word in _ID.findall(text) if word not in self._ids.values()]
        new = [word for word in dict.fromkeys(unknown) if self._is_in("memories", word)]
        for word in dict.fromkeys(unknown):
            if word not in new and self._is_in("guards", word):
                self._guards += 1
                self.name(f"guard{self._guards}", word)
        if len(new) < len(labels):
            raise ScenarioError(f"no new memory to call @{labels[len(new)]} in:\n{text}")
        for position, memory_id in enumerate(new):
            self._unnamed += position >= len(labels)
            self.name(labels[position] if position < len(labels) else str(self._unnamed), memory_id)

    def expand(self, text):
        def id_of(found):
            memory_id = self._ids.get(found[1])
            return memory_id[: int(found[2] or len(memory_id))] if memory_id else found[0]

        return _LABEL.sub(id_of, text).replace("<tmp>", str(self._root))

    def stabilise(self, text, folder):
        for label, memory_id in self._ids.items():
            text = text.replace(memory_id, f"@{label}")
        text = text.replace(str(self._root), "<tmp>")
        text = _DATE.sub(self._day, text)
        text = _HASH.sub(
            lambda found: "<commit>" if _is_commit(found[0], folder) else found[0], text
        )
        text = _UNSEEN.sub(lambda found: f"<U+{ord(found[0]):04X}>", text)
        return "\n".join(line.rstrip() for line in text.split("\n")).strip("\n")

    def _day(self, found):
        today = datetime.fromtimestamp(self._started, UTC).date()
        days = (date.fromisoformat(found[1]) - today).days
        return f"<day {days}>" if abs(days) < _NEAR_DAYS else found[0]

    def _is_in(self, table, word):
        for store in self._root.glob("home/*/*/profiles/*/memories.db"):
            with (
                suppress(apsw.Error),  # a scenario may have damaged it
                closing(apsw.Connection(str(store), flags=apsw.SQLITE_OPEN_READONLY)) as reader,
            ):
                reader.set_busy_timeout(5000)
                if reader.execute(f"SELECT 1 FROM {table} WHERE id = ?", [word]).fetchall():
                    return True
        return False


def _is_commit(word, folder):
    asking = ["git", "-C", folder, "cat-file", "-e", f"{word}^{{commit}}"]
    return len(word) == 40 or subprocess.run(asking, capture_output=True).returncode == 0
