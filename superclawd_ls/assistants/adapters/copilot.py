"""VS Code's own agent, as its documentation and source describe it. It ignores matchers."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from superclawd_ls.assistants.adapters.base import OVERLAP, Adapter, Reply, specific_output
from superclawd_ls.assistants.events import PATCH_TOOL, Fields, HookEvent

if TYPE_CHECKING:
    from superclawd_ls.assistants.setup.installation import Installation, SettingsToAdd


class _Copilot(Adapter):
    compaction = "PreCompact"
    read_tools = ("read_file",)
    edit_tools = (
        "create_file",
        "replace_string_in_file",
        "multi_replace_string_in_file",
        "insert_edit_into_file",
        PATCH_TOOL,
    )
    shell_tools = ("run_in_terminal",)
    search_tools = ("grep_search",)
    rule_loaders = ()
    argument_names: ClassVar = {
        "filePath": "file_path",
        "startLine": "start_line",
        "endLine": "end_line",
        "oldString": "old_string",
        "newString": "new_string",
        "code": "new_string",
        "replacements": "edits",
        "input": "command",
        "query": "pattern",
    }
    also_run_by = ("copilot-cli",)
    refuses_on_failure = True  # Copilot CLI does, and it runs these hooks too
    had_no_hooks = True
    setup_notes = (
        "With the superclawd extension for VS Code, Copilot has the tools without this.",
        OVERLAP.format("Any built-in memory of Copilot's"),
    )

    def settings(self, installation: "Installation") -> list["SettingsToAdd"]:
        project = installation.project
        hooks = (project / ".github" if project else Path.home() / ".copilot") / "hooks"
        # The user's entry must also start with no folder or several, so it asks for the roots.
        folder = ["${workspaceFolder}"] if project else []
        server = installation.server("servers", *folder, type="stdio")
        return [
            installation.hooks_file(
                hooks / "superclawd-vscode.json", installation.hooks(is_grouped=False)
            ),
            installation.json_file(installation.folder_or(".vscode") / "mcp.json", server),
        ]

    def matchers(self) -> dict[str, tuple[str, ...]]:
        return dict.fromkeys(super().matchers(), ())

    def has_sent(self, fields: Fields, variables: Mapping[str, str]) -> bool:
        # Claude Code and Copilot CLI both set that variable for their hooks.
        return "timestamp" in fields and "CLAUDE_PROJECT_DIR" not in variables

    def translated(self, fields: Fields, variables: Mapping[str, str]) -> Fields:
        fields = super().translated(fields, variables)
        match fields["tool_input"]:
            case {"edits": list(edits)} as arguments:
                arguments["edits"] = list(map(self._renamed, edits))
        return fields

    def reply(self, event: HookEvent, text: str) -> Reply:
        if event.hook_event_name == self.stop:
            return specific_output(event.hook_event_name, decision="block", reason=text)
        return super().reply(event, text)

    def refusal(self, reason: str) -> Reply:
        return specific_output(
            self.before_tool,
            permissionDecision="deny",
            permissionDecisionReason=reason,  # for the user
            additionalContext=reason,
        )


ADAPTER = _Copilot()
