"""The files that a shell command writes, as far as its words tell."""

import posixpath
import re
from itertools import pairwise

from superclawd_ls.system.shell import ShellCommand, commands_in

_WRITING_REDIRECTS = frozenset({">", ">>", ">|", "&>", "&>>", ">&"})
# Programs that change every operand, each with its options that take the next word.
_CHANGERS = {"rm": "", "tee": "", "touch": "-d -r -t", "truncate": "-r -s", "unlink": ""}
_COPIERS = frozenset({"cp", "install", "ln", "mv"})
_DOWNLOADERS = {"curl": ("-o", "--output"), "wget": ("-O", "--output-document")}
_IN_PLACE = re.compile(r"-[0-9Ealnprsuwz]*i|--in-place")
_SCRIPT_OPTION = re.compile(r"-[a-zA-Z0-9]*e|-f|--expression|--file")


def may_write(line: str) -> bool:
    """Return False if nothing in the line can write a file, which spares parsing it."""
    writers = {*_CHANGERS, *_COPIERS, *_DOWNLOADERS, "dd", "gsed", "perl", "sed"}
    return ">" in line or not writers.isdisjoint(re.findall(r"\w+", line))


def files_written_by(line: str) -> list[str]:
    """Return the paths that a shell line writes."""
    if not may_write(line):
        return []
    paths = (path for command in commands_in(line) for path in files_written(command))
    return list(dict.fromkeys(paths))


def files_written(command: ShellCommand) -> list[str]:
    """Return the paths that the command creates, changes or removes."""
    paths = [
        target
        for operator, target in command.redirects
        if operator in _WRITING_REDIRECTS and not (operator == ">&" and target.isdecimal())
    ]
    paths += _changed_operands(command.program, command.words[1:])
    return [
        command.resolve(path)
        for path in paths
        if path not in ("", "-", "$(...)") and not path.startswith("/dev/")
    ]


def _changed_operands(program: str, arguments: tuple[str, ...]) -> list[str]:
    if program == "git" and arguments[:1] in (("mv",), ("rm",)) and "--cached" not in arguments:
        program, arguments = arguments[0], arguments[1:]
    if program in _CHANGERS:
        return operands_of(arguments, _CHANGERS[program])
    if program in _COPIERS:
        return _copied(arguments, removes_sources=program == "mv")
    if program in _DOWNLOADERS:
        return values_of(arguments, *_DOWNLOADERS[program])
    if program == "dd":
        return [word.removeprefix("of=") for word in arguments if word.startswith("of=")]
    if program in ("sed", "gsed", "perl") and any(map(_IN_PLACE.match, arguments)):
        script_options = " ".join(filter(_SCRIPT_OPTION.fullmatch, arguments))
        operands = operands_of(arguments, script_options)
        return operands if script_options else operands[1:]  # the first is then the script
    return []


def _copied(arguments: tuple[str, ...], *, removes_sources: bool) -> list[str]:
    sources = operands_of(arguments, "-t --target-directory -m -o -g -S")
    if folders := values_of(arguments, "-t", "--target-directory"):
        target = f"{folders[0]}/"
    elif len(sources) > 1:
        target = sources.pop()
    else:
        return []
    written = [target]
    if len(sources) > 1 or target.endswith("/") or target in (".", ".."):
        written = [posixpath.join(target, posixpath.basename(source)) for source in sources]
    return written + sources if removes_sources else written


def operands_of(arguments: tuple[str, ...], value_options: str = "") -> list[str]:
    """Return the words that are neither options nor the values of `value_options`."""
    operands, words, taking_a_value = [], iter(arguments), set(value_options.split())
    for word in words:
        if word == "--":
            operands += list(words)
        elif word in taking_a_value:
            next(words, None)
        elif word and not word.startswith("-"):
            operands.append(word)
    return operands


def values_of(arguments: tuple[str, ...], *options: str) -> list[str]:
    """Return the word after each of these options."""
    return [value for word, value in pairwise(arguments) if word in options]
