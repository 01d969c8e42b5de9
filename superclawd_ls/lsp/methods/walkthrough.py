"""The end of `init` for an editor: what is known here, and a card for each thing to decide."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import partial

from msgspec import Struct

from superclawd_ls.lsp.actions.dialogue import ActionCall, Item
from superclawd_ls.lsp.actions.memory_actions import CONFIRM, KEEP, RETIRE, Reviewed, items_of
from superclawd_ls.lsp.methods.leads import OverviewParams
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.methods.rows import Place, place_of
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.lead import Lead
from superclawd_ls.model.memory import Anchor, Memory
from superclawd_ls.presentation import guard_summary, lead_wording, wording
from superclawd_ls.service import leads
from superclawd_ls.service.core import Session


class CardChoice(Struct, frozen=True):
    key: str
    title: str
    call: ActionCall  # for `act`


class CardPlace(Struct, frozen=True):
    label: str
    place: Place | None


class Card(Struct, frozen=True, kw_only=True):
    """All of its texts are plain, apart from code in backticks."""

    heading: str
    title: str  # one line
    text: str
    remarks: list[str]  # one line each
    places: list[CardPlace]
    choices: list[CardChoice]


class Walkthrough(Struct, frozen=True, kw_only=True):
    title: str
    totals: list[str]
    cards: list[Card]
    notes: list[str]


def register(server: Server) -> None:
    add_method(server, "walkthrough", OverviewParams, partial(_walkthrough, server))


def _walkthrough(server: Server, session: Session, params: OverviewParams) -> Walkthrough:
    found = leads.overview(session, params.limit)
    totals = lead_wording.totals(
        found.lessons, found.anchored, len(found.outdated), found.guards, found.leads
    )
    more = "There are more leads. Decide on these, and open this again for the next."
    return Walkthrough(
        title=f"What is known about {_line(session.location.root.name)}",
        totals=[*totals.values()] or [lead_wording.NOTHING_YET],
        cards=[
            *(_outdated_card(server, session, item) for item in items_of(session, found.outdated)),
            *(_lead_card(server, session, lead) for lead in found.leads),
        ],
        notes=_lines(more if found.more else None, found.notice),
    )


def _outdated_card(server: Server, session: Session, item: Item[Reviewed]) -> Card:
    memory = item.value.memory
    call = partial(ActionCall, uri=session.location.root.as_uri(), ids=(memory.id,))
    keep = KEEP if KEEP in item.actions else CONFIRM
    title, rest = wording.title_and_rest(memory)
    return Card(
        heading=_line(f"Out of date: {memory.source or memory.id}"),
        title=_line(title),
        text=wording.printable(rest),
        remarks=_lines(memory.doubt.reason if memory.doubt else None),
        places=_places(server, session, memory.anchors, memory),
        choices=[
            CardChoice("c", "Still true", call(action=keep.name)),
            CardChoice("x", "Retire", call(action=RETIRE.name, answers=("out of date",))),
        ],
    )


def _lead_card(server: Server, session: Session, lead: Lead) -> Card:
    call = partial(ActionCall, uri=session.location.root.as_uri(), ids=(lead.id,))
    subject, body = lead_wording.subject_and_body(lead)
    choices = [CardChoice("y", "Accept", call(action="acceptLead"))]
    if not lead.guard:
        draft = _line(f"{subject.rstrip('.')}. {body}")
        choices.append(CardChoice("e", "Reword", call(action="rewordLead", text=draft)))
    guard = f"Guard: {guard_summary.summary(lead.guard)}" if lead.guard else None
    return Card(
        heading=_line(lead_wording.origin(lead, datetime.now(UTC))),
        title=_line(subject),
        text=wording.printable(body),
        remarks=_lines(guard, lead_wording.matches_now(lead)),
        places=_places(server, session, lead.anchors),
        choices=[*choices, CardChoice("d", "Dismiss", call(action="dismissLead"))],
    )


def _places(
    server: Server, session: Session, anchors: Iterable[Anchor], memory: Memory | None = None
) -> list[CardPlace]:
    return [
        CardPlace(_line(wording.location(a)), place_of(server, session, a, memory)) for a in anchors
    ]


def _lines(*texts: str | None) -> list[str]:
    return [_line(text) for text in texts if text]


def _line(text: str) -> str:
    return wording.printable(" ".join(text.split()))
