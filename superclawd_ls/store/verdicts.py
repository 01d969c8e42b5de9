"""What sharing asks a person to decide: an assistant's captures, and conflicting edits."""

from collections.abc import Sequence

import msgspec

from superclawd_ls.model.sharing import Rival, Verdict
from superclawd_ls.store.database import Database, as_json

_RIVALS = msgspec.json.Decoder(tuple[Rival, ...])


class Verdicts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def of(self, key: int) -> Verdict | None:
        verdict: Verdict | None = self._database.value(
            "SELECT verdict FROM verdicts WHERE memory = ?", [key]
        )
        return verdict

    def declined(self) -> set[int]:
        return set(self._database.column("SELECT memory FROM verdicts WHERE verdict = 'declined'"))

    def was_withheld(self, forgotten_id: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM withheld WHERE id = ?", [forgotten_id]))

    def put(self, key: int, verdict: Verdict) -> None:
        self._database.rows("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", [key, verdict])


class Conflicts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keys(self) -> tuple[int, ...]:
        return tuple(self._database.column("SELECT memory FROM conflicts"))

    def of(self, key: int) -> tuple[Rival, ...]:
        rivals = self._database.value("SELECT rivals FROM conflicts WHERE memory = ?", [key])
        return _RIVALS.decode(rivals) if rivals else ()

    def put(self, key: int, rivals: Sequence[Rival]) -> None:
        self._database.rows("DELETE FROM conflicts WHERE memory = ?", [key])
        if rivals:
            self._database.rows("INSERT INTO conflicts VALUES (?, ?)", [key, as_json(rivals)])
