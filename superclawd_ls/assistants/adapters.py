"""Each client's names for events and tools, and the replies that it accepts."""

import mmap
import re
from pathlib import Path

from superclawd_ls.assistants import actions
from superclawd_ls.assistants.events import Activity, HookEvent, text_in
from superclawd_ls.model.tool_call import Action


class Adapter:
    """The hook contract that the clients mostly share. The defaults are Claude Code's names."""

    starts: tuple[str, ...] = ("SessionStart", "SubagentStart")
    prompt = "UserPromptSubmit"
    before_tool = "PreToolUse"
    tool = "PostToolUse"
    failed_tool: str | None = None  # for a client that sends no `tool` event after a failure
    stop = "Stop"
    compaction: str | None = None  # for a client that starts no session after compacting
    project_variable = ""
    replays_context = True  # a resumed conversation still holds what it was sent
    takes_notes_before = True  # context that is added before a call arrives with its result
    replaces_all = False  # an edit replaces every occurrence without being asked to
    mends_edits = False  # it guesses where an edit belongs if its old text is not in the file
    refuses_on_failure = False  # a hook that cannot start stops the prompt or the call
    readers: tuple[str, ...] = ("Read",)
    editors: tuple[str, ...] = ("Edit", "MultiEdit", "Write", "NotebookEdit")
    shells: tuple[str, ...] = ("Bash",)
    searchers: tuple[str, ...] = ("Grep",)
    # With these, the client itself loads the nested and the path-scoped rules for the file.
    rule_loaders: tuple[str, ...] = ("Read", "Edit", "MultiEdit", "NotebookEdit")

    @property
    def tools(self) -> tuple[str, ...]:
        return (*self.readers, *self.editors, *self.shells, *self.searchers)

    def activity(self, event: HookEvent) -> Activity | None:
        name = event.hook_event_name
        if name in self.starts:
            return Activity(
                "resume" if event.source == "resume" and self.replays_context else "start"
            )
        if name == self.prompt:
            return Activity("prompt", prompt=event.prompt or "")
        if name == self.before_tool:
            is_judged = event.tool_name in (*self.editors, *self.shells)
            return Activity("before tool") if is_judged else None
        if name == self.tool:
            return Activity("tool", action=self._action(event))
        if name == self.failed_tool:  # which of its files it reached is not known
            return Activity("tool", action=self._action(event)._replace(touches=()))
        if name == self.stop and not event.stop_hook_active:
            return Activity("stop")
        return Activity("compaction") if name == self.compaction else None

    def reply(self, event: HookEvent, text: str) -> dict[str, object]:
        if event.hook_event_name == self.stop:
            return {"decision": "block", "reason": text}
        return _as_context(event, text)

    def refusal(self, reason: str) -> dict[str, object]:
        """Return the reply that stops a call. None approves one: that would skip the user's say."""
        decision = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return {"hookSpecificOutput": {"hookEventName": self.before_tool} | decision}

    def edited_texts(self, event: HookEvent) -> tuple[str, str] | None:
        """Return a file's text before and after a finished edit, if the event holds them."""
        return None

    def latest_compaction(self, event: HookEvent) -> int:
        """Return a number that changes with each compaction that the client does not announce."""
        return 0

    def _action(self, event: HookEvent) -> Action:
        name = event.tool_name
        if name in self.shells:
            return actions.shell_action(event.argument("command"), event.output())
        if name in self.searchers:
            return actions.search_action(event)
        if name in self.readers:
            return actions.read_action(event)
        if name in self.editors:
            texts = self.edited_texts(event)
            before = texts[0] if texts else text_in(event.tool_response, "originalFile")
            return actions.edit_action(event, before)
        return Action()


class _Claude(Adapter):
    project_variable = "CLAUDE_PROJECT_DIR"
    failed_tool = "PostToolUseFailure"
    shells = ("Bash", "PowerShell")

    def activity(self, event: HookEvent) -> Activity | None:
        # Cursor runs Claude Code's hooks too, with events of its own shape. It is served by MCP.
        return None if event.cursor_version else super().activity(event)

    def reply(self, event: HookEvent, text: str) -> dict[str, object]:
        return _as_context(event, text)  # Claude Code shows a "block" reply as an error


class _Codex(Adapter):
    readers = ()
    editors = ("apply_patch",)
    searchers = ()

    def _action(self, event: HookEvent) -> Action:
        if event.tool_name in self.editors:
            return actions.patch_action(event.argument("command"))
        return super()._action(event)


class _Gemini(Adapter):
    starts = ("SessionStart",)
    prompt = "BeforeAgent"
    before_tool = "BeforeTool"
    tool = "AfterTool"
    stop = "AfterAgent"
    compaction = "PreCompress"
    project_variable = "GEMINI_PROJECT_DIR"
    replays_context = False
    takes_notes_before = False
    replaces_all = True
    mends_edits = True
    refuses_on_failure = True
    readers = ("read_file",)
    editors = ("write_file", "replace")
    shells = ("run_shell_command",)
    searchers = ("grep_search",)
    rule_loaders = (*readers, *editors)

    _OUR_CONTEXT = re.compile(r"\A(?:\s*<hook_context>.*?</hook_context>)+", re.DOTALL)
    _SUMMARY = b"</state_snapshot>"

    def activity(self, event: HookEvent) -> Activity | None:
        activity = super().activity(event)
        return activity and activity._replace(prompt=self._OUR_CONTEXT.sub("", activity.prompt))

    def refusal(self, reason: str) -> dict[str, object]:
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
                return m.rfind(self._SUMMARY) + 1
        except (OSError, ValueError):
            return 0


def _as_context(event: HookEvent, text: str) -> dict[str, object]:
    output = {"hookEventName": event.hook_event_name, "additionalContext": text}
    return {"hookSpecificOutput": output}


ADAPTERS: dict[str, Adapter] = {"claude": _Claude(), "codex": _Codex(), "gemini": _Gemini()}
