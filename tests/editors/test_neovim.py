"""The plugin in Neovim 0.11 and 0.12."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest

from superclawd_ls.service.setup.editor_setup import unconnected_editors
from support import neovim
from support.manual import example
from support.programs import required
from support.project import AUTH, Project
from support.shop import (
    CENTS,
    CHANGED_AUTH,
    EXPIRING,
    LOCK,
    MARGIN,
    MARGIN_TEXT,
    MARKUP,
    RETIRED,
    edit_at_once,
    lines,
    share,
    stored,
)


@pytest.fixture(params=["TEST_NVIM_011", "TEST_NVIM_012"], ids=["0.11", "0.12"])
def program(request):
    return required("nvim", request.param)


@pytest.fixture
def bare(program, project):
    with neovim.started(program, project.root) as editor:
        yield editor


@pytest.fixture
def nvim(shop, bare):
    bare.set_up()
    bare.command("edit src/auth.py")
    bare.row_with("◆ def is_valid", MARGIN)
    return bare


def servers(editor):
    children = psutil.Process(editor.api.funcs.getpid()).children()
    return [child for child in children if "superclawd-ls" in child.name()]


def test_memories_show_beside_a_real_language_server(nvim):
    jedi = required("jedi-language-server", "TEST_JEDI")
    nvim.lua("vim.lsp.start({name = 'jedi', cmd = {...}, root_dir = vim.fn.getcwd()})", jedi)
    nvim.until(lambda: len(nvim.clients()) == 2)
    nvim.row_with("import time", "2 memories in this file")
    diagnostics = nvim.lua("return vim.diagnostic.get(0)")
    assert [(d["lnum"], d["message"]) for d in diagnostics] == [(3, MARGIN), (8, LOCK)]
    nvim.type("4GwK")
    nvim.row_with(MARGIN_TEXT)
    nvim.row_with("# jedi")


def test_lenses_are_drawn_once_when_another_server_has_its_own(nvim, shop):
    shop.remember("Of another server", "--file", "src/auth.py:4", env={"SUPERCLAWD_PROFILE": "b"})
    nvim.lua("""
        vim.lsp.start({name = 'other', cmd = {'superclawd-ls'},
          cmd_env = {SUPERCLAWD_PROFILE = 'b'},
          on_attach = function()
            if vim.lsp.codelens.enable then vim.lsp.codelens.enable(true)
            else vim.lsp.codelens.refresh() end
          end})""")
    nvim.row_with("Of another server")
    assert sum(row.count(MARGIN) for row in nvim.screen()) == 1


def test_k_keeps_its_meaning_where_there_is_no_memory(nvim):
    nvim.command("command -nargs=1 Manual let g:looked_up = <q-args>")
    nvim.command("setlocal keywordprg=:Manual")
    nvim.type("ggwK")
    assert nvim.until(lambda: nvim.api.vars.get("looked_up")) == "time"


def test_every_ordinary_file_is_served_by_one_server_and_nothing_else_is(nvim, tmp_path):
    other = Project.create(tmp_path / "other")
    other.remember("About the other one", "--file", "README.md")
    for opening in ("enew", "help", "terminal true", "edit oil:///tmp/a", "edit src"):
        nvim.command(opening)
        nvim.lua("vim.wait(10)")
        assert nvim.clients() == [], opening
    for name in ("no_filetype", "new.txt", other.root / "README.md"):
        nvim.command(f"edit {name}")
        assert nvim.until(nvim.clients) == ["superclawd"]
    nvim.row_with("1 memory in this file")
    other.write("[id] é%.tsx", "export {}\n")
    other.remember("About a route", "--file", "[id] é%.tsx:1")
    nvim.command(f"edit {nvim.api.funcs.fnameescape(str(other.root / '[id] é%.tsx'))}")
    nvim.row_with("◆ export", "About a route")
    assert len(servers(nvim)) == 1


def test_recall_follows_the_typing_previews_and_jumps(nvim, shop):
    nvim.command("edit README.md")
    nvim.type(":Superclawd recall<CR>")
    nvim.row_with(CENTS)
    nvim.type("provider clock")
    nvim.until_gone(CENTS)
    nvim.row_with(MARGIN_TEXT)
    assert stored(shop, MARGIN).last_used_at is None
    nvim.type("<CR>")
    nvim.until(lambda: nvim.api.current.line == "def is_valid(token):")
    nvim.until(lambda: stored(shop, MARGIN).last_used_at)
    assert len(nvim.api.windows) == 1

    nvim.type(":Superclawd recall<CR>")
    nvim.row_with("Recall")
    nvim.type("cents<CR>")  # before the answer is in
    nvim.row_with("kind: convention")


def test_recall_through_any_picker_and_the_quickfix_list(nvim):
    nvim.answer(LOCK)
    nvim.command("Superclawd recall renew")
    nvim.until(lambda: nvim.api.current.line == "def refresh(session):")
    nvim.command("Superclawd quickfix cents")
    nvim.row_with("|1|", CENTS)
    nvim.type("<CR>")
    nvim.row_with("kind: convention")


def test_remembering_a_selection_a_file_and_a_note_and_undoing(nvim, shop):
    nvim.answer("Seconds, not milliseconds")
    nvim.type("5GVj:Superclawd remember<CR>")
    nvim.row_with("margin = 30", "Seconds, not milliseconds")
    saved = stored(shop, "Seconds, not milliseconds")
    assert (saved.origin, saved.anchors[0].start_line, saved.anchors[0].end_line) == ("human", 5, 6)

    nvim.command("Superclawd remember-file Owned by the identity team")
    assert nvim.until(lambda: stored(shop, "Owned by the identity team")).anchors[0].path
    nvim.command('Superclawd remember Quote "$HOME" | always')
    nvim.until(lambda: len(nvim.messages()) == 3)
    assert stored(shop, 'Quote "$HOME" | always').anchors == ()
    for place in ("for lines 5-6", "for this file", "as a note"):
        nvim.message(f"remembered {place}")
    nvim.command("Superclawd undo")
    nvim.until(lambda: not stored(shop, 'Quote "$HOME" | always'))

    nvim.command(f"Superclawd remember {CENTS}")
    nvim.message("already remembered")
    nvim.command("Superclawd undo")
    nvim.message("nothing to undo")
    assert stored(shop, CENTS)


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


def test_a_code_action_says_what_it_did_and_asks_why_to_retire(nvim, shop):
    memory = stored(shop, MARGIN).id
    shop.write("src/auth.py", CHANGED_AUTH)
    nvim.command("edit")
    nvim.row_with("⚠ def is_valid")
    nvim.answer("Still true")
    nvim.type("4Ggra")
    nvim.message(f"confirmed: {MARGIN}")
    nvim.answer("Retire", "The clock was fixed")
    nvim.type("gra")
    nvim.message(f"retired: {MARGIN}")
    assert shop.json("get", memory)["memories"][0]["retired_reason"] == "The clock was fixed"


def test_a_written_page_stays_stale_and_confirm_writes_it_too(nvim, shop):
    shop.write("src/auth.py", CHANGED_AUTH)
    nvim.command("edit")
    nvim.command(f"Superclawd open {stored(shop, MARGIN).id}")
    nvim.until(lambda: nvim.api.current.line == MARGIN_TEXT)
    nvim.type("A One.<Esc>:write<CR>")
    nvim.message("stale until you run :Superclawd confirm")
    nvim.type("A Two.<Esc>:Superclawd confirm<CR>")
    nvim.message("saved and confirmed")
    memory = stored(shop, MARGIN)
    assert (memory.text, memory.is_stale) == (f"{MARGIN_TEXT} One. Two.", False)
    steps = [step["action"] for step in shop.json("history", memory.id)["history"]]
    assert steps == ["created", "edited", "confirmed"]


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


def test_leaving_the_list_marks_only_the_rows_that_were_on_the_screen(nvim, shop):
    shop.load([{"text": f"Lesson {n}", "origin": "assistant"} for n in range(60)])
    nvim.command("Superclawd")
    nvim.row_with("Newly learned  61")
    shown = sum("Lesson" in row for row in nvim.screen())
    nvim.type("q")
    left = f"{61 - shown} to review"
    nvim.until(lambda: left in nvim.lua("return require'superclawd'.status()"))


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


def test_the_review_list_restores_locks_moves_and_forgets(nvim, shop):
    nvim.command("set laststatus=3 statusline=%{v:lua.require'superclawd'.status()}")
    nvim.row_with("◆ 4 · 1 to review")
    nvim.command("Superclawd")
    nvim.row_with("Needs attention")
    nvim.row_with("Newly learned")
    nvim.row_with(EXPIRING, "Decays in 5 days")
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

    nvim.type("q")
    nvim.until_gone("to review")


def test_markup_and_modelines_in_a_memory_are_only_text(nvim, shop):
    shop.load([{"title": "Markup", "text": MARKUP, "anchors": lines(1, 1)}])
    nvim.row_with("import time", "Markup")
    nvim.type("ggK")
    nvim.row_with("<b>now", "(command:workbench")
    nvim.answer("Markup")
    nvim.command("set modeline | Superclawd open")
    nvim.row_with("title: Markup")
    nvim.command("doautocmd BufRead")
    assert nvim.api.current.buffer.options["shiftwidth"] != 13


def test_profiles_settings_completion_health_and_help(nvim):
    assert nvim.api.funcs.getcompletion("Superclawd rem", "cmdline") == [
        "remember",
        "remember-file",
    ]
    nvim.command("Superclawd profile spare")
    nvim.until_gone(MARGIN)
    assert nvim.api.funcs.getcompletion("Superclawd profile ", "cmdline") == ["default", "spare"]
    nvim.answer("default")
    nvim.command("Superclawd profile")
    nvim.row_with(MARGIN)
    nvim.command("Superclawd config code_lens false")
    nvim.until_gone(MARGIN)
    nvim.command("Superclawd decay")
    nvim.row_with(RETIRED)
    nvim.row_with("▸ Repo")
    nvim.command("Superclawd nonsense")
    nvim.message('there is no command "nonsense"')
    nvim.command("checkhealth superclawd")
    nvim.row_with("OK", "Memories for shop: 4")

    nvim.command("help superclawd")
    manual = "\n".join(nvim.api.current.buffer)
    for name in nvim.api.funcs.getcompletion("Superclawd ", "cmdline"):
        assert f"Superclawd {name}" in manual.replace("Superclawd[!]", "Superclawd")


def test_the_server_comes_back_after_a_crash_and_on_request(nvim, shop):
    os.kill(servers(nvim)[0].pid, signal.SIGKILL)
    shop.remember("After the crash", "--file", "src/auth.py:5")
    nvim.row_with("After the crash")
    nvim.command("Superclawd restart")
    nvim.row_with(MARGIN)
    nvim.until(lambda: len(servers(nvim)) == 1)
    assert len(nvim.lua("return vim.diagnostic.get(0)")) == 3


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


def test_rule_files_are_offered_for_import(bare, project):
    project.write("AGENTS.md", "- Never edit `src/auth.py` without running the login tests.\n")
    bare.set_up()
    bare.command("edit src/auth.py")
    bare.message(":Superclawd import")
    bare.command("Superclawd import")
    bare.row_with("1 memory in this file")


def test_a_missing_server_is_explained_once(bare):
    bare.set_up("{cmd = {'not-installed'}}")
    bare.command("edit src/auth.py | edit README.md")
    bare.message("pipx install")
    assert len(bare.messages()) == 1
    bare.command("checkhealth superclawd")
    bare.row_with("ERROR", "not-installed was not found")


def test_the_documented_package_lines_work_and_the_help_tags_are_current(program, shop, tmp_path):
    plugin = shutil.copytree(neovim.PLUGIN, Path.home() / "superclawd-ls/editors/nvim")
    subprocess.run(["sh", "-ec", example("editors.md", "ln -s")], check=True)
    init = tmp_path / "init.lua"
    init.write_text(example("editors.md", ".setup()"))
    with neovim.started(program, shop.root, init) as editor:
        editor.command("edit src/auth.py")
        editor.row_with(MARGIN)
        editor.command(f"helptags {plugin}/doc")
    assert (plugin / "doc/tags").read_text() == (neovim.PLUGIN / "doc/tags").read_text()


def test_init_sets_it_up_once(program, shop, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(program).parent}:{os.environ['PATH']}")
    next(editor for editor in unconnected_editors() if editor.label == "Neovim").set_up()
    assert "Neovim" not in [editor.label for editor in unconnected_editors()]
    with neovim.started(program, shop.root) as editor:
        editor.command("edit src/auth.py")
        editor.row_with(MARGIN)


def test_the_graph_is_built_with_progress_and_its_topics_are_listed(nvim, shop):
    jobs = ("invoices", "refunds", "receipts", "payouts")
    shop.load([f"The billing worker retries failed {job} through Celery" for job in jobs])
    nvim.lua("vim.api.nvim_echo = function(chunks) vim.notify(chunks[1][1]) end")
    nvim.command("Superclawd build-graph")
    nvim.message("superclawd: Building the graph")
    nvim.message("graph built")
    nvim.command("Superclawd")
    nvim.go_to("▸ Topics")
    nvim.type("<CR>")
    nvim.go_to("  ▸ ")
    nvim.type("<CR>")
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
    nvim.message("Guarded: Log, never print")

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
    nvim.go_to("yarn add")
    nvim.answer("Approve")
    nvim.type("a")
    nvim.until_gone("Guards to approve")
    nvim.go_to("print($$$ARGS)")
    nvim.answer("Remove")
    nvim.type("a")
    nvim.until_gone("print($$$ARGS)")
    assert [guard.approved for guard in stored(shop, CENTS).guards] == [True]
    nvim.type("q")
    nvim.until(lambda: columns() == [])
