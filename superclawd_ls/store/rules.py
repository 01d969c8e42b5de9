"""The imported Markdown files, and which memory each of their lessons became."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from superclawd_ls.model.rules import EDITION, DeliveryMode, FollowedFile, Rule
from superclawd_ls.store.database import Table, as_json

_FOLLOWED = msgspec.json.Decoder(FollowedFile)
_RULE = msgspec.json.Decoder(Rule)
_JOINED = "rules JOIN rule_files ON rule_files.key = rules.file"


class Rules(Table):
    def files(self, repos: Iterable[str]) -> list[FollowedFile]:
        rows = self._database.rows(
            """SELECT key, followed FROM rule_files
            WHERE repo IN (SELECT value FROM json_each(?)) ORDER BY key""",
            [as_json(list(repos))],
        )
        return [replace(_FOLLOWED.decode(followed), key=key) for key, followed in rows]

    def file(self, key: int) -> FollowedFile:
        followed = self._database.value("SELECT followed FROM rule_files WHERE key = ?", [key])
        return replace(_FOLLOWED.decode(followed), key=key)

    def put_file(self, file: FollowedFile) -> FollowedFile:
        key = self._database.value(
            """INSERT INTO rule_files (repo, name, tracked, followed) VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET tracked = excluded.tracked, followed = excluded.followed
            RETURNING key""",
            [file.repo, file.name, file.tracked, as_json(file)],
        )
        return replace(file, key=key)

    def move_files(self, memories: Iterable[int], repo: str) -> list[int]:
        """Give the files that these memories came from to `repo`, and return all their memories.

        A file stays where it is if `repo` already follows one of that name.
        """
        files = self._database.column(
            """UPDATE OR IGNORE rule_files
            SET repo = ?1, followed = json_set(followed, '$.repo', ?1)
            WHERE repo != '' AND key IN (SELECT file FROM rules
                WHERE owned AND memory IN (SELECT value FROM json_each(?2))) RETURNING key""",
            [repo, as_json(list(memories))],
        )
        return self._database.column(
            """SELECT memory FROM rules JOIN memories ON key = memory
            WHERE owned AND repo NOT NULL AND file IN (SELECT value FROM json_each(?))""",
            [as_json(files)],
        )

    def delete_file(self, file: FollowedFile) -> None:
        self._database.rows("DELETE FROM rule_files WHERE key = ?", [file.key])

    def of_file(self, file: FollowedFile) -> list[Rule]:
        rows = self._database.rows("SELECT memory, rule FROM rules WHERE file = ?", [file.key])
        return [replace(_RULE.decode(rule), memory=memory) for memory, rule in rows]

    def of_earlier_editions(self, file: FollowedFile) -> list[Rule]:
        rows = self._database.rows(
            """SELECT memory, rule FROM rules
            WHERE file = ? AND present AND coalesce(rule ->> 'edition', 0) < ?""",
            [file.key, EDITION],
        )
        return [replace(_RULE.decode(rule), memory=memory) for memory, rule in rows]

    def delivered_only(
        self, ways: Iterable[DeliveryMode], keys: Iterable[int] | None = None
    ) -> set[int]:
        """Return the keys of the memories, of all or of `keys`, that no file delivers otherwise."""
        among = "NOT NULL" if keys is None else "IN (SELECT value FROM json_each(:keys))"
        return set(
            self._database.column(
                f"""SELECT memory FROM rules WHERE memory {among} AND present GROUP BY memory
                HAVING min(owned AND coalesce(rule ->> 'delivery', '')
                    IN (SELECT value FROM json_each(:ways)))""",
                {"ways": as_json(list(ways)), "keys": as_json(list(keys or ()))},
            )
        )

    def of_memory(self, key: int) -> list[tuple[int, Rule]]:
        """Return the rules behind a memory, each with the key of its file."""
        rows = self._database.rows("SELECT file, rule FROM rules WHERE memory = ?", [key])
        return [(file, _RULE.decode(rule)) for file, rule in rows]

    def source_lines(self, keys: Iterable[int]) -> dict[int, tuple[int, int]]:
        """Return, by memory key, the line that it was imported from and that file's key."""
        rows = self._database.rows(
            """SELECT memory, rule ->> 'line', file FROM rules
            WHERE memory IN (SELECT value FROM json_each(?))
                AND rule ->> 'is_source' AND rule ->> 'line' ORDER BY present""",
            [as_json(list(keys))],
        )
        return {memory: (line, file) for memory, line, file in rows}

    def put(self, file: FollowedFile, rule: Rule) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?, ?, ?)",
            [file.key, rule.digest, rule.memory, rule.owned, rule.present, as_json(rule)],
        )

    def renumber(self, file: FollowedFile, moved: Iterable[tuple[str, int, str | None]]) -> None:
        """Give rules, by digest, a new line, and the memories that follow them a new source."""
        bindings = {"file": file.key, "moved": as_json(list(moved))}
        moves = """WITH moves AS MATERIALIZED (
            SELECT value ->> 0 AS digest, value ->> 1 AS line, value ->> 2 AS source
            FROM json_each(:moved))"""
        self._database.rows(
            f"""{moves} UPDATE rules SET rule = json_set(rule, '$.line', moves.line) FROM moves
            WHERE rules.rowid = (
                SELECT rowid FROM rules WHERE file = :file AND digest = moves.digest)""",
            bindings,
        )
        self._database.rows(
            f"""{moves} UPDATE memories SET source = moves.source
            FROM moves CROSS JOIN rules ON file = :file AND rules.digest = moves.digest
            WHERE memories.key = memory AND memories.digest = moves.digest
                AND owned AND rule ->> 'is_source' AND NOT locked""",
            bindings,
        )

    def disown(self, key: int) -> None:
        """Record that a memory was also saved by hand, so that no file may change or end it."""
        self._database.rows(
            """UPDATE rules SET owned = 0, rule = json_set(rule, '$.owned', json('false'))
            WHERE memory = ?""",
            [key],
        )

    def put_if_new(self, file: FollowedFile, rule: Rule) -> None:
        """Store the rule, unless the file already has it with a memory."""
        sql = "SELECT 1 FROM rules WHERE file = ? AND digest = ? AND memory NOT NULL"
        if not self._database.rows(sql, [file.key, rule.digest]):
            self.put(file, rule)

    def delete(self, file: FollowedFile, rule: Rule) -> None:
        self._database.rows(
            "DELETE FROM rules WHERE file = ? AND digest = ?", [file.key, rule.digest]
        )

    def from_tracked_files(self) -> set[int]:
        """Return the keys of the memories that came from a file which git tracks."""
        return set(
            self._database.column(
                f"SELECT memory FROM {_JOINED} WHERE tracked AND owned AND memory IS NOT NULL"
            )
        )

    def from_untracked_files(self) -> set[int]:
        """Return the keys of the memories that came from an untracked file in a repository."""
        return set(
            self._database.column(
                f"""SELECT memory FROM {_JOINED} WHERE NOT tracked AND owned AND memory IS NOT NULL
                    AND name NOT LIKE '/%' AND name NOT LIKE '_:/%'"""
            )
        )

    def verbatim_memories(self, repos: Iterable[str]) -> list[tuple[str, int]]:
        """Return (file name, memory key) wherever a file still has a memory's exact text."""
        return self._database.rows(
            f"""SELECT name, memory FROM {_JOINED} JOIN memories ON memories.key = memory
            WHERE present AND rules.digest = memories.digest
                AND rule_files.repo IN (SELECT value FROM json_each(?))""",
            [as_json(list(repos))],
        )
