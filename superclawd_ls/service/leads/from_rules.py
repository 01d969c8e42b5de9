"""Leads from rules: a drafted guard for each mistake that a memory forbids outright."""

import posixpath
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress

from msgspec.structs import replace

from superclawd_ls.code.globs import is_catch_all
from superclawd_ls.guards.bans import bans_in
from superclawd_ls.guards.drafter import GuardDrafter
from superclawd_ls.guards.linters import Linters
from superclawd_ls.guards.proof import prove
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.lead import Lead, lead_id
from superclawd_ls.model.limits import GUARDS_PER_MEMORY
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.previews import search_checkout
from superclawd_ls.service.guards.records import guards_of

_PLACES_LISTED = 5
_SEARCH_SECONDS = 5.0  # for all the drafts together


def rule_leads(session: Session, closed: Container[str], only: str | None = None) -> list[Lead]:
    """Return the open drafts, one for each mistake and without matches. `only` is a rule's id."""
    scope, checkout = session.alone().scope(), session.checkout
    drafter, linters = GuardDrafter(checkout.files()), Linters(checkout.text)
    stored = session.store.guards.in_scope(scope, session.checkout_key)
    seen = {_id_of(each.guard) for each in stored}
    memories, leads = session.store.memories, []
    for record in memories.by_id_prefix(scope, only, 1) if only else memories.newest(scope)[::-1]:
        for sentence, guard in _drafts(session, record, drafter, linters):
            if (key := _id_of(guard)) not in seen and key not in closed:
                seen.add(key)
                leads.append(
                    Lead(
                        id=key,
                        source="rule",
                        text=sentence,
                        memory=record.id,
                        rule_source=record.source,
                        guard=guard,
                    )
                )
    return leads


def with_places(session: Session, leads: list[Lead]) -> Iterator[Lead]:
    """Yield each draft with the places that it matches now."""
    with session.runtime.progress("Trying out guards", len(leads)) as advance:
        for lead in leads:
            assert lead.guard
            found = search_checkout(session, lead.guard, _SEARCH_SECONDS / len(leads))
            anchors = tuple(
                Anchor(path=each.path)
                if lead.guard.on == "path"
                else Anchor(path=each.path, start_line=each.start_line, end_line=each.end_line)
                for each in found.places[:_PLACES_LISTED]
            )
            yield replace(lead, anchors=anchors, matches=found.matches, complete=found.complete)
            advance(1)


def _drafts(
    session: Session, record: Record, drafter: GuardDrafter, linters: Linters
) -> Iterator[tuple[str, Guard]]:
    if not (bans := list(bans_in(record.text))):
        return
    own = [each.guard for each in guards_of(session, record.key)]
    if len(own) >= GUARDS_PER_MEMORY:
        return
    globs = [pin.glob for pin in record.pins if pin.glob and not is_catch_all(pin.glob)]
    named = {g for _, rule in session.store.rules.of_memory(record.key) for g in rule.named_globs}
    folder = posixpath.dirname(record.source or "")
    for ban in bans:
        # "Use the helpers in `clock/`" says where the remedy is, not where the ban holds.
        remedies = {glob for glob in named if any(each in glob for each in ban.onward)}
        scope = [glob for glob in globs if glob not in remedies]
        guard = drafter.draft(ban, scope, folder if f"{folder}/**" in globs else "")
        is_linted = guard and guard.on in ("code", "text") and linters.forbid(ban.quoted)
        if guard and not is_linted and not _is_caught(guard, own):
            yield ban.sentence, guard


def _is_caught(draft: Guard, guards: Iterable[Guard]) -> bool:
    """Return whether one of the guards matches the draft's example already."""
    for guard in guards:
        with suppress(InvalidInput):
            return bool(prove(replace(guard, bad=draft.bad)))
    return False


def _id_of(guard: Guard) -> str:
    """Return an id that outlasts a rewording of the rule, or a move to another file."""
    return lead_id(f"{guard.on} {guard.pattern} {sorted(guard.globs)}")
