"""The ids of tracked rules, which are the same in every clone, so that CI's output works in any."""

from functools import cached_property

from superclawd_ls.model.record import Record, digest, new_id
from superclawd_ls.model.rules import Rule
from superclawd_ls.store.profile import Store

_ID_CHARS = 12
_SUFFIX_CHARS = 4


class CommonIds:
    def __init__(self, store: Store) -> None:
        self._store = store

    def new_id(self, record: Record) -> str:
        """Return a new memory's id, with a suffix if another memory has or had it."""
        common, store = digest(record.text)[:_ID_CHARS], self._store
        is_taken = store.memories.by_id(common) or store.channels.is_known(common)
        return (
            common + new_id()[:_SUFFIX_CHARS] if is_taken or common in self._forgotten else common
        )

    def add_alias(self, rule: Rule) -> None:
        """Let a memory that keeps an older id be found by the one that a new clone gives it."""
        record, common = self._store.memories.by_key(rule.memory), rule.digest[:_ID_CHARS]
        if record and not record.id.startswith(common):
            self._store.former_ids.put(common, record.key)

    @cached_property
    def _forgotten(self) -> set[str]:
        return set(self._store.memories.forgotten_since(0).values())
