"""A home folder of the tests' own, with none of the user's settings."""

import os

from superclawd_ls.system import clients

_GIT_SETTINGS = "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n"
_CLIENT_VARIABLES = (
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"),
    *("CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR", "CLAUDE_CODE_SESSION_ATTENDED"),
)


def move_into(home, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("SUPERCLAWD_", "XDG_", "GIT_")) and "SSL" not in name:
            monkeypatch.delenv(name)
    for name in (*clients.SHELL_VARIABLES, *_CLIENT_VARIABLES):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("SUPERCLAWD_HOME", str(home / "superclawd"))
    monkeypatch.setenv("SUPERCLAWD_MODEL", "none")
    (home / ".gitconfig").write_text(_GIT_SETTINGS)
    return home
