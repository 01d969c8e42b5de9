"""What a prompt or a file would bring to a new conversation, and what came close.

Nothing is recorded: no use, no receipt and no injection.
"""

from functools import partial

from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Hit, Memory
from superclawd_ls.model.pins import Target
from superclawd_ls.model.tool_call import Touch
from superclawd_ls.service.assistants.matches import MEMORIES
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.filters import unknown_to_client
from superclawd_ls.service.retrieval.for_lines import attached_files, for_files
from superclawd_ls.service.retrieval.for_prompt import for_prompt
from superclawd_ls.service.retrieval.for_request import for_request
from superclawd_ls.service.retrieval.persons_word import PersonsWord
from superclawd_ls.service.retrieval.selection import Rejected, Selection

_NEAR = 5


class NearMiss(Struct, frozen=True):
    memory: Memory
    score: float
    why_not: str


class Explanation(Struct, frozen=True):
    sent: list[Hit]
    near: list[NearMiss]  # the closest first


def explain_prompt(session: Session, prompt: str, client: str | None = None) -> Explanation:
    """Explain a prompt as a running server would answer it: by meaning, if there is a model."""
    if not prompt.strip():
        raise InvalidInput("the prompt is empty")
    unknown = partial(unknown_to_client, session, client=client, directory=None, nested=False)
    ordered = for_request(session, prompt, client, None)
    matched = for_prompt(session, prompt, session.embedder())
    matched = _best(session, unknown(ordered.followed_by(matched).best(MEMORIES)))
    attached = unknown(for_files(session, attached_files(session, prompt, None)).selection)
    return _explained(session, matched.followed_by(_best(session, attached)))


def explain_file(session: Session, read: Target, client: str | None = None) -> Explanation:
    """Explain a read of the target's file, or of its lines if it has any."""
    assert read.path is not None
    first, last = read.start_line, read.end_line
    if first is not None and not 1 <= first <= (first if last is None else last):
        raise InvalidInput(f"{first}-{last} is not a range of lines; they count up from 1")
    selection = for_files(session, [Touch.of_target(read)]).selection
    # A deleted file may still have lost memories.
    if not (selection.lessons or (session.location.root / read.path).is_file()):
        raise InvalidInput(f"there is no file {read.path}")
    selection = unknown_to_client(session, selection, client, None, nested=True)
    return _explained(session, _best(session, selection))


def _best(session: Session, selection: Selection) -> Selection:
    return PersonsWord(session).first_in(selection, MEMORIES).best(MEMORIES)


def _explained(session: Session, selection: Selection) -> Explanation:
    if not session.settings.auto_retrieve:
        selection = selection.without("the setting auto_retrieve is off", lambda _: True)
    rewordings = [
        Rejected(each.record.key, each.score, f"it says the same as {best.memory.id}")
        for best, *others in selection.lessons
        for each in others
    ]
    closest = sorted([*selection.rejected, *rewordings], key=lambda each: -each.score)[:_NEAR]
    records = session.store.memories.by_keys(each.key for each in closest)
    memories = dict(zip((each.key for each in records), present(session, records), strict=True))
    near = [
        NearMiss(memories[key], round(score, 4), why_not)
        for key, score, why_not in closest
        if key in memories  # unless it was forgotten meanwhile
    ]
    return Explanation([lesson[0].hit for lesson in selection.lessons], near)
