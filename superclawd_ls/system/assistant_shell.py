"""Telling whether an assistant, and not a person, is running this command."""

import os

from superclawd_ls.system.clients import CLIENTS

VARIABLES = (*(name for each in CLIENTS.values() for name in each.shell_variables), "AI_AGENT")


def assistant_variable() -> str | None:
    """Return the name of the variable that present this shell as an assistant's, if any."""
    present = [name for name in VARIABLES if os.environ.get(name, "") not in ("", "0", "false")]
    # Claude Code's editor extensions also set this one, in the terminals that people type in.
    if present == ["CLAUDECODE"] and os.isatty(0):
        return None
    return next(iter(present), None)
