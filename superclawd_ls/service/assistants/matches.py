"""Sending an assistant the memories that match a prompt, a file or an action, each once."""

from collections.abc import Collection, Sequence
from pathlib import Path

from msgspec import Struct

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.conversation import Conversation, Occasion
from superclawd_ls.model.memory import Hit, Memory
from superclawd_ls.model.tool_call import Touch
from superclawd_ls.presentation import briefing, model_text, wording
from superclawd_ls.service.assistants.conversations import (
    delivery,
    receipt_of,
    receipts_of,
    receipts_so_far,
)
from superclawd_ls.service.assistants.decision_log import log_rejected, log_sent
from superclawd_ls.service.assistants.highlights import note_latest_match
from superclawd_ls.service.core.name_watches import rechecked
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.guards.implied import Firing
from superclawd_ls.service.retrieval.filters import unknown_to_client
from superclawd_ls.service.retrieval.for_file import FileNote
from superclawd_ls.service.retrieval.for_lines import (
    IN_THIS_DEFINITION,
    ON_THESE_LINES,
    attached_files,
    for_files,
)
from superclawd_ls.service.retrieval.for_trigger import for_firings
from superclawd_ls.service.retrieval.persons_word import PersonsWord
from superclawd_ls.service.retrieval.selection import Scored, Selection
from superclawd_ls.system.logs import log

MEMORIES = 3
BUDGET = 2500
_STALE_NAMED = 10
_RECHECKED = 30  # more than are sent, as the conversation may have had the first ones
_PATH_CHARS = 150
_COUNTED = "counted "  # prefixes the receipt of a memory that was only counted in "N more"


class Surfaced(Struct, frozen=True):
    results: list[Hit]
    text: str  # for a model to read; empty without results


NOTHING = Surfaced([], "")


def surface_prompt(
    session: Session, prompt: str, conversation: Conversation, directory: Path | None = None
) -> Surfaced:
    """Deliver what is new to this conversation of a prompt's matches and of its attached files."""
    if not _is_switched_on(session, "prompt"):
        return NOTHING
    from superclawd_ls.service.retrieval.for_prompt import for_prompt  # a tool's hook needs none
    from superclawd_ls.service.retrieval.for_request import for_request

    # A hook on its own has no time to load a model.
    embedder = session.embedder() if session.runtime.role.keeps_model_loaded else None
    ordered = for_request(session, prompt, conversation.client, directory)
    selection = ordered.followed_by(for_prompt(session, prompt, embedder)).best(MEMORIES)
    mark_used(session, (each.record.key for each in _leaders(selection)))
    note_latest_match(session, [each.memory.id for each in _leaders(selection)])
    selection = _with_latest_doubts(session, selection)
    # A client reads a nested rule file only on touching its folder, which a prompt may precede.
    selection = unknown_to_client(session, selection, conversation.client, directory, nested=False)
    matched = _deliver(session, conversation, selection, _Listing("prompt", briefing.FOR_PROMPT))
    if not (attached := attached_files(session, prompt, directory)):
        return matched
    read = surface_files(session, attached, conversation, directory, nested=False)
    text = "\n\n".join(filter(None, (matched.text, read.text)))
    return Surfaced([*matched.results, *read.results], text)


def surface_files(
    session: Session,
    touches: Sequence[Touch],
    conversation: Conversation,
    directory: Path | None = None,
    *,
    nested: bool,
) -> Surfaced:
    """Deliver the leading memories on what was touched, and name the rest of the files' in a line.

    `nested` means that the touch made the client load its own rules for these files.
    """
    if not _is_switched_on(session, "file"):
        return NOTHING
    found, on_other_lines = for_files(session, touches)
    found = _with_latest_doubts(session, found)
    mark_used(session, (each.record.key for each in _leaders(found)))
    selection = unknown_to_client(session, found, conversation.client, directory, nested=nested)
    unknown = {each.record.key for each in _leaders(selection)}
    if loaded := [each.memory for each in _leaders(found) if each.record.key not in unknown]:
        with delivery(session, conversation) as pending:  # so that a later `cat` does not send them
            pending.added = receipts_of(loaded) - pending.known
    paths = ", ".join(dict.fromkeys(touch.path for touch in touches))
    named = wording.shorten(model_text.line(paths), _PATH_CHARS)
    listing = _FileListing("file", briefing.FOR_FILE.format(named), str(named), on_other_lines)
    return _deliver(session, conversation, selection, listing)


def surface_firings(
    session: Session,
    firings: Sequence[Firing],
    conversation: Conversation,
    directory: Path | None = None,
) -> Surfaced:
    """Deliver the memories that quote what a tool call ran, printed, added or searched for."""
    fired = for_firings(session, firings, conversation.client, directory)
    selection = _with_latest_doubts(session, fired)
    mark_used(session, (each.record.key for each in _leaders(selection)))
    selection = unknown_to_client(session, selection, conversation.client, directory, nested=False)
    return _deliver(session, conversation, selection, _Listing("action", briefing.FOR_CALL))


def _is_switched_on(session: Session, occasion: Occasion) -> bool:
    if not session.settings.auto_retrieve:
        log.debug("%s: nothing is sent, as auto_retrieve is off", occasion)
    return session.settings.auto_retrieve


class _Listing(Struct, frozen=True):
    """How matches are sent: the first few under a heading, with no word of the rest."""

    occasion: Occasion
    heading: str
    path: str | None = None  # for the record of what was sent

    def due(self, selection: Selection, receipts: Collection[str]) -> Selection:
        return _not_yet_sent(selection, receipts)

    def closing(self, sent: list[Memory], surplus: list[Memory], known: set[str]) -> list[str]:
        return briefing.stale_advice(sent)

    def receipts(self, sent: list[Scored], surplus: list[Scored]) -> set[str]:
        return receipts_of(_memories(sent))


class _FileListing(_Listing, frozen=True):
    """For a file, the rest are counted in a closing line, and then wait for their own lines."""

    on_other_lines: Sequence[FileNote] = ()

    def due(self, selection: Selection, receipts: Collection[str]) -> Selection:
        """Keep repeated reads of a file from sending all of its memories, three at a time."""
        return _not_yet_sent(selection, receipts).without(
            "it did not fit earlier, and waits for its own lines",
            lambda lesson: (
                not _is_on_lines(lesson[0])
                and any(_COUNTED + receipt_of(each.memory) in receipts for each in lesson)
            ),
        )

    def closing(self, sent: list[Memory], surplus: list[Memory], known: set[str]) -> list[str]:
        said = known | receipts_of(sent)
        anchors = [it.anchor for it in self.on_other_lines if receipt_of(it.memory) not in said]
        also_stale = [memory for memory in surplus if memory.is_doubted][:_STALE_NAMED]
        advice = briefing.stale_advice([*sent, *also_stale])
        rest = len(surplus) + len(anchors)
        return [briefing.the_rest(rest, anchors), *advice] if rest else advice

    def receipts(self, sent: list[Scored], surplus: list[Scored]) -> set[str]:
        # What gave way only to the touched lines gets its turn next time.
        counted = [] if all(map(_is_on_lines, sent)) else _memories(surplus)
        return receipts_of(_memories(sent)) | {_COUNTED + it for it in receipts_of(counted)}


def _deliver(
    session: Session, conversation: Conversation, selection: Selection, listing: _Listing
) -> Surfaced:
    if not selection.lessons:
        log_rejected(session, listing.occasion, selection.rejected)
        log_sent(listing.occasion, {})
        return NOTHING

    def still_to_send(receipts: Collection[str]) -> Selection:
        due = listing.due(selection, receipts)
        return PersonsWord(session).first_in(due, MEMORIES, lambda it: receipt_of(it) in receipts)

    # Looking for a person's word takes a search, so it is done before the lock is taken.
    had = receipts_so_far(session, conversation)
    fresh, text = still_to_send(had), ""
    with delivery(session, conversation) as pending:
        if pending.known != had:  # a parallel hook has sent some meanwhile
            fresh = still_to_send(pending.known)
        sent, surplus = _leaders(fresh)[:MEMORIES], _leaders(fresh)[MEMORIES:]
        reasons = _reasons(sent)
        if memories := _memories(sent):
            closing = listing.closing(memories, _memories(surplus), pending.known)
            text = _text(listing.heading, memories, closing)
            pending.added = listing.receipts(sent, surplus)
            pending.send(listing.occasion, text, reasons, listing.path)
    log_rejected(session, listing.occasion, fresh.best(MEMORIES).rejected)
    log_sent(listing.occasion, reasons)
    return Surfaced([each.hit for each in sent], text)


def _with_latest_doubts(session: Session, selection: Selection) -> Selection:
    news = rechecked(session, [(it.record, it.memory) for it in _leaders(selection)[:_RECHECKED]])
    lessons = [
        [each._replace(memory=news.get(each.record.key, each.memory)) for each in lesson]
        for lesson in selection.lessons
    ]
    return selection._replace(lessons=lessons)


def _leaders(selection: Selection) -> list[Scored]:
    """Return the best wording of each lesson."""
    return [lesson[0] for lesson in selection.lessons]


def _memories(scored: list[Scored]) -> list[Memory]:
    return [each.memory for each in scored]


def _not_yet_sent(selection: Selection, receipts: Collection[str]) -> Selection:
    """Drop the lessons that were sent in any wording. An assistant's is not a person's, though."""
    return selection.without(
        "this conversation has had it",
        lambda lesson: any(
            receipt_of(each.memory) in receipts
            for each in lesson
            if is_protected(each.record) or not is_protected(lesson[0].record)
        ),
    )


def _is_on_lines(scored: Scored) -> bool:
    return scored.evidence[0] in (ON_THESE_LINES, IN_THIS_DEFINITION)


def _text(heading: str, memories: list[Memory], closing: list[str]) -> str:
    room = BUDGET - briefing.size_of(model_text.join(heading, *closing)) - 1
    return str(model_text.join(heading, *briefing.entries_within(memories, room), *closing))


def _reasons(sent: Sequence[Scored]) -> dict[str, str]:
    """Return why each was sent, by id. Matched words are left out, as `forget` must erase them."""

    def reason(scored: Scored) -> str:
        kinds = dict.fromkeys(evidence.kind for evidence in scored.evidence)
        return ", ".join([*kinds, *(["stale"] if scored.memory.is_doubted else [])])

    return {each.memory.id: reason(each) for each in sent}
