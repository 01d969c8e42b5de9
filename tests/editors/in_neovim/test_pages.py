"""A memory as a buffer."""

from support.shop import (
    CHANGED_AUTH,
    LOCK,
    MARGIN,
    MARGIN_TEXT,
    share,
    stored,
)


def test_a_click_on_a_lens_opens_a_page_whose_save_spares_other_edits(nvim, shop):
    memory = stored(shop, MARGIN).id
    nvim.click(MARGIN)
    nvim.row_with(f"title: {MARGIN}")
    assert nvim.clients() == []
    nvim.type("GA Mine.<Esc>:write<CR>")
    nvim.until(lambda: stored(shop, MARGIN).text == f"{MARGIN_TEXT} Mine.")

    shop.json("edit", memory, "--text", "Theirs.")
    nvim.row_with("Theirs.")
    nvim.type("GA Mine.<Esc>")
    nvim.row_with("Theirs. Mine.")
    shop.json("edit", memory, "--text", "Theirs again.")
    nvim.type(":wq<CR>")
    nvim.message("changed since you opened it")
    assert stored(shop, MARGIN).text == "Theirs again."
    assert nvim.api.current.line == "Theirs. Mine."
    nvim.type(":write!<CR>")
    nvim.until(lambda: stored(shop, MARGIN).text == "Theirs. Mine.")

    shop.json("forget", memory, "--yes")
    nvim.until_gone("Theirs. Mine.")


def test_open_on_the_first_line_offers_what_its_lens_counts(nvim, shop):
    shop.remember("About the file", "--file", "src/auth.py")
    nvim.row_with("3 memories in this file")
    nvim.answer(LOCK)
    nvim.type("gg:Superclawd open<CR>")
    nvim.until(lambda: nvim.api.current.line == LOCK)


def test_pages_share_a_window_unless_one_has_edits_and_show_their_text(nvim, shop):
    def read(memory):
        nvim.command(f"Superclawd open {memory}")
        nvim.until(lambda: memory in nvim.api.current.buffer.name)
        return len(nvim.api.windows)

    steps = shop.remember("\n".join(f"Step {number}." for number in range(60)))["id"]
    assert read(stored(shop, LOCK).id) == read(steps) == 2
    nvim.row_with("Step 9.")
    assert nvim.api.current.line == "Step 0."
    nvim.type("A Mine.<Esc>")
    assert read(stored(shop, MARGIN).id) == 3
    nvim.answer("Forget")
    nvim.command(f"Superclawd forget {steps}")
    nvim.until_gone("Mine.")

    shop.remember("Renew under two locks", "--supersedes", stored(shop, LOCK).id)
    nvim.command("only | Superclawd")
    nvim.go_to("▸ Superseded")
    nvim.type("<CR>")
    nvim.go_to("Superseded by")
    nvim.type("<CR>")
    nvim.row_with("Superseded by", "│# repo")


def test_a_written_page_stays_stale_and_confirm_writes_it_too(nvim, shop):
    shop.write("src/auth.py", CHANGED_AUTH)
    nvim.command("edit")
    nvim.command(f"Superclawd open {stored(shop, MARGIN).id}")
    nvim.until(lambda: nvim.api.current.line == MARGIN_TEXT)
    nvim.type("A One.<Esc>:write<CR>")
    nvim.message("stale until you confirm it. (:Superclawd confirm)")
    nvim.type("A Two.<Esc>:Superclawd confirm<CR>")
    nvim.message("Saved and confirmed")
    memory = stored(shop, MARGIN)
    assert (memory.text, memory.is_stale) == (f"{MARGIN_TEXT} One. Two.", False)
    steps = [step["action"] for step in shop.json("history", memory.id)["history"]]
    assert steps == ["created", "edited", "confirmed"]


def test_making_a_teammates_page_private_goes_on_in_the_copy(nvim, shop, tmp_path):
    share(shop, tmp_path)
    shop.load([{"text": "Pat's rule", "author": "pat@example.com"}])
    shop.json("sync")
    theirs = stored(shop, "Pat's rule").id
    nvim.command(f"Superclawd open {theirs}")
    nvim.row_with("tier: repo")
    nvim.type(":%s/tier: repo/tier: private/<CR>:write<CR>")
    nvim.message("is your copy in the private tier")
    nvim.until(lambda: theirs not in nvim.api.current.buffer.name)
    nvim.row_with("tier: private")
    assert shop.json("get", theirs)["memories"][0]["tier"] == "repo"
