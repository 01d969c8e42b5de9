"""Command guards: a program and its subcommand, with some options in any order."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from superclawd_ls.guards.command_aliases import SUBCOMMAND_ALIASES, launched_words, option_aliases
from superclawd_ls.guards.subject import Subject, TextSpan
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.system.shell import ShellCommand, commands_in

_SUBCOMMAND = lazy_pattern(r"[A-Za-z][\w:-]*")
_OPTION = lazy_pattern(r"(--?[^\s=]+)(?:=(.*))?", re.S)
_SHORT_OPTIONS = lazy_pattern(r"-([A-Za-z]+)(.*)", re.S)
_SYSTEM_FOLDER = lazy_pattern(r"(?:/usr|/usr/local|/opt/homebrew)?/s?bin/")
_INSTALLED = lazy_pattern(r"(?:.*/\.?bin/|.*/Scripts/)?")  # not `./`, a project's own build
_LEADING_DOTS = lazy_pattern(r"^(?:\.{0,2}/)+")
_LONGEST_CLUSTER = 5
# For these, `-name` is one option and not four.
_ONE_DASH_PROGRAMS = lazy_pattern(
    r"find|go|gofmt|java|javac|terraform|tofu|gcc|g\+\+|clang|ffmpeg|openssl|xcodebuild"
)
# An option before a subcommand may or may not take the next word. These are known.
_TAKES_A_VALUE = frozenset({"-C", "--git-dir", "--work-tree", "--namespace", "--prefix", "--cwd"})
_TAKES_NO_VALUE = lazy_pattern(
    r"--(?:no-.*|bare|debug|dry-run|force|global|offline|paginate|quiet|silent|verbose|yes)|-[qvy]"
)

Option = tuple[str, str | None]  # a name and its value


class CommandMatcher:
    def __init__(self, pattern: str, unless: str | None, fix: str | None = None) -> None:
        self._pattern = _CommandPattern("pattern", pattern)
        self._unless = _CommandPattern("unless", unless) if unless else None
        self._fix = fix

    def find(self, subject: Subject) -> list[TextSpan]:
        spans = (
            TextSpan(command.start, command.end, self._fix)
            for command in subject.commands
            if self._pattern.matches(command)
            and not (self._unless and self._unless.matches(command))
        )
        return list(dict.fromkeys(spans))


class _CommandPattern:
    def __init__(self, field: str, pattern: str) -> None:
        command = _one_command(field, pattern)
        self._program = command.program
        self._folder = _folder(command)
        self._aliases = SUBCOMMAND_ALIASES.get(self._program, {})
        subcommands = takewhile(_SUBCOMMAND.fullmatch, command.words[1:])
        self._subcommands = tuple(self._aliases.get(word, word) for word in subcommands)
        self._option_aliases = option_aliases((self._program, *self._subcommands))
        self._options: set[Option] = set()
        self._operands: set[str] = set()
        for word, is_option in _arguments(command.words[1 + len(self._subcommands) :]):
            if is_option:
                self._options.update(map(self._usual, self._required_options(word)))
            else:
                self._operands.add(_without_slash(word))

    def matches(self, command: ShellCommand) -> bool:
        arguments = command.words[1:]
        if self._subcommands and command.program != self._program:
            command = command._replace(
                words=launched_words(command.program, arguments) or command.words
            )
            arguments = command.words[1:]
        if not (self._has_program(command) and self._has_subcommands(arguments)):
            return False
        options: set[Option] = set()
        operands: set[str | None] = set()
        for index, (word, is_option) in enumerate(_arguments(arguments)):
            if not is_option:
                operands.add(_without_slash(word))
                continue
            following = arguments[index + 1] if index + 1 < len(arguments) else None
            for name, value in map(self._usual, (_whole(word), *self._cluster(word))):
                options.update([(name, None), (name, following if value is None else value)])
                operands.add(value and _without_slash(value))
        return self._options <= options and self._operands <= operands

    def _has_program(self, command: ShellCommand) -> bool:
        """Return whether the command runs the pattern's program.

        With a subcommand, a lesson is about what is done, so `.venv/bin/pip3 install` counts.
        Without one it may be about how to start it, and `.venv/bin/pytest` may be what it wants.
        """
        folder = _folder(command)
        if self._subcommands and not self._folder and _INSTALLED.fullmatch(folder):
            return self._program in (command.program, command.program.rstrip("0123456789."))
        if command.program != self._program:
            return False
        if self._folder and folder:
            return f"/{folder}".endswith("/" + _LEADING_DOTS.sub("", self._folder))
        return folder == self._folder

    def _has_subcommands(self, arguments: Sequence[str]) -> bool:
        """Return whether they come first, apart from options and those options' values."""
        missing, option = list(self._subcommands), None
        for word in arguments:
            if not missing:
                break
            if option in _TAKES_A_VALUE:
                option = None
            elif word.startswith(("-", "+")):  # `+` as in `cargo +nightly test`
                is_complete = "=" in word or word[0] == "+" or _TAKES_NO_VALUE.fullmatch(word)
                option = None if is_complete else word
            elif self._aliases.get(word, word) == missing[0]:
                missing, option = missing[1:], None
            elif option:
                option = None
            else:
                return False
        return not missing

    def _usual(self, option: Option) -> Option:
        name, value = option
        return self._option_aliases.get(name, name), value

    def _required_options(self, word: str) -> list[Option]:
        cluster = self._cluster(word)
        is_a_word = len(cluster) > _LONGEST_CLUSTER or len(set(cluster)) < len(cluster)
        return cluster if cluster and not is_a_word else [_whole(word)]

    def _cluster(self, word: str) -> list[Option]:
        """Split `-rf` into `-r` and `-f`, and `-n5` into `-n` with the value 5."""
        found = _SHORT_OPTIONS.fullmatch(word)
        if not found or found[2].startswith("=") or _ONE_DASH_PROGRAMS.fullmatch(self._program):
            return []
        flags, last = found[1][:-1], found[1][-1]
        return [*((f"-{flag}", None) for flag in flags), (f"-{last}", found[2] or None)]


def _folder(command: ShellCommand) -> str:
    """Return the folder that the program is named with, unless it is one that is on every PATH."""
    name = command.words[0] if command.words else ""
    folder = name[: name.rfind("/") + 1]
    return "" if _SYSTEM_FOLDER.fullmatch(folder) else folder


def _arguments(words: Sequence[str]) -> Iterator[tuple[str, bool]]:
    """Yield each word, and whether it is an option. None is after `--`, and nor is prose."""
    has_options = True
    for word in words:
        yield word, has_options and bool(_OPTION.fullmatch(word))
        has_options = has_options and word != "--"


def _without_slash(operand: str) -> str:
    """Return `build` for `build/`."""
    return operand.rstrip("/") or operand


def _whole(option: str) -> Option:
    name, equals, value = option.partition("=")
    return name, value if equals else None


def _one_command(field: str, pattern: str) -> ShellCommand:
    commands = commands_in(pattern)
    if not commands or not commands[0].words:
        raise InvalidInput(f"`{field}` must be a command's words, as in `git push --force`")
    first = commands[0]
    if pattern[: first.start].strip() or pattern[first.end :].strip("; \n") or first.redirects:
        raise InvalidInput(
            f"`{field}` must be the words of one command, with no pipe, `&&` or redirection, "
            "and with its quotes closed; guard the one command that is the mistake"
        )
    if re.match(r"\s*\w+=", pattern):
        raise InvalidInput(f"`{field}` must start with a program: variables are not matched")
    return first
