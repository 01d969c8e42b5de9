"""Cursor, as its documentation describes it."""

from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, ClassVar

import msgspec

from superclawd_ls.assistants.adapters.base import OVERLAP, Adapter, Reply
from superclawd_ls.assistants.events import Fields, HookEvent, text_in

if TYPE_CHECKING:
    from superclawd_ls.assistants.setup.installation import Installation, SettingsToAdd


class _Cursor(Adapter):
    starts = ("sessionStart",)
    prompt = "beforeSubmitPrompt"
    before_tool = "preToolUse"
    after_tool = "postToolUse"
    stop = "stop"
    compaction = "preCompact"
    edit_tools = ("Write", "Delete")
    shell_tools = ("Shell",)
    rule_loaders = ("Read", "Write")
    argument_names: ClassVar = {"contents": "content", "working_directory": "dir_path"}
    project_variable = "CURSOR_PROJECT_DIR"
    takes_notes_before = False
    shows_messages = False
    had_no_hooks = True
    setup_notes = (OVERLAP.format("Any built-in memory of Cursor's"),)

    def settings(self, installation: "Installation") -> list["SettingsToAdd"]:
        folder = installation.folder_or(".cursor")
        server = installation.server("mcpServers", "${workspaceFolder}", type="stdio")
        return [
            installation.hooks_file(folder / "hooks.json", installation.hooks(is_grouped=False)),
            installation.json_file(folder / "mcp.json", server),
        ]

    def has_sent(self, fields: Fields, variables: Mapping[str, str]) -> bool:
        return "cursor_version" in fields

    def translated(self, fields: Fields, variables: Mapping[str, str]) -> Fields:
        roots, output = fields.get("workspace_roots"), fields.get("tool_output")
        root = roots[0] if isinstance(roots, list) and roots else None
        with suppress(msgspec.DecodeError, RecursionError):
            output = msgspec.json.decode(text_in(fields, "tool_output"))
        was_cut_short = fields.get("status") != "completed"  # then no reminder may restart it
        return super().translated(fields, variables) | {
            "session_id": fields.get("conversation_id"),
            # A user's hook runs in ~/.cursor, and few events have a cwd.
            "cwd": fields.get("cwd") or variables.get(self.project_variable) or root,
            "tool_response": output,
            "stop_hook_active": was_cut_short or bool(fields.get("loop_count")),
        }

    def reply(self, event: HookEvent, text: str) -> Reply:
        if event.hook_event_name == self.stop:
            return {"followup_message": text}
        goes_on: Reply = {"continue": True} if event.hook_event_name == self.prompt else {}
        return goes_on | {"additional_context": text}

    def refusal(self, reason: str) -> Reply:
        return {"permission": "deny", "agent_message": reason, "user_message": reason}


ADAPTER = _Cursor()
