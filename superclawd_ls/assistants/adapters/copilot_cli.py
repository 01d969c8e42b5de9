"""Copilot CLI. We subscribe by Claude Code's event names, so it sends Claude Code's fields."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar

from superclawd_ls.assistants.adapters.base import OVERLAP, Adapter, Reply
from superclawd_ls.assistants.events import PATCH_TOOL, Fields, HookEvent, text_in

if TYPE_CHECKING:
    from superclawd_ls.assistants.setup.installation import Installation, SettingsToAdd

# A subagent's context comes back as the start of its prompt, so its end is marked.
_OPENING, _CLOSING = "<hook_context>", "</hook_context>"


class _CopilotCli(Adapter):
    compaction = "PreCompact"
    edit_tools = ("Edit", "Write", PATCH_TOOL)
    rule_loaders = ()
    argument_names: ClassVar = {
        "old_str": "old_string",
        "new_str": "new_string",
        "path": "file_path",
        "paths": "path",
        "file_text": "content",
    }
    project_variable = "COPILOT_PROJECT_DIR"
    also_run_by = ("copilot",)
    replays_context = False
    refuses_on_failure = True
    shows_messages = False
    setup_notes = (
        "Copilot CLI asks before it uses a tool, unless you start it with --allow-tool superclawd.",
        OVERLAP.format("Any built-in memory of Copilot's"),
    )

    def settings(self, installation: "Installation") -> list["SettingsToAdd"]:
        hooks = installation.hooks(is_grouped=False)
        server = installation.server("mcpServers", type="local", tools=["*"])
        if project := installation.project:  # its cloud agent would run those in .github/hooks
            return [
                installation.json_file(project / ".github/copilot/settings.local.json", *hooks),
                installation.json_file(project / ".github/mcp.json", server),
            ]
        return [
            installation.hooks_file(installation.folder / "hooks/superclawd.json", hooks),
            installation.json_file(installation.folder / "mcp-config.json", server),
        ]

    def has_sent(self, fields: Fields, variables: Mapping[str, str]) -> bool:
        # A Claude Code that runs inside it may inherit the variable, but sends no timestamp.
        return "timestamp" in fields and self.project_variable in variables

    def translated(self, fields: Fields, variables: Mapping[str, str]) -> Fields:
        fields = super().translated(fields, variables)
        match fields["tool_input"]:
            case str(patch):
                fields |= {"tool_name": PATCH_TOOL, "tool_input": {"command": patch}}
            case {"view_range": [first, last]} as arguments:
                arguments |= {"start_line": first, "end_line": last}
        if parent := fields.get("parent_agent_id"):
            prompt = text_in(fields, "prompt").rpartition(_CLOSING)[2]
            # That event alone comes without its name.
            fields = {"hook_event_name": "SubagentStart"} | fields
            fields |= {"session_id": parent, "prompt": prompt}
        return fields | {"tool_response": text_in(fields.get("tool_result"), "text_result_for_llm")}

    def reply(self, event: HookEvent, text: str) -> Reply:
        if event.hook_event_name == self.stop:
            return super().reply(event, text)
        if event.hook_event_name == "SubagentStart":
            text = f"{_OPENING}\n{text}\n{_CLOSING}"
        return {"additionalContext": text}

    def refusal(self, reason: str) -> Reply:
        return {"permissionDecision": "deny", "permissionDecisionReason": reason}


ADAPTER = _CopilotCli()
