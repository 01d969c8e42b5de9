"""Real Neovim, with its built-in client and no plugin."""

import json
import subprocess
from pathlib import Path

import pytest

from superclawd_ls.lsp.client import SERVER
from support.programs import required

SCRIPT = Path(__file__).with_name("plain_neovim.lua")


@pytest.mark.parametrize("variable", ["TEST_NVIM_011", "TEST_NVIM_012"])
def test_a_memory_shows_as_a_diagnostic_a_lens_and_a_hover(project, variable):
    neovim = required("nvim", variable)
    project.remember("Mind the margin", "--kind", "gotcha", "--file", "src/auth.py:4-6")
    command = [neovim, "--clean", "--headless", "-n", "-l", SCRIPT, json.dumps({"server": SERVER})]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr

    seen = json.loads(done.stdout.splitlines()[-1])
    assert seen["diagnostics"] == [[4, "INFO", "Mind the margin"]]
    assert "1 memory in this file" in seen["lenses"]
    assert "◆ Mind the margin" in seen["lenses"]
    assert seen["hover"][0] == "**Mind the margin**"
    assert [10, "HINT", "with session.lock:"] in seen["after_action"]
