"""Anchors in an open buffer: following edits, going stale, being mended, and guessed places."""

import pytest

from superclawd_ls.model.pins import Target
from support.buffer import Buffer, span
from support.lessons import learn
from support.project import AUTH, eventually

PATH = "src/auth.py"
REFRESH = AUTH[AUTH.index("def refresh") :]
WARNING = 2


@pytest.fixture
def client(project):
    with project.server() as client:
        yield client


@pytest.fixture
def buffer(project, client):
    for text, symbol in [("Allow for clock drift", "is_valid"), ("Hold the lock", "refresh")]:
        learn(project.session(), text, targets=(Target(path=PATH, symbol=symbol),))
    return Buffer(client, project.root / PATH)


def save(project, buffer, text, path=PATH):
    buffer.type(text)
    project.write(path, text)
    buffer.save()


def warnings(buffer):
    found = [each for each in buffer.diagnostics() if each["severity"] == WARNING]
    return [(each["range"]["start"]["line"], each["message"]) for each in found]


def run(buffer, selection, title, **context):
    offered = buffer.actions(selection, **context)
    buffer.run(next(command for name, command in offered.items() if name.startswith(title)))


def test_unsaved_lines_crlf_an_emoji_and_a_save_by_rename(project, client):
    text = 'def greet():\r\n    mark = "🙂"; send(mark)\r\n    return mark\r\n'
    file = project.write("greet.py", text)
    buffer = Buffer(client, file)
    capture = {"uri": buffer.uri, "text": "Sending blocks", "range": span(1, 17, 1, 27)}
    client.request("superclawd/capture", capture)
    buffer.type("# 🙂\r\n\r\n", span(0, 0, 0, 0))
    assert buffer.lenses()[1:] == [(3, "◆ Sending blocks")]
    project.write("greet.tmp", "# 🙂\r\n\r\n" + text).replace(file)
    buffer.save()
    assert (buffer.lenses()[1:], warnings(buffer)) == ([(3, "◆ Sending blocks")], [])
    assert project.json("check")["memories"][0]["anchors"][0]["start_line"] == 4


def test_typing_neither_flickers_nor_nags(project, buffer):
    calm = buffer.lenses()
    for column, key in enumerate(' + grace("""late'):
        buffer.type(key, span(4, 15 + column, 4, 15 + column))
        assert (buffer.lenses(), warnings(buffer)) == (calm, [])
    save(project, buffer, AUTH.replace("30", "60"))
    assert warnings(buffer) == [(3, "`30` became `60`. Is “Allow for clock drift” still true?")]
    assert "-    margin = 30\n+    margin = 60" in buffer.hover(4)
    buffer.type(AUTH)
    assert warnings(buffer) == []


def test_a_lens_is_stale_by_its_code_and_not_by_its_title(project, buffer):
    project.remember("⚠ Mind the import", "--file", "src/auth.py:1")
    eventually(lambda: (0, "◆ ⚠ Mind the import") in buffer.lenses())
    assert buffer.stale_lenses() == []
    save(project, buffer, AUTH.replace("30", "60"))
    assert buffer.stale_lenses() == [
        "3 memories in this file · ⚠ 1 changed",
        "⚠ Code changed: Allow for clock drift",
    ]


def test_a_lost_one_is_listed_on_its_old_file_and_can_be_attached(project, buffer):
    save(
        project, buffer, AUTH.replace(REFRESH, "async def reissue(user):\n    await user.login()\n")
    )
    assert buffer.lenses()[0] == (0, "2 memories in this file · ⚠ 1 lost")
    assert buffer.stale_lenses() == ["2 memories in this file · ⚠ 1 lost"]
    lost = "`refresh` was removed or rewritten. Is “Hold the lock” still true?"
    assert warnings(buffer) == [(0, lost)]
    run(buffer, span(8, 0, 9, 22), "Attach to the selection")
    eventually(lambda: (8, "◆ Hold the lock") in buffer.lenses())
    eventually(lambda: warnings(buffer) == [])  # diagnostics follow the lenses


def test_the_summary_offers_what_is_close_in_meaning(project, model):
    learn(project.session(), "An expired auth token is renewed by the session provider.")
    with project.server() as client:
        buffer = Buffer(client, project.root / PATH)
        assert eventually(buffer.lenses) == [(0, "1 related memory")]
        assert buffer.diagnostics() == []


def test_code_that_is_pasted_while_typing_brings_its_memory(project, client, buffer):
    buffer.close()
    project.write(PATH, AUTH.replace(REFRESH, ""))
    other = Buffer(client, project.write("src/other.py", "A = 1\n"))
    other.type("A = 12\n")
    assert other.lenses() == []
    other.type(f"A = 12\n{REFRESH}")
    assert (1, "◆ Hold the lock") in other.lenses()
