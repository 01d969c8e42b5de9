"""Accepting and dismissing a lead. Either way it is not offered again."""

from msgspec import Struct

from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.lead import Lead
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.pins import Target
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.additions import add_guard
from superclawd_ls.service.leads.from_history import source_of
from superclawd_ls.service.leads.open_leads import find_lead
from superclawd_ls.service.memories.captures import Lesson, capture


class AcceptedLead(Struct, frozen=True):
    memory: Memory
    outcome: str  # a capture's, or "guarded"
    guard: Guard | None = None
    destination: str | None = None  # a sentence on whether, and with whom, a lesson is shared


class DismissedLead(Struct, frozen=True):
    dismissed: str


def require_one_decision(accept: str | None, text: str | None, dismiss: str | None) -> None:
    if accept is not None and dismiss is not None:
        raise InvalidInput("give either accept or dismiss, not both")
    if text is not None and accept is None:
        raise InvalidInput("a text goes with accept, which takes the lead's id")


def accept_lead(session: Session, lead_id: str, text: str | None = None) -> AcceptedLead:
    """Put a rule's guard in force, or capture a commit's lesson in its own words or as `text`."""
    lead = find_lead(session, lead_id)
    if lead.guard and lead.memory:
        require_person(session.actor, "accept a drafted guard")
        if text is not None:
            raise InvalidInput(f"this lead is a guard; to reword its rule, edit {lead.memory}")
        guarded = add_guard(session, lead.memory, lead.guard)
        accepted = AcceptedLead(guarded.memory, "guarded", guarded.guard)
    else:
        captured = capture(session, _lesson(lead, lead.text if text is None else text))
        accepted = AcceptedLead(captured.memory, captured.outcome, None, captured.destination)
    _close(session, lead)
    return accepted


def dismiss_lead(session: Session, lead_id: str) -> DismissedLead:
    lead = find_lead(session, lead_id)
    if lead.guard:
        require_person(session.actor, "dismiss a drafted guard")
    _close(session, lead)
    return DismissedLead(lead.id)


def _lesson(lead: Lead, text: str) -> Lesson:
    targets = (
        Target(path=a.path, start_line=a.start_line, end_line=a.end_line) for a in lead.anchors
    )
    source = source_of(lead.commit or "")
    return Lesson(text=text, kind="gotcha", targets=tuple(targets), source=source)


def _close(session: Session, lead: Lead) -> None:
    with session.store.write():
        session.store.closed_leads.add(session.repository.id, lead.id)
