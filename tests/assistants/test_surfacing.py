"""What a prompt or a file brings, through the language server."""

import itertools

import pytest

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.search.paraphrases import gist_of, say_the_same
from superclawd_ls.service.assistants.matches import BUDGET
from support.hooks import Hooks
from support.project import AUTH, days_ago, eventually, stored_bytes

FIVE = {
    "Why is my test data gone from staging on Monday?": (
        "The staging database is wiped and rebuilt every Sunday night, so test data disappears."
    ),
    "add a discount field to the product price": (
        "Prices are stored as integer cents, never as floats; the same goes for discounts."
    ),
    "How do I run the end-to-end tests?": (
        "Run the end-to-end browser tests with `make e2e`; plain pytest skips them."
    ),
    "users get logged out when their access token expires": (
        "Refresh the access token 30 seconds before it expires, or users are logged out."
    ),
    "resize the uploaded image in the request handler": (
        "Uploaded images are resized in a background queue, never in the request."
    ),
}
CHATTER = ["yes", "continue", "do it", "thanks, commit that", "Fix the typo in the README", "", "?"]
LOG = "\n".join(f"12:00:{n % 60:02} INFO worker {n} finished a batch" for n in range(9000))
KEYS = "Rotate the signing keys with keyctl every quarter"
ABOUT_KEYS = "rotate the signing keys with keyctl"


def surface(server, **params):
    return [
        hit["memory"]["text"] for hit in server.request("superclawd/surface", params)["results"]
    ]


def test_a_store_of_five_answers_by_meaning_also_beside_a_log(project, model):
    project.load(FIVE.values())
    with project.server() as server:
        for prompt, lesson in FIVE.items():
            assert surface(server, prompt=prompt) == [lesson]
            assert surface(server, prompt=f"{prompt}\n```\n{LOG}\n```") == [lesson]
            assert surface(server, prompt=f"Here is the output:\n{LOG}\n{prompt}") == [lesson]
        assert [p for p in [*CHATTER, LOG] if surface(server, prompt=p)] == []


def test_the_failure_in_a_pasted_log_is_searched_too(project, model):
    lesson = "ECONNREFUSED on port 6379 means that Redis is not running: start it with make up."
    project.load([*FIVE.values(), lesson])
    failure = "12:01:00 ERROR Redis connection failed: ECONNREFUSED port 6379"
    with project.server() as server:
        assert surface(server, prompt=f"what is wrong here\n{LOG}\n{failure}\n{LOG}") == [lesson]


def test_by_keyword_only_a_strong_match_speaks(project):
    project.load(FIVE.values())
    with project.server() as server:
        assert len(surface(server, prompt="is the staging database rebuilt on Sunday?")) == 1
        weak = [*CHATTER, "staging", "write tests for the new database migration helper"]
        assert [prompt for prompt in weak if surface(server, prompt=prompt)] == []


def test_twenty_wordings_take_one_slot_and_a_negation_its_own(project, model):
    leads = ("Always", "Be sure to", "Remember to", "Don't forget to", "You must")
    deeds = (
        "run the linter before committing",
        "run the linter before you commit",
        "lint the code before each commit",
        "run the linter prior to a commit",
    )
    negation = "Never run the linter before committing"
    project.load([*map(" ".join, itertools.product(leads, deeds)), negation])
    with project.server() as server:
        found = surface(server, prompt="should I run the linter before I commit?", conversation="c")
        assert len(found) == 2
        assert negation in found
        assert surface(server, prompt="lint the code before a commit", conversation="c") == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use pnpm here, not npm", "Use npm here, not pnpm"),
        ("The cache is safe to share", "The cache isn't safe to share"),
        ("Retrying the upload is allowed", "Retrying the upload is forbidden"),
        ("The request timeout for uploads is 30 s", "The request timeout for uploads is 60 s"),
        ("Take the lock before reading the file", "Take the lock after reading the file"),
        ("Always call load_user in the auth view", "Always call load_team in the auth view"),
        ("提交前运行测试和检查", "提交前不运行测试和检查"),
    ],
)
def test_texts_that_disagree_are_never_one_lesson(one, other):
    assert not say_the_same(gist_of(one), gist_of(other))


def test_it_is_once_per_conversation_and_a_match_is_use_all_the_same(project):
    project.load([{"text": KEYS, "origin": "assistant", "created_at": days_ago(50)}])
    with project.server() as server:
        assert KEYS in server.request("superclawd/context", {"conversation": "a"})["text"]
        assert project.json("list")["memories"][0]["decays_in_days"] == 40
        assert surface(server, prompt=ABOUT_KEYS, conversation="a") == []
        assert project.json("list")["memories"][0]["decays_in_days"] == 90
        assert [surface(server, prompt=ABOUT_KEYS, conversation="b") for _ in "12"] == [[KEYS], []]
        assert [surface(server, prompt=ABOUT_KEYS) for _ in "12"] == [[KEYS], [KEYS]]


def test_a_crowded_file_gives_three_within_budget_and_no_trickle(project):
    on_file = {"anchors": [{"path": "src/auth.py"}]}
    project.load({"text": f"Rule {n}: {'説明 ' * 900}"} | on_file for n in range(8))
    asked = {"uri": (project.root / "src/auth.py").as_uri(), "conversation": "c"}
    with project.server() as server:
        surfaced = server.request("superclawd/surface", asked)
        assert len(surfaced["results"]) == 3
        assert BUDGET - 20 < len(surfaced["text"].encode()) <= BUDGET
        assert "5 more" in surfaced["text"]
        assert surface(server, **asked) == []


def test_the_notification_is_always_answered(project):
    project.remember(KEYS)
    with project.server() as server:

        def answer(params):
            server.notify("superclawd/prompt", params)
            return server.wait_for(lambda m: m.get("method") == "superclawd/surfaced")["params"]

        surfaced = answer({"prompt": ABOUT_KEYS, "conversation": "c"})
        assert (surfaced["conversation"], surfaced["results"][0]["memory"]["text"]) == ("c", KEYS)
        assert answer({"prompt": "hello"})["results"] == []
        assert "prompt" in answer({"prompt": 7})["error"]
        with pytest.raises(ServerError, match="longer than 1 MB"):
            surface(server, prompt="x" * (2**20 + 1))


def test_what_a_hooks_prompt_matched_stands_out_until_the_next_prompt(project):
    project.remember(KEYS)
    project.remember(
        "Signing keys rotate with keyctl under this lock", "--file", "src/auth.py:9-11"
    )
    file = project.root / "src/auth.py"
    document = {"textDocument": {"uri": file.as_uri()}}
    with project.server() as server:
        server.open(file, AUTH)

        def starred():
            lenses = server.request("textDocument/codeLens", document)
            return {e["range"]["start"]["line"] for e in lenses if "★" in e["command"]["title"]}

        def marked_lines(message):
            found = message.get("params", {}).get("diagnostics", ())
            return {d["range"]["start"]["line"] for d in found if "the prompt" in d["message"]}

        assert starred() == set()
        Hooks(project).prompt(ABOUT_KEYS)
        assert eventually(starred) == {0, 8}
        summary = server.request("textDocument/codeLens", document)[0]["command"]["title"]
        assert summary.startswith("1 memory in this file")
        assert marked_lines(server.wait_for(marked_lines)) == {0, 8}
        at = document | {"position": {"line": 9, "character": 4}}
        assert "Matches the prompt" in server.request("textDocument/hover", at)["contents"]["value"]

        Hooks(project).prompt("say hello")
        eventually(lambda: not starred())


def test_injections_are_listed_and_keep_no_text(project):
    memory = project.remember(KEYS)
    text = Hooks(project).prompt(f"please {ABOUT_KEYS}")

    (sent,) = project.json("injections")["injections"]
    assert (sent["occasion"], sent["client"], sent["bytes"]) == ("prompt", "claude", len(text))
    assert sent["memories"] == [{"id": memory["id"], "title": KEYS, "why": "keyword"}]

    project.json("forget", memory["id"], "--yes")
    assert "(forgotten)" in project.run("injections").stdout
    assert b"keyctl" not in stored_bytes()
