"""At 80 by 24, with one line for messages, nothing that matters is cut off or waits for a key."""

import pytest

from support.shop import MARGIN, stored

LONG = "Renew a token well before it expires, as the provider's clock is ahead"


@pytest.fixture
def small(nvim):
    nvim.api.ui_try_resize(80, 24)
    nvim.command("set cmdheight=1 number")
    return nvim


def test_a_lens_that_does_not_fit_stands_above_its_line(small, shop):
    shop.remember(LONG, "--file", "src/auth.py:5")
    lens = small.row_with("◆ Renew a token")
    rows = small.screen()
    assert lens.endswith("…")
    assert "margin = 30" in rows[rows.index(lens) + 1]
    small.click("◆ Renew a token")
    small.until(lambda: small.api.current.line == LONG)
    small.command("close")
    small.api.ui_try_resize(120, 24)
    small.row_with("margin = 30", LONG)


def test_a_title_gives_way_so_that_its_message_fits_one_line(small, shop):
    shop.remember(LONG)
    small.command(f"Superclawd lock {stored(shop, LONG).id}")
    said = small.message("Locked “Renew a token")
    assert said.endswith("…”. (:Superclawd undo)")
    assert len(said) <= small.api.vvars["echospace"]


def test_the_list_takes_the_next_keys_and_shows_all_of_its_own(small):
    name = small.lua("vim.cmd.Superclawd() return vim.api.nvim_buf_get_name(0)")
    assert name == "superclawd://review"
    small.row_with("Enter open", "g? keys")
    small.type("g?")
    small.row_with("Open the memory")
    small.row_with("Approve the proposal")
    small.row_with("Show these keys")


def test_the_keys_stay_on_the_screen_when_the_list_is_redrawn(small, shop):
    small.command("Superclawd")
    small.row_with("Enter open", "g? keys")
    small.type("g?")
    small.row_with("Show these keys")
    shop.remember("Late news")
    small.until(lambda: any("Late news" in line for line in small.api.current.buffer))
    small.row_with("Show these keys")


def test_both_texts_of_a_proposal_are_on_the_screen(small, shop):
    proposed = f"{LONG}. The margin was thirty seconds, and is now a whole minute."
    old = stored(shop, MARGIN)
    shop.remember(proposed, "--supersedes", old.id, "--origin", "assistant")
    small.command("Superclawd")
    small.go_to("Would replace")
    small.type("<CR>")
    small.row_with("Proposal", "Alt-d decline", "The lesson that it is about")
    small.row_with("minute.")
    small.row_with("│" + old.text[:20])


def test_an_offer_that_comes_unasked_fits_one_line(bare):
    bare.api.ui_try_resize(60, 24)
    bare.command("set cmdheight=1")
    bare.set_up()
    bare.command("edit src/auth.py")
    assert len(bare.message("(:Superclawd learn)")) <= bare.api.vvars["echospace"]
