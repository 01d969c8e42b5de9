"""Queries, secrets, imported JSON, and what arrives from a shared ref."""

from pathlib import Path

import msgspec

from benchmarks.fuzz_targets.guards import GUARDS
from benchmarks.fuzz_targets.target import (
    Target,
    as_text,
    never_refused,
    session_with_a_lesson,
)
from superclawd_ls.guards.proof import prove
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.guard_json import read_guard
from superclawd_ls.model.redaction import redact
from superclawd_ls.service.retrieval.for_query import recall
from superclawd_ls.service.transfer.imports import import_files
from superclawd_ls.sharing import commit_messages, file_format, guard_files
from superclawd_ls.sharing.shared_memory import SharedMemory
from superclawd_ls.sharing.validation import validate

_TEXTS = [
    b'Why does `parseConfig` fail on src/auth.py:10 with "token expired" (C++ -rf 1.0.21)?',
    b"Set DATABASE_URL=postgres://app:example@db/app and password: 'example' in .env",
    "トークンの refresh は lock の中で。\n\n```sh\nmake test\n```".encode(),
]
_ENTRIES = [
    b'{"text": "A", "tags": ["b"], "created_at": "2026-01-05T09:30:00Z", "locked": true, '
    b'"anchors": [{"path": "auth.py", "start_line": 1, "end_line": 3}, {"glob": "*.py"}]}\n',
    b'[{"text": "B", "id": "k3f9x2ab7q4m", "tier": "agent", "agent": "c", "state": "retired"}]',
    b'{"type": "entity", "name": "C", "entityType": "service", "observations": ["is slow"]}\n'
    b'{"type": "relation", "from": "C", "to": "D", "relationType": "talks_to"}\n',
    b'{"text": "E", "until": "2099-01-05", "state": "proposed", "absent": ["0a1b"], '
    b'"proposal": {"action": "supersede", "of": "k3f9x2ab7q4m", "digest": "0a1b"}, '
    b'"guards": [{"on": "command", "pattern": "yarn add", "bad": "yarn add x"}]}\n',
]
_HAND_WRITTEN = (
    b"---\n# ours\nTags: a, b\nlocked: yes\ncreated: 2026-01-05\nuntil: 2099-01-05\nticket: [7]\n"
    b"files: [auth.py]\nanchors:\n- glob: '*.py'\n---\nA\n"
)
_GUARD_PATH = guard_files.path_for("7xz2shc5rw4y")
_COMMIT_MESSAGE = (
    b"Ann edited k3f9x2ab7q4m\n\n"
    b"Superclawd-Change: edited k3f9x2ab7q4m 2026-01-05T09:30:00Z human ann@example.com\n"
)


def queries(root: Path) -> Target:
    def parse(data: bytes) -> None:
        """A StoreError would mean that it was taken for FTS5's syntax."""
        try:
            recall(session, as_text(data))
        except StoreError as error:
            raise AssertionError(error) from error

    session = session_with_a_lesson(root)
    return Target(parse, _TEXTS)


def secrets(root: Path) -> Target:
    return Target(lambda data: redact(as_text(data)), _TEXTS)


def json_imports(root: Path) -> Target:
    def parse(data: bytes) -> None:
        file.write_bytes(data)
        import_files(session, [file], dry_run=True)

    session, file = session_with_a_lesson(root), root.with_name("entries.json")
    return Target(parse, _ENTRIES)


def shared_memories(root: Path) -> Target:
    def parse(data: bytes) -> None:
        """What is taken in can be changed and sent on, and the file keeps its comments."""
        content, version = file_format.read(data, "repo", "memories/a.md")
        if isinstance(content, SharedMemory):
            content = msgspec.structs.replace(validate(content), tags=("changed",))
        with never_refused():
            written = file_format.write(file_format.SharedFile(content, version), data)
            file_format.mended(ours, data, "repo")
        sent = file_format.read(written, "repo", "memories/a.md").content
        assert not isinstance(sent, SharedMemory) or sent.tags == ("changed",)

    session = session_with_a_lesson(root)
    [record] = session.store.memories.anchored(session.scope())
    fields = {"id": record.id, "tier": "repo", "origin": "human", "text": record.text}
    pins = [msgspec.structs.replace(pin, untracked=False) for pin in record.pins]
    note = SharedMemory(**fields, tags=record.tags, anchors=tuple(pins))
    ours = file_format.write(file_format.SharedFile(note, 1))
    return Target(parse, [ours, _HAND_WRITTEN])


def shared_guards(root: Path) -> Target:
    def parse(data: bytes) -> None:
        file = guard_files.read(_GUARD_PATH, data)
        guard_files.write(msgspec.structs.replace(file, guard=file.guard and prove(file.guard)))

    guards = [None, *map(read_guard, GUARDS)]
    files = (guard_files.GuardFile(memory="k3f9x2ab7q4m", guard=each) for each in guards)
    return Target(parse, list(map(guard_files.write, files)))


def shared_commits(root: Path) -> Target:
    @never_refused()
    def parse(data: bytes) -> None:
        commit_messages.write(list(commit_messages.read(as_text(data))), "repo")

    return Target(parse, [_COMMIT_MESSAGE])
