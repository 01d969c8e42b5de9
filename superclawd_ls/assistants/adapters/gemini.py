"""Gemini CLI."""

import mmap
import re
from pathlib import Path
from typing import TYPE_CHECKING

from superclawd_ls.assistants.adapters.base import OVERLAP, Adapter, Reply
from superclawd_ls.assistants.events import Activity, HookEvent, text_in

if TYPE_CHECKING:
    from superclawd_ls.assistants.setup.installation import Installation, SettingsToAdd

_OUR_CONTEXT = re.compile(r"\A(?:\s*<hook_context>.*?</hook_context>)+", re.DOTALL)
_SUMMARY = b"</state_snapshot>"
_ESCAPED = "Above, &lt; and &gt; stand for the plain less-than and greater-than signs."


class _Gemini(Adapter):
    starts = ("SessionStart",)
    prompt = "BeforeAgent"
    before_tool = "BeforeTool"
    after_tool = "AfterTool"
    stop = "AfterAgent"
    compaction = "PreCompress"
    read_tools = ("read_file",)
    edit_tools = ("write_file", "replace")
    shell_tools = ("run_shell_command",)
    search_tools = ("grep_search",)
    subagent_tools = ("invoke_agent",)
    rule_loaders = (*read_tools, *edit_tools)
    project_variable = "GEMINI_PROJECT_DIR"
    replays_context = False
    takes_notes_before = False
    replaces_all = True
    guesses_edits = True
    refuses_on_failure = True
    call_field = "timestamp"
    silence = b"{}\n"
    setup_notes = (OVERLAP.format("Gemini CLI's built-in memory (see /memory)"),)
    bundle_kind = "extension"
    bundle_update = "gemini extensions update superclawd"

    def settings(self, installation: "Installation") -> list["SettingsToAdd"]:
        trust = {} if installation.approve is None else {"trust": installation.approve or None}
        hooks = installation.hooks({"timeout": installation.hook_seconds * 1000})
        path = installation.folder_or(".gemini") / "settings.json"
        return [installation.json_file(path, *hooks, installation.server("mcpServers", **trust))]

    def bundle_version(self, installation: "Installation") -> object:
        manifest = installation.folder / "extensions/superclawd/gemini-extension.json"
        return installation.read_setting(manifest, "version")

    def matchers(self) -> dict[str, tuple[str, ...]]:
        return super().matchers() | {self.compaction: ("manual",)}

    def activity(self, event: HookEvent) -> Activity | None:
        activity = super().activity(event)
        return activity and activity._replace(prompt=_OUR_CONTEXT.sub("", activity.prompt))

    def reply(self, event: HookEvent, text: str) -> Reply:
        is_escaped = "<" in text or ">" in text  # by the client, in all added context
        return super().reply(event, f"{text}\n{_ESCAPED}" if is_escaped else text)

    def refusal(self, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason}

    def edited_texts(self, event: HookEvent) -> tuple[str, str] | None:
        response = event.tool_response
        if not isinstance(response, dict) or response.get("error"):
            return None
        shown = response.get("returnDisplay")
        return text_in(shown, "originalContent"), text_in(shown, "newContent")

    def latest_compaction(self, event: HookEvent) -> int:
        """Return the offset of the transcript's last summary, or 0.

        The automatic PreCompress event is no use here: it fires before every model call.
        """
        path = Path(event.transcript_path or "")
        try:
            if not path.is_file():
                return 0
            with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as m:
                return m.rfind(_SUMMARY) + 1
        except (OSError, ValueError):
            return 0


ADAPTER = _Gemini()
