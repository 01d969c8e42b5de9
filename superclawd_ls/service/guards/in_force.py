"""The guards that apply to a session. Hooks ask on every call, so this imports little."""

import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.guard import Guard, GuardLevel, StoredGuard, level_in_force
from superclawd_ls.model.scope import Scope
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.logs import best_effort

if TYPE_CHECKING:
    from superclawd_ls.guards.guard_set import GuardSet


class GuardsInForce:
    """Guards at the level at which they act. It is false when there are none."""

    def __init__(self, stored: Sequence[StoredGuard], cap: GuardLevel) -> None:
        self.guards = tuple(replace(each.guard, level=level_in_force(each, cap)) for each in stored)
        self.memory_keys = {each.guard.id: each.memory for each in stored}  # by guard id

    def __bool__(self) -> bool:
        return bool(self.guards)

    @cached_property
    def guard_set(self) -> "GuardSet":
        from superclawd_ls.guards.guard_set import GuardSet

        return GuardSet(self.guards)


def guards_in_force(session: Session) -> GuardsInForce:
    """Return the guards of the active memories in scope; the same object until a change.

    Guards in rule files are those last read in this checkout, so call `follow_edits` first.
    """
    cap, scope, checkout = session.settings.guards, session.scope(), session.checkout_key
    if cap == "off":
        return _NONE
    return session.profile.until_changed(
        ("guards", scope, checkout, cap, session.store.memories.next_expiry(time.time())),
        lambda: GuardsInForce(_applying(session, scope), cap),
    )


def _applying(session: Session, scope: Scope) -> list[StoredGuard]:
    """Return the scope's guards, without teammates' unapproved ones if a policy asks for review."""
    stored = session.store.guards.in_scope(scope, session.checkout_key)
    if scope.only_approved:
        return [each for each in stored if not (each.from_teammate and each.guard.awaits_approval)]
    return stored


def record_firing(session: Session, guards: Iterable[Guard]) -> None:
    """Count one firing of each guard, and a use of its memory, unless the store is busy."""
    keys = guards_in_force(session).memory_keys
    if ids := {guard.id for guard in guards} & keys.keys():
        store, now = session.store, time.time()
        with best_effort("record that a guard fired", StoreError), store.write_if_free():
            store.guards.mark_fired(ids, session.checkout_key, now)
            store.memories.mark_used({keys[each] for each in ids}, now)


_NONE = GuardsInForce((), "note")
