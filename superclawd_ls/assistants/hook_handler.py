"""Answering a hook's event: in a running server, with its warm model, or in the hook itself."""

import os
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from superclawd_ls import __version__
from superclawd_ls.assistants.adapters import adapter_for, sender_of
from superclawd_ls.assistants.events import TRIAL, Activity, TrialReply, as_event, read_fields
from superclawd_ls.assistants.hook import HookFailure
from superclawd_ls.assistants.tool_calls import finished_call, planned_call
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import StoreBusy, StoreError, SwitchedOff
from superclawd_ls.model.tool_call import FinishedCall, ToolCall, Touch
from superclawd_ls.service import assistants, guards
from superclawd_ls.service.core import Runtime, Session, find_location, open_session
from superclawd_ls.service.transfer import follow_edits
from superclawd_ls.system import deadline
from superclawd_ls.system.locations import Location, real_path

_LOCK_SECONDS = 0.3
_WORK_SECONDS = 2.0  # after which no further guard is tried, and moved code is not looked for
_FILES = 20
_TOUCHES = 50  # in one file
_WILDCARDS = 3  # in a path; more could take long to expand
_REPOSITORIES = 2  # for one tool call, as each has a budget of its own


class OtherModel(Exception):
    """The hook is set to another model than the server that it asked."""


class HookInput(NamedTuple):
    """What a hook's process was given."""

    client: str
    scope: str  # whose settings hold the hook: "user", "project" or "plugin"
    event: bytes
    directory: str
    variables: Mapping[str, str]


def answer_alone(given: HookInput) -> bytes:
    return answer(Runtime(), given)


def answer(runtime: Runtime, given: HookInput) -> bytes:
    """Return what the hook prints."""
    runtime.limit_lock_wait(_LOCK_SECONDS)
    hook = _Hook(runtime, given)
    if hook.event.hook_event_name == TRIAL:
        return msgspec.json.encode(hook.trial()) + b"\n"
    if redirection := hook.adapter.redirection(hook.event, hook.project):
        return msgspec.json.encode(redirection) + b"\n"
    activity = hook.adapter.activity(hook.event)
    try:
        text, refuses = hook.answer_to(activity) if activity else ("", False)
    except SwitchedOff:
        return b""
    except StoreBusy:
        raise
    except StoreError as error:
        raise HookFailure(str(error), hook.alert(activity, error)) from None
    if not text:
        return b""
    from superclawd_ls.presentation.model_text import defused

    adapter, text = hook.adapter, defused(text)
    reply = adapter.refusal(text) if refuses else adapter.reply(hook.event, text)
    return msgspec.json.encode(reply) + b"\n"


class _Hook:
    """One event being answered. The service loads each of its modules on first use."""

    def __init__(self, runtime: Runtime, given: HookInput) -> None:
        fields = read_fields(given.event)
        client = sender_of(fields, given.client, given.variables)
        self.adapter = adapter_for(client)
        self.event = event = as_event(self.adapter.translated(fields, given.variables))
        self._runtime = runtime
        self._call_id = fields.get(self.adapter.call_field)
        self._claimant = f"{given.client} {given.scope}"
        self._variables = given.variables
        self._directory = real_path(Path(given.directory, event.cwd or ""))
        launched_in = given.variables.get(self.adapter.project_variable)
        self.project = real_path(Path(launched_in)) if launched_in else self._directory
        # A subagent has a context of its own, but its work is part of the main conversation.
        own_id = "/".join(filter(None, (event.session_id, event.agent_id)))
        self._conversation = Conversation(own_id or None, client)
        self._main_conversation = Conversation(event.session_id, client)

    def answer_to(self, activity: Activity) -> tuple[str, bool]:
        """Return the text for the model, and whether it is the reason for refusing a call."""
        is_before = activity.kind == "before tool"
        session = self._session(self._directory, even_if_off=is_before)
        if self.adapter.subagent_tools:
            self._follow_delegation(session, activity)
        with deadline.within(_WORK_SECONDS):
            if is_before:
                call = planned_call(self.adapter, self.event, self._directory)
                return self._judged(session, call, is_before=True)
            self._require_servers_model(session)
            return self._text_in(session, activity), False

    def trial(self) -> TrialReply:
        """Read the store as any event would, and say which program did so."""
        session = self._session(self._directory, even_if_off=True)
        session.local_states()
        return TrialReply(__version__, str(self._runtime.home))

    def alert(self, activity: Activity | None, error: StoreError) -> bytes:
        """Return what to print when the store cannot be used. The user is told once."""
        from superclawd_ls.assistants.store_alerts import ALERT, is_first_alert
        from superclawd_ls.presentation.model_text import line

        can_tell = (
            activity and activity.kind in ("start", "resume", "prompt") and not self.event.agent_id
        )
        if can_tell and is_first_alert(self._runtime.home, self.event.session_id or ""):
            reply = self.adapter.alert(self.event, str(line(ALERT.format(error))))
            return msgspec.json.encode(reply) + b"\n"
        return self.adapter.silence

    def _follow_delegation(self, session: Session, activity: Activity) -> None:
        """Treat the tool calls between a delegation and its return as the subagent's."""
        main = self._main_conversation
        if activity.kind in ("delegation", "return", "prompt"):  # a cancelled one never returns
            assistants.note_delegation(session, main, is_running=activity.kind == "delegation")
        elif activity.kind in ("before tool", "tool"):
            self._conversation = assistants.delegate_of(session, main) or main

    def _judged(self, session: Session, call: ToolCall, *, is_before: bool) -> tuple[str, bool]:
        rulings = []
        for there, breaches in assistants.breaches_by_checkout(session, call, self._session):
            is_repeat = is_before and not self._claim(there, self._this_call())
            if is_repeat and self._call_id:  # another hook judges this very call
                continue
            ruling = assistants.rule_on(
                there,
                self._conversation,
                breaches,
                can_refuse=is_before,
                can_note=self.adapter.takes_notes_before or not is_before,
                is_repeat=is_repeat,
            )
            rulings.append(ruling)
        rulings.sort(key=lambda ruling: not ruling.refuses)
        return _joined(each.text for each in rulings), any(each.refuses for each in rulings)

    def _this_call(self) -> str:
        """Return a key for this tool call, or "" if the client does not identify its calls."""
        call = (self._call_id, self.event.tool_input)
        return f" {zlib.crc32(msgspec.json.encode(call))}" if self._call_id else ""

    def _claim(self, session: Session, call: str = "") -> bool:
        """Return whether this hook answers the event, as several of ours may be installed."""
        # The key has the tool, as two clients' hooks do not listen to the same tools.
        event = f"{self.event.hook_event_name} {self.event.tool_name or ''}{call}"
        return assistants.claim(session, self._conversation, event, self._claimant)

    def _text_in(self, session: Session, activity: Activity) -> str:
        if not self._claim(session):
            return ""
        if activity.kind == "stop":
            return assistants.reminder(session, self._main_conversation)
        if activity.kind == "fork":
            assistants.note_fork(session, self._conversation)
            return ""
        if activity.kind == "compaction":
            assistants.note_compaction(session, self._conversation)
            return ""
        if activity.kind == "tool":
            assistants.note_work(session, self._main_conversation, is_edit=activity.is_edit)
        texts = []
        compaction = self.adapter.latest_compaction(self.event)
        if self._needs_context(session, activity, compaction):
            context = assistants.context(
                session, self._conversation, self._directory, compaction=compaction
            )
            texts.append(context.text)
        if activity.kind == "tool":
            call = finished_call(self.adapter, self.event, self._directory)
            if call.command or call.changes or call.output:
                texts.append(self._judged(session, call, is_before=False)[0])
        return _joined([*texts, self._surfaced(session, activity)])

    def _needs_context(self, session: Session, activity: Activity, compaction: int) -> bool:
        if activity.kind == "resume":
            return assistants.briefed_after(session, self._conversation) is None
        if activity.kind == "start" or self.adapter.compaction is None:
            return activity.kind == "start"
        return assistants.briefed_after(session, self._conversation) not in (None, compaction)

    def _surfaced(self, session: Session, activity: Activity) -> str:
        is_ours = activity.prompt.strip() == assistants.REMINDER  # it comes back as a prompt
        if is_ours or not session.settings.auto_retrieve:
            return ""
        if activity.prompt:
            follow_edits(session)
            prompt, directory = activity.prompt, self._directory
            return assistants.surface_prompt(session, prompt, self._conversation, directory).text
        if not any(activity.action):
            return ""
        by_location = self._touches_by_location(session, activity.action.touches)
        own = activity.action._replace(touches=tuple(by_location.pop(session.location, ())))
        texts = self._for_action(session, own)
        for location, touches in by_location.items():
            with suppress(SwitchedOff):  # the other repositories may be on
                texts += self._for_action(
                    self._session(location.root), FinishedCall(tuple(touches))
                )
        return _joined(texts)

    def _for_action(self, session: Session, action: FinishedCall) -> list[str]:
        follow_edits(session)
        to, texts = (self._conversation, self._directory), []
        if action.touches:
            nested = self.event.tool_name in self.adapter.rule_loaders
            texts.append(assistants.surface_files(session, action.touches, *to, nested=nested).text)
        if session.settings.auto_retrieve and (fired := guards.firings(session, action)):
            texts.append(assistants.surface_firings(session, fired, *to).text)
        return texts

    def _touches_by_location(
        self, session: Session, touches: Iterable[Touch]
    ) -> dict[Location, list[Touch]]:
        """Return the touches in each of the first few checkouts, with paths from its top."""
        by_path: dict[str, list[Touch]] = {}
        for touch in touches:
            by_path.setdefault(touch.path, []).append(touch)
        files = ((file, own) for own in by_path.values() for file in self._files(own[0]))
        by_location: dict[Location, list[Touch]] = {}
        for file, own in islice(files, _FILES):
            location = find_location(self._runtime, file, session.location.root)
            if file.is_relative_to(location.root):
                path = location.relative(file)
                found = by_location.setdefault(location, [])
                found += (touch._replace(path=path) for touch in own[:_TOUCHES])
        return dict(islice(by_location.items(), _REPOSITORIES))

    def _files(self, touch: Touch) -> Iterator[Path]:
        """Yield the files that a path or a shell's glob names, or the one that an edit deleted."""
        if not touch.path:
            return
        folder = self._directory / self.event.argument("dir_path")
        path = os.path.expanduser(touch.path)  # noqa: PTH111
        is_shell = self.event.tool_name in self.adapter.shell_tools
        if os.path.isfile(folder / path) or (touch.is_edit and not is_shell):  # noqa: PTH113
            yield real_path(folder / path)
        elif is_shell and "*" in path and path.count("*") <= _WILDCARDS:
            import glob

            matches = islice(glob.iglob(path, root_dir=folder), _FILES)  # noqa: PTH207
            files = (real_path(folder / match) for match in sorted(matches))
            yield from filter(os.path.isfile, files)

    def _session(self, path: Path, *, even_if_off: bool = False) -> Session:
        is_inside = self._directory.is_relative_to(self.project)
        return open_session(
            self._runtime,
            path,
            Actor("assistant", self.event.agent_type or None),
            fallback=self.project if is_inside else self._directory,
            even_if_off=even_if_off,
            environment=self._variables,
        )

    def _require_servers_model(self, session: Session) -> None:
        servers_own = self._runtime.settings_file.load(session.repository.id)
        if self._runtime.role.keeps_model_loaded and servers_own.model != session.settings.model:
            raise OtherModel


def _joined(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))
