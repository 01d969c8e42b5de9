"""A proposal, a teammate's changes and the walkthrough, each decided with one key."""

from support import decisions
from support.decisions import LEAD, MILLS, MONDAYS, RENEW
from support.lessons import listed
from support.shop import CENTS


def test_proposals_changes_and_leads_take_one_key_each(bare, project, tmp_path):
    nvim = bare
    decisions.stage(project, tmp_path)
    nvim.set_up()
    nvim.command("edit src/auth.py | Superclawd")
    nvim.go_to("Would replace")
    nvim.type("<CR>")
    nvim.row_with("Alt-y approve", "The lesson that it is about")
    nvim.row_with("│" + CENTS)
    nvim.type("Gonot in floats<Esc><C-w>l<M-y>")
    nvim.until_gone("Alt-y approve")
    assert f"{MILLS}\nnot in floats" in listed(project.session())

    nvim.until_gone("Would replace")
    nvim.command("Superclawd")
    for deed, key in (("bob edited", "r"), ("bob retired", "y"), ("bob forgot", "y")):
        nvim.go_to(deed)
        nvim.type(key)
        nvim.until_gone(deed)
    texts = listed(project.session())
    assert (RENEW in texts, MONDAYS in texts) == (True, False)
    nvim.type("q")
    nvim.answer(f"bob@example.com retired “{MONDAYS}”")
    nvim.command("Superclawd log")
    nvim.row_with("It is retired")

    nvim.command("close | Superclawd import")
    nvim.row_with("2 guards on offer")
    nvim.answer("Their clock runs fast.")
    for key, following in (("x", "2/4"), ("y", "3/4"), ("o", "3/4"), ("s", "4/4")):
        nvim.type(key)
        nvim.until(lambda following=following: nvim.api.current.line.startswith(following))
    nvim.row_with(LEAD)
    nvim.type("e")
    nvim.row_with("✓ Saved")
    assert "Their clock runs fast." in listed(project.session())
    assert [lead["guard"]["on"] for lead in project.json("learn")["leads"]] == ["code"]
