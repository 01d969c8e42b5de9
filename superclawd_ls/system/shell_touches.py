"""Which lines of which files a shell line reads or edits, and what it searches for."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from superclawd_ls.model.tool_call import LAST_LINE, Touch
from superclawd_ls.system.shell import ShellCommand
from superclawd_ls.system.shell_files import files_written, operands_of, values_of

Lines = tuple[int, int]

_MOST_READS = 1000  # ranges multiply with files, and again at each pipe
_VIEWERS = frozenset(
    {"awk", "bat", "cat", "get-content", "head", "less", "nl", "sed", "tail", "type"}
)
_SEARCHERS = frozenset({"ag", "egrep", "fgrep", "grep", "rg"})
_GIT_VIEWERS = frozenset({"blame", "diff", "log", "show"})
_SEARCH_OPTIONS_WITH_VALUES = (
    "-A -B -C -e -f -g -m -t -T --exclude --glob --include --regexp --type"
)
_SED_RANGE = re.compile(r"(\d{1,9})(?:,(\+?\d{1,9}|\$))?p")
_AWK_RANGE = re.compile(r"NR *[>=]= *(\d{1,9}) *(?:&&|,) *NR *[<=]= *(\d{1,9})")
_LINE_COUNT = re.compile(r"(?<!\S)(?:-n ?|--lines[= ]|-)(\+?\d{1,9})(?!\S)")
_DEFAULT_COUNT = "10"
_DIFF_HEADER = re.compile(
    r"^\+\+\+ (?P<path>[^\t\r\n]+)|^@@ -[\d,]+ \+(?P<first>\d{1,9})(?:,(?P<count>\d{1,9}))? @@",
    re.M,
)
_SUBSTITUTION = re.compile(
    r"(?:(?P<first>\d{1,9})(?:,(?P<last>\d{1,9}))?)?s(?P<mark>[/|#,@])(?P<rest>[^\n]*)(?P=mark)g?"
)


def may_read(line: str) -> bool:
    """Return False if no word of the line can start a read, which spares parsing it."""
    words = set(re.findall(r"[\w-]+", line.lower()))
    shows_history = "git" in words and not _GIT_VIEWERS.isdisjoint(words)
    return shows_history or not (_VIEWERS.isdisjoint(words) and _SEARCHERS.isdisjoint(words))


def reads_in(commands: Iterable[ShellCommand], output: str = "") -> list[Touch]:
    """Return what the commands read. Some of the paths are globs, and some name no file."""
    reads: list[Touch] = []
    piped: list[Touch] = []  # what the command before printed, which `| head` narrows
    for command in commands:
        if len(reads) >= _MOST_READS:
            break
        paths, spans = _files_read(command), _lines_shown(command)
        if spans and not paths:
            piped = _all_narrowed(piped, spans)
            continue
        reads += piped
        sought = sought_by(command)
        whole = (Touch(command.resolve(path), sought=sought) for path in paths)
        piped = _all_narrowed(whole, spans)
        if _git_arguments(command)[:1] == ("diff",):  # `| head` counts the diff's lines
            reads, piped = reads + _within_hunks(piped, output), []
    return reads + piped


def sought_by(command: ShellCommand) -> str:
    """Return the patterns that a search looks for, one on each line, or "" for another command."""
    arguments = _search_arguments(command)
    given = values_of(arguments, "-e", "--regexp")
    return "\n".join(given or operands_of(arguments, _SEARCH_OPTIONS_WITH_VALUES)[:1])


def edits_by(command: ShellCommand) -> list[Touch]:
    edit = _edit_by(command)
    return [edit._replace(path=path) for path in files_written(command)]


def only_shows_files(commands: Iterable[ShellCommand]) -> bool:
    """Return whether all that is printed is the text of files, none of which is a log."""
    shown = [each for each in commands if each.program not in ("", "bash", "cd", "echo", "sh")]
    return bool(shown) and all(
        (each.program.lower() in _VIEWERS or _search_arguments(each) or _git_arguments(each))
        and not any(path.endswith((".log", ".out")) for path in _files_read(each))
        for each in shown
    )


def _edit_by(command: ShellCommand) -> Touch:
    """Return an edit without its path. Only a here-document or one plain `s///` tells where."""
    edit = Touch("", new=dict(command.redirects).get("<<", ""), is_edit=True)
    words = command.words[1:] if command.program in ("sed", "gsed") else ()
    scripts = list(filter(None, map(_SUBSTITUTION.fullmatch, words)))
    if len(scripts) != 1 or words.count("-e") > 1 or command.redirects:
        return edit
    script = scripts[0]
    parts = script["rest"].split(script["mark"])
    if len(parts) != 2 or re.search(r"[&\\$]", parts[1]):  # the new text is not literal
        return edit
    first = script["first"]
    lines = (int(first), int(script["last"] or first)) if first else None
    return edit._replace(lines=lines, old=parts[0], new=parts[1])


def _search_arguments(command: ShellCommand) -> tuple[str, ...]:
    if command.program == "git" and command.words[1:2] == ("grep",):
        return command.words[2:]
    return command.words[1:] if command.program in _SEARCHERS else ()


def _git_arguments(command: ShellCommand) -> tuple[str, ...]:
    """Return the subcommand and what follows, if git is to show something."""
    words = tuple(word for word in command.words[1:] if word != "--no-pager")
    return words if command.program == "git" and _GIT_VIEWERS.intersection(words[:1]) else ()


def _files_read(command: ShellCommand) -> list[str]:
    inputs = [target for operator, target in command.redirects if operator == "<"]
    if arguments := _git_arguments(command):
        return [word.rpartition(":")[2] for word in operands_of(arguments[1:], "-L -n")]
    if arguments := _search_arguments(command):
        operands = operands_of(arguments, _SEARCH_OPTIONS_WITH_VALUES)
        return operands[0 if values_of(arguments, "-e", "--regexp", "-f") else 1 :] + inputs
    program, arguments = command.program.lower(), command.words[1:]
    if program in ("awk", "sed"):  # the first operand is a script
        edits_in_place = files_written(command._replace(redirects=()))
        return [] if edits_in_place else operands_of(arguments)[1:] + inputs
    if program in ("head", "tail"):
        return operands_of(arguments, "-c -n --lines") + inputs
    return operands_of(arguments) + inputs if program in _VIEWERS else []


def _lines_shown(command: ShellCommand) -> list[Lines]:
    """Return the ranges that the command prints; none if it prints all, or if that is unclear."""
    program, arguments = command.program, command.words[1:]
    joined = " ".join(arguments)
    if program == "sed" and not {"-n", "-ne", "--quiet"}.isdisjoint(arguments):
        return [_sed_range(*found) for found in _SED_RANGE.findall(joined)]
    if program == "awk":
        return [(int(first), int(last)) for first, last in _AWK_RANGE.findall(joined)]
    if program not in ("head", "tail") or any(word.startswith("-c") for word in arguments):
        return []
    count = found[1] if (found := _LINE_COUNT.search(joined)) else _DEFAULT_COUNT
    if program == "head":
        return [(1, int(count))]
    return [(int(count) if count.startswith("+") else -int(count), LAST_LINE)]


def _sed_range(first: str, last: str) -> Lines:
    if last.startswith("+"):
        return int(first), int(first) + int(last)
    return int(first), LAST_LINE if last == "$" else int(last or first)


def _all_narrowed(touches: Iterable[Touch], spans: Sequence[Lines]) -> list[Touch]:
    parts = (part for touch in touches for part in _narrowed(touch, spans))
    return list(islice(parts, _MOST_READS))


def _narrowed(touch: Touch, spans: Sequence[Lines]) -> Iterator[Touch]:
    """Yield the parts of a touch that remain when only these ranges of it are shown."""
    start, end = touch.lines or (1, LAST_LINE)
    if not spans or touch.sought or start < 0:
        yield touch
        return
    for first, last in spans:
        if first > 0:
            yield touch._replace(lines=(start + first - 1, min(end, start + last - 1)))
        else:  # a negative line counts from the end, as for `tail`
            from_the_end = first if end == LAST_LINE else max(start, end + first + 1)
            yield touch._replace(lines=(from_the_end, end))


def _within_hunks(reads: list[Touch], diff: str) -> list[Touch]:
    """Return the reads, narrowed to the hunks that a diff shows of their files, if it has any."""
    hunks: dict[str, list[tuple[int, int]]] = {}
    path = ""
    for header in _DIFF_HEADER.finditer(diff):
        if header["path"]:
            path = header["path"]
        else:
            first, count = int(header["first"]), int(header["count"] or 1)
            hunks.setdefault(path, []).append((first, first + max(count, 1) - 1))
    narrowed = []
    for read in reads:
        ending = "/" + posixpath.normpath(read.path).replace("../", "")
        spans = [span for name, own in hunks.items() if f"/{name}".endswith(ending) for span in own]
        narrowed += [read._replace(lines=span) for span in spans] or [read]
        if len(narrowed) >= _MOST_READS:
            break
    return narrowed
