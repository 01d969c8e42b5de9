"""The repositories that this user has opened.

It stands apart from the profiles because a repository's identity decides which profile to open.
"""

import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec

from superclawd_ls.model.scope import REMOTE, Remotes, Repository, Workspace
from superclawd_ls.store.backups import BackedUpDatabase
from superclawd_ls.store.database import as_json

FILE_NAME = "repositories.db"


# Why a folder is in its repository: by its remotes, by a person's word, or by 0.1.0's rule, for
# which the same first commit was enough.
FolderBasis = Literal["found", "chosen", "inherited"]


class KnownFolder(NamedTuple):
    """A clone, with all its worktrees, or a plain folder."""

    key: str
    path: Path
    stamp: str
    repository: str
    id: str  # kept when the folder moves or changes repository
    remotes: Remotes | None = None  # None until this release has read them
    basis: FolderBasis = "found"
    parted_from: str | None = None  # the repository that it left

    @property
    def origin(self) -> str | None:
        return self.remotes.origin if self.remotes else None


class Registry(BackedUpDatabase):
    def __init__(self, home: Path) -> None:
        super().__init__(home / FILE_NAME, "registry")

    def change(self) -> int:
        """Return a checksum of the rows, except folder stamps, which change with git's settings."""
        rows = self.rows(
            """SELECT * FROM repositories ORDER BY id;
            SELECT * FROM marks ORDER BY mark, repository;
            SELECT key, repository, id, basis FROM folders ORDER BY key"""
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
        sql = "SELECT mark FROM marks WHERE repository = ? ORDER BY mark"
        return Repository(
            id=repository_id,
            name=name,
            workspace=Workspace(workspace_id, workspace_name) if workspace_id else None,
            fingerprints=tuple(self.column(sql, [repository_id])),
        )

    def with_fingerprint(self, *fingerprints: str | None) -> list[Repository]:
        """Return the repositories that have one of these fingerprints, the oldest first."""
        ids = self.column(
            """SELECT id FROM repositories WHERE id IN (SELECT repository FROM marks
                WHERE mark IN (SELECT value FROM json_each(?))) ORDER BY rowid""",
            [as_json(fingerprints)],
        )
        return list(filter(None, map(self.repository, ids)))

    def add(self, repository_id: str, name: str, fingerprints: Iterable[str]) -> None:
        """Register a repository. An existing name is kept, as is an origin's existing owner."""
        self.rows(
            "INSERT OR IGNORE INTO repositories (id, name) VALUES (?, ?)", [repository_id, name]
        )
        self.run_many(
            """INSERT OR IGNORE INTO marks SELECT ?1, ?2
            WHERE NOT (?3 AND EXISTS (SELECT 1 FROM marks WHERE mark = ?1))""",
            [(each, repository_id, each.startswith(REMOTE)) for each in fingerprints],
        )

    def remove_fingerprints(self, repository_id: str, fingerprints: Iterable[str]) -> None:
        self.run_many(
            "DELETE FROM marks WHERE mark = ? AND repository = ?",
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
            UPDATE OR REPLACE marks SET repository = :new WHERE repository = :old;
            UPDATE folders SET repository = :new WHERE repository = :old;
            UPDATE folders SET parted_from = :new WHERE parted_from = :old;
            UPDATE folders SET parted_from = NULL WHERE parted_from = repository""",
            {"old": old_id, "new": new_id},
        )

    def merged_into(self, repository_id: str) -> list[str]:
        return self.column("SELECT id FROM repositories WHERE merged_into = ?", [repository_id])

    def is_unread(self, repository_id: str) -> bool:
        """Return whether 0.1.0 registered it, and none of its folders has been read since."""
        sql = """SELECT inherited AND NOT EXISTS (SELECT 1 FROM folders
            WHERE repository = ?1 AND remotes NOT NULL) FROM repositories WHERE id = ?1"""
        return bool(self.value(sql, [repository_id]))

    def successor(self, repository_id: str) -> str:
        """Return the id of the repository that this one was merged into, or else its own."""
        sql = "SELECT merged_into FROM repositories WHERE id = ?"
        return self.value(sql, [repository_id]) or repository_id

    def folder(self, keys: Iterable[str]) -> KnownFolder | None:
        """Return the known folder for the first of these keys that has one."""
        for key in keys:
            if found := self._folders("WHERE key = ?", key):
                return found[0]
        return None

    def folders(self) -> list[KnownFolder]:
        return self._folders("")

    def folders_of(self, repository_id: str) -> list[KnownFolder]:
        return self._folders("WHERE repository = ?", repository_id)

    def folders_under(self, root: Path) -> list[KnownFolder]:
        return self._folders(
            "WHERE substr(path, 1, length(?1)) = ?1", os.fsencode(f"{root}{os.sep}")
        )

    def parted_folders(self, repository_id: str) -> list[KnownFolder]:
        """Return the folders that left this repository, or left another for it."""
        where = "WHERE parted_from NOT NULL AND ? IN (parted_from, repository)"
        return self._folders(where, repository_id)

    def put_folder(self, folder: KnownFolder) -> None:
        row = folder._asdict() | {
            "path": os.fsencode(folder.path),
            "remotes": None if folder.remotes is None else as_json(folder.remotes),
        }
        self.rows(
            f"""DELETE FROM folders WHERE id = :id;
            INSERT OR REPLACE INTO folders ({", ".join(row)}) VALUES (:{", :".join(row)})""",
            row,
        )

    def _folders(self, where: str, *bindings: str | bytes) -> list[KnownFolder]:
        rows = self.rows(f"SELECT {', '.join(KnownFolder._fields)} FROM folders {where}", bindings)
        return [_known_folder(dict(zip(KnownFolder._fields, row, strict=True))) for row in rows]


def _known_folder(row: dict[str, Any]) -> KnownFolder:
    row["path"] = Path(os.fsdecode(row["path"]))
    row["remotes"] = row["remotes"] and msgspec.json.decode(row["remotes"], type=Remotes)
    return KnownFolder(**row)
