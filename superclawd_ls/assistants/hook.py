"""The command `superclawd hook CLIENT`. It runs on every prompt, so it imports next to nothing.

It prints one JSON object or nothing, and always exits 0: to a client, 2 means "block the prompt".
"""

import os
import select
import sys

from superclawd_ls.system import sidecar

REQUEST = b"hook"
FOR_PROJECT = "--project"
FOR_BUNDLE = "--plugin"  # Claude Code's word for a bundle
FAILED = b"!"  # starts a server's message for stderr, which a NUL and the reply may follow
LOGGED = b"#"  # starts a server's log of this call, which a NUL and the reply follow

_USAGE = f"""Usage: superclawd hook CLIENT [{FOR_PROJECT} | {FOR_BUNDLE}]

  Answer one hook event, read as JSON from stdin. `superclawd setup` installs it.
  The options mark a project's hook and a plugin's: of several, only one answers."""
_EVENT_BYTES = 32 * 1024 * 1024
_STDIN_SECONDS = 0.7
_ANSWER_SECONDS = 8.0  # within the timeout that `setup` writes
_CLIENT_VARIABLES = ("_PROJECT_DIR", "_SESSION_ATTENDED")  # suffixes of those that adapters read


class HookFailure(Exception):
    """A message for stderr, and what to print nevertheless."""

    def __init__(self, message: str, reply: bytes = b"") -> None:
        super().__init__(message)
        self.reply = reply


def run(arguments: list[str]) -> None:
    """Answer one event, and end the process."""
    try:
        scopes = (FOR_PROJECT, FOR_BUNDLE)
        given = [word for word in arguments if word not in ("--json", "--", *scopes)]
        scope = next((each.lstrip("-") for each in scopes if each in arguments), "user")
        if len(given) == 1 and not given[0].startswith("-"):
            sys.stdout.buffer.write(_answer(given[0], scope, _read_event()))
            sys.stdout.flush()
        else:
            asked = {"-h", "--help"}.intersection(given)
            print(_USAGE, file=sys.stdout if asked else sys.stderr, flush=True)
    except Exception as error:
        print(f"superclawd: {str(error) or type(error).__name__}", file=sys.stderr, flush=True)
        if isinstance(error, HookFailure):
            os.write(sys.stdout.fileno(), error.reply)
    finally:
        os._exit(0)  # also skips the interpreter's slow shutdown


def _answer(client: str, scope: str, event: bytes) -> bytes:
    variables = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("SUPERCLAWD_") or name.endswith(_CLIENT_VARIABLES)
    }
    try:
        directory = os.getcwd()  # noqa: PTH109
    except OSError:  # it was deleted; the event names a folder too
        directory = os.sep
    pairs = (f"{name}={value}" for name, value in variables.items())
    request = [REQUEST, *map(os.fsencode, (client, scope, directory, *pairs)), event]
    reply = sidecar.ask(sidecar.usual_home(), request, _ANSWER_SECONDS)
    if reply and reply.startswith(LOGGED):
        from superclawd_ls.system import logs

        lines, _, reply = reply[len(LOGGED) :].partition(b"\0")
        logs.start_logging()
        logs.replay(lines.decode())
    if reply and reply.startswith(FAILED):
        message, _, reply = reply[len(FAILED) :].partition(b"\0")
        raise HookFailure(message.decode(), reply)
    if reply is not None:
        return reply

    import gc
    import threading

    gc.disable()  # the process is over before there is any garbage to speak of
    threading.Timer(_ANSWER_SECONDS, os._exit, [0]).start()
    from superclawd_ls.assistants.command_screen import needs_no_answer

    if needs_no_answer(event, directory):
        return b""
    _import_msgspec()
    from superclawd_ls.assistants.hook_handler import HookInput, answer_alone
    from superclawd_ls.system.logs import start_logging

    start_logging()
    return answer_alone(HookInput(client, scope, event, directory, variables))


def _import_msgspec() -> None:
    """Import it without `typing_extensions`, which it can do without and which doubles the time."""
    if "typing_extensions" not in sys.modules:
        sys.modules["typing_extensions"] = None  # type: ignore[assignment]
        try:
            import msgspec  # noqa: F401
        finally:
            del sys.modules["typing_extensions"]


def _read_event() -> bytes:
    """Read the event from stdin, without waiting for a client that leaves it open."""
    event = bytearray()
    while os.name == "nt" or select.select([0], [], [], _STDIN_SECONDS)[0]:
        if not (chunk := os.read(0, 1 << 20)):
            break
        event += chunk
        if len(event) > _EVENT_BYTES:
            raise ValueError("the event is too large")
    return bytes(event)
