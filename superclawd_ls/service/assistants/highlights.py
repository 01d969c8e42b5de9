"""The memories that the latest prompt matched, which editors highlight."""

import time
from collections.abc import Sequence
from pathlib import Path

from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Placement
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.profile import Profile
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.for_file import FileNote
from superclawd_ls.store.conversations import FILE_NAME
from superclawd_ls.system.logs import best_effort

_LASTS_SECONDS = 30 * 60


def latest_matches(profile: Profile) -> dict[Path, list[str]]:
    """Return, by checkout, the ids that a recent prompt matched in any process."""
    with best_effort("read the latest matches", StoreError, OSError):
        if (profile.folder / FILE_NAME).exists():
            return profile.conversations.latest_matches(time.time() - _LASTS_SECONDS)
    return {}


def note_latest_match(session: Session, ids: list[str]) -> None:
    root = session.location.root
    if ids or latest_matches(session.profile).get(root):
        with (
            best_effort("record the latest matches", StoreError),
            (state := session.profile.conversations).write(),
        ):
            state.put_latest_match(root, ids)


def with_matches(
    session: Session, path: str, notes: Sequence[FileNote]
) -> tuple[list[FileNote], frozenset[int]]:
    """Return the notes with unanchored matches added at the top, and the keys of all matches."""
    ids = latest_matches(session.profile).get(session.location.root, [])
    scope = session.review_scope()
    records = [r for each in ids for r in session.store.memories.by_id_prefix(scope, each, 1)]
    here = {note.key for note in notes}
    unplaced = [r for r in records if r.key not in here and not any(pin.path for pin in r.pins)]
    added = [
        FileNote(record.key, memory, "file", Placement(Anchor(path=path)))
        for record, memory in zip(unplaced, present(session, unplaced), strict=True)
    ]
    keys = frozenset(record.key for record in records if record.key in here or record in unplaced)
    return [*added, *notes], keys
