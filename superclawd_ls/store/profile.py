"""A profile's store."""

from pathlib import Path

import apsw

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.record import Record
from superclawd_ls.store.backups import BackedUpDatabase
from superclawd_ls.store.branches import BranchTable
from superclawd_ls.store.change_log import LogTable, Overrules
from superclawd_ls.store.channels import Channels
from superclawd_ls.store.database import NeedsRestoring, as_json
from superclawd_ls.store.doubts import Doubts
from superclawd_ls.store.guards import GuardTable
from superclawd_ls.store.high_water_mark import HighWaterMark
from superclawd_ls.store.keywords import Keywords
from superclawd_ls.store.leads import ClosedLeads, ListedLeads
from superclawd_ls.store.memories import FormerIds, HistoryTable, MemoryTable, SavedIn
from superclawd_ls.store.policy import PolicyTable
from superclawd_ls.store.reviews import Conflicts, Verdicts
from superclawd_ls.store.rules import Rules
from superclawd_ls.store.salvage import has_garbled_rows
from superclawd_ls.store.sittings import Sittings
from superclawd_ls.store.triggers import TriggerTable
from superclawd_ls.store.vectors import Vectors
from superclawd_ls.store.waypoints import WaypointTable
from superclawd_ls.system.logs import best_effort

FILE_NAME = "memories.db"

# The backup also records them as forgotten, so that a sync after a restore sends tombstones.
_FORGET = """
    UPDATE changes SET latest = latest + 1;
    INSERT OR IGNORE INTO forgotten SELECT key, id, latest FROM memories, changes
        WHERE key IN (SELECT value FROM json_each(:keys));
    DELETE FROM memories WHERE key IN (SELECT value FROM json_each(:keys))"""

_REMOVE_OUTDATED = """
    DELETE FROM memories WHERE key = :key AND EXISTS (SELECT 1 FROM history
        WHERE memory = :key AND event ->> 'text' NOT IN (SELECT value FROM json_each(:texts)))
    RETURNING key"""


class Store(BackedUpDatabase):
    def __init__(self, folder: Path) -> None:
        path = folder / FILE_NAME
        self.high_water_mark = HighWaterMark(path)
        # Read first, as others may be writing.
        reached = self.high_water_mark.read() if path.exists() else 0
        self.memories = MemoryTable(self)
        super().__init__(path, "profile")
        self.history = HistoryTable(self)
        self.log = LogTable(self)
        self.overrules = Overrules(self)
        self.policy = PolicyTable(self)
        self.guards = GuardTable(self)
        self.keywords = Keywords(self)
        self.triggers = TriggerTable(self)
        self.vectors = Vectors(self)
        self.branches = BranchTable(self)
        self.channels = Channels(self)
        self.closed_leads = ClosedLeads(self)
        self.listed_leads = ListedLeads(self)
        self.conflicts = Conflicts(self)
        self.former_ids = FormerIds(self)
        self.rules = Rules(self)
        self.doubts = Doubts(self)
        self.waypoints = WaypointTable(self)
        self.saved_in = SavedIn(self)
        self.sittings = Sittings(self)
        self.verdicts = Verdicts(self)
        if reached and reached > (change := self.change()):
            self._record_loss(reached, change)

    def change(self) -> int:
        return self.memories.latest_change()

    def notify_servers(self) -> None:
        """Advance the change counter, so that running servers refresh."""
        self.rows("UPDATE changes SET latest = latest + 1")

    def back_up(self) -> None:
        if has_garbled_rows(self):  # SQLite's integrity check would let them into the backup
            raise NeedsRestoring(self.path)
        super().back_up()

    def scrub(self, *, keep_set_aside: bool = False) -> bool:
        """Remove erased text from the store's files and from every backup.

        A damaged store that was set aside cannot be edited, so it is deleted unless
        `keep_set_aside`.
        """
        in_backups = self._erase_from_backups(keep_set_aside)
        return super().scrub() and in_backups

    def renew_backups_of(self, record: Record) -> bool:
        """Take a memory out of the backups that have a text which it has lost, and back up afresh.

        Return False if the backups cannot be written.
        """
        texts = as_json([event.text for event in self.history.of(record.key) if event.text])
        outdated = []

        def remove_from(copy: apsw.Connection) -> bool:
            removed = copy.execute(_REMOVE_OUTDATED, {"key": record.key, "texts": texts}).fetchall()
            outdated.extend(removed)
            return bool(removed)

        with best_effort("erase earlier texts from the backups", StoreError):
            with self.backups.lock():
                self.backups.erase(remove_from)
                if outdated:
                    self.back_up()
            return True
        return False

    def _after_commit(self) -> None:
        with best_effort("read the store's change count", StoreError):
            self.high_water_mark.write(self.change())

    def _record_loss(self, reached: int, change: int) -> None:
        self.high_water_mark.record_loss(reached - change)
        self.high_water_mark.write(change)
        with best_effort("keep a backup that is ahead", StoreError), self.backups.lock():
            self.backups.keep_if_ahead(change)

    def _erase_from_backups(self, keep_set_aside: bool) -> bool:
        """Erase forgotten memories from the backups. Return False if they cannot be written."""
        # By key, as a sync may have changed a memory's id since.
        keys = {"keys": as_json(self.column("SELECT key FROM forgotten"))}

        def forget_in(copy: apsw.Connection) -> bool:
            held = "SELECT 1 FROM memories WHERE key IN (SELECT value FROM json_each(:keys))"
            if holds_any := bool(copy.execute(held, keys).fetchall()):
                copy.execute(_FORGET, keys)
            return holds_any

        with best_effort("erase forgotten memories from the backups", StoreError):
            with self.backups.lock():
                if not keep_set_aside:
                    self.backups.drop_set_aside()
                self.backups.erase(forget_in)
            return True
        return False
