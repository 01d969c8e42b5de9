"""The lock that keeps two syncs, backups or graph builds apart."""

import math

import apsw
import pytest

from superclawd_ls.model.errors import StoreBusy
from superclawd_ls.store.database import file_lock


def test_a_lock_has_one_holder_at_a_time(tmp_path):
    lock = tmp_path / "sync.lock"
    with file_lock(lock, math.inf), pytest.raises(StoreBusy, match="locked by another"):
        file_lock(lock, 0).__enter__()
    with file_lock(lock, 0):
        assert lock.exists()


def test_a_lock_file_that_was_a_sqlite_database_is_no_write_error(tmp_path):
    lock = tmp_path / "sync.lock"
    earlier = apsw.Connection(str(lock))
    earlier.execute("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE").fetchall()
    earlier.close()
    with file_lock(lock, 0), pytest.raises(StoreBusy):
        file_lock(lock, 0).__enter__()


def test_a_locks_folder_is_made_private(tmp_path):
    with file_lock(tmp_path / "locks" / "rules.lock"):
        assert (tmp_path / "locks").stat().st_mode & 0o777 == 0o700
