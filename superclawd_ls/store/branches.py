"""What differs between checkouts: the rules that their files lack, and the corrections' code."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from superclawd_ls.model.branches import NOT_IN_FILE, NOT_MERGED, LocalState
from superclawd_ls.store.database import Table, as_json

_HERE = "IN (SELECT value FROM json_each(:checkouts))"
_UNSETTLED = """memories.correction != 'null' AND memories.state != 'retired'
    AND iif(json_valid(memories.correction), memories.correction ->> 'settled' IS NULL, 0)"""
# A memory that a person saved, locked or reworded no longer follows its file.
_ABSENT_RULES = f"""
    SELECT absent.memory, name FROM absent_rules AS absent
    CROSS JOIN memories ON memories.key = absent.memory
    CROSS JOIN rules ON rules.file = absent.file AND rules.digest = memories.digest
    CROSS JOIN rule_files ON rule_files.key = absent.file
    WHERE checkout {_HERE} AND state = 'active' AND owned AND present AND NOT locked
        AND NOT EXISTS (SELECT 1 FROM rules AS other WHERE other.memory = absent.memory
            AND other.present
            AND (absent.checkout, other.memory, other.file) NOT IN absent_rules)"""
_CORRECTIONS = f"""
    SELECT memories.key, memories.id, memories.state = 'active', old.key,
        memories.correction ->> 'by' IS 'retire', memories.retired_reason,
        EXISTS (SELECT 1 FROM branch_findings
            WHERE memory = memories.key AND checkout {_HERE} AND has_code)
    FROM memories INDEXED BY memories_with_corrections
    CROSS JOIN json_each(memories.correction, '$.of') AS corrected
    LEFT JOIN memories AS old ON old.id = corrected.value AND old.state = 'active'
        AND NOT (old.key IN (SELECT memory FROM held_changes)
            AND memories.key IN unapproved_arrivals)
        AND old.key != memories.key AND (memories.tier = 'private' OR old.tier = memories.tier
            AND coalesce(old.workspace, old.repo) = coalesce(memories.workspace, memories.repo))
    WHERE {_UNSETTLED} ORDER BY memories.key"""
_RETIRED_ON_BRANCH = "only where this branch's code is, until it is merged"


class BranchFinding(NamedTuple):
    """Whether a checkout has a correction's code, and the files on which that depends."""

    has_code: bool
    watched: list[str]
    stamp: str


class BranchTable(Table):
    def local_states(self, checkouts: Iterable[str]) -> dict[int, LocalState]:
        """Return, by key, the active memories that are not active in these checkouts."""
        bindings = {"checkouts": as_json(list(checkouts))}
        states: dict[int, LocalState] = {}
        corrections = self._database.rows(_CORRECTIONS, bindings)
        for key, its_id, is_active, old, retires, reason, has_code in corrections:
            if retires:
                if is_active and has_code:
                    states[key] = LocalState("retired", reason or _RETIRED_ON_BRANCH)
            elif has_code and old:
                states.setdefault(old, LocalState("superseded", superseded_by=its_id))
            elif is_active and not has_code:
                states[key] = LocalState("retired", NOT_MERGED)
        for key, name in self._database.rows(_ABSENT_RULES, bindings):
            states[key] = LocalState("retired", NOT_IN_FILE + name)
        return states

    def absent_rules(self, file: int) -> defaultdict[str, set[int]]:
        """Return, by checkout, the keys of the memories that its copy of the file lacks."""
        absent = defaultdict[str, set[int]](set)
        sql = "SELECT checkout, memory FROM absent_rules WHERE file = ?"
        for checkout, memory in self._database.rows(sql, [file]):
            absent[checkout].add(memory)
        return absent

    def set_absent(self, file: int, checkout: str, memories: Iterable[int]) -> None:
        """Make these the only memories that a checkout's copy of the file lacks."""
        sql = "DELETE FROM absent_rules WHERE file = ? AND checkout = ?"
        self._database.rows(sql, [file, checkout])
        self.add_absent(file, checkout, memories)

    def add_absent(self, file: int, checkout: str, memories: Iterable[int]) -> None:
        self._database.rows(
            """INSERT OR IGNORE INTO absent_rules SELECT ?, key, ? FROM memories
            WHERE key IN (SELECT value FROM json_each(?))""",
            [checkout, file, as_json(list(memories))],
        )
        self._count_change()

    def clear_absent(self, checkout: str, memory: int) -> None:
        sql = "DELETE FROM absent_rules WHERE checkout = ? AND memory = ? RETURNING 1"
        if self._database.rows(sql, [checkout, memory]):
            self._count_change()

    def shifted_rules(self, file: int, checkout: str) -> dict[int, int]:
        """Return, by memory key, the lines on which a checkout differs from the stored rules."""
        sql = "SELECT memory, line FROM shifted_rules WHERE file = ? AND checkout = ?"
        return dict(self._database.rows(sql, [file, checkout]))

    def add_shifted(self, file: int, checkout: str, lines: Mapping[int, int]) -> None:
        """Record rules' lines by memory key. One that is recorded already stays."""
        self._database.rows(
            """INSERT OR IGNORE INTO shifted_rules SELECT memories.key, ?, ?, value ->> 1
            FROM json_each(?) CROSS JOIN memories ON memories.key = value ->> 0""",
            [file, checkout, as_json(list(lines.items()))],
        )

    def clear_shifted(self, file: int, checkout: str) -> None:
        sql = "DELETE FROM shifted_rules WHERE file = ? AND checkout = ?"
        self._database.rows(sql, [file, checkout])

    def shifted_sources(self, keys: Iterable[int], checkout: str) -> dict[int, str]:
        """Return the `source` in this checkout of those memories for which it is another."""
        rows = self._database.rows(
            """SELECT memory, name || ':' || line FROM shifted_rules
            CROSS JOIN rule_files ON rule_files.key = file
            CROSS JOIN memories ON memories.key = memory
            WHERE memory IN (SELECT value FROM json_each(?)) AND checkout = ?
                AND rtrim(source, '0123456789') = name || ':'""",
            [as_json(list(keys)), checkout],
        )
        return dict(rows)

    def unsettled(self, corrected_id: str) -> list[int]:
        """Return the keys of the corrections of a memory that wait for a merge."""
        return self._database.column(
            f"""SELECT key FROM memories WHERE {_UNSETTLED}
                AND ? IN (SELECT value FROM json_each(correction, '$.of'))""",
            [corrected_id],
        )

    def findings(self, repo: str, checkout: str) -> dict[int, BranchFinding | None]:
        """Return a repository's unsettled corrections. None if there is no current finding."""
        rows = self._database.rows(
            f"""SELECT key, has_code, watched, stamp
            FROM memories INDEXED BY memories_with_corrections LEFT JOIN branch_findings AS found
                ON memory = key AND checkout = ? AND found.change = memories.change
            WHERE {_UNSETTLED} AND repo = ? ORDER BY key""",
            [checkout, repo],
        )
        return {
            key: watched and BranchFinding(bool(has_code), json.loads(watched), stamp)
            for key, has_code, watched, stamp in rows
        }

    def put_finding(self, memory: int, checkout: str, finding: BranchFinding) -> None:
        sql = "SELECT has_code FROM branch_findings WHERE memory = ? AND checkout = ?"
        if bool(self._database.value(sql, [memory, checkout])) != finding.has_code:
            self._count_change()
        self._database.rows(
            """INSERT OR REPLACE INTO branch_findings
            SELECT key, ?, ?, change, ?, ? FROM memories WHERE key = ?""",
            [checkout, finding.has_code, json.dumps(finding.watched), finding.stamp, memory],
        )
