"""What the adapters share. The defaults are Claude Code's contract, which the others imitate."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from superclawd_ls.assistants import actions
from superclawd_ls.assistants.events import PATCH_TOOL, Activity, Fields, HookEvent, text_in
from superclawd_ls.model.tool_call import FinishedCall

if TYPE_CHECKING:  # a hook has no use for it
    from superclawd_ls.assistants.setup.installation import Installation, SettingsToAdd

Reply = dict[str, object]

OVERLAP = "{} overlaps with superclawd, so a lesson may be kept twice. It was left as it is."


class Adapter:
    # Its events.
    starts: tuple[str, ...] = ("SessionStart", "SubagentStart")
    prompt = "UserPromptSubmit"
    before_tool = "PreToolUse"
    after_tool = "PostToolUse"
    failed_tool: str | None = None  # for a client that sends no `after_tool` for a failure
    stop: str | None = "Stop"
    compaction: str | None = None  # for a client that starts no session after compacting

    # Its tools.
    read_tools: tuple[str, ...] = ("Read",)
    edit_tools: tuple[str, ...] = ("Edit", "MultiEdit", "Write", "NotebookEdit")
    shell_tools: tuple[str, ...] = ("Bash",)
    search_tools: tuple[str, ...] = ("Grep",)
    subagent_tools: tuple[str, ...] = ()  # these start a subagent whose events carry no agent id
    # With these, the client itself loads the nested and the path-scoped rules for the file.
    rule_loaders: tuple[str, ...] = ("Read", "Edit", "MultiEdit", "NotebookEdit")
    argument_names: ClassVar[Mapping[str, str]] = {}  # from its spelling to `HookEvent`'s

    # Its habits.
    project_variable = ""
    also_run_by: tuple[str, ...] = ()  # the other clients that load its hooks
    replays_context = True  # a resumed conversation still holds what it was sent
    takes_notes_before = True  # context that is added before a call arrives with its result
    replaces_all = False  # an edit replaces every occurrence without being asked to
    guesses_edits = False  # it guesses where an edit belongs if its old text is not in the file
    refuses_on_failure = False  # a hook that cannot start stops the prompt or the call
    call_field = ""  # the field that identifies a tool call in the `before_tool` event
    shows_messages = True  # a reply's `systemMessage`, to the user
    silence = b""  # what to print so that stderr is not shown

    had_no_hooks = False  # in the set-up of release 0.1.0
    setup_notes: tuple[str, ...] = ()
    wider_change = ""  # a change beyond our own entries that would help, which needs consent
    bundle_kind = ""  # its word for our bundle, if it has one
    bundle_update = ""  # its command that updates the bundle

    def settings(self, installation: "Installation") -> list["SettingsToAdd"]:
        """Return what `setup` adds to each of the client's files."""
        raise NotImplementedError

    def bundle_version(self, installation: "Installation") -> object:
        """Return the version of our bundle, or None if it is not installed."""
        return None

    def server_folders(self, installation: "Installation", project: Path) -> list[Path]:
        """Return the folders whose MCP settings the client reads when it runs in `project`."""
        return [project]

    def matchers(self) -> dict[str, tuple[str, ...]]:
        """Return the events to listen to, each with the tools that matter, if only some do."""
        judged = (*self.edit_tools, *self.shell_tools, *self.subagent_tools)
        wanted: dict[str | None, tuple[str, ...]] = {
            **dict.fromkeys((*self.starts, self.prompt, self.stop), ()),
            self.after_tool: (*self.read_tools, *judged, *self.search_tools),
            self.before_tool: judged,
            self.failed_tool: self.shell_tools,
            self.compaction: (),
        }
        return {event: tools for event, tools in wanted.items() if event}

    def has_sent(self, fields: Fields, variables: Mapping[str, str]) -> bool:
        """Return whether an event that reached another client's hook is this client's."""
        return False

    def translated(self, fields: Fields, variables: Mapping[str, str]) -> Fields:
        """Return an event's fields as `HookEvent` spells them."""
        return fields | {"tool_input": self._renamed(fields.get("tool_input"))}

    def activity(self, event: HookEvent) -> Activity | None:
        name = event.hook_event_name
        if name in self.starts:
            return Activity(
                "resume" if event.source == "resume" and self.replays_context else "start"
            )
        if name == self.prompt:
            return Activity("prompt", prompt=event.prompt or "")
        if event.tool_name in self.subagent_tools:
            return Activity("delegation" if name == self.before_tool else "return")
        if name == self.before_tool:
            is_judged = event.tool_name in (*self.edit_tools, *self.shell_tools)
            return Activity("before tool") if is_judged else None
        if name == self.after_tool:
            return Activity("tool", action=self._action(event))
        if name == self.failed_tool:  # which of its files it reached is not known
            return Activity("tool", action=self._action(event)._replace(touches=()))
        if name == self.stop:  # a reminder would replace a subagent's or a headless run's answer
            is_due = event.is_attended and not (event.stop_hook_active or event.agent_id)
            return Activity("stop") if is_due else None
        return Activity("compaction") if name == self.compaction else None

    def reply(self, event: HookEvent, text: str) -> Reply:
        if event.hook_event_name == self.stop:
            return {"decision": "block", "reason": text}
        return specific_output(event.hook_event_name, additionalContext=text)

    def alert(self, event: HookEvent, text: str) -> Reply:
        """Return a reply that tells the user something, if need be through the model."""
        if self.shows_messages:
            return {"systemMessage": text}
        return self.reply(event, f"The user has not been told this: {text}")

    def refusal(self, reason: str) -> Reply:
        """Return the reply that stops a call. We never approve one: the user would not be asked."""
        return specific_output(
            self.before_tool, permissionDecision="deny", permissionDecisionReason=reason
        )

    def redirection(self, event: HookEvent, project: Path) -> Reply | None:
        """Return a reply that corrects the arguments of a call to our own tools, if needed."""
        return None

    def edited_texts(self, event: HookEvent) -> tuple[str, str] | None:
        """Return a file's text before and after a finished edit, if the event holds them."""
        return None

    def latest_compaction(self, event: HookEvent) -> int:
        """Return a number that changes with each compaction that the client does not announce."""
        return 0

    def _renamed(self, arguments: object) -> object:
        if not isinstance(arguments, dict):
            return arguments
        return {self.argument_names.get(name, name): value for name, value in arguments.items()}

    def _action(self, event: HookEvent) -> FinishedCall:
        name = event.tool_name
        if name in self.shell_tools:
            return actions.shell_action(event.argument("command"), event.output())
        if name in self.search_tools:
            return actions.search_action(event)
        if name in self.read_tools:
            return actions.read_action(event)
        if name not in self.edit_tools:
            return FinishedCall()
        if name == PATCH_TOOL:
            return actions.patch_action(event.argument("command"))
        texts = self.edited_texts(event)
        before = texts[0] if texts else text_in(event.tool_response, "originalFile")
        return actions.edit_action(event, before)


def specific_output(event: str, **fields: object) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": event} | fields}
