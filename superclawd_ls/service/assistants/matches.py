"""Sending an assistant the memories that match a prompt or a file, once in each conversation."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct

from superclawd_ls.model.conversation import Conversation, Occasion
from superclawd_ls.model.memory import Hit
from superclawd_ls.presentation import briefing, model_text, wording
from superclawd_ls.service.assistants.conversations import delivery, receipt_of, receipts_of
from superclawd_ls.service.assistants.decision_log import log_rejected, log_sent
from superclawd_ls.service.assistants.highlights import note_latest_match
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.retrieval.filters import unknown_to_client
from superclawd_ls.service.retrieval.for_action import for_files
from superclawd_ls.service.retrieval.for_prompt import for_prompt
from superclawd_ls.service.retrieval.selection import Scored, Selection
from superclawd_ls.system.logs import log

MEMORIES = 3
BUDGET = 2500
_STALE_NAMED = 10
_PATH_CHARS = 150
_COUNTED = "counted "  # prefixes the receipt of a memory that was only counted in "N more"


class Surfaced(Struct, frozen=True):
    results: list[Hit]
    text: str  # for a model to read; empty without results


NOTHING = Surfaced([], "")


def surface_prompt(
    session: Session, prompt: str, conversation: Conversation, directory: Path | None = None
) -> Surfaced:
    """Deliver the best matches for a prompt that this conversation has not had yet."""
    if not _is_switched_on(session, "prompt"):
        return NOTHING
    # A hook on its own has no time to load a model.
    embedder = session.embedder() if session.runtime.role.keeps_model_loaded else None
    selection = for_prompt(session, prompt, embedder).best(MEMORIES)
    mark_used(session, (each.record.key for each in _leaders(selection)))
    note_latest_match(session, [each.memory.id for each in _leaders(selection)])
    # A client reads a nested rule file only on touching its folder, which a prompt may precede.
    selection = unknown_to_client(session, selection, conversation.client, directory, nested=False)
    return _deliver(session, conversation, selection, "prompt", briefing.FOR_PROMPT)


def surface_files(
    session: Session,
    paths: Sequence[str],
    conversation: Conversation,
    directory: Path | None = None,
) -> Surfaced:
    """Deliver the leading memories about some files. The rest are counted once, not sent later."""
    if not _is_switched_on(session, "file"):
        return NOTHING
    selection = for_files(session, paths)
    mark_used(session, (each.record.key for each in _leaders(selection)))
    selection = unknown_to_client(session, selection, conversation.client, directory, nested=True)
    named = wording.shorten(model_text.line(", ".join(paths)), _PATH_CHARS)
    heading = briefing.FOR_FILE.format(named)
    return _deliver(session, conversation, selection, "file", heading, str(named))


def _is_switched_on(session: Session, occasion: Occasion) -> bool:
    if not session.settings.auto_retrieve:
        log.debug("%s: nothing is sent, as auto_retrieve is off", occasion)
    return session.settings.auto_retrieve


def _deliver(
    session: Session,
    conversation: Conversation,
    selection: Selection,
    occasion: Occasion,
    heading: str,
    path: str | None = None,
) -> Surfaced:
    if not selection.lessons:
        log_rejected(session, occasion, selection.rejected)
        log_sent(occasion, {})
        return NOTHING
    with delivery(session, conversation) as pending:
        known = pending.known
        if occasion == "file":
            known = {receipt.removeprefix(_COUNTED) for receipt in known}
        fresh = _not_yet_sent(selection, known)
        sent, counted = _leaders(fresh)[:MEMORIES], _leaders(fresh)[MEMORIES:]
        text, reasons = _text(heading, sent, counted), _reasons(sent)
        if sent:
            pending.added = receipts_of(each.memory for each in sent)
            pending.added |= {_COUNTED + it for it in receipts_of(each.memory for each in counted)}
            pending.send(occasion, text, reasons, path)
    log_rejected(session, occasion, fresh.best(MEMORIES).rejected)
    log_sent(occasion, reasons)
    return Surfaced([each.hit for each in sent], text)


def _leaders(selection: Selection) -> list[Scored]:
    """Return the best wording of each lesson."""
    return [lesson[0] for lesson in selection.lessons]


def _not_yet_sent(selection: Selection, receipts: Collection[str]) -> Selection:
    return selection.without(
        "this conversation has had it",
        lambda lesson: any(receipt_of(each.memory) in receipts for each in lesson),
    )


def _text(heading: str, sent: Sequence[Scored], counted: Sequence[Scored]) -> str:
    if not sent:
        return ""
    memories = [each.memory for each in sent]
    also_stale = [each.memory for each in counted if each.memory.is_stale][:_STALE_NAMED]
    closing = briefing.stale_advice([*memories, *also_stale])
    if counted:
        closing.insert(0, briefing.MORE_FOR_FILE.format(len(counted)))
    room = BUDGET - briefing.size_of(model_text.join(heading, *closing)) - 1
    return str(model_text.join(heading, *briefing.entries_within(memories, room), *closing))


def _reasons(sent: Sequence[Scored]) -> dict[str, str]:
    """Return why each was sent, by id. Matched words are left out, as `forget` must erase them."""

    def reason(scored: Scored) -> str:
        kinds = dict.fromkeys(evidence.kind for evidence in scored.evidence)
        return ", ".join([*kinds, *(["stale"] if scored.memory.is_stale else [])])

    return {each.memory.id: reason(each) for each in sent}
