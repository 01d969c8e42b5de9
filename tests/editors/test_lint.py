"""The usual checks for the plugins' languages."""

import subprocess

import pytest

from support.neovim import PLUGIN
from support.programs import required
from support.vscode import npm_run


@pytest.mark.parametrize("check", [("stylua", "--check", "lua"), ("selene", "lua")], ids=" ".join)
def test_lua(check):
    name, *arguments = check
    program = required(name, f"TEST_{name.upper()}")
    done = subprocess.run([program, *arguments], cwd=PLUGIN, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_typescript():
    done = npm_run("lint")
    assert done.returncode == 0, done.stdout + done.stderr
