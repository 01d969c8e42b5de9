"""Claude Code."""

import os
import posixpath
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from superclawd_ls.assistants.adapters.base import OVERLAP, Adapter, Reply, specific_output
from superclawd_ls.assistants.events import WORKTREE, Activity, Fields, HookEvent
from superclawd_ls.model.tool_call import FinishedCall
from superclawd_ls.system.locations import locate

if TYPE_CHECKING:
    from superclawd_ls.assistants.setup.installation import Installation, SettingsToAdd

_BUNDLE = "superclawd@superclawd"  # in our marketplace
_OUR_PREFIXES = ("mcp__superclawd__", "mcp__plugin_superclawd_superclawd__")  # of our tools


class _Claude(Adapter):
    failed_tool = "PostToolUseFailure"
    shell_tools = ("Bash", "PowerShell")
    project_variable = "CLAUDE_PROJECT_DIR"
    also_run_by = ("cursor", "copilot-cli", "copilot")
    refuses_on_failure = True  # Copilot CLI does, and it runs these hooks too
    call_field = "tool_use_id"
    setup_notes = (OVERLAP.format("Claude Code's built-in auto memory (see /memory)"),)
    bundle_kind = "plugin"
    bundle_update = f"claude plugin update {_BUNDLE}"

    def settings(self, installation: "Installation") -> list["SettingsToAdd"]:
        approvals = [installation.listed(("permissions", "allow"), "mcp__superclawd")]
        if project := installation.project:
            settings, servers = project / ".claude/settings.local.json", project / ".mcp.json"
            approvals.append(installation.listed(("enabledMcpjsonServers",), "superclawd"))
        else:
            beside = installation.folder if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
            settings, servers = installation.folder / "settings.json", beside / ".claude.json"
        hooks = installation.hooks({"shell": "powershell"} if installation.is_windows else None)
        # Without alwaysLoad, the first request of a headless run lacks our instructions.
        server = installation.server("mcpServers", type="stdio", alwaysLoad=True)
        return [
            installation.json_file(settings, *hooks, approvals=approvals),
            installation.json_file(servers, server),
        ]

    def bundle_version(self, installation: "Installation") -> object:
        installed = installation.folder / "plugins/installed_plugins.json"
        copies = installation.read_setting(installed, "plugins", _BUNDLE)
        return copies[0]["version"] if copies else None

    def server_folders(self, installation: "Installation", project: Path) -> list[Path]:
        """Return the project and the folders above it, unless the user has declined our server."""
        folders = [project, *project.parents]
        declined = (
            installation.read_setting(folder / ".claude" / name, "disabledMcpjsonServers")
            for folder in folders
            for name in ("settings.local.json", "settings.json")
        )
        is_declined = any(isinstance(names, list) and "superclawd" in names for names in declined)
        return [] if is_declined else folders

    def matchers(self) -> dict[str, tuple[str, ...]]:
        from superclawd_ls.assistants.tools import TOOLS

        usual, ours = super().matchers(), (each + name for each in _OUR_PREFIXES for name in TOOLS)
        return usual | {self.before_tool: (*usual[self.before_tool], *ours)}

    def translated(self, fields: Fields, variables: Mapping[str, str]) -> Fields:
        return fields | {"is_attended": variables.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"}

    def activity(self, event: HookEvent) -> Activity | None:
        return Activity("fork") if event.source == "fork" else super().activity(event)

    def reply(self, event: HookEvent, text: str) -> Reply:
        # It shows a "block" at the end of a turn as an error.
        return specific_output(event.hook_event_name, additionalContext=text)

    def redirection(self, event: HookEvent, project: Path) -> Reply | None:
        """Tell our tool of the worktree that the client has entered, as our server stays put."""
        if not (event.tool_name or "").startswith(_OUR_PREFIXES):
            return None
        first, now = locate(project), locate(Path(event.cwd or project))
        if first.root == now.root or first.main_folder != now.main_folder:
            return None
        there = {WORKTREE: str(now.root / project.relative_to(first.root))}
        return specific_output(self.before_tool, updatedInput=event.tool_input | there)

    def _action(self, event: HookEvent) -> FinishedCall:
        action = super()._action(event)
        return _relative_to_final_folder(action, event.cwd or "") if action.command else action


def _relative_to_final_folder(action: FinishedCall, cwd: str) -> FinishedCall:
    """Make an action's paths relative to where its `cd` led, as `cwd` is that folder by now."""
    from superclawd_ls.system.shell import final_folder

    folder = final_folder(action.command) if action.touches else ""
    names = tuple(name for name in folder.split("/") if name not in ("..", "."))
    if not folder or (names and Path(cwd).parts[-len(names) :] != names):
        return action  # `cwd` did not follow the `cd`, or the paths are absolute already
    touches = (
        each
        if each.path.startswith(("/", "~"))
        else each._replace(path=posixpath.relpath(each.path, folder))
        for each in action.touches
    )
    return action._replace(touches=tuple(touches))


ADAPTER = _Claude()
