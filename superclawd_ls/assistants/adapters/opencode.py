"""OpenCode. It has plugins in place of hooks, so ours, `opencode.js`, runs the hook for it."""

from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from superclawd_ls.assistants.adapters.base import Adapter
from superclawd_ls.assistants.events import PATCH_TOOL

if TYPE_CHECKING:
    from superclawd_ls.assistants.setup.installation import Installation, SettingsToAdd


class _OpenCode(Adapter):
    stop = None  # a plugin cannot prolong a turn
    read_tools = ("read",)
    edit_tools = ("edit", "write", PATCH_TOOL)
    shell_tools = ("bash",)
    search_tools = ("grep",)
    rule_loaders = read_tools
    argument_names: ClassVar = {
        "filePath": "file_path",
        "oldString": "old_string",
        "newString": "new_string",
        "replaceAll": "replace_all",
        "patchText": "command",
    }
    project_variable = "OPENCODE_PROJECT_DIR"  # our plugin sets it
    guesses_edits = True
    shows_messages = False

    def settings(self, installation: "Installation") -> list["SettingsToAdd"]:
        folder = installation.folder_or(".opencode")
        commented = folder / "opencode.jsonc"
        settings = commented if commented.exists() else folder / "opencode.json"
        given = installation.server_fields()
        server = {"type": "local", "command": [given["command"], *given["args"]]}
        server |= {"environment": given["env"]} if "env" in given else {}
        return [
            installation.script_file(
                folder / "plugins/superclawd.js", Path(__file__).with_suffix(".js")
            ),
            installation.json_file(settings, installation.server_entry("mcp", server)),
        ]


ADAPTER = _OpenCode()
