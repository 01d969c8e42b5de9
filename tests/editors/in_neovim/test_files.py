"""What a file shows, and its code actions."""

from support.programs import required
from support.project import Project
from support.shop import (
    CHANGED_AUTH,
    LOCK,
    MARGIN,
    MARGIN_TEXT,
    MARKUP,
    lines,
    stored,
)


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
    assert len(nvim.servers()) == 1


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


def test_a_code_action_says_what_it_did_asks_why_to_retire_and_is_undone(nvim, shop):
    memory = stored(shop, MARGIN).id
    shop.write("src/auth.py", CHANGED_AUTH)
    nvim.command("edit")
    nvim.row_with("⚠ def is_valid")
    nvim.answer("Still true")
    nvim.type("4Ggra")
    nvim.message(f"Confirmed “{MARGIN}”")
    nvim.answer("Retire", "The clock was fixed")
    nvim.type("gra")
    nvim.message(f"Retired “{MARGIN}”")
    assert shop.json("get", memory)["memories"][0]["retired_reason"] == "The clock was fixed"
    nvim.command("Superclawd undo")
    nvim.row_with("◆ def is_valid")
