"""The actions that the server describes and carries out for both plugins."""

import pytest

from superclawd_ls.lsp.client import ServerError
from support.plugin import Plugin
from support.project import AUTH
from support.shop import CENTS, EXPIRING, LOCK, MARGIN, RETIRED, by_assistant, share, stored

REFRESH = {"start": {"line": 8}, "end": {"line": 11}}
IS_VALID = {"start": {"line": 3}, "end": {"line": 6}}


def shown(*rows):
    return {"ids": [row["id"] for row in rows], "shown": {row["id"]: row["stamp"] for row in rows}}


def test_many_rows_get_one_question_that_names_them_and_one_undo(editor, shop):
    titles = (MARGIN, LOCK, CENTS)
    ids = [stored(shop, title).id for title in titles]

    def now(field):
        return {getattr(stored(shop, title), field) for title in titles}

    asked = editor.act("move", ids=ids)
    assert asked["question"]["prompt"] == "Move 3 memories to which tier?"
    moved = editor.answer(asked, "private")
    assert now("tier") == {"private"}
    assert "It now shows in all your projects" in moved["message"]
    editor.press(moved, "Undo")
    assert now("tier") == {"repo"}

    retired = editor.act(None, "Retire", "Outdated", ids=[*ids, stored(shop, RETIRED).id])
    assert retired["message"] == "Retired 3 memories. It does not apply to 1 other row."
    assert now("retired_reason") == {"Outdated"}
    editor.press(retired, "Undo")
    assert now("state") == {"active"}

    asked = editor.act(None, key="D", ids=ids)
    assert all(title in asked["question"]["detail"] for title in titles)
    with pytest.raises(ServerError, match="not an answer"):
        editor.answer(asked, "no")
    editor.ask("edit", id=ids[0], text="Reworded while the question stood")
    with pytest.raises(ServerError, match="changed just now"):
        editor.answer(asked, "yes")
    assert editor.act("forget", "yes", ids=ids)["forgotten"] == ids
    with pytest.raises(ServerError, match="only a person"):
        editor.act("lock", ids=ids, origin="assistant")


def test_remembering_follows_the_selected_code_and_undo_asks_after_an_edit(editor, shop):
    editor.client.open(file := shop.root / "src/auth.py")
    uri, versions = file.as_uri(), iter(range(2, 9))

    def asked_and_then_typed(text):
        asked = editor.act("remember", uri=uri, range=REFRESH)
        document = {"uri": uri, "version": next(versions)}
        change = {"textDocument": document, "contentChanges": [{"text": text}]}
        editor.client.notify("textDocument/didChange", change)
        return asked

    saved = editor.answer(asked_and_then_typed("# More\n" * 5 + AUTH), "One at a time")
    assert saved["message"] == "Remembered for lines 14-16."
    assert stored(shop, "One at a time").anchors[0].symbol == "refresh"
    with pytest.raises(ServerError, match="select it again"):
        editor.answer(asked_and_then_typed("import time\n"), "Lost")

    editor.ask("edit", id=stored(shop, "One at a time").id, tags=["locks"])
    asked = editor.press(saved, "Undo")
    assert "changed since you remembered it" in asked["question"]["detail"]
    editor.answer(asked, "yes")
    assert stored(shop, "One at a time") is None


def test_repeating_restoring_and_forgetting_say_what_is_now_true(editor, shop):
    uri = (shop.root / "src/auth.py").as_uri()
    again = editor.act("remember", LOCK, uri=uri, range=IS_VALID)
    assert again["message"] == "Already remembered. It is now anchored here too."
    again = editor.act("rememberNote", RETIRED)
    assert again["message"] == "Already remembered. It was retired, and is active again."

    old = stored(shop, EXPIRING).id
    new = editor.ask("capture", text="Staging is rebuilt daily", supersedes=old)["memory"]["id"]
    assert editor.rows("superseded")[0]["pages"] == [old, new]
    restored = editor.act("restore", ids=[old])
    assert "“Staging is rebuilt daily”, which had superseded it, is active" in restored["message"]
    editor.act("supersede", ids=[new, old])
    editor.act("forget", "yes", ids=[new])
    (row,) = editor.rows("superseded")
    assert (row["detail"].partition(" · ")[0], row["pages"]) == ("Superseded", [old])
    assert new not in editor.ask("readPage", id=old)["text"].split("---")[1]


def test_a_guard_that_changed_after_it_was_shown_is_not_approved(editor, shop, tmp_path):
    share(shop, tmp_path)
    editor.ask("config", key="share_review", value=True)
    guard = {"on": "command", "pattern": "yarn add", "bad": "yarn add x"}
    memory = editor.ask("capture", text="Use pnpm", guard=guard, origin="assistant")["memory"]
    (row,) = editor.rows("guards")
    editor.ask(
        "guard", id=memory["id"], guard=guard | {"unless": "yarn add -D"}, origin="assistant"
    )
    for stale in (row, *row["children"]):
        with pytest.raises(ServerError, match="changed just now"):
            editor.act("approve", **shown(stale))

    editor.act(None, key="y", **shown(*editor.rows("guards")[0]["children"]))
    declined = editor.act("decline", **shown(*editor.rows("waiting")))
    assert editor.rows("waiting") == []
    editor.press(declined, "Undo")
    editor.act("decline", **shown(*editor.rows("waiting")))
    assert editor.ask("rows", ids=[memory["id"]])["rows"][0]["actions"][0] == "approve"
    editor.act("reopen", ids=[memory["id"]])
    assert editor.act("approve", "yes", group="waiting")["message"] == "Approved “Use pnpm”."


def test_what_retired_during_an_absence_is_restored_from_its_heading(project):
    project.load([by_assistant(f"Lesson {number}", 100) for number in range(3)])
    with project.server() as client:
        editor = Plugin(client)
        review = editor.ask("review")
        assert review["problems"][0].startswith("3 memories retired while you were away")
        assert review["problems"][0] in editor.ask("search", query="lesson")["note"]
        (retired,) = review["groups"]
        editor.act(retired["action"]["name"], group=retired["id"])
        assert editor.ask("review")["status"]["text"].startswith("3 memories")
