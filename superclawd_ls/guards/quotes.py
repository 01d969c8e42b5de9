"""Extracting a lesson's triggers: the commands, names and errors that its text quotes.

They are stored, so a change here needs a migration that fills `trigger_backlog` again.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice

from superclawd_ls.code.mentions import could_be_named
from superclawd_ls.guards.quoted_commands import commands_quoted
from superclawd_ls.model.trigger import Trigger
from superclawd_ls.model.words import identifier_words

_TEXT_CHARS = 8000
_TRIGGERS = 32
_FENCE = re.compile(
    r"^[ \t]*(?:```|~~~)++(\w*+)[^\n]*+\n(.*?)(?:^[ \t]*(?:```|~~~)|\Z)", re.M | re.S
)
_SHELLS = frozenset({"", "bash", "console", "sh", "shell", "zsh"})
_QUOTE = re.compile(
    r"`(?P<code>[^`\n]{1,200})`|(?<![\w(=])(?:\"([^\"`\n]{1,200})\"|'([^'`\n]{1,200})')(?!\w)"
    r"|\u201c([^\u201d\n]{1,200})\u201d"
)
_WORD = re.compile(r"\w+")
_CAUTION = re.compile(
    r"(?i)n't\b|\b(?:always|avoid|banned|before|breaks?|deprecated|fails?|first|instead|must|needs?"
    r"|never|not|only|prefer|requires?|unless)\b"
)

# `parse_config`, `os.Getwd()` or `shell=True`, but no part of a path, an address or an option.
_NAME = re.compile(
    r"(?<![\w/\\.@:<{-])(?P<name>[A-Za-z_]\w{0,60}+(?:(?:\.|::)[A-Za-z_]\w{0,60}+){0,4}+)"
    r"(?![\w/\\@>}]|-\w|[*.]+\w)(?:(?P<call>\()|=(?P<value>True|False|None|true|false)\b)?"
)
# A plain word is a name only where it is called, imported, defined, or searched for by itself.
_PLAIN_WORD = r"\b{0}\(|\b(?:def|fn|from|func|function|import|require|use)\b.*\b{0}\b|^{0}$"
_FILE_SUFFIX = re.compile(
    r"(?i).*\.(?:[ch]|cc|cfg|com|conf|cpp|cs|css|csv|db|dev|env|go|html?|ini|io|java|[cm]?[jt]sx?"
    r"|jsonl?|kt|lock|log|lua|md|mod|net|org|php|pyi?|rb|rs|rst|sh|sql|swift|toml|txt|xml|ya?ml)"
)
_EVERYDAY_ERROR = re.compile(
    r"(?:Assertion|Attribute|Deprecation|FileNotFound|IO|IllegalArgument|IllegalState|Import|Index"
    r"|Key|ModuleNotFound|Name|NotImplemented|NullPointer|OS|Range|Reference|Runtime|Syntax|Type"
    r"|User|Value)(?:Error|Exception|Warning)"
)
_ERROR_NAME = re.compile(
    r"\b(?:[A-Z]\w{2,60}(?:Error|Exception|Warning)|ERR_[A-Z_]{4,60}|[A-Z]{1,4}-?\d{4,5}"
    r"|E(?:ACCES|ADDR[A-Z]{1,9}|BUSY|CONN[A-Z]{1,9}|MFILE|NOSPC|PERM|PIPE|RESOLVE|TIMEDOUT))\b"
)
_NOT_AN_ERROR_CODE = re.compile(r"(?:CVE|ES|GH|ISO|PEP|PR|RFC)-?\d+")
# An unquoted message runs from the exception's name to the end of its clause.
_MESSAGE = re.compile(r"\b[A-Z]\w{0,60}(?:Error|Exception): ((?:(?![.,;:]\s| \()[^`\n]){8,200})")
_SOUNDS_LIKE_AN_ERROR = re.compile(
    r"(?i)error|exception|\b(?:already|cannot|can't|could not|denied|exceeded|fail(?:ed|ure)|fatal"
    r"|invalid|locked|missing|no such|not|out of|panic|refused|timed out|too many|unable"
    r"|undefined|unexpected|unknown|unresolved|unsupported)\b"
)
_INTRODUCES_AN_ERROR = re.compile(
    r"(?i)\b(?:(?:crash|die|exit|fail)\w{0,3} with|error|prints|raises|says|sees?|throws):? $"
)
_PLACEHOLDER = re.compile(r"\.\.\.|\u2026|<[^<>]{0,40}>|\{[^{}]{0,40}\}|%[sdvw]|\b[NXY]\b|\*")
_MESSAGE_CHARS = 12

_OPENING = r"(?:^|[.:;!] |\*\*|[#>-] |\b(?:always|must|never|run)\b[^.\n]{0,100} )"
_STEPS = {
    ("git add", "git commit"): r"commit(?:s|ting)?",
    ("git push",): r"push(?:es|ing)?",
    ("gh pr create",): r"(?:creat|open|rais|submitt?)\w{0,3} (?:an? |the )?(?:PR|pull request)s?",
}
_BEFORE = r"(?:before|when) (?:(?:a|any|each|every|you|making a|creating a) )?"
_ADDING_A_TEST = (
    r"when(?:ever)? (?:you )?(?:add|writ|creat)\w{0,3} (?:(?:an?|new|unit) ){0,3}tests?"
)
_TEST_OPENINGS = {
    "def": r"\bdef test_",
    "func": r"\bfunc [Tt]est",
    "it": r"^\s*it\(",
    "test": r"^\s*test\(|#\[(?:\w+::)?test\]",
    "Test": r"@Test\b",
}


def triggers_in(text: str) -> list[Trigger]:
    """Return a lesson's triggers.

    A block of commands, or a plain word in backticks, counts only in a lesson that cautions: a mere
    listing tells nothing to whoever is already running it. The names in a block never count.
    """
    text = text[:_TEXT_CHARS]
    prose = _FENCE.sub("\n", text)
    cautions = bool(_CAUTION.search(prose))
    blocks = _FENCE.findall(text) if cautions else []
    scripts = [body for language, body in blocks if language.lower() in _SHELLS]
    quotes = list(_QUOTE.finditer(prose))
    lines = [line for script in scripts for line in script.replace("\\\n", " ").split("\n")]
    # Between plain quotation marks, one word is seldom meant as a command.
    lines += (_inside(each) for each in quotes if each["code"] or " " in each[0])
    found = chain(
        _clauses(prose),
        _errors(prose, quotes),
        (trigger for line in lines for trigger in commands_quoted(line)),
        _names(prose, {each["code"] for each in quotes if cautions}),
    )
    return list(islice(dict.fromkeys(found), _TRIGGERS))


def _inside(quote: re.Match[str]) -> str:
    return quote[0][1:-1].strip()


def _clauses(prose: str) -> Iterator[Trigger]:
    """Yield the action of a rule that opens with, or gives an order with, "before committing"."""
    if not re.search(r"(?i)before|when", prose):
        return
    for commands, action in _STEPS.items():
        if re.search(rf"(?im){_OPENING}{_BEFORE}{action}\b", prose):
            yield from (Trigger("step", command.split()[0], command) for command in commands)
    if re.search(rf"(?i)\b{_ADDING_A_TEST}\b", prose):
        yield from (Trigger("test", word, pattern) for word, pattern in _TEST_OPENINGS.items())


def _errors(prose: str, quotes: list[re.Match[str]]) -> Iterator[Trigger]:
    for name in _ERROR_NAME.findall(prose):
        if not (_EVERYDAY_ERROR.fullmatch(name) or _NOT_AN_ERROR_CODE.fullmatch(name)):
            yield Trigger("error", max(name.split("-"), key=len), name)
    messages = []
    for quote in quotes:
        lead_in, quoted = prose[max(0, quote.start() - 20) : quote.start()], _inside(quote)
        if _SOUNDS_LIKE_AN_ERROR.search(quoted) or _INTRODUCES_AN_ERROR.search(lead_in):
            messages.append(quoted)
    for found in _MESSAGE.finditer(prose):
        if not any(quote.start() <= found.start() < quote.end() for quote in quotes):
            messages.append(found[1])
    for message in messages:
        literal = max(_PLACEHOLDER.split(message), key=len).strip(" .:")
        words = _WORD.findall(literal)
        if words and " " in literal and len(literal) >= _MESSAGE_CHARS:
            yield Trigger("error", max(words, key=len), literal)


def _names(prose: str, in_backticks: set[str]) -> Iterator[Trigger]:
    # The words of a quoted command are its arguments, and the name of a file is not code.
    prose = _QUOTE.sub(lambda it: " " if _has_arguments(_inside(it)) else it[0], prose)
    for found in _NAME.finditer(prose):
        name, value = found["name"], found["value"]
        own = re.split(r"\.|::", name)[-1]
        if (_FILE_SUFFIX.fullmatch(name) and not found["call"]) or _EVERYDAY_ERROR.fullmatch(own):
            continue
        is_code = bool(found["call"]) or name in in_backticks
        if value:
            yield Trigger("name", own, rf"\b{own}\s*[=:]\s*{value}\b")
        elif len(identifier_words(own)) > 1 and could_be_named(own):
            yield Trigger("name", own, rf"\b{own}\b")
        elif own != name and len(own) > 2:
            yield Trigger("name", own, rf"\b{re.escape(name)}\b")
        elif is_code and own == name and could_be_named(own):
            yield Trigger("name", own, _PLAIN_WORD.format(own) if own.islower() else rf"\b{own}\b")


def _has_arguments(quoted: str) -> bool:
    return re.match(r"[\w./-]++ ++[^=(]", quoted) is not None
