"""Finding the editors on this machine, and installing our plugin in those that have one."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from importlib import metadata
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.system import folders

_PACKAGE = Path(__file__).parents[2]
_EXTENSION_ID = "superclawd.superclawd"
_MANUAL = "see docs/editors.md"
_STEP_SECONDS = 600
_SIGNATURE = "-- Written by `superclawd init`."
_LOADER = """\
{signature} To remove the plugin, delete this file.
local plugin = {plugin}
if vim.fn.isdirectory(plugin) == 1 and vim.fn.exists(":Superclawd") ~= 2 then
  vim.opt.runtimepath:append(plugin)
  require("superclawd").setup({{ cmd = {{ {server} }} }})
end
"""


class Editor(NamedTuple):
    label: str
    question: str  # asks for consent, and says what `set_up` would change
    later: str  # how to set it up by hand
    set_up: Callable[[], None] | None


def unconnected_editors() -> list[Editor]:
    return [editor for editor in (_neovim(), _vscode(), _helix()) if editor]


def _neovim() -> Editor | None:
    loader = _neovim_data() / "site" / "plugin" / "superclawd.lua"
    # A wheel carries the plugin, so that it is upgraded with the server.
    places = [_PACKAGE / "nvim", _PACKAGE.parent / "editors" / "nvim"]
    plugin = next((place for place in places if place.is_dir()), None)
    if not (shutil.which("nvim") and plugin):
        return None
    server = shutil.which("superclawd-ls", path=Path(sys.executable).parent) or "superclawd-ls"
    source = _LOADER.format(
        signature=_SIGNATURE, plugin=_lua_string(plugin), server=_lua_string(server)
    )
    written = loader.read_bytes() if loader.is_file() else _SIGNATURE.encode()
    if written == os.fsencode(source) or not written.startswith(_SIGNATURE.encode()):
        return None
    return Editor(
        "Neovim",
        f"Load the plugin in Neovim 0.11 or later, by writing {loader}?",
        f"to set it up, accept this offer of `superclawd init`, or {_MANUAL}",
        lambda: folders.replace_file(loader, os.fsencode(source)),
    )


def _neovim_data() -> Path:
    name = os.environ.get("NVIM_APPNAME") or "nvim"
    usual = Path.home() / ".local" / "share"
    if os.name == "nt":
        usual, name = Path.home() / "AppData" / "Local", f"{name}-data"
    return Path(os.environ.get("XDG_DATA_HOME") or usual) / name


def _lua_string(path: Path | str) -> str:
    return f"[==[{path}]==]"


def _vscode() -> Editor | None:
    code, npm, source = _installed("code"), _installed("npm"), _extension_source()
    if not code or any(Path.home().glob(f".vscode*/extensions/{_EXTENSION_ID}-*")):
        return None
    later = f"to build and install the extension, {_MANUAL}"
    if not (npm and source):
        return Editor("VS Code", "", later, None)

    def set_up() -> None:
        if not (source / "node_modules").is_dir():
            _run(source, npm, "ci")
        _run(source, npm, "run", "package")
        _run(source, code, "--install-extension", str(source / "superclawd.vsix"))

    question = f"Build the VS Code extension with npm, in {source}, and install it?"
    return Editor("VS Code", question, later, set_up)


def _installed(program: str) -> str | None:
    """Return a program's path, unless it was found in the working directory, as on Windows."""
    path = shutil.which(program)
    return path if path and Path(path).is_absolute() else None


def _extension_source() -> Path | None:
    """Return the extension's folder in the checkout that we run from or were installed from."""
    checkouts = [_PACKAGE.parent]
    for distribution in metadata.distributions(name="superclawd-ls"):
        origin = urlsplit(
            json.loads(distribution.read_text("direct_url.json") or "{}").get("url", "")
        )
        if origin.scheme == "file":
            checkouts.append(Path(url2pathname(origin.path)))
    sources = (checkout / "editors" / "vscode" for checkout in checkouts)
    return next((source for source in sources if (source / "package.json").is_file()), None)


def _run(folder: Path, *command: str) -> None:
    shown = " ".join([Path(command[0]).name, *command[1:]])
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_STEP_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SuperclawdError(f"`{shown}` did not finish") from None
    if done.returncode:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise SuperclawdError(f"`{shown}` failed: {said[-500:]}")


def _helix() -> Editor | None:
    settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    languages = settings / "helix" / "languages.toml"
    if not shutil.which("hx") or (languages.is_file() and b"superclawd" in languages.read_bytes()):
        return None
    return Editor("Helix", "", f"add the server to languages.toml; {_MANUAL}", None)
