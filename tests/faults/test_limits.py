"""Input far past each limit gets a refusal or a fallback, within a cap on memory and CPU time."""

import json
import sys

import pytest

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.model import limits
from support.confined import Confined
from support.team import Team

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="others do not enforce the cap")

MB = 1024**2
# The CPU limit only stops a hang. Threads' stacks count as data, so a server needs more.
CAP = {"RLIMIT_DATA": 256 * MB, "RLIMIT_CPU": 60}
SERVER_CAP = CAP | {"RLIMIT_DATA": 640 * MB}


@pytest.fixture
def capped(project):
    return Confined(project, **CAP)


def huge(project, name, size, start=""):
    """It takes no space on disk."""
    file = project.write(name, start)
    with file.open("rb+") as opened:
        opened.truncate(size)
    return file


def hook(capped, name, **fields):
    event = {"hook_event_name": name, "session_id": "a", "cwd": str(capped.root)} | fields
    done = capped.run("hook", "claude", stdin=json.dumps(event))
    assert done.returncode == 0
    reply = json.loads(done.stdout or '{"hookSpecificOutput": {"additionalContext": ""}}')
    return reply["hookSpecificOutput"]["additionalContext"], done.stderr


def test_a_text(capped):
    longest = "é" * (limits.TEXT_BYTES // 2)
    assert capped.json("remember", "-", stdin=longest)["memory"]["text"] == longest
    assert "32 KB" in capped.fails("remember", "-", stdin=longest + "a")
    with huge(capped, "text", 4096 * MB).open() as endless:
        assert "32 KB" in capped.fails("remember", "-", stdin=endless)


def test_a_text_a_query_and_a_prompt_sent_to_a_server(project):
    project.remember("Refresh the token before it expires")
    longest = "refresh token ".ljust(limits.QUERY_BYTES, "x")
    with Confined(project, **SERVER_CAP).server() as client:
        assert client.request("superclawd/recall", {"query": longest})["results"]
        client.request("superclawd/surface", {"prompt": longest})
        for method, field in [("capture", "text"), ("recall", "query"), ("surface", "prompt")]:
            for text in (longest + "x", longest * 20):
                with pytest.raises(ServerError, match="longer than"):
                    client.request(f"superclawd/{method}", {field: text})


def test_a_prompt_and_an_event_sent_to_a_hook(capped):
    assert hook(capped, "UserPromptSubmit", prompt="word " * (MB // 5)) == ("", "")
    assert "1 MB" in hook(capped, "UserPromptSubmit", prompt="word " * MB)[1]
    with huge(capped, "event", 4096 * MB).open() as endless:
        done = capped.run("hook", "claude", stdin=endless)
    assert (done.returncode, done.stdout) == (0, "")
    assert "too large" in done.stderr


def test_a_file_too_large_to_parse_takes_file_level_memories_only(capped):
    capped.remember("On lines", "--file", "src/auth.py:4-6")
    huge(capped, "src/auth.py", 4096 * MB, "x = 1\n" * 20_000)
    assert "2 MB" in capped.fails("remember", "More lines", "--file", "src/auth.py:1")
    capped.remember("On the file", "--file", "src/auth.py")
    shown = capped.json("show", "src/auth.py")["results"]
    assert "On the file" in [hit["memory"]["text"] for hit in shown]


def test_the_largest_file_that_is_parsed(project):
    function = "def step_{0:06}(order):\n    return order.total * {0:06}  #" + " why" * 100 + "\n"
    count = limits.PARSED_FILE_BYTES // len(function.format(0))
    project.write("big.py", "".join(map(function.format, range(count))))
    memory = Confined(project, **SERVER_CAP).remember("Deep inside", "--file", "big.py:2001-2002")
    assert memory["anchors"][0]["symbol"] == "step_001000"


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.md"])
def test_an_imported_file(capped, name):
    file = huge(capped, name, limits.IMPORTED_FILE_BYTES + 1, '{"text": "A"}\n' * 10_000)
    assert " MB" in capped.fails("import", file)
    assert capped.texts() == []


def test_an_import_from_stdin_does_not_fill_the_disk(project):
    capped = Confined(project, **CAP, RLIMIT_FSIZE=limits.IMPORTED_FILE_BYTES)
    with huge(project, "endless", 4096 * MB).open() as endless:
        assert "512 MB" in capped.fails("import", "-", stdin=endless)


@pytest.mark.parametrize(("name", "start"), [("a.jsonl", '{"text": "'), ("a.md", "- ")])
def test_an_imported_file_of_one_line_that_is_larger_than_the_cap(capped, name, start):
    file = capped.write(name, start)
    with file.open("a") as opened:
        opened.writelines(["word " * (MB // 5)] * 300)
    try:
        assert name in capped.fails("import", file)
    finally:
        file.unlink()


def test_an_injection(capped):
    anchors = [{"path": "src/auth.py"}]
    capped.load(
        {
            "text": f"Token refresh {n}. " + "Mind the lock é. " * 1500,
            "anchors": anchors,
            "locked": True,
        }
        for n in range(40)
    )
    assert 0 < len(hook(capped, "SessionStart", source="startup")[0].encode()) <= 8000
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/auth.py"}, "session_id": "b"}
    told, _ = hook(capped, "PostToolUse", **read)
    assert 0 < len(told.encode()) <= 2500
    assert len([m for m in capped.json("list")["memories"] if m["id"] in told]) <= 3


def test_a_shared_file(tmp_path, monkeypatch):
    team = Team(tmp_path)
    ann = team.member("ann")
    with team.origin.by_hand() as tree:
        tree.write("memories/large.md", "word " * (4 * MB))
        tree.write("memories/deep.md", f"---\ntags: {'[' * 100_000}\n---\nDeep")
        tree.write("memories/fine.md", "Fine")
    monkeypatch.setenv("SUPERCLAWD_HOME", str(ann.home))
    [channel] = Confined(ann, **CAP).json("sync")["sharing"]["channels"]
    assert len(channel["skipped"]) == 2
    assert ann.active() == ["Fine"]
