"""Which lessons a client already has, from the block that `export` keeps in AGENTS.md."""

from pathlib import Path

from superclawd_ls.model.block_syntax import FILE_NAME, entries, may_have_block
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.text_files import read_text

_FILE_BYTES = 1024 * 1024


def in_loaded_block(session: Session, client: str | None, directory: Path | None) -> set[int]:
    """Return the keys of the sound memories that the client reads there, in their present words."""
    location, text = session.location, ""
    if client and (location.root / FILE_NAME).is_file():
        with best_effort(f"read {FILE_NAME}", InvalidInput):
            text = read_text(location.root / FILE_NAME, _FILE_BYTES)
    if not (client and may_have_block(text)):
        return set()
    from superclawd_ls.importers.client_rules import cut_short, loaded_by
    from superclawd_ls.importers.includes import real_name
    from superclawd_ls.presentation.agents_block import entry_text

    name, here = real_name(FILE_NAME, location.root), directory or location.root
    if not loaded_by(client, location, here, [name]):
        return set()
    cut = cut_short(client, location, here).get(name)
    lines = text.split("\n")[: cut and cut - 1]
    written = {key: "\n".join(lines[own.start : own.stop]).rstrip() for key, own in entries(lines)}
    records = list(filter(None, map(session.store.memories.by_id, written)))
    return {
        record.key
        for record, memory in zip(records, present(session, records), strict=True)
        if written[record.id].endswith(f"){entry_text(memory)}") and not memory.is_doubted
    }
