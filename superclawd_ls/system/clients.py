"""One record for each assistant's client. Its adapter is in `assistants/adapters/`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.system.locations import real_path


class OwnRules(NamedTuple):
    """Globs of the rule files that a client loads by itself."""

    nested: tuple[str, ...] = ()  # in any folder of the project, once it touches a file there
    at_top: tuple[str, ...] = ()
    personal: tuple[str, ...] = ()  # in the client's own folder
    fallback: tuple[str, ...] = ()  # like `nested`, unless the top has a file of `preferred`
    preferred: tuple[str, ...] = ()
    # It loads the first of these names that exists in its own folder, and in each folder from the
    # top down to the working directory. Their joined text is cut at `project_doc_max_bytes`.
    chain: tuple[str, ...] = ()
    names_setting: tuple[str, ...] = ()  # the setting in settings.json that renames the files
    follows_includes: bool = False  # `@path`
    has_auto_memory: bool = False


class AssistantClient(NamedTuple):
    title: str
    program: str
    folder: Callable[[], Path]  # of the user's own settings
    rules: OwnRules
    shell_variables: tuple[str, ...] = ()  # set for the commands that its model runs
    shows_instructions: bool = True  # its model sees our MCP server's instructions


def _folder(variable: str, *inside: str, default: str) -> Path:
    """Return a path inside the folder that `variable` names, or else inside `~/default`."""
    return real_path(Path(os.environ.get(variable) or Path.home() / default, *inside))


def _vscode_folder() -> Path:
    import platformdirs

    return platformdirs.user_config_path("Code", appauthor=False, roaming=True) / "User"


CLAUDE = AssistantClient(
    "Claude Code",
    "claude",
    lambda: _folder("CLAUDE_CONFIG_DIR", default=".claude"),
    OwnRules(
        nested=(
            "CLAUDE.md",
            "CLAUDE.local.md",
            ".claude/CLAUDE.md",
            ".claude/rules/**/*.md",
            ".claude/agent-memory*/*/MEMORY.md",
        ),
        personal=("CLAUDE.md", "rules/**/*.md"),
        fallback=("AGENTS.md",),
        preferred=("CLAUDE.md", ".claude/CLAUDE.md"),
        follows_includes=True,
        has_auto_memory=True,
    ),
    shell_variables=("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION"),
)
CODEX = AssistantClient(
    "Codex",
    "codex",
    lambda: _folder("CODEX_HOME", default=".codex"),
    OwnRules(chain=("AGENTS.override.md", "AGENTS.md")),
    shell_variables=(
        "CODEX_THREAD_ID",
        "CODEX_SANDBOX",
        "CODEX_SANDBOX_NETWORK_DISABLED",
        "CODEX_CI",
    ),
)
GEMINI = AssistantClient(
    "Gemini CLI",
    "gemini",
    lambda: _folder("GEMINI_CLI_HOME", ".gemini", default=""),
    OwnRules(
        nested=("GEMINI.md",),
        personal=("GEMINI.md",),
        names_setting=("context", "fileName"),
        follows_includes=True,
    ),
    shell_variables=("GEMINI_CLI",),
)
COPILOT_CLI = AssistantClient(
    "Copilot CLI",
    "copilot",
    lambda: _folder("COPILOT_HOME", default=".copilot"),
    OwnRules(
        at_top=("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md"),
        personal=("copilot-instructions.md",),
    ),
    shell_variables=("COPILOT_CLI",),
    shows_instructions=False,
)
OPENCODE = AssistantClient(
    "OpenCode",
    "opencode",
    lambda: _folder("XDG_CONFIG_HOME", "opencode", default=".config"),
    OwnRules(
        nested=("AGENTS.md",),
        personal=("AGENTS.md",),
        fallback=("CLAUDE.md",),
        preferred=("AGENTS.md",),
    ),
    shell_variables=("OPENCODE",),
)
CURSOR = AssistantClient(
    "Cursor",
    "cursor",
    lambda: Path.home() / ".cursor",
    OwnRules(nested=("AGENTS.md", ".cursor/rules/**/*.mdc"), at_top=(".cursorrules",)),
    shell_variables=("CURSOR_AGENT",),
)
COPILOT = AssistantClient(
    "Copilot in VS Code",
    "code",
    _vscode_folder,
    OwnRules(
        at_top=(
            "AGENTS.md",
            ".github/copilot-instructions.md",
            ".github/instructions/**/*.instructions.md",
        )
    ),
)

CLIENTS = {
    "claude": CLAUDE,
    "codex": CODEX,
    "gemini": GEMINI,
    "copilot-cli": COPILOT_CLI,
    "opencode": OPENCODE,
    "cursor": CURSOR,
    "copilot": COPILOT,
}


SHELL_VARIABLES = (
    *(name for each in CLIENTS.values() for name in each.shell_variables),
    "AI_AGENT",
)


def assistant_variable() -> str | None:
    """Return the environment variable which shows that an assistant runs this shell, if any."""
    present = [
        name for name in SHELL_VARIABLES if os.environ.get(name, "") not in ("", "0", "false")
    ]
    # Claude Code's editor extensions also set this one, in the terminals that people type in.
    if present == ["CLAUDECODE"] and os.isatty(0):
        return None
    return next(iter(present), None)
