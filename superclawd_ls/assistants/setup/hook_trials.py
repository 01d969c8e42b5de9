"""Testing the installed hooks: each is run as its client would, with an event that does nothing."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import msgspec

from superclawd_ls import __version__
from superclawd_ls.assistants.events import TRIAL, TrialReply
from superclawd_ls.assistants.hook import FOR_BUNDLE
from superclawd_ls.assistants.setup import program
from superclawd_ls.assistants.setup.bundles import Bundle, installed_bundles
from superclawd_ls.assistants.setup.entries import NEVER_FAILS
from superclawd_ls.assistants.setup.installation import NAME, Installation
from superclawd_ls.assistants.setup.upkeep import InstalledHooks, installed_hooks
from superclawd_ls.presentation.wording import printable, shorten
from superclawd_ls.service.repair import Finding
from superclawd_ls.system import git
from superclawd_ls.system.children import supervised
from superclawd_ls.system.clients import CLIENTS

_ERROR_CHARS = 300


def try_hooks(project: Path, home: Path) -> Iterator[Finding]:
    """Yield a finding for each set-up of the user's or this project's, and for each bundle."""
    for hooks in installed_hooks(project):
        if hooks.problem:
            yield Finding("assistant", "warning", hooks.warning)
            continue
        scope = "this repository" if hooks.is_projects else "your user"
        subject = f"{CLIENTS[hooks.client].title}'s hook for {scope}"
        problems = (_problem(hooks, command, home) for command in hooks.commands)
        if problem := next(filter(None, problems), None):
            yield Finding("assistant", "warning", f"{subject} {problem}. {hooks.remedy}")
        else:
            yield Finding("assistant", "ok", f"{subject} answers")
    for bundle in installed_bundles():
        if problem := _bundle_problem(bundle, home):
            yield Finding("assistant", "warning", f"{bundle.title} {problem}")
        else:
            yield Finding("assistant", "ok", f"{bundle.title} is installed, and its hook answers")


def _bundle_problem(bundle: Bundle, home: Path) -> str | None:
    if bundle.version != __version__:
        return f"is release {printable(bundle.version)}, not {__version__}. Run `{bundle.update}`."
    problem: str | None = "cannot find its program"
    if found := git.find_program(NAME):  # a shell could find one that came with the checkout
        problem = _failure(program.as_line([found, "hook", bundle.client, FOR_BUNDLE], {}), home)
    folder = Path(program.command_line()[0]).parent
    return problem and f"{problem}. It runs the {NAME} on your PATH; this one is in {folder}."


def _problem(hooks: InstalledHooks, command: str, home: Path) -> str | None:
    # A project's files may have come with the clone, and could name any program as ours.
    is_ours = command.removesuffix(NEVER_FAILS) == hooks.expected.removesuffix(NEVER_FAILS)
    if not is_ours and (hooks.is_projects or not program.is_plain(command, hooks.client)):
        return "was not run, as its command is not the one that setup writes"
    return _failure(command, home)


def _failure(command: str, home: Path) -> str | None:
    try:
        printed, errors = _run(command)
    except subprocess.TimeoutExpired:
        return f"did not answer in {Installation.hook_seconds} seconds"
    except OSError as error:
        return f"could not be started: {error.strerror}"
    try:
        reply = msgspec.json.decode(printed, type=TrialReply)
    except (msgspec.DecodeError, UnicodeError):
        said = printable(errors.decode(errors="replace").strip().rpartition("\n")[2])
        return f"failed: {shorten(said, _ERROR_CHARS)}" if said else "did not answer as it should"
    if reply.version != __version__:
        return f"runs release {printable(reply.version)}, not {__version__}"
    if Path(reply.home).resolve() != home.resolve():
        return f"uses the memories in {printable(reply.home)}, not those in {home}"
    return None


def _run(command: str) -> tuple[bytes, bytes]:
    if program.IS_WINDOWS:
        shell = [git.find_program("powershell") or "powershell", "-NoProfile", "-Command"]
    else:
        shell = ["/bin/sh", "-c"]
    event = msgspec.json.encode({"hook_event_name": TRIAL})  # the hook uses our working directory
    with supervised([*shell, command], os.environ) as process:
        return process.communicate(event, timeout=Installation.hook_seconds)
