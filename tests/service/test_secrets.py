"""No way of writing lets a secret into the store's files, the logs or an export."""

import json

import pytest

from superclawd_ls.lsp.wire.frames import frame
from superclawd_ls.model import limits
from superclawd_ls.model.pins import Target
from superclawd_ls.model.redaction import PLACEHOLDER
from superclawd_ls.service.memories import anchor_edits, edits, lifecycle
from superclawd_ls.service.memories.captures import Lesson, capture
from support.buffer import Buffer, span
from support.lessons import learn
from support.project import AUTH, stored_bytes
from support.secrets import github_token, noise, pem_block

TOKEN = github_token()
KEY_BODY = noise(64)
CODE = f'def connect():\n    client = Client("{TOKEN}")\n    return client\n'


@pytest.fixture(autouse=True)
def nothing_leaks(project, capfd):
    yield
    exported = project.run("export", "--all").stdout
    assert exported
    everything = (stored_bytes() + (exported + capfd.readouterr().err).encode()).lower()
    for secret in (TOKEN[4:], KEY_BODY):
        assert secret[:20].lower().encode() not in everything


def test_every_field_of_a_capture(project):
    lesson = Lesson(text=f"Use {TOKEN}", title=TOKEN, tags=(TOKEN,), source=TOKEN)
    captured = capture(project.session(), lesson)
    assert (captured.memory.text, captured.redactions) == ("Use [REDACTED]", 4)


def test_the_command_line_says_so(project):
    assert "Redacted 1 secret." in project.run("remember", "-", stdin=pem_block(KEY_BODY)).stdout


def test_an_edit_and_a_reason(project):
    session = project.session()
    memory = learn(session, "Plain")
    assert edits.edit(session, memory.id, edits.Changes(text=TOKEN)).redactions == 1
    lifecycle.retire(session, memory.id, f"leaked {TOKEN}")


def test_an_import_with_its_history(project):
    step = {"at": 1.0, "action": "created", "origin": "human", "author": None, "text": TOKEN}
    entries = [f"Use {TOKEN}", {"text": "Plain", "stored": {"history": [step]}}]
    report = project.load(entries)
    assert (report["imported"], report["redactions"] > 0) == (2, True)


def test_anchored_code(project):
    project.write("client.py", CODE)
    place = Target(path="client.py", start_line=1, end_line=3)
    captured = capture(project.session(), Lesson(text="Connects lazily", targets=(place,)))
    assert captured.redactions == 1
    assert captured.memory.anchors[0].state == "current"


def test_code_beside_an_anchor_and_part_of_a_key(project):
    project.write("client.py", f'{CODE}\nKEY = """\n{pem_block(KEY_BODY)}\n"""\n')
    for line in (3, 7):
        place = Target(path="client.py", start_line=line, end_line=line)
        learn(project.session(), f"Line {line}", targets=(place,))


def test_confirming_code_that_gained_a_secret(project):
    session = project.session()
    memory = learn(
        session, "Margin", targets=(Target(path="src/auth.py", start_line=4, end_line=6),)
    )
    project.write("src/auth.py", AUTH.replace("margin = 30", f'margin = fetch("{TOKEN}")'))
    anchor_edits.confirm(project.session(), [memory.id])


def test_a_title_that_redaction_takes_past_its_limit_gets_a_short_placeholder(project):
    """Too long a title would make every later change to the memory fail."""
    title = f'password: "{noise(4)}"'.rjust(limits.TITLE_CHARS, "t")
    file = project.write("long.jsonl", json.dumps({"text": "Too long", "title": title}))
    project.json("import", file)
    assert project.json("list")["memories"][0]["title"].endswith('password: "*"')


def test_a_value_whose_name_is_above_the_anchor(project):
    project.write("pod.yaml", f"env:\n  - name: DB_PASSWORD\n    value: {KEY_BODY[:24]}\n")
    place = Target(path="pod.yaml", start_line=3, end_line=3)
    captured = capture(project.session(), Lesson(text="Rotated monthly", targets=(place,)))
    assert (captured.redactions, captured.memory.anchors[0].state) == (1, "current")


def test_the_server_and_its_log(project):
    with project.server() as client:
        buffer = Buffer(client, project.write("client.py", CODE))
        assert client.request("superclawd/capture", {"text": f"Use {TOKEN}"})["redactions"] == 1
        assert buffer.run(buffer.actions(span(1, 0, 2, 0))["Remember the selection"])["redactions"]
        client.notify("textDocument/didChange", {"textDocument": TOKEN})
        client.write(frame(json.dumps({"text": TOKEN}).encode()[:-1]))
        client.request("superclawd/recall", {"query": TOKEN})


def test_a_secret_that_left_the_code_and_is_then_redacted_by_hand(project):
    secret = f"open sesame {noise(12).lower()}"
    project.write("door.py", f'PHRASE = "{secret}"\n')
    project.commit()
    memory_id = project.json("remember", f'The door opens to "{secret}"')["memory"]["id"]
    project.write("door.py", "pass\n")
    project.commit()
    assert secret in project.json("list")["memories"][0]["doubt"]["reason"]
    project.json("edit", memory_id, "--text", f'The door opens to "{PLACEHOLDER}"')
    assert secret.encode() not in stored_bytes()
