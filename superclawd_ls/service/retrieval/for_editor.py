"""Everything that an editor would show for a file, as hits."""

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.code.worktree import Worktree
from superclawd_ls.model.memory import Hit
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval import for_symbol
from superclawd_ls.service.retrieval.for_file import notes_for


class Shown(Struct, frozen=True):
    results: list[Hit]


def show(session: Session, path: str) -> Shown:
    """Return the memories that are anchored to a file, name it, or name a symbol in it."""
    notes = notes_for(session, path)
    text = session.buffers.get(path, Worktree(session.location.root).read(path) or "")
    hits: dict[int, Hit] = {}
    for note in (*notes, *for_symbol.for_definitions(session, path)):
        hits.setdefault(note.key, note.hit)
    for guess in for_symbol.guess_symbols(session, path, text, notes, {})[0]:
        hit = hits[guess.key]
        hits[guess.key] = replace(hit, why=(*hit.why, *guess.hit.why))
    return Shown(list(hits.values()))
