"""The usual checks for the languages other than Python."""

import json
import subprocess

import pytest

from support.neovim import PLUGIN
from support.programs import required
from support.vscode import EXTENSION, node_modules, npm_run


@pytest.mark.parametrize("check", [("stylua", "--check", "lua"), ("selene", "lua")], ids=" ".join)
def test_lua(check):
    name, *arguments = check
    program = required(name, f"TEST_{name.upper()}")
    done = subprocess.run([program, *arguments], cwd=PLUGIN, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_typescript():
    done = npm_run("lint")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        ("assistants", ()),
        ("graph", ("--skip=correctness/noUnusedVariables",)),  # its scripts are joined into one
    ],
    ids=["assistants", "graph"],
)
def test_javascript_in_the_package(folder, options):
    style = json.loads((EXTENSION / "biome.json").read_text())["formatter"]
    options += (f"--indent-style={style['indentStyle']}", f"--line-width={style['lineWidth']}")
    scripts = sorted((EXTENSION.parents[1] / "superclawd_ls" / folder).rglob("*.js"))
    assert scripts
    command = [node_modules() / ".bin/biome", "ci", "--error-on-warnings", *options, *scripts]
    done = subprocess.run(command, cwd=scripts[0].parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
