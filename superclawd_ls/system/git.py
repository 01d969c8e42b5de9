"""The one way to run the user's git.

A failure raises `GitError`, so it is never mistaken for an empty answer. No program that a
repository's configuration names is run, and no remote is contacted, except through `contact`.
"""

import os
import re
import time
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.system import deadline

OLDEST_VERSION = (2, 31)  # the first with --config-env

_GRACE_SECONDS = 0.5  # for a command that is still needed after a `deadline`

ConfigPairs = Iterable[tuple[str, str]]


class Finished(NamedTuple):
    returncode: int
    stdout: bytes
    stderr: bytes


# Set by whoever started us, such as a git hook or Magit. They would redirect or reshape answers.
_NOT_INHERITED = lazy_pattern(
    r"GIT_(DIR|(IMPLICIT_)?WORK_TREE|(INDEX|GRAFT|SHALLOW)_FILE|COMMON_DIR|(INTERNAL_SUPER_)?PREFIX"
    r"|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|QUARANTINE_PATH|NAMESPACE|REFERENCE_BACKEND"
    r"|CONFIG|\w+_PATHSPECS|ATTR_SOURCE|EXTERNAL_DIFF|DIFF_OPTS|TRACE\w*|CURL_VERBOSE|REDIRECT_\w+)"
)
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# These keep a partial clone from fetching what it lacks. An older git knows only the second.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
_OVERRIDES = (
    *("core.fsmonitor=", f"core.hooksPath={os.devnull}", "core.alternateRefsCommand=true"),
    *("gpg.program=", "gpg.ssh.program=", "gpg.x509.program=", "log.showSignature=false"),
    *("submodule.recurse=false", "diff.submodule=short", "status.submoduleSummary=false"),
    *(f"color.{part}=false" for part in ("ui", "diff", "remote", "push", "transport", "advice")),
    *("log.showRoot=true", "log.follow=false", "i18n.logOutputEncoding=UTF-8"),
)
# Looking for edits inside a submodule would run git there, under the submodule's configuration.
_NO_SUBMODULES = "--ignore-submodules=dirty"
_NO_DRIVERS = ("--no-ext-diff", "--no-textconv")
_OPTIONS: dict[str, tuple[str, ...]] = {
    "status": (_NO_SUBMODULES,),
    **dict.fromkeys(("diff", "diff-index", "diff-files"), (_NO_SUBMODULES, *_NO_DRIVERS)),
    **dict.fromkeys(("diff-tree", "log", "show"), _NO_DRIVERS),
    **dict.fromkeys(("blame", "grep"), ("--no-textconv",)),
}
# Without one of _FILTER_OPTIONS these run no filter or hook, so none has to be switched off.
_PLAIN_COMMANDS = frozenset(
    {"version", "config", "var", "rev-parse", "rev-list", "merge-base", "for-each-ref", "log"}
    | {"cat-file", "ls-tree", "ls-files", "diff-tree", "check-ignore", "check-attr", "ls-remote"}
)
_FILTER_OPTIONS = frozenset({"--filters", "--textconv", "--modified", "-m"})
_SWITCHED_OFF = {
    "filter": {"clean": "", "smudge": "", "process": "", "required": "false"},
    "hook": {"event": "", "enabled": "false"},
}


class GitError(SuperclawdError):
    """git gave no answer. The message holds its own reason."""


class GitFailed(GitError):
    """git ran, and ended with an error."""


class NoRepository(GitError):
    """The folder is in no repository, or there is no git to read one with."""


class GitMissing(NoRepository):
    """git is not installed."""


class GitTimeout(GitError):
    """git was stopped, because it took too long."""


def read(directory: Path, *arguments: str, stdin: bytes = b"") -> str:
    """Return a command's output, without the final line break."""
    return _text(run(directory, *arguments, stdin=stdin))


def find(directory: Path, *arguments: str, stdin: bytes = b"") -> str | None:
    """Return a command's output, or None if it answers "no" or "none" with exit status 1.

    For `config`, `merge-base`, `check-ignore`, `symbolic-ref -q` and `rev-parse -q --verify`.
    """
    done = run(directory, *arguments, stdin=stdin, accept=(0, 1))
    if done.returncode and re.search(rb"(?m)^(error|fatal): ", done.stderr):
        raise _failure(arguments, done)
    return None if done.returncode else _text(done)


def run(
    directory: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = 60,
    accept: Container[int] = (0,),
) -> Finished:
    """Run a local command, and raise unless its exit status is one to `accept`.

    An option before the command's name must be one word, as in `--git-dir=PATH`.
    """
    done = _run(directory, arguments, stdin, {**_OFFLINE, **(env or {})}, (), timeout)
    if done.returncode not in accept:
        raise _failure(arguments, done)
    return done


def contact(
    directory: Path,
    *arguments: str,
    env: Mapping[str, str],
    settings: ConfigPairs,
    timeout: float,
    may_prompt: bool,
) -> Finished:
    """Run a command that talks to a remote. The caller judges its exit status."""
    env = {**env, "GIT_TERMINAL_PROMPT": str(int(may_prompt))}
    return _run(directory, arguments, b"", env, settings, timeout, on_terminal=may_prompt)


def as_lines(words: Iterable[str]) -> bytes:
    """Return input for a command that reads one revision or object on each line."""
    return os.fsencode("".join(f"{word}\n" for word in words))


def is_installed() -> bool:
    return find_program("git") is not None


def checked_version() -> str:
    """Return what `git version` prints. Raise if git is missing or too old."""
    printed = read(Path(os.sep), "version")
    if tuple(map(int, re.findall(r"\d+", printed)[:2])) < OLDEST_VERSION:
        raise GitError(
            f"{printed} is too old; install {'.'.join(map(str, OLDEST_VERSION))} or later"
        )
    return printed


def _run(
    directory: Path,
    arguments: Sequence[str],
    stdin: bytes,
    env: Mapping[str, str],
    settings: ConfigPairs,
    timeout: float,
    *,
    on_terminal: bool = False,
) -> Finished:
    import subprocess  # most hooks never run git

    from superclawd_ls.system import children

    before, name, after = _split(arguments)
    if (program := find_program("git")) is None:
        raise GitMissing("git is not installed")
    inherited = {k: value for k, value in os.environ.items() if not _NOT_INHERITED.fullmatch(k)}
    variables = {**inherited, "PATH": os.pathsep.join(_search_path()), **_QUIET, **env}
    command = [program, "--no-pager", "-C", str(directory), *before]
    timeout = min(timeout, max(deadline.seconds_left(), _GRACE_SECONDS))
    ends_at = time.monotonic() + timeout
    if name not in _PLAIN_COMMANDS or _FILTER_OPTIONS.intersection(after):
        settings = [*settings, *_without_drivers(directory, before, env, timeout)]
    command += (word for override in _OVERRIDES for word in ("-c", override))
    # Unlike -c, this keeps a token off the command line, and allows "=" in a driver's name.
    for number, (key, value) in enumerate(settings):
        variables[f"SUPERCLAWD_GIT_{number}"] = value
        command.append(f"--config-env={key}=SUPERCLAWD_GIT_{number}")
    command += (name, *_OPTIONS.get(name, ()), *after)
    try:
        with children.supervised(command, variables, on_terminal=on_terminal) as process:
            output = process.communicate(stdin, ends_at - time.monotonic())
    except subprocess.TimeoutExpired:
        raise GitTimeout(f"git {name} gave no answer in {round(timeout, 1):g} seconds") from None
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}") from None
    return Finished(process.returncode, *output)


def _without_drivers(
    directory: Path, options: Sequence[str], env: Mapping[str, str], timeout: float
) -> ConfigPairs:
    """Return the settings that switch off every configured filter and hook, wherever it is set."""
    listing = ("config", "-z", "--name-only", "--get-regexp", r"^(filter|hook)\..*\.")
    keys = _text(run(directory, *options, *listing, env=env, timeout=timeout, accept=(0, 1)))
    return [
        (f"{driver}.{key}", value)
        for driver in sorted({key.rpartition(".")[0] for key in keys.split("\0") if key})
        for key, value in _SWITCHED_OFF[driver.partition(".")[0]].items()
    ]


def _split(arguments: Sequence[str]) -> tuple[Sequence[str], str, Sequence[str]]:
    """Return git's own options, the command's name and the command's arguments."""
    at = next(at for at, word in enumerate(arguments) if not word.startswith("-"))
    return arguments[:at], arguments[at], arguments[at + 1 :]


def _search_path() -> list[str]:
    """Return PATH without its relative entries, which would find programs in the checkout."""
    return list(filter(os.path.isabs, os.get_exec_path()))


def find_program(name: str) -> str | None:
    """Return a program's path. On Windows, its bare name would be looked for in the checkout."""
    name += ".exe" if os.name == "nt" else ""
    paths = (f"{folder}{os.sep}{name}" for folder in _search_path())
    return next((path for path in paths if os.access(path, os.X_OK) and Path(path).is_file()), None)


def _text(done: Finished) -> str:
    return os.fsdecode(done.stdout).rstrip("\n")


def _failure(arguments: Sequence[str], done: Finished) -> GitError:
    said = re.sub(
        r"(?m)^(fatal|error): |[\x00-\x08\x0e-\x1f]", "", done.stderr.decode(errors="replace")
    )
    reason = " ".join(said.split()) or f"exit status {done.returncode}"
    if reason.startswith("unknown option: --config-env"):
        checked_version()
    kind = NoRepository if reason.startswith("not a git repository (or any") else GitFailed
    return kind(f"git {_split(arguments)[1]} failed: {reason}")
