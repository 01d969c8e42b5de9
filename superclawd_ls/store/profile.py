"""A profile's store."""

from pathlib import Path

from superclawd_ls.store.database import Database
from superclawd_ls.store.history import History
from superclawd_ls.store.keywords import Keywords
from superclawd_ls.store.memories import Memories
from superclawd_ls.store.vectors import Vectors


class Store(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder / "memories.db", "profile")
        self.memories = Memories(self)
        self.history = History(self)
        self.keywords = Keywords(self)
        self.vectors = Vectors(self)
