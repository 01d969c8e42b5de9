"""Answering a hook's event: in a running server, with its warm model, or in the hook itself."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from superclawd_ls.assistants.adapters import ADAPTERS
from superclawd_ls.assistants.events import Activity, read_event
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import SwitchedOff
from superclawd_ls.presentation import model_text
from superclawd_ls.service.assistants import (
    REMINDER,
    briefed_after,
    claim,
    note_compaction,
    note_work,
    reminder,
)
from superclawd_ls.service.core import Runtime, Session, find_location, open_session
from superclawd_ls.system import deadline
from superclawd_ls.system.locations import Location, real_path

_LOCK_SECONDS = 0.3
_WORK_SECONDS = 2.0  # after which moved code is no longer looked for
_FILES = 20
_REPOSITORIES = 2  # for one tool call, as each has a budget of its own


class OtherModel(Exception):
    """The hook is set to another model than the server that it asked."""


class Call(NamedTuple):
    """What a hook's process was given."""

    client: str
    scope: str  # whose settings hold the hook: "user" or "project"
    event: bytes
    directory: str
    variables: Mapping[str, str]


def answer_alone(call: Call) -> bytes:
    return answer(Runtime(), call)


def answer(runtime: Runtime, call: Call) -> bytes:
    """Return what the hook prints."""
    runtime.limit_lock_wait(_LOCK_SECONDS)
    hook = _Hook(runtime, call)
    moment = hook.adapter.activity(hook.event)
    try:
        text = model_text.defused(hook.text_for(moment)) if moment else ""
    except SwitchedOff:
        return b""
    return msgspec.json.encode(hook.adapter.reply(hook.event, text)) + b"\n" if text else b""


class _Hook:
    """One event being answered. Imports are late, as most events need only a few modules."""

    def __init__(self, runtime: Runtime, call: Call) -> None:
        self.adapter = ADAPTERS[call.client]
        self.event = event = read_event(call.event)
        self._runtime = runtime
        self._scope = call.scope
        self._variables = call.variables
        self._directory = real_path(Path(call.directory, event.cwd or ""))
        # A subagent has a context of its own, but its work is part of the main conversation.
        own_id = "/".join(filter(None, (event.session_id, event.agent_id)))
        self._conversation = Conversation(own_id or None, call.client)
        self._main_conversation = Conversation(event.session_id, call.client)

    def text_for(self, moment: Activity) -> str:
        session = self._session(self._directory)
        with deadline.within(_WORK_SECONDS):
            return self._text_in(session, moment)

    def _text_in(self, session: Session, moment: Activity) -> str:
        if not claim(session, self._conversation, self.event.hook_event_name, self._scope):
            return ""
        if moment.kind == "stop":
            return reminder(session, self._main_conversation)
        if moment.kind == "compaction":
            note_compaction(session, self._conversation)
            return ""
        if moment.kind == "tool":
            note_work(session, self._main_conversation, is_edit=moment.is_edit)
        compaction = self.adapter.latest_compaction(self.event)
        if self._needs_context(session, moment, compaction):
            from superclawd_ls.service.assistants import context

            text = context(session, self._conversation, self._directory, compaction=compaction).text
            return "\n\n".join(filter(None, [text, self._surfaced(session, moment)]))
        return self._surfaced(session, moment)

    def _needs_context(self, session: Session, moment: Activity, compaction: int) -> bool:
        if moment.kind == "resume":
            return briefed_after(session, self._conversation) is None
        if moment.kind == "start" or self.adapter.compaction is None:
            return moment.kind == "start"
        return briefed_after(session, self._conversation) not in (None, compaction)

    def _surfaced(self, session: Session, moment: Activity) -> str:
        is_ours = moment.prompt.strip() == REMINDER  # it comes back as a prompt
        if is_ours or not (moment.prompt or moment.paths) or not session.settings.auto_retrieve:
            return ""
        from superclawd_ls.service.assistants import surface_files, surface_prompt

        conversation, directory = self._conversation, self._directory
        if moment.prompt:
            return surface_prompt(session, moment.prompt, conversation, directory).text
        by_location: dict[Location, list[Path]] = {}
        for file in self._files(moment):
            location = find_location(self._runtime, file, session.location.root)
            if file.is_relative_to(location.root):
                by_location.setdefault(location, []).append(file)
        texts = []
        for location, files in list(by_location.items())[:_REPOSITORIES]:
            with suppress(SwitchedOff):  # the other repositories may be on
                own = session if location == session.location else self._session(files[0])
                paths = [own.location.relative(file) for file in files]
                texts.append(surface_files(own, paths, conversation, directory).text)
        return "\n\n".join(filter(None, texts))

    def _files(self, moment: Activity) -> list[Path]:
        """Return the files that a tool call touched, including one that an edit deleted."""
        named = (path for path in dict.fromkeys(moment.paths) if path and "\0" not in path)
        files = [real_path(self._directory / os.path.expanduser(path)) for path in named]  # noqa: PTH111
        is_certain = moment.is_edit and self.event.tool_name not in self.adapter.shells
        return [file for file in files if is_certain or os.path.isfile(file)][:_FILES]  # noqa: PTH113

    def _session(self, path: Path) -> Session:
        launched_in = self._variables.get(self.adapter.project_variable)
        project = real_path(Path(launched_in)) if launched_in else self._directory
        session = open_session(
            self._runtime,
            path,
            Actor("assistant", self.event.agent_type or None),
            fallback=project if self._directory.is_relative_to(project) else self._directory,
            environment=self._variables,
        )
        servers_own = self._runtime.settings_file.load(session.repository.id)
        if self._runtime.role.keeps_model_loaded and servers_own.model != session.settings.model:
            raise OtherModel
        return session
