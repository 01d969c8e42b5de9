"""The tools that read memories: `recall`, `get_memories` and `memories_for_file`."""

from typing import Annotated

from msgspec import Meta

from superclawd_ls.assistants.tools.base import ENTRY_BYTES, Arguments, Caller, IdsArguments, Tool
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import InvalidInput, NotFound
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import briefing
from superclawd_ls.presentation.model_text import ModelText
from superclawd_ls.service.assistants import context
from superclawd_ls.service.core import find, mark_used
from superclawd_ls.service.memories import get_memories
from superclawd_ls.service.retrieval import expect_query, notes_for, recall, with_persons_word

OVERVIEW = "*"

_FILE_ENTRIES = 20
_FILE_TITLES = 200

File = Annotated[str, Meta(min_length=1, description="Absolute, or relative to the project")]


class RecallArguments(Arguments, frozen=True, kw_only=True):
    query: str
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


class FileArguments(Arguments, frozen=True, kw_only=True):
    file: File


def _recall(caller: Caller, given: RecallArguments) -> list[str]:
    if given.query.strip() == OVERVIEW:
        conversation = Conversation(client=caller.client)
        return [ModelText(context(caller.session(given.agent), conversation, caller.project).text)]
    expect_query(caller.runtime, given.query)
    session = caller.session(given.agent)
    recalled = recall(session, given.query, limit=given.limit, with_reasons=False)
    listed = _listed([hit.memory for hit in recalled.results], ENTRY_BYTES)
    return [*(listed or ["No memory matches."]), *briefing.unused_notice(recalled.unused)]


def _get_memories(caller: Caller, given: IdsArguments) -> list[str]:
    """Return the memories that exist, followed by an error for each id that does not."""
    session = caller.session(given.agent)
    known, problems = [], []
    for memory_id in given.bare_ids:
        try:
            known.append(find(session, memory_id).id)
        except (NotFound, InvalidInput) as error:
            problems.append(str(error))
    if not known:
        raise NotFound("; ".join(problems))
    return [*_listed(get_memories(session, known).memories), *problems]


def _memories_for_file(caller: Caller, given: FileArguments) -> list[str]:
    session, file = caller.session(given.agent, given.file), caller.project / given.file
    path = session.location.relative(file)
    notes = {note.key: note.memory for note in notes_for(session, path)}
    if not notes and file.is_dir():
        raise InvalidInput(f"{path} is a folder; name a file in it, or search with recall")
    if not (notes or file.is_file()):
        raise InvalidInput(f"there is no file {path} in this repository")
    mark_used(session, notes)
    doubted_first = dict(sorted(notes.items(), key=lambda note: not note[1].is_doubted))
    memories = with_persons_word(session, doubted_first, _FILE_ENTRIES + _FILE_TITLES)
    lines = _listed(memories[:_FILE_ENTRIES], ENTRY_BYTES) or [f"No memories about {path}."]
    if rest := memories[_FILE_ENTRIES:]:
        lines += [briefing.INDEX, *map(briefing.index_entry, rest[:_FILE_TITLES])]
    if len(rest) > _FILE_TITLES:
        lines.append(briefing.LEFT_OUT.format(len(rest) - _FILE_TITLES))
    return lines


def _listed(memories: list[Memory], limit: int | None = None) -> list[str]:
    entries = [briefing.entry(memory, limit) for memory in memories]
    return [*entries, *briefing.stale_advice(memories)]


RECALL = Tool(
    f'Search the memories by meaning and keyword. The query "{OVERVIEW}" gives an overview.',
    RecallArguments,
    _recall,
)
GET_MEMORIES = Tool("Get the full text of memories by id.", IdsArguments, _get_memories)
MEMORIES_FOR_FILE = Tool(
    "List the memories about one file, with their lines.", FileArguments, _memories_for_file
)
