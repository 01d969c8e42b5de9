"""A conversation as a client's hooks report it."""

import json
import os
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from superclawd_ls.assistants.hook_handler import HookInput, answer_alone
from support.project import eventually


class Hooks:
    """Claude Code's events by default. `in_process` spares a test the start of many processes."""

    def __init__(
        self, project, client="claude", *, in_process=False, env=None, scope="user", **common
    ):
        self.scope = scope
        self.project = project
        self.client = client
        self.in_process = in_process
        self.env = env or {}
        self.common = {"session_id": str(uuid.uuid4()), "cwd": str(project.root)} | common

    def send(self, name, **fields):
        """The reply, or None."""
        event = json.dumps({"hook_event_name": name} | self.common | fields)
        if self.in_process:
            with ThreadPoolExecutor(1) as thread:  # a hook shortens its thread's wait for locks
                variables = os.environ | self.env
                call = HookInput(self.client, self.scope, event.encode(), "/", variables)
                output = thread.submit(answer_alone, call).result()
        else:
            marked = ["--project"] if self.scope == "project" else []
            done = self.project.run("hook", self.client, *marked, stdin=event, env=self.env)
            assert (done.returncode, done.stderr) == (0, "")
            output = done.stdout
        return json.loads(output) if output else None

    def context(self, name, **fields):
        """The text that is added. A reply may do nothing else."""
        reply = self.send(name, **fields)
        if reply is None:
            return ""
        text = reply["hookSpecificOutput"]["additionalContext"]
        assert reply == {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
        return text

    def start(self, source="startup"):
        return self.context("SessionStart", source=source)

    def prompt(self, prompt):
        name = "BeforeAgent" if self.client == "gemini" else "UserPromptSubmit"
        return self.context(name, prompt=prompt)

    def tool(self, name, **arguments):
        event = "AfterTool" if self.client == "gemini" else "PostToolUse"
        return self.context(event, tool_name=name, tool_input=arguments)

    def read(self, path):
        return self.tool("Read", file_path=str(self.project.root / path))

    def edit(self, path):
        return self.tool("Edit", file_path=str(self.project.root / path))


def sockets():
    return list(Path(os.environ["SUPERCLAWD_HOME"], "sockets").glob("*.sock"))


def wait_until_warm(server):
    """Until the server has its model loaded and listens for hooks."""
    assert server.request("superclawd/recall", {"query": "anything"})["mode"] == "hybrid"
    eventually(sockets)


def suspend(server):
    """Until all its threads have stopped. Any that is running can answer after the signal."""
    server.process.send_signal(signal.SIGSTOP)
    os.waitpid(server.process.pid, os.WUNTRACED)
