"""Installing the plugin, its settings, and the server's life."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from superclawd_ls.service.setup.editor_setup import unconnected_editors
from support import neovim
from support.manual import example
from support.shop import (
    MARGIN,
    RETIRED,
)


def test_profiles_settings_completion_health_and_help(nvim):
    assert nvim.api.funcs.getcompletion("Superclawd reme", "cmdline") == [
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
    os.kill(nvim.servers()[0].pid, signal.SIGKILL)
    shop.remember("After the crash", "--file", "src/auth.py:5")
    nvim.row_with("After the crash")
    nvim.command("Superclawd restart")
    nvim.row_with(MARGIN)
    nvim.until(lambda: len(nvim.servers()) == 1)
    assert len(nvim.lua("return vim.diagnostic.get(0)")) == 3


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
