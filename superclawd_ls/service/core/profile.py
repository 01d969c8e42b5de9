"""An open profile: its store, and what this process has worked out from it."""

import threading
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, TypeVar

from superclawd_ls.store.profile import Store

T = TypeVar("T")

_REMEMBERED = 256


class Profile:
    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder
        self.store = Store(folder)
        self._kept: dict[Hashable, Any] = {}
        self._keeping = threading.RLock()
        self._answers: tuple[int, dict[Hashable, Any]] = (-1, {})

    def kept(self, name: Hashable, create: Callable[[], T]) -> T:
        """An object that lives for as long as the profile is open."""
        with self._keeping:
            if name not in self._kept:
                self._kept[name] = create()
            kept: T = self._kept[name]
        return kept

    def until_changed(self, question: Hashable, work_out: Callable[[], T]) -> T:
        """An answer that is reused until a memory changes. Use and decay are no changes."""
        change = self.store.memories.latest_change()
        answered_at, answers = self._answers
        if answered_at != change or len(answers) > _REMEMBERED:
            answers = {}
            self._answers = (change, answers)
        if question not in answers:
            answers[question] = work_out()
        answer: T = answers[question]
        return answer
