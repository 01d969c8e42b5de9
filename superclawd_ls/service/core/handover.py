"""Moving memories after repositories were joined or parted. Each profile catches up when opened."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from superclawd_ls.service.core.profile import Profile
from superclawd_ls.store.profile import Store
from superclawd_ls.store.registry import Registry


def hand_over(registry: Registry, profile: Profile, repository: str) -> None:
    """Move the memories of what was merged into this repository, and of clones that parted."""
    store = profile.store
    for old in registry.merged_into(repository):
        _move_found(profile, old, repository, partial(store.memories.keys_of_repository, old))
        if profile.until_changed(("log to hand over", old), partial(store.log.has_owner, old)):
            with store.write():
                store.log.change_owner(old, repository)
                store.notify_servers()
    for folder in registry.parted_folders(repository):
        if old_id := folder.parted_from:
            own = partial(store.saved_in.unshared, folder.id, old_id)
            _move_found(profile, f"{old_id} {folder.id}", folder.repository, own)


def move_memories(store: Store, keys: Sequence[int], repository: str) -> None:
    """Give the memories to another repository, with the rule files that they were imported from."""
    with store.write():
        keys = [*keys, *store.rules.move_files(keys, repository)]
        for record in store.memories.by_keys(dict.fromkeys(keys)):
            store.memories.put(replace(record, repo=repository))


def _move_found(
    profile: Profile, name: str, repository: str, find: Callable[[], list[int]]
) -> None:
    if profile.until_changed(("keys to hand over", name), find):
        with profile.store.write():
            move_memories(profile.store, find(), repository)
