"""What the store's owner has reviewed or must decide: new memories, approvals and conflicts."""

from collections.abc import Iterable, Sequence

import msgspec

from superclawd_ls.model.scope import Scope
from superclawd_ls.model.sharing import LosingText, Verdict
from superclawd_ls.store.database import Database, Table, as_json
from superclawd_ls.store.scope_sql import in_scope


def unseen_keys(database: Database, scope: Scope, repo: str, owner: str | None) -> list[int]:
    """Return the keys of memories by assistants or teammates whose words the owner has not seen.

    One that was never marked or reworded counts as seen if the owner approved or declined it, or
    if it is within the repository's row in `reviews`, which is how release 0.1.0 marked them.
    """
    condition, bindings = in_scope(scope)
    return database.column(
        f"""SELECT key FROM memories WHERE {condition}
            AND (origin = 'assistant' OR (author != coalesce(:owner, '') AND NOT EXISTS (
                SELECT 1 FROM rules JOIN rule_files ON rule_files.key = rules.file
                WHERE memory = memories.key AND name = memories.author)))
            AND NOT coalesce((SELECT is_seen FROM sightings WHERE memory = key),
                key <= coalesce((SELECT through FROM reviews WHERE repo = :reviewed), 0)
                OR key IN (SELECT memory FROM verdicts WHERE verdict != 'waiting'))""",
        bindings | {"reviewed": repo, "owner": owner},
    )


def mark_seen(database: Database, keys: Iterable[int]) -> None:
    """Record that the owner has seen these memories as they are now worded."""
    database.rows(
        "INSERT OR REPLACE INTO sightings SELECT value, 1 FROM json_each(?)", [as_json(list(keys))]
    )


_RIVALS = msgspec.json.Decoder(tuple[LosingText, ...])


class Verdicts(Table):
    def of(self, key: int) -> Verdict | None:
        verdict: Verdict | None = self._database.value(
            "SELECT verdict FROM verdicts WHERE memory = ?", [key]
        )
        return verdict

    def declined(self) -> set[int]:
        return set(self._database.column("SELECT memory FROM verdicts WHERE verdict = 'declined'"))

    def was_withheld(self, forgotten_id: str) -> bool:
        """Return whether a forgotten successor was private or unapproved, and so never shared."""
        return bool(self._database.rows("SELECT 1 FROM withheld WHERE id = ?", [forgotten_id]))

    def put(self, key: int, verdict: Verdict) -> None:
        self._database.rows("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", [key, verdict])

    def drop_waiting(self, key: int) -> None:
        self._database.rows("DELETE FROM verdicts WHERE memory = ? AND verdict = 'waiting'", [key])


class Conflicts(Table):
    def keys(self) -> tuple[int, ...]:
        return tuple(self._database.column("SELECT memory FROM conflicts"))

    def of(self, key: int) -> tuple[LosingText, ...]:
        rivals = self._database.value("SELECT rivals FROM conflicts WHERE memory = ?", [key])
        return _RIVALS.decode(rivals) if rivals else ()

    def put(self, key: int, rivals: Sequence[LosingText]) -> None:
        self._database.rows("DELETE FROM conflicts WHERE memory = ?", [key])
        if rivals:
            self._database.rows("INSERT INTO conflicts VALUES (?, ?)", [key, as_json(rivals)])
