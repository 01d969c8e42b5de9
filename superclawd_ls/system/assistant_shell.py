"""Telling whether an assistant, and not a person, is running this command."""

import os

# What the clients set for the commands that their model runs.
VARIABLES = (
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_CI",
    "GEMINI_CLI",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "OPENCODE",
    "AI_AGENT",
)


def assistant_variable() -> str | None:
    """Return the name of the variable that present this shell as an assistant's, if any."""
    present = [name for name in VARIABLES if os.environ.get(name, "") not in ("", "0", "false")]
    # Claude Code's editor extensions also set this one, in the terminals that people type in.
    if present == ["CLAUDECODE"] and os.isatty(0):
        return None
    return next(iter(present), None)
