"""The repositories that this user has opened.

It stands apart from the profiles because a repository's identity decides which profile to open.
"""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.scope import Repository, Workspace
from superclawd_ls.store.backups import BackedUpDatabase

FILE_NAME = "repositories.db"


class KnownFolder(NamedTuple):
    key: str
    path: Path
    stamp: str
    repository: str


class Registry(BackedUpDatabase):
    def __init__(self, home: Path) -> None:
        super().__init__(home / FILE_NAME, "registry")

    def change(self) -> int:
        """Return a checksum of the rows, except folder stamps, which change with git's settings."""
        rows = self.rows(
            """SELECT * FROM repositories ORDER BY id; SELECT * FROM marks ORDER BY mark;
            SELECT key, repository FROM folders ORDER BY key"""
        )
        return zlib.crc32(ascii(rows).encode())

    def repository(self, repository_id: str) -> Repository | None:
        rows = self.rows(
            "SELECT name, workspace_id, workspace_name FROM repositories WHERE id = ?",
            [repository_id],
        )
        if not rows:
            return None
        name, workspace_id, workspace_name = rows[0]
        fingerprints = self.column(
            "SELECT mark FROM marks WHERE repository = ? ORDER BY mark", [repository_id]
        )
        return Repository(
            id=repository_id,
            name=name,
            workspace=Workspace(workspace_id, workspace_name) if workspace_id else None,
            fingerprints=tuple(fingerprints),
        )

    def id_by_fingerprint(self, fingerprint: str | None) -> str | None:
        """Return the id of the repository with this fingerprint."""
        found: str | None = self.value("SELECT repository FROM marks WHERE mark = ?", [fingerprint])
        return found

    def add(self, repository_id: str, name: str, fingerprints: Iterable[str]) -> None:
        """Register a repository. An existing name is kept, as is a fingerprint's existing owner."""
        self.rows(
            "INSERT OR IGNORE INTO repositories (id, name) VALUES (?, ?)", [repository_id, name]
        )
        self.run_many(
            "INSERT OR IGNORE INTO marks VALUES (?, ?)",
            [(each, repository_id) for each in fingerprints],
        )

    def set_workspace(self, repository_id: str, workspace: Workspace | None) -> None:
        self.rows(
            "UPDATE repositories SET workspace_id = ?, workspace_name = ? WHERE id = ?",
            [workspace and workspace.id, workspace and workspace.name, repository_id],
        )

    def has_members(self, workspace_id: str) -> bool:
        return bool(self.rows("SELECT 1 FROM repositories WHERE workspace_id = ?", [workspace_id]))

    def merge(self, old_id: str, new_id: str) -> None:
        self.rows(
            """UPDATE repositories SET merged_into = :new WHERE :old IN (id, merged_into);
            UPDATE marks SET repository = :new WHERE repository = :old;
            UPDATE folders SET repository = :new WHERE repository = :old""",
            {"old": old_id, "new": new_id},
        )

    def merged_into(self, repository_id: str) -> list[str]:
        return self.column("SELECT id FROM repositories WHERE merged_into = ?", [repository_id])

    def folder(self, keys: Iterable[str]) -> KnownFolder | None:
        """Return the known folder for the first of these keys that has one."""
        for key in keys:
            if found := self._folders("WHERE key = ?", key):
                return found[0]
        return None

    def folders(self) -> list[KnownFolder]:
        return self._folders("")

    def put_folder(self, folder: KnownFolder, replacing: KnownFolder | None) -> None:
        if replacing is not None:
            self.rows("DELETE FROM folders WHERE key = ?", [replacing.key])
        self.rows(
            "INSERT OR REPLACE INTO folders VALUES (?, ?, ?, ?)",
            [folder.key, os.fsencode(folder.path), folder.stamp, folder.repository],
        )

    def _folders(self, where: str, *bindings: str) -> list[KnownFolder]:
        rows = self.rows(f"SELECT key, path, stamp, repository FROM folders {where}", bindings)
        return [KnownFolder(key, Path(os.fsdecode(path)), *rest) for key, path, *rest in rows]
