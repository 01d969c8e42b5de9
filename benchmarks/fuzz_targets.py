"""What `fuzz` runs: each parser, with the code that uses its result, and sound input to mutate."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import msgspec

from superclawd_ls.assistants.hook_handler import HookInput, answer
from superclawd_ls.assistants.setup import jsonc
from superclawd_ls.code import globs
from superclawd_ls.importers.front_matter import read_front_matter, read_globs
from superclawd_ls.importers.splitter import split_lessons
from superclawd_ls.lsp.wire.frames import frame, read_bodies
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.pins import Target as Place
from superclawd_ls.model.redaction import redact
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import Session, open_session
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.retrieval.for_query import recall
from superclawd_ls.service.transfer.imports import import_files
from superclawd_ls.sharing import file_format
from superclawd_ls.sharing.shared_memory import SharedMemory
from superclawd_ls.sharing.validation import validate
from superclawd_ls.system.clients import CLIENTS

_CODE = "def refresh(session):\n    with session.lock:\n        session.token = renew(session)\n"
_TEXTS = [
    b'Why does `parseConfig` fail on src/auth.py:10 with "token expired" (C++ -rf 1.0.21)?',
    b"Set DATABASE_URL=postgres://app:example@db/app and password: 'example' in .env",
    "トークンの refresh は lock の中で。\n\n```sh\nmake test\n```".encode(),
]
_RULE_FILES = [
    b'---\ndescription: "API"\nglobs: ["src/**/*.{ts,tsx}", *.py] # both\n---\n- Use `zod`.\n',
    b"---\npaths:\n  - src/[ab]*/**\nmetadata:\n  type: user\n---\n# Tests\n\n1. Run **all**.\n",
    b"# Style\n\nSee @docs/a.md and [b](b.md).\n\n| a | b |\n|---|---|\n| c | d |\n\n> Never:\n"
    b"\n- push to `main`\n  - or force it\n\n```sh\nmake test\n```\n<!-- note -->\n",
]
_ENTRIES = [
    b'{"text": "A", "tags": ["b"], "created_at": "2026-01-05T09:30:00Z", "locked": true, '
    b'"anchors": [{"path": "auth.py", "start_line": 1, "end_line": 3}, {"glob": "*.py"}]}\n',
    b'[{"text": "B", "id": "k3f9x2ab7q4m", "tier": "agent", "agent": "c", "state": "retired"}]',
    b'{"type": "entity", "name": "C", "entityType": "service", "observations": ["is slow"]}\n'
    b'{"type": "relation", "from": "C", "to": "D", "relationType": "talks_to"}\n',
]
_EVENTS = [
    {"hook_event_name": "SessionStart", "source": "resume", "agent_type": "reviewer"},
    {"hook_event_name": "UserPromptSubmit", "prompt": "Why does refresh need the lock?"},
    {"hook_event_name": "BeforeAgent", "prompt": "<hook_context>a</hook_context> refresh"},
    {"hook_event_name": "Stop", "stop_hook_active": False, "transcript_path": "auth.py"},
    *(
        {"hook_event_name": "PostToolUse", "tool_name": name, "tool_input": given}
        for name, given in [
            ("Edit", {"file_path": "auth.py"}),
            ("Bash", {"command": "cd . && bash -lc 'sed -n 1,5p auth.py | tee a' > b"}),
            ("apply_patch", {"command": "*** Begin Patch\n*** Update File: auth.py\n"}),
        ]
    ),
]
_CLIENT_SETTINGS = b'{\n  // ours\n  "hooks": {"Stop": [{"a": 1.5e3},], /* b */ "c": "\\n"},\n}\n'
_HAND_WRITTEN = (
    b"---\nTags: a, b\nlocked: yes\ncreated: 2026-01-05\nanchors:\n- glob: '*.py'\n---\nA\n"
)


class Target(NamedTuple):
    parse: Callable[[bytes], object]
    samples: list[bytes]


def targets(root: Path) -> dict[str, Target]:
    (root / "auth.py").write_text(_CODE)
    session = open_session(Runtime(), root)
    place = Place(path="auth.py", symbol="refresh")
    capture(session, Lesson(text="refresh needs the lock", tags=("auth",), targets=(place,)))
    events = [json.dumps({"session_id": "a", "cwd": "."} | each).encode() for each in _EVENTS]
    return {
        "queries": Target(lambda data: _query(session, _text(data)), _TEXTS),
        "secrets": Target(lambda data: redact(_text(data)), _TEXTS),
        "rules": Target(lambda data: _rule_file(_text(data)), _RULE_FILES),
        "json": Target(lambda data: _import(session, data), _ENTRIES),
        "hooks": Target(lambda data: _hook(session, data), events),
        "shared": Target(_shared_file, [_written_by_us(session), _HAND_WRITTEN]),
        "settings": Target(lambda data: _client_settings(_text(data)), [_CLIENT_SETTINGS]),
        "frames": Target(_frames, [frame(b'{"id": 1}') * 2]),
    }


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _query(session: Session, query: str) -> None:
    """A StoreError would mean that it was taken for FTS5's syntax."""
    try:
        recall(session, query)
    except StoreError as error:
        raise AssertionError(error) from error


def _rule_file(text: str) -> None:
    front = read_front_matter(text)
    front.text("description")
    list(split_lessons(front.body))
    for pattern in read_globs(front, "", rooted=True):
        globs.matches(pattern, "src/a_rather_long_folder_name/and_a_rather_long_file_name.py")


def _import(session: Session, data: bytes) -> None:
    file = session.location.root.with_name("entries.json")
    file.write_bytes(data)
    import_files(session, [file], dry_run=True)


def _hook(session: Session, data: bytes) -> None:
    for client in CLIENTS:
        call = HookInput(client, "user", data, str(session.location.root), {})
        if reply := answer(session.runtime, call):
            json.loads(reply)


def _written_by_us(session: Session) -> bytes:
    [record] = session.store.memories.anchored(session.scope())
    fields = {"id": record.id, "tier": "repo", "origin": "human", "text": record.text}
    pins = [msgspec.structs.replace(pin, untracked=False) for pin in record.pins]
    note = SharedMemory(**fields, tags=record.tags, anchors=tuple(pins))
    return file_format.write(file_format.SharedFile(note, 1))


def _shared_file(data: bytes) -> None:
    """What is taken in can also be sent on."""
    content, version = file_format.read(data, "repo", "memories/a.md")
    if isinstance(content, SharedMemory):
        content = validate(content)
    file_format.write(file_format.SharedFile(content, version))


def _client_settings(text: str) -> None:
    try:
        document = jsonc.JsonDocument(text)
    except json.JSONDecodeError:
        return
    if isinstance(document.get(()), dict):
        document.put(("superclawd",), [1])
        assert jsonc.JsonDocument(document.text).get(("superclawd",)) == [1]


def _frames(data: bytes) -> None:
    list(read_bodies(io.BytesIO(data).read))
