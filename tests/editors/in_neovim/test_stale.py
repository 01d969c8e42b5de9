"""Confirming, detaching and attaching."""

from support.project import AUTH
from support.shop import (
    CHANGED_AUTH,
    LOCK,
    MARGIN,
    lines,
    stored,
)


def test_a_stale_memory_is_marked_listed_and_confirmed(nvim, shop):
    shop.write("src/auth.py", CHANGED_AUTH)
    nvim.command("edit")
    nvim.row_with("⚠ def is_valid", "Code changed")
    drawn = nvim.lua("return vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, {details = true})")
    lenses = [chunk for *_, details in drawn for chunk in details.get("virt_text", [])]
    assert [" ⚠ Code changed: " + MARGIN, "SuperclawdStale"] in lenses
    assert "SuperclawdLens" in [highlight for title, highlight in lenses if "◆" in title]
    nvim.command("Superclawd quickfix")
    nvim.row_with("src/auth.py|4 warning|", MARGIN)
    nvim.type("<CR>:Superclawd confirm<CR>")
    nvim.row_with("◆ def is_valid")
    assert not stored(shop, MARGIN).is_stale


def test_a_memory_away_from_the_cursor_is_confirmed_only_once_chosen(nvim, shop):
    shop.write("src/auth.py", CHANGED_AUTH)
    nvim.command("edit")
    nvim.row_with("⚠ def is_valid")
    nvim.answer("none of them")
    nvim.type("2G:Superclawd confirm<CR>")
    nvim.until(lambda: nvim.lua("return #answers == 0"))
    assert stored(shop, MARGIN).is_stale
    nvim.answer(MARGIN)
    nvim.type(":Superclawd confirm<CR>")
    nvim.until(lambda: not stored(shop, MARGIN).is_stale)


def test_confirming_or_attaching_one_place_leaves_the_other(nvim, shop):
    def states():
        return {each.start_line: each.state for each in stored(shop, "On both").anchors}

    shop.load([{"text": "On both", "anchors": [*lines(4, 6), *lines(9, 11)]}])
    for margin, keys, answers in [
        ("7", "5G:Superclawd confirm<CR>", ["On both"]),
        ("8", "5Ggra", ["Still true: On both"]),
        ("9", ":4,6Superclawd attach<CR>", ["On both", "is_valid"]),
    ]:
        shop.write("src/auth.py", AUTH.replace("30", margin).replace("renew", "rotate"))
        nvim.command("edit")
        nvim.row_with(f"margin = {margin}")
        nvim.row_with("⚠ def refresh", "+1 more")
        nvim.answer(*answers)
        nvim.type(keys)
        nvim.until(lambda: states() == {4: "current", 9: "changed"})


def test_a_memory_whose_code_is_gone_is_kept_without_it(nvim, shop):
    shop.write("src/auth.py", AUTH.partition("def refresh")[0])
    nvim.command("edit")
    nvim.command("Superclawd review")
    nvim.row_with(LOCK, "Code lost")
    nvim.type("g?")
    nvim.row_with("Choose an action")
    nvim.row_with("x     Retire")
    nvim.command(f"Superclawd detach {stored(shop, LOCK).id}")
    nvim.until(lambda: not stored(shop, LOCK).anchors)
    nvim.until_gone("Code lost")


def test_a_lost_memory_is_attached_in_another_file(nvim, shop):
    shop.write("src/auth.py", AUTH.partition("def refresh")[0])
    shop.write("src/tokens.py", "def renew():\n    pass\n")
    nvim.command("set number | edit")
    nvim.command("Superclawd review")
    nvim.row_with(LOCK, "Code lost")
    nvim.command("edit src/tokens.py")
    nvim.answer(LOCK)
    nvim.command("1,2Superclawd attach")
    nvim.row_with("◆", "1 def renew")  # with its number: the list's options are not the file's
    assert [anchor.symbol for anchor in stored(shop, LOCK).anchors] == ["renew"]
