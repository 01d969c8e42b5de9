"""The review list, with approvals, guards and topics."""

from support.shop import (
    CENTS,
    CHANGED_AUTH,
    EXPIRING,
    LOCK,
    MARGIN,
    MARGIN_TEXT,
    RETIRED,
    edit_at_once,
    share,
    stored,
)


def test_the_review_previews_a_change_and_keeps_the_cursor_on_its_memory(nvim, shop):
    nvim.command("Superclawd")
    nvim.go_to(CENTS)
    shop.write("src/auth.py", CHANGED_AUTH)
    shop.remember("Arrives meanwhile", "--origin", "assistant")
    nvim.row_with("Arrives meanwhile")
    assert CENTS in nvim.api.current.line

    nvim.go_to("Code changed")
    nvim.type("K")
    nvim.row_with("+    margin = 5")
    nvim.type("<CR>")
    nvim.until(lambda: nvim.api.current.line == MARGIN_TEXT)


def test_leaving_the_list_marks_only_the_rows_that_were_on_the_screen(nvim, shop):
    shop.load([{"text": f"Lesson {n}", "origin": "assistant"} for n in range(60)])
    nvim.command("Superclawd")
    nvim.row_with("Newly learned  61")
    shown = sum("Lesson" in row for row in nvim.screen())
    nvim.type("q")
    left = f"{61 - shown} to review"
    nvim.until(lambda: left in nvim.lua("return require'superclawd'.status()"))


def test_the_review_list_restores_locks_moves_and_forgets(nvim, shop):
    nvim.command("set laststatus=3 statusline=%{v:lua.require'superclawd'.status()}")
    nvim.row_with("◆ 4 memories · 1 to review")
    nvim.command("Superclawd")
    nvim.row_with("Needs attention")
    nvim.row_with("Newly learned")
    nvim.row_with(EXPIRING, "Decays in 5 days")
    nvim.go_to("A: Restore all")
    nvim.type("<CR>")
    nvim.row_with(RETIRED, "Retired (unused)")

    nvim.go_to(RETIRED)
    nvim.type("r")
    nvim.row_with(RETIRED, "Decays in 90 days")
    nvim.go_to(EXPIRING)
    nvim.type("L")
    nvim.row_with(EXPIRING, "Locked")
    nvim.until_gone("Expiring")
    nvim.go_to(CENTS)
    nvim.answer("Move", "private")
    nvim.type("a")
    nvim.row_with("Private  1")
    nvim.go_to(CENTS)
    nvim.answer("Forget")
    nvim.type("D")
    nvim.until_gone(CENTS)
    assert stored(shop, CENTS) is None
    nvim.go_to(LOCK)
    nvim.answer("One reason")
    nvim.type("Vjx")
    nvim.message("Retired 2 memories")
    nvim.type("u")
    nvim.message("Restored 2 memories")

    nvim.type("q")
    nvim.until_gone("to review")


def test_a_capture_is_approved_and_a_conflict_resolved(nvim, shop, tmp_path):
    share(shop, tmp_path)
    edit_at_once(shop, tmp_path, stored(shop, MARGIN).id)
    shop.json("config", "share_review", "true")
    shop.remember("Unvetted", "--origin", "assistant")
    losing = "Ours" if stored(shop, MARGIN).text == "Theirs" else "Theirs"
    nvim.command("Superclawd")
    nvim.row_with("Waiting for approval")
    nvim.go_to(MARGIN)
    nvim.answer("Resolve", losing)
    nvim.type("a")
    nvim.until_gone("In conflict")
    assert stored(shop, MARGIN).text == losing
    nvim.go_to("Unvetted")
    nvim.answer("Approve")
    nvim.type("a")
    nvim.until_gone("Waiting for approval")
    nvim.command("Superclawd sync")
    nvim.message("received 0")


def test_the_graph_is_built_with_progress_and_its_topics_are_listed(nvim, shop):
    jobs = ("invoices", "refunds", "receipts", "payouts")
    shop.load([f"The billing worker retries failed {job} through Celery" for job in jobs])
    nvim.lua("vim.api.nvim_echo = function(chunks) vim.notify(chunks[1][1]) end")
    nvim.command("Superclawd build-graph")
    nvim.message("superclawd: Building the graph")
    nvim.message("Graph built")
    nvim.command("Superclawd")
    nvim.go_to("▸ Topics")
    nvim.type("<CR>")
    nvim.go_to("▾ Topics")
    nvim.type("j<CR>")
    nvim.go_to("    ◆ The billing worker")


def test_a_guard_is_drafted_shown_as_one_types_and_reviewed(nvim, shop):
    (shop.root / "jobs.py").write_text('print("started")\nprint("done")\n')
    nvim.command("edit jobs.py")
    nvim.until(nvim.clients)
    nvim.type("V:Superclawd guard<CR>")
    nvim.row_with("It matches 2 places")
    nvim.row_with("jobs.py:2", 'print("done")')
    nvim.answer("log($$$ARGS)", "Log, never print")
    nvim.go_to("Quick fix")
    nvim.type("<CR>")
    nvim.row_with("Quick fix", "log($$$ARGS)")
    nvim.go_to("Save with a new lesson")
    nvim.type("<CR>")
    nvim.message("Guarded “Log, never print”")

    def columns():
        return [(each["lnum"], each["col"]) for each in nvim.lua("return vim.diagnostic.get(0)")]

    nvim.type('Gox = "é"; print(x)<Esc>')
    nvim.until(lambda: columns() == [(0, 0), (1, 0), (2, 10)])
    nvim.row_with("W ", "print(x)")
    nvim.type("K")
    nvim.row_with("Guard: warn on python code")
    nvim.answer("Replace with log(x)")
    nvim.type("gra")
    nvim.row_with('x = "é"; log(x)')

    guard = ("--on", "command", "--pattern", "yarn add", "--bad", "yarn add x")
    shop.run("guard", stored(shop, CENTS).id, *guard, "--origin", "assistant")
    nvim.command("Superclawd review")
    nvim.row_with("Guards to approve")
    nvim.go_to(CENTS)  # the key passes from the memory to its new guard
    nvim.type("y")
    nvim.until_gone("Guards to approve")
    nvim.go_to("print($$$ARGS)")
    nvim.answer("Remove")
    nvim.type("D")
    nvim.until_gone("print($$$ARGS)")
    assert [guard.approved for guard in stored(shop, CENTS).guards] == [True]
    nvim.type("q")
    nvim.until(lambda: columns() == [])
