"""Proposals, teammates' changes and the walkthrough, as the server describes them."""

import pytest

from superclawd_ls.lsp.client import ServerError
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.transfer import claim_history_offer
from support.decisions import LEAD, MILLS, add_history, propose
from support.lessons import listed
from support.plugin import Plugin
from support.project import AUTH
from support.shop import CENTS, MARGIN, stored
from support.team import Team, settle


def press(editor, key, row, *answers):
    return editor.act(None, *answers, key=key, ids=[row["id"]], shown={row["id"]: row["stamp"]})


def test_a_proposal_is_decided_only_as_it_and_the_lesson_were_shown(editor, shop):
    lesson, proposal = stored(shop, CENTS).id, propose(shop, MILLS, CENTS)
    (row,) = editor.rows("proposals")
    assert (row["pages"], row["is_proposal"]) == ([proposal, lesson], True)
    assert row["detail"].startswith(f"Would replace “{CENTS}”")
    declined = press(editor, "d", row)
    assert (declined["settled"], editor.rows("proposals")) == (row["pages"], [])
    editor.press(declined, "Undo")

    (row,) = editor.rows("proposals")
    editor.ask("edit", id=lesson, text="Prices are whole cents")
    with pytest.raises(ServerError, match="changed just now"):
        press(editor, "y", row)
    (row,) = editor.rows("proposals")
    saving = press(editor, "y", row)
    editor.ask("edit", id=proposal, text="Prices are in mills")  # as the page's save would
    asked = editor.answer(saving, "saved")
    assert "Prices are whole cents" in asked["question"]["detail"]
    assert editor.answer(asked, "yes")["settled"] == row["pages"]
    assert [text for text in listed(shop.session()) if "Prices" in text] == ["Prices are in mills"]


def test_approving_a_correction_on_a_branch_says_where_it_holds(editor, shop):
    shop.git("switch", "-c", "longer-margin")
    shop.write("src/auth.py", AUTH.replace("30", "60"))
    shop.commit()
    propose(shop, "Keep the 60-second margin", MARGIN)
    approved = press(editor, "y", *editor.rows("proposals"), "")
    assert "where this branch's code is" in approved["message"]
    assert approved["is_notable"]


def test_teammates_changes_are_named_counted_and_answered(tmp_path, monkeypatch):
    team = Team(tmp_path)
    ann, bob = team.member("ann"), team.member("bob")
    edited, retired, forgotten = map(ann.save, ("Renew early", "Deploy on Monday", "Use mills"))
    settle(ann, bob)
    bob.edit(edited, "Renew late")
    lifecycle.retire(bob.session(), retired)
    forget(bob.session(), forgotten)
    bob.sync()
    monkeypatch.setenv("SUPERCLAWD_AUTO_SYNC", "false")
    monkeypatch.setenv("SUPERCLAWD_HOME", str(ann.home))
    with ann.server() as client:
        editor = Plugin(client)
        assert "bob@example.com retired “Deploy on Monday”." in editor.act("sync")["message"]
        assert editor.outline()["attention"]["overruled"] == 3
        assert "3 to review" in editor.ask("review")["status"]["text"]
        rows = {row["id"]: row for row in editor.rows("overruled")}
        assert {row["title"]: "undoChange" in row["actions"] for row in rows.values()} == {
            "bob edited “Renew late”": True,
            "bob retired “Deploy on Monday”": True,
            "bob forgot a lesson of yours": False,
        }
        assert "Renew early" in rows[edited]["preview"]
        assert "Renew early" in editor.ask("readPage", id=edited)["text"]
        log = editor.act("log")
        labels = [option["label"] for option in log["question"]["options"]]
        assert "bob@example.com retired “Deploy on Monday”" in labels
        assert editor.answer(log, retired)["pages"] == [retired]
        assert "was forgotten" in editor.answer(log, forgotten)["message"]

        press(editor, "r", rows[edited])
        editor.act("accept", "yes", group="overruled")
        assert "to review" not in editor.ask("review")["status"]["text"]
    assert ann.active() == ["Renew early"]


def test_each_card_of_the_walkthrough_is_decided_by_a_key(project):
    def choose(card, key, *answers):
        (call,) = (choice["call"] for choice in card["choices"] if choice["key"] == key)
        return editor.answer(editor.ask("act", **call), *answers)

    add_history(project)
    with project.server() as client:
        editor = Plugin(client)
        assert editor.act("import")["opens_walkthrough"]
        shown = editor.ask("walkthrough")
        assert "2 guards on offer, drafted from your rules" in shown["totals"]
        outdated, yarn, clock, lead = shown["cards"]
        assert "renamed to `is_fresh`" in outdated["remarks"][0]
        assert clock["places"][0]["place"]["uri"].endswith("src/auth.py")
        assert choose(lead, "e")["question"]["value"].startswith(f"{LEAD}. The margin")
        choose(outdated, "x")
        choose(yarn, "y")
        choose(clock, "d")
        choose(lead, "e", "Their clock runs fast.")
        after = editor.ask("walkthrough")
    assert (after["cards"], after["totals"][1:]) == ([], ["1 guard in force"])
    assert "Their clock runs fast." in listed(project.session())


def test_a_repository_with_no_rule_file_gets_one_offer(project):
    person = {"capabilities": {"window": {"showMessage": {}}}}
    with project.server(**person, initializationOptions={"showsOutcomes": True}) as client:
        news = client.wait_for(lambda message: message.get("method") == "superclawd/outcome")
        assert Plugin(client).press(news["params"]["outcome"], "Look for Them")["opens_walkthrough"]
    assert not claim_history_offer(project.session())


def test_a_card_does_not_cut_a_short_lesson_in_two(project):
    text = (
        "The margin is thirty seconds, so that a token which the provider dates early still works"
    )
    project.write("src/margin.py", "MARGIN = 30\n")
    project.remember(text, "--file", "src/margin.py:1")
    project.write("src/margin.py", "MARGIN = 60\n")
    with project.server() as client:
        (card,) = Plugin(client).ask("walkthrough")["cards"]
    assert (card["title"], card["text"]) == (text, "")
