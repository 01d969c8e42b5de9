"""The file that holds one memory."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, strategies as st
from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.sharing import LosingText
from superclawd_ls.sharing import addresses, file_format
from superclawd_ls.sharing.file_format import SharedFile
from superclawd_ls.sharing.shared_memory import SharedMemory
from superclawd_ls.sharing.validation import validate

WRITTEN = """\
---
format: 1
version: 3
id: k3f9x2ab7q4m
tier: repo
kind: gotcha
tags:
- auth
origin: assistant
author: dev@example.com
created: '2026-01-05T09:30:00Z'
state: active
anchors:
- glob: src/**
---

Refresh before expiry.
"""

awkward = st.sampled_from(
    ["no", "1e5", "null", "~", "---", "\n---\n", "*a", "a: b", " x\n", "\x85"]
)
texts = st.lists(awkward | st.text(st.characters(codec="utf-8", min_codepoint=1))).map("".join)


def read(data, tier="team"):
    data = data if isinstance(data, bytes) else data.encode()
    return validate(file_format.read(data, tier, "acme/memories/a.md").content)


def test_format_1_is_written_and_read_as_documented():
    note = SharedMemory(
        id="k3f9x2ab7q4m",
        tier="repo",
        kind="gotcha",
        tags=("auth",),
        origin="assistant",
        author="dev@example.com",
        created=datetime(2026, 1, 5, 9, 30, tzinfo=UTC),
        anchors=(Pin(glob="src/**"),),
        text="Refresh before expiry.",
    )
    assert read(WRITTEN, "repo") == note
    assert file_format.write(SharedFile(note, 3)).decode() == WRITTEN


@given(texts, texts, texts)
def test_any_text_survives_the_trip(text, label, code):
    note = validate(
        SharedMemory(
            id="000000001e50",
            tier="team",
            origin="human",
            text=f"{text}.".replace("\r", ""),
            title=label[:50],
            tags=(label[:50],),
            anchors=(Pin(path="a", start_line=1, end_line=2, code=code),),
            conflicts=(LosingText(text=f"{code}.".replace("\r", "")),),
        )
    )
    assert read(file_format.write(SharedFile(note, 1))) == note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_as_people_save_it(encoding, newline):
    text = "---\ntags: no, café\ncreated: 2026-01-05\nLocked: Yes\ntitle:\n---\nOne.\n\nTwo.\n"
    note = read(text.replace("\n", newline).encode(encoding))
    assert (note.text, note.tags, note.locked) == ("One.\n\nTwo.", ("no", "café"), True)
    assert (note.title, note.created) == (None, datetime(2026, 1, 5, tzinfo=UTC))


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        ("format: 2\nkind: [new]", "format 2; upgrade"),
        ("tier: private", "`tier: private`, but only team"),
        ("id: ../up", "its id"),
        ("kind: rumour", "`kind` must be one of fact, .*, not 'rumour'"),
        ("state: done", "`state` must be one of active, retired, superseded, not 'done'"),
        ("format: one", "`format` must be a whole number"),
        ("locked: maybe", "`locked` must be true or false, not 'maybe'"),
        ("created: 5 Jan", "a date such as 2026-01-31, not '5 Jan'"),
        ("title: [a, b]", "`title` must be one line of text$"),
        ("anchors: [src/auth.py]", "`- path: FILE`"),
        ("globs: {a: b}", "a list of globs"),
        ("globs: **/*.py", "line 2; .* quote a value"),
        ("title: [unclosed", "not valid YAML"),
        ("just prose", "name: value"),
        ("a: &a [x]\nb: [*a, *a]", "alias"),
        ("a: " + "[" * 99 + "]" * 99, "nested too deeply"),
        ("version: 1" + "0" * 30, "version"),
        ("created: 0001-01-01", "from 1971"),
        ("anchors: [{path: ../../etc/passwd}]", "outside"),
        ("anchors: [{path: /etc/passwd}]", "outside"),
        ("anchors: [{path: .git/config}]", "outside"),
        ("anchors: [{path: a, earlier: [{path: ../b}]}]", "outside"),
        ("anchors: [{path: a, start_line: 9, end_line: 2}]", "start_line must be"),
        ("anchors: [{}]", "a path or a glob"),
        ('title: "\\0"', "NUL"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(front, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(f"---\n{front}\n---\nText")


def test_a_secret_that_arrives_is_redacted():
    token = "ghp_" + "a1B2" * 9
    anchor = f"[{{path: a, start_line: 1, code: {token}}}]"
    note = read(f"---\nanchors: {anchor}\nconflicts: [{{text: {token}}}]\n---\nUse {token}")
    assert token not in repr(note)


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/memory.git",
        "ssh://git@example.com:22/acme/memory",
        "https://ann:word@example.com/acme/memory.git/",
    ],
)
def test_one_remote_is_recognised_over_every_protocol(url):
    assert addresses.identity(url) == "example.com/acme/memory"
    assert "word" not in addresses.shown(url)


@pytest.mark.parametrize("globs", ["src/**, lib/*.{c,h}", "['src/**', 'lib/*.{c,h}']"])
def test_globs_as_rule_files_write_them_become_anchors(globs):
    note = file_format.read(f"---\nglobs: {globs}\n---\nText".encode(), "team", "a.md").content
    assert [pin.glob for pin in note.anchors] == ["src/**", "lib/*.{c,h}"]


@pytest.mark.parametrize(
    ("front", "anchors"),
    [
        ("glob: src/**", [Pin(glob="src/**")]),
        ("paths:\n  - src/**\n  - a.py", [Pin(glob="src/**"), Pin(glob="a.py")]),
        ("applyTo: '**/*.ts'", [Pin(glob="**/*.ts")]),
        (r"path: .\src\auth.py", [Pin(path="src/auth.py")]),
        (r"glob: src\api\**", [Pin(glob="src/api/**")]),
        (r"glob: app/\[id\]/*", [Pin(glob=r"app/\[id\]/*")]),
        (
            "anchors:\n- path: src\\auth.py\nglobs: '*.md'",
            [Pin(path="src/auth.py"), Pin(glob="*.md")],
        ),
        ("anchors:\n- path: src/api/", [Pin(glob="src/api/")]),
    ],
)
def test_anchors_as_people_type_them_are_understood_and_outlive_a_rewrite(front, anchors):
    typed = f"---\n{front}\n---\nText".encode()
    assert list(read(typed).anchors) == anchors
    assert read(file_format.write(SharedFile(read(typed), 1), typed)) == read(typed)


@pytest.mark.parametrize(
    "front",
    [
        "# one\nTitle: 'A # b' # two\nowner: x\ntags:\n- a # three\n# four\nkind: gotcha",
        "  # one\n  title: | # two\n    A # b\n  # three\n  owner: x # four",
        "# one\n{title: A, # two\n owner: x} # three\n# four",
        "# one\n# two\n# three\n# four\nowner: x\nlocked: no\ntitle:",
        "anchors: # one\n- glob: a # two\n  owner: x\n# three\n- glob: 'é😀' # four",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_rewrite_keeps_comments_and_unknown_fields(front, newline):
    former = f"---\n{front}\n---\nText".replace("\n", newline).encode()
    old = read(former)
    new = replace(old, title="New", tags=(), locked=True, anchors=(*old.anchors, Pin(glob="b")))
    written = file_format.write(SharedFile(new, 1), former).decode()
    assert read(written) == new
    for kept in ("# one", "# two", "# three", "# four", "owner: x"):
        assert written.count(kept) == 1
    assert "# b" not in written


@given(texts, texts)
def test_any_rewrite_of_a_commented_file_reads_back(before, after):
    def note(label):
        pin = Pin(path="a", start_line=1, end_line=2, code=label)
        return validate(
            SharedMemory(id="a", tier="team", text=".", title=label[:50], anchors=(pin,))
        )

    former = file_format.write(SharedFile(note(before), 1)).replace(b"id:", b"# Mine\nid:", 1)
    written = file_format.write(SharedFile(note(after), 2), former)
    assert (read(written), b"# Mine\n" in written) == (note(after), True)
