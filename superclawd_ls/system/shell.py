"""The commands that a shell line would run, read with the Bash grammar. Nothing is run."""

import posixpath
import re
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from superclawd_ls.model.limits import MATCHED_END_CHARS

_NESTING = 8  # of wrappers and `sh -c` scripts
_CPU_SECONDS = 1.0
_FOLDER_CHARS = 4096  # the longest path that a system allows
_SHELLS = frozenset({"ash", "bash", "dash", "ksh", "sh", "zsh"})


class Redirect(NamedTuple):
    operator: str  # such as `>>` or `<`, without a descriptor's number
    target: str  # a file or a descriptor; for `<<` and `<<<`, the text itself


class ShellCommand(NamedTuple):
    """Words are unquoted. A variable stays as written, and a substitution becomes `$(...)`."""

    words: tuple[str, ...]  # empty for the redirections of a group or a loop
    redirects: tuple[Redirect, ...]
    start: int  # offsets in the line; a command in an `sh -c` script has those of the `sh`
    end: int
    folder: str = ""  # where earlier `cd` commands led; relative unless one of them was not

    @property
    def program(self) -> str:
        """The name of the program, without its folder or `.exe`."""
        return self.words[0].rpartition("/")[2].removesuffix(".exe") if self.words else ""

    def resolve(self, path: str) -> str:
        """Return one of the command's paths as seen from the folder where the line started."""
        return posixpath.normpath(path if path[:1] == "~" else posixpath.join(self.folder, path))


class _Wrapper(NamedTuple):
    """A program that runs its arguments as a command."""

    value_options: str = ""  # those that take the next word
    operands: int = 0  # how many words of its own come before the command
    inert: str = ""  # options with which it runs nothing


_WRAPPERS = {
    # The grammar takes `time { a; }` and `time ! a` for plain words.
    **dict.fromkeys(("!", "{", "builtin", "nohup", "setsid"), _Wrapper()),
    "command": _Wrapper(inert="-v -V"),
    "doas": _Wrapper("-u -C"),
    "env": _Wrapper("-u -C --unset --chdir"),
    "exec": _Wrapper("-a"),
    "nice": _Wrapper("-n --adjustment"),
    "stdbuf": _Wrapper("-i -o -e"),
    "sudo": _Wrapper("-u -g -h -p -C -D -R -T -U --user --group --chdir", inert="-l --list -e"),
    "time": _Wrapper("-f -o --format --output"),
    "timeout": _Wrapper("-k -s --kill-after --signal", operands=1),
    "watch": _Wrapper("-n --interval"),
    "xargs": _Wrapper("-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs"),
}


def commands_in(line: str) -> list[ShellCommand]:
    """Return each command that `line` would run. `sudo rm x` gives both itself and `rm x`.

    Of a very long line, only the two ends are read. Of a malformed one, what parses is returned.
    """
    skipped = len(line) - 2 * MATCHED_END_CHARS
    if skipped <= 0:
        return list(_line_commands(line))

    def restored(offset: int) -> int:
        return offset + skipped if offset > MATCHED_END_CHARS else offset

    ends = line[:MATCHED_END_CHARS] + line[-MATCHED_END_CHARS:]
    return [
        command._replace(start=restored(command.start), end=restored(command.end))
        for command in _line_commands(ends)
    ]


def folders_entered(line: str) -> set[str]:
    """Return the folders to which `cd` takes a line's commands. It is parsed only if it has one."""
    return {command.folder for command in _commands_if_cd(line)} - {""}


def final_folder(line: str) -> str:
    """Return the folder in which a line leaves the shell, or "" if it has no `cd`."""
    commands = _commands_if_cd(f"{line}\ntrue")
    return commands[-1].folder if commands else ""


@lru_cache(maxsize=4)  # a hook asks several questions about a line, which may be slow to parse
def _line_commands(line: str) -> tuple[ShellCommand, ...]:
    return tuple(_script_commands(line, "", _NESTING, time.thread_time() + _CPU_SECONDS))


def _commands_if_cd(line: str) -> list[ShellCommand]:
    return commands_in(line) if re.search(r"\b(?:cd|pushd)\b", line) else []


def _script_commands(
    script: str, folder: str, nesting: int, deadline: float
) -> Iterator[ShellCommand]:
    from superclawd_ls.system.bash_syntax import simple_commands  # slow to import

    folders = [[folder]]  # for each open subshell, the folders that it has been in
    for found in simple_commands(script, deadline):
        if found == "(":
            folders.append(folders[-1][-1:])
        elif found == ")":
            folders.pop()
        else:
            redirects = tuple(Redirect(*each) for each in found.redirects)
            command = ShellCommand(found.words, redirects, found.start, found.end, folders[-1][-1])
            yield from _with_wrapped(command, nesting, deadline)
            _follow_cd(command, folders[-1])


def _follow_cd(command: ShellCommand, visited: list[str]) -> None:
    targets = [word for word in command.words[1:] if word == "-" or not word.startswith("-")]
    if command.program == "popd" or (command.program == "cd" and targets == ["-"]):
        if len(visited) > 1:
            visited.pop()
    elif command.program in ("cd", "pushd"):
        visited.append(command.resolve(targets[0] if targets else "~")[:_FOLDER_CHARS])


def _with_wrapped(command: ShellCommand, nesting: int, deadline: float) -> Iterator[ShellCommand]:
    yield command
    if not nesting:
        return
    if script := _script_of(command):
        for inner in _script_commands(script, command.folder, nesting - 1, deadline):
            yield inner._replace(start=command.start, end=command.end)
    for words in _wrapped_words(command):
        if words:
            yield from _with_wrapped(
                command._replace(words=words, redirects=()), nesting - 1, deadline
            )


def _script_of(command: ShellCommand) -> str | None:
    """Return the script that `sh -c` or `eval` is given."""
    if command.program == "eval":
        return " ".join(command.words[1:])
    if command.program not in _SHELLS:
        return None
    has_script, arguments = False, iter(command.words[1:])
    for word in arguments:
        if not word.startswith(("-", "+")):
            return word if has_script else None
        if not word.startswith("--"):
            has_script = has_script or "c" in word
            if word.endswith(("o", "O")):
                next(arguments, None)  # as in `-o pipefail`
    return None


def _wrapped_words(command: ShellCommand) -> Iterator[tuple[str, ...]]:
    if command.program == "find":
        yield from _find_actions(command.words)
    if not (wrapper := _WRAPPERS.get(command.program)):
        return
    operands, arguments = wrapper.operands, iter(command.words[1:])
    for word in arguments:
        if word in wrapper.inert.split():
            return
        if word.startswith("-"):
            if _takes_next_word(word, wrapper.value_options.split()):
                next(arguments, None)
        elif operands:
            operands -= 1
        elif not ("=" in word and word.partition("=")[0].isidentifier()):
            yield (word, *arguments)


def _takes_next_word(option: str, value_options: list[str]) -> bool:
    if option.startswith("--"):
        return option in value_options
    # In `-Eu root` the value follows; in `-uroot` it is attached.
    positions = [index for index, letter in enumerate(option) if f"-{letter}" in value_options]
    return positions[:1] == [len(option) - 1]


def _find_actions(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    start = 0
    for index, word in enumerate(words):
        if start and word in (";", "+"):
            yield words[start:index]
            start = 0
        elif not start and word in ("-exec", "-execdir", "-ok", "-okdir"):
            start = index + 1
