"""The requests that the plugins are built on."""

import pytest

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.store import reviews
from support.plugin import Plugin
from support.project import AUTH, Project, days_ago
from support.shop import (
    CENTS,
    CHANGED_AUTH,
    EXPIRING,
    MARGIN,
    RETIRED,
    by_assistant,
    edit_at_once,
    lines,
    share,
    stored,
)


def test_the_review_hides_nothing_and_counts_each_memory_once(editor, shop):
    editor.ask(
        "capture", text="Check migrations", kind="role", agent="reviewer", origin="assistant"
    )
    editor.ask("capture", text="Short replies", kind="preference", origin="assistant")
    shop.write("src/auth.py", CHANGED_AUTH)
    assert editor.outline() == {
        "attention": {"stale": 1, "new": 3, "expiring": 1},
        "retired": 1,
        "repo": 4,
        "agent": 1,
        "private": 1,
    }
    review = editor.ask("review")
    assert (review["memories"], review["waiting"]) == (6, 4)
    (stale,), (retired,) = editor.rows("stale"), editor.rows("retired")
    assert (stale["mark"], stale["actions"][0]) == ("stale", "confirm")
    assert stale["place"] == {"uri": (shop.root / "src/auth.py").as_uri(), "line": 3}
    assert (retired["title"], retired["actions"]) == (RETIRED, ["restore", "forget"])
    assert retired["detail"].startswith("Retired (unused)")


def test_what_an_assistant_superseded_can_be_seen_and_restored(editor, shop):
    old = stored(shop, EXPIRING).id
    editor.ask("capture", text="Staging is rebuilt daily", supersedes=old, origin="assistant")
    assert editor.outline()["superseded"] == 1
    (row,) = editor.rows("superseded")
    assert (row["id"], row["actions"]) == (old, ["restore", "forget"])
    editor.ask("restore", id=old)
    assert "superseded" not in editor.outline()


def test_a_memory_is_kept_without_its_lost_code_and_with_the_rest(editor, shop):
    shop.load([{"text": "On both", "anchors": [*lines(4, 6), *lines(9, 11)]}])
    shop.write("src/auth.py", AUTH.partition("def refresh")[0])
    (row,) = (row for row in editor.rows("stale") if row["title"] == "On both")
    assert row["actions"][0] == "detach"
    (anchor,) = editor.ask("detach", id=row["id"])["memory"]["anchors"]
    assert (anchor["symbol"], anchor["state"]) == ("is_valid", "current")
    assert "On both" not in editor.titles("stale")


@pytest.mark.parametrize(
    ("gone", "beside"),
    [
        ("def pack(box):\n    return seal(box, tape=2)\n", "def ship(box):"),
        ("    weigh(box, scales[0], tare=True)\n", "    return carrier.take(box)"),
        ("LIMITS.update(heavy=30, wide=120)\n", "register(ship)"),
    ],
)
def test_a_lost_memory_leads_to_where_its_code_was(editor, shop, gone, beside):
    code = (
        "def pick(order):\n    return order.items\n"
        "def pack(box):\n    return seal(box, tape=2)\n"
        "def ship(box):\n    label(box)\n    weigh(box, scales[0], tare=True)\n"
        "    return carrier.take(box)\n"
        "LIMITS.update(heavy=30, wide=120)\nregister(ship)\n"
    )
    shop.write("depot.py", code)
    first = code.partition(gone)[0].count("\n") + 1
    shop.remember("Mind it", "--file", f"depot.py:{first}-{first + gone.count(chr(10)) - 1}")
    now = "import os\n" * 20 + code.replace(gone, "")
    shop.write("depot.py", now)
    (row,) = editor.rows("stale")
    assert "Code lost" in row["detail"]
    assert now.split("\n")[row["place"]["line"]] == beside


def test_restoring_the_unused_is_offered_only_while_there_are_some(editor, shop):
    def action():
        return next(g["action"] for g in editor.ask("review")["groups"] if g["id"] == "retired")

    editor.ask("retire", id=stored(shop, CENTS).id)
    assert action()["name"] == "restoreUnused"
    editor.ask("restoreUnused")
    assert (editor.titles("retired"), action()) == ([CENTS], None)


def test_what_holds_on_another_branch_is_not_listed_as_retired(editor, shop):
    shop.write("AGENTS.md", "- Deploy on Mondays only.\n")
    shop.commit()
    shop.json("import")
    feature = Project(shop.root.with_name("feature"))
    shop.git("worktree", "add", "--quiet", "-b", "feature", feature.root)
    feature.write("src/auth.py", CHANGED_AUTH)
    feature.write("AGENTS.md", "- Deploy on Mondays only.\n- Squash before you merge.\n")
    feature.commit()
    feature.remember("Five seconds will do", "--supersedes", stored(shop, MARGIN).id)
    assert [memory["title"] for memory in shop.json("decay")["retired"]] == [RETIRED]
    assert editor.titles("retired") == [RETIRED]
    assert sorted(row["detail"].partition(" · ")[0] for row in editor.rows("elsewhere")) == [
        "For a branch whose code is not in this checkout",
        "Not in this checkout's AGENTS.md",
    ]


def test_a_teammates_memory_is_new_to_someone_without_a_name(shop):
    shop.load([{"text": "Theirs", "author": "pat@example.com"}])
    session = shop.session()
    unseen = reviews.unseen_keys(session.store, session.scope(), session.repository.id, None)
    assert "Theirs" in [record.text for record in session.store.memories.by_keys(unseen)]


def test_long_groups_come_in_pages_and_unknown_ones_are_empty(editor):
    page = editor.ask("reviewGroup", group="repo", limit=3)
    assert (len(page["rows"]), page["more"]) == (3, 1)
    assert editor.rows("topic:99") == []


def test_new_is_what_arrived_from_others_after_the_list_was_drawn(editor, shop):
    through = editor.ask("review")["through"]
    shop.load([{"text": "Old news", "author": "pat@example.com", "created_at": days_ago(400)}])
    editor.ask("capture", text="My own")
    editor.ask("markSeen", through=through)
    editor.ask("markSeen", through=0)
    (row,) = editor.rows("new")
    assert (row["title"], row["detail"]) == ("Old news", "fact · pat@example.com")
    with pytest.raises(ServerError, match="only a person"):
        editor.ask("markSeen", through=99, origin="assistant")
    editor.ask("markSeen", through=10**30)
    editor.ask("capture", text="Later", origin="assistant")
    assert editor.titles("new") == ["Later"]


def test_only_what_was_shown_is_seen_and_new_words_are_new_again(editor, shop):
    editor.ask("markSeen", through=editor.ask("review")["through"])
    shop.load([{"text": f"Lesson {n}", "origin": "assistant"} for n in range(4)])
    first, second = editor.rows("new", limit=2)
    editor.ask("edit", id=second["id"], text="Changed meanwhile", origin="assistant")
    editor.ask("markSeen", shown={row["id"]: row["revision"] for row in (first, second)})
    assert editor.titles("new") == ["Changed meanwhile", "Lesson 1", "Lesson 0"]

    editor.ask("markSeen", through=editor.ask("review")["through"])
    editor.ask("edit", id=first["id"], text="The opposite", origin="assistant")
    editor.ask("edit", id=second["id"], title="By a person")
    assert editor.titles("new") == ["The opposite"]


def test_looking_does_not_put_off_decay(editor, shop):
    (row,) = editor.ask("search", query="staging")["rows"]
    editor.ask("readPage", id=row["id"])
    editor.ask("rows", ids=[row["id"]])
    assert stored(shop, EXPIRING).decays_in_days == 5
    assert CENTS in [row["title"] for row in editor.ask("search", query=" ")["rows"]]


def test_a_repository_that_is_switched_off_says_so(editor):
    editor.ask("config", key="enabled", value=False, repo=True)
    review = editor.ask("review")
    assert (review["groups"], review["notes"][0]) == ([], "Switched off for this repository")


def test_there_is_one_mark_for_a_line_and_it_is_stale_if_any_memory_is(editor, shop):
    shop.load([{"text": "The signature", "anchors": lines(4, 4)}])
    shop.remember("The whole file", "--file", "src/auth.py")
    file = shop.write("src/auth.py", CHANGED_AUTH)
    assert editor.ask("marks", uri=file.as_uri()) == {"marks": []}
    editor.client.open(file)
    marks = editor.ask("marks", uri=file.as_uri())["marks"]
    found = [(mark["line"], mark["last"], mark["stale"], len(mark["ids"])) for mark in marks]
    assert found == [(0, 0, False, 1), (3, 5, True, 2), (8, 10, False, 1)]


def test_sharing_brings_approvals_conflicts_and_errors(editor, shop, tmp_path):
    remote, memory = share(shop, tmp_path), stored(shop, MARGIN).id
    editor.ask("config", key="share_review", value=True)
    editor.ask("capture", text="Unvetted", origin="assistant")
    (row,) = editor.rows("waiting")
    assert row["actions"][:2] == ["approve", "decline"]
    assert "Unvetted" not in [each["title"] for each in editor.rows("new")]
    editor.ask("approve", ids=[row["id"]])
    assert "Unvetted" not in editor.titles("new")

    edit_at_once(shop, tmp_path, memory)
    (row,) = editor.rows("conflicts")
    texts = [version["text"] for version in row["versions"]]
    assert (row["actions"][0], sorted(texts)) == ("resolve", ["Ours", "Theirs"])

    remote.rename(tmp_path / "gone")
    assert editor.ask("resolve", id=memory, take=1)["memory"]["text"] == texts[1]
    editor.ask("sync")
    review = editor.ask("review")
    assert review["pending"] == 1
    assert review["problems"][0].startswith("The last sync failed")


def test_rivals_are_listed_from_where_they_part_and_whole_on_the_page(editor, shop, tmp_path):
    share(shop, tmp_path)
    start, memory = "The clock that counts is always ", stored(shop, MARGIN).id
    edit_at_once(shop, tmp_path, memory, start)
    (row,) = editor.rows("conflicts")
    texts = sorted(version["text"] for version in row["versions"])
    assert texts == ["…counts is always Ours", "…counts is always Theirs"]
    page = editor.ask("readPage", id=memory)["text"]
    assert f"{start}Ours" in page
    assert f"{start}Theirs" in page


def test_rows_and_lenses_are_plain_and_say_first_why_they_need_attention(editor, shop):
    title = "Pass `**kwargs` to **every** hook in src/** and lib/**"
    shop.load([by_assistant(title, 78) | {"anchors": lines(5, 5)}, by_assistant("Fresh", 0)])
    editor.client.open(file := shop.write("src/auth.py", CHANGED_AUTH))
    soon, later = editor.rows("expiring")
    assert (soon["title"], soon["badge"], later["badge"]) == (EXPIRING, "5d", "2w")
    assert later["title"] == "Pass **kwargs to every hook in src/** and lib/**"
    assert later["detail"].startswith("Code changed · Decays in 12 days · fact")
    assert editor.rows("new")[0]["detail"] == "fact · Decays in 90 days"
    lenses = editor.client.request(
        "textDocument/codeLens", {"textDocument": {"uri": file.as_uri()}}
    )
    assert any(lens["command"]["title"].endswith(later["title"]) for lens in lenses)


def test_the_overview_has_one_count_and_the_most_urgent_folder_first(shop, tmp_path):
    blog = Project.create(tmp_path / "blog")
    blog.load([by_assistant("Drafts are not built", 88)])
    blog.remember("Short replies", "--tier", "private", "--origin", "assistant")
    (link := tmp_path / "link").symlink_to(shop.root)
    folders = [{"uri": each.as_uri(), "name": each.name} for each in (link, blog.root)]
    with shop.server(workspaceFolders=folders) as client:
        editor = Plugin(client)
        overview = editor.ask("reviewFolders")
        place = editor.ask("search", query="margin")["rows"][0]["place"]
    assert [review["status"]["text"] for review in overview["reviews"]] == [
        "5 memories · 3 to review",
        "2 memories · 3 to review",
    ]
    here, there = shop.root.as_uri(), blog.root.as_uri()
    assert overview["decay"] == [[there, "expiring"], [here, "expiring"], [here, "retired"]]
    assert place["uri"] == (link / "src/auth.py").as_uri()


def test_a_search_says_when_it_had_only_keywords_and_follows_a_moved_file(shop, monkeypatch):
    monkeypatch.delenv("SUPERCLAWD_MODEL")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with shop.server() as client:
        editor = Plugin(client)
        assert editor.ask("search", query="currency")["note"] == (
            "No memory was found. Only keywords were searched, as the model is not ready"
        )
        client.open(shop.root / "src/auth.py")
        editor.ask("search", query="margin")
        shop.git("mv", "src/auth.py", "src/tokens.py")
        (row,) = editor.ask("search", query="margin")["rows"]
    assert row["place"]["uri"].endswith("src/tokens.py")
    assert "src/tokens.py:4-6" in row["detail"]


def test_a_client_gets_only_what_it_declared_and_may_declare_unknown_values(shop):
    newer = {
        "general": {"positionEncodings": ["utf-7", "utf-16"]},
        "workspace": {"symbol": {"symbolKind": {"valueSet": [1, 99]}}},
        "textDocument": {"hover": {"contentFormat": ["asciidoc"]}},
    }
    for capabilities in (newer, {}):
        with shop.server(capabilities=capabilities, trace="loud") as client:
            client.open(file := shop.root / "src/auth.py")
            document, at = {"textDocument": {"uri": file.as_uri()}}, {"line": 4, "character": 4}
            hover = client.request("textDocument/hover", document | {"position": at})
            asked = {"range": {"start": at, "end": at}, "context": {"diagnostics": []}}
            actions = client.request("textDocument/codeAction", document | asked)
        assert hover["contents"]["kind"] == "plaintext"
        assert {type(action["command"]) for action in actions} == {str}


def test_high_doubt_is_listed_before_low_doubt_that_is_newer(editor, shop):
    steps = "".join(f"    ledger.post(order, {number})\n" for number in range(20))
    shop.write("src/orders.py", f"def settle(order):\n{steps}")
    shop.remember("Settling is idempotent", "--file", "src/orders.py", "--symbol", "settle")
    shop.write("src/orders.py", f"def settle(order):\n{steps}    order.close()\n")
    shop.write("src/auth.py", CHANGED_AUTH)
    shown = [(row["mark"], row["detail"].split(" · ")[0]) for row in editor.rows("stale")]
    assert shown == [("stale", "Code changed"), ("memory", "Code edited")]
