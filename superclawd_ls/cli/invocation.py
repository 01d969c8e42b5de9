"""What every command shares: `--json`, a session, and errors without a traceback."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import click
import msgspec

from superclawd_ls.cli.output.terminal import terminal_progress
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.errors import InvalidInput, Refused, SuperclawdError
from superclawd_ls.model.memory import ORIGINS, Origin
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Runtime, Session, open_session
from superclawd_ls.service.repair import back_up_when_due
from superclawd_ls.service.transfer import follow_edits
from superclawd_ls.system.clients import assistant_variable

T = TypeVar("T")
P = ParamSpec("P")


class Invocation:
    def __init__(self, options: dict[str, Any]) -> None:
        """Take --json, --all, --origin and --agent out of `options`, so no command handles them."""
        self.as_json: bool = options.pop("as_json")
        self.whole_profile: bool = options.pop("whole_profile", False)
        origin: Origin | None = options.pop("acting", None)
        self._assistant_variable = None if origin else assistant_variable()
        origin = origin or ("assistant" if self._assistant_variable else "human")
        self.actor = Actor(origin, options.pop("agent", None) or None)
        self.runtime = Runtime(progress=terminal_progress, warn=warn)
        if self.whole_profile and self._assistant_variable:
            warn(self.explained("--all is ignored, as it is for people"))

    def explained(self, refusal: str) -> str:
        """Add to a refusal which variable, if any, gave the command an assistant's rights."""
        variable = self._assistant_variable
        return f"{refusal} ({variable} marks this shell as an assistant's)" if variable else refusal

    @property
    def directory(self) -> Path:
        try:
            return Path.cwd()
        except OSError:
            raise InvalidInput("the working directory no longer exists") from None

    def session(
        self,
        file: Path | None = None,
        *,
        as_assistant: bool = False,
        even_if_off: bool = False,
        follow: bool = True,
    ) -> Session:
        """Open a session in the repository that holds `file`, or else the working directory.

        With `follow`, edits to imported rule files are applied first.
        """
        session = open_session(
            self.runtime,
            file or self.directory,
            Actor("assistant", self.actor.agent) if as_assistant else self.actor,
            fallback=self.directory,
            whole_profile=self.whole_profile,
            even_if_off=even_if_off,
        )
        if follow and session.settings.enabled:
            follow_edits(session)
        return session

    def finish(self, result: T, render: Callable[[T], None], *, failed: bool = False) -> None:
        """Print the result as JSON or through `render`, and exit 1 if `failed`."""
        if self.as_json:
            print_json(result)
        else:
            render(result)
        if failed:
            sys.exit(1)

    def require_consent(self, question: str, *, yes: bool) -> None:
        """Ask for confirmation unless --yes was given. Raise on a no, or without a terminal."""
        if yes:
            return
        if not at_terminal():
            raise InvalidInput(f"{question} There is no terminal to ask at; pass --yes")
        click.confirm(wording.printable(question), abort=True, err=True)


def command(
    name: str, group: click.Group | None = None
) -> Callable[[Callable[Concatenate[Invocation, P], None]], click.Command]:
    """Like `click.command`, for a function whose first parameter is the Invocation."""

    def decorate(function: Callable[Concatenate[Invocation, P], None]) -> click.Command:
        @functools.wraps(function)
        def run(**options: Any) -> None:
            as_json = options["as_json"]
            invocation = Invocation(options)
            try:
                function(invocation, **options)  # type: ignore[call-arg]
                sys.stdout.flush()  # raise for a closed pipe here, not while Python exits
                back_up_when_due(invocation.runtime)
            except BrokenPipeError:
                raise  # click exits without a message
            except Refused as error:
                _fail(Refused(invocation.explained(str(error))), as_json)
            except (SuperclawdError, OSError) as error:
                _fail(error, as_json)

        made: click.Command = (group or click).command(name)(run)
        who = "Who is acting; by default a person, except in an assistant's shell."
        if not any(each.name == "origin" for each in made.params):  # some filter by it
            acting = click.Option(["--origin", "acting"], type=click.Choice(ORIGINS), help=who)
            made.params.append(acting)
        made.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."))
        return made

    return decorate


def print_json(value: object) -> None:
    try:
        encoded = msgspec.json.encode(value)
    except UnicodeEncodeError:  # a file's name that is not UTF-8, which JSON cannot hold
        import json

        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, separators=(",", ":"))
        encoded = text.encode(errors="replace")
    sys.stdout.buffer.write(encoded + b"\n")


def warn(message: str) -> None:
    click.echo(wording.printable(message), err=True)


def _fail(error: SuperclawdError | OSError, as_json: bool) -> None:
    message = str(error)
    if isinstance(error, OSError) and error.strerror:
        message = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    message = wording.printable(message)
    if as_json:
        print_json({"error": message})
    warn(f"Error: {message}")
    sys.exit(1)


def at_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()
