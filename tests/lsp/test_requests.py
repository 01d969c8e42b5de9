"""Our own requests and commands, and a reply to everything, however malformed."""

import json

import pytest
from hypothesis import given, strategies as st

from superclawd_ls.lsp.client import LspClient, ServerError
from superclawd_ls.lsp.uris import file_key
from superclawd_ls.lsp.wire.frames import frame, read_bodies
from support.buffer import span
from support.project import days_ago

PARSE_ERROR, INVALID_REQUEST, NO_METHOD, BAD_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED, REFUSED = -32002, -32803


def body(**message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode()


def error_code(client, method, params=None):
    with pytest.raises(ServerError) as refusal:
        client.request(method, params)
    assert "Traceback" not in str(refusal.value)
    return refusal.value.code


@pytest.mark.parametrize(("as_command", "origin"), [(False, "assistant"), (True, "human")])
def test_each_request_is_also_a_command(project, as_command, origin):
    def ask(name, **params):
        if not as_command:
            return client.request(f"superclawd/{name}", params)
        call = {"command": f"superclawd.{name}", "arguments": [params]}
        return client.request("workspace/executeCommand", call)

    project.load([{"text": "Fading", "origin": "assistant", "created_at": days_ago(85)}])
    with project.server() as client:
        uri = (project.root / "src/auth.py").as_uri()
        memory = ask("capture", text="Mind the margin", uri=uri, range=span(3, 0, 6, 0))["memory"]
        assert memory["origin"] == origin
        assert (memory["anchors"][0]["start_line"], memory["anchors"][0]["end_line"]) == (4, 6)
        assert ask("recall", query="margin", limit=1)["results"][0]["memory"]["id"] == memory["id"]
        assert ask("getMemories", ids=[memory["id"][:6]])["memories"][0]["last_used_at"]
        assert ask("decayReview") == project.json("decay")
        assert ask("capture", text="Here", uri=project.root.as_uri())["memory"]["anchors"] == []


def test_bad_params_and_refusals_are_errors(project):
    cases = [
        ("superclawd/nothing", {}, NO_METHOD),
        ("superclawd/capture", None, BAD_PARAMS),
        ("superclawd/capture", {"text": 7}, BAD_PARAMS),
        ("superclawd/capture", {"text": "\ud800"}, BAD_PARAMS),
        ("superclawd/capture", {"text": "x", "range": span(0, 0, 1, 0)}, BAD_PARAMS),
        ("superclawd/capture", {"text": "x", "tier": "team"}, REFUSED),
        ("superclawd/recall", ["x"], BAD_PARAMS),
        ("superclawd/recall", {"query": "x", "limit": 10**30}, BAD_PARAMS),
        ("superclawd/getMemories", {"ids": ["nothing"]}, REFUSED),
        ("textDocument/hover", {"position": "here"}, BAD_PARAMS),
        ("textDocument/hover", None, BAD_PARAMS),
        ("workspace/executeCommand", {"command": "superclawd.recall"}, BAD_PARAMS),
        ("workspace/executeCommand", {"command": "nothing"}, BAD_PARAMS),
    ]
    with project.server() as client:
        assert [(*case[:2], error_code(client, *case[:2])) for case in cases] == cases


def test_params_that_pygls_would_choke_on(project):
    odd = {"query": "x", "from": 1, "x-y": 2, "type_name": "a b", "nested": {"jsonrpc": "2.0"}}
    with project.server() as client:
        assert client.request("superclawd/recall", odd)["results"] == []
        for nothing in (None, [], {}):
            assert client.request("superclawd/decayReview", nothing)["retired"] == []


def test_a_broken_message_gets_a_reply_and_costs_no_other(project):
    sound = body(id="a", method="superclawd/decayReview")
    cases = [
        (frame(sound[:-1]), "a", PARSE_ERROR),
        (frame(b"\xff\xfe{"), None, PARSE_ERROR),
        (frame(b"[" * 100_000), None, PARSE_ERROR),
        (frame(b"[1]"), None, INVALID_REQUEST),
        (frame(body(id=[1], method="shutdown")), None, INVALID_REQUEST),
        (frame(body(id="a")), "a", INVALID_REQUEST),
        (frame(sound.replace(b"2.0", b"1.0")), "a", INVALID_REQUEST),
        (frame(sound).replace(b"Content-Length", b"content-length"), "a", None),
        (b"Content-Type: text/json\r\n" + frame(sound), "a", None),
        (b"stray output\n" + frame(sound), "a", None),
        (b"Content-Length: 40\r\n\r\n" + sound, "a", PARSE_ERROR),
        (b"Content-Length: 9000\r\n\r\n" + sound, "a", None),
    ]
    with project.server() as client:
        for data, asked, code in cases:
            client.write(data)
            assert client.request("superclawd/list")["memories"] == []
            reply = client.wait_for(lambda message: "method" not in message)
            assert (reply["id"], reply.get("error", {}).get("code")) == (asked, code), data[:80]


def test_requests_before_initialize_and_after_shutdown(project):
    with LspClient(project.root) as client:
        assert error_code(client, "superclawd/decayReview") == NOT_INITIALIZED
        client.initialize()
        assert error_code(client, "initialize", {"capabilities": {}}) == INVALID_REQUEST
        assert client.request("shutdown") is None
        assert error_code(client, "superclawd/decayReview") == INVALID_REQUEST
        client.notify("exit")
        assert client.process.wait(30) == 0


@given(st.lists(st.dictionaries(st.text(), st.text()), max_size=4), st.integers(1, 60))
def test_frames_survive_any_chunking(messages, size):
    bodies = [json.dumps(message, ensure_ascii=False).encode() for message in messages]
    stream = b"".join(map(frame, bodies))
    chunks = (stream[start : start + size] for start in range(0, len(stream), size))
    assert list(read_bodies(lambda most: next(chunks, b""))) == bodies


@pytest.mark.parametrize(
    "spellings",
    [
        ["file:///c%3A/My%20Repo/a.py", r"C:\My Repo\a.py", "file:///C:/My Repo/a.py"],
        ["file://server/share/a.py", r"\\server\share\a.py"],
        ["file:///srv/caf%C3%A9%23.py", "file://localhost/srv/café%23.py", "/srv/café#.py"],
    ],
)
def test_a_file_has_one_key(spellings):
    [key] = set(map(file_key, spellings))
    assert key.endswith(".py")
