"""Splitting a prompt into the parts that are worth a search of their own.

Embedded together, a pasted log would drown out the question beside it.
"""

import re

from superclawd_ls.model.lazy_pattern import lazy_pattern

_WHOLE_CHARS = 300
_PART_CHARS = 400
_WORDS_IN_A_SENTENCE = 3
_SCANNED_CHARS = 100_000  # at each end

_SENTENCE_END = lazy_pattern(r"(?<=[.!?])\s+(?=[A-Z])|(?<=[。！？])")
_MACHINE_MADE = lazy_pattern(
    r"\s|[\[{<#$>|+\d`]|at \S+[ (]|(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|Traceback\b"
    r"|.*\d\d:\d\d:\d\d|.*[;{}]$"
)
_FAILURES = ("error", "exception", "fatal", "failed", "panic")
_LOG_PREFIX = lazy_pattern(r"^(?:[^\s\d]{0,100}+\d\S{0,100}+\s++|\[[^\]]*\]\s*)+")
# What a client submits in the person's name: a whole notice, or a block beside their own words.
_NOTICE = lazy_pattern(
    r"<(?:[a-z]++[_-]notification|(?:local-command|bash)-[a-z]++|teammate-message|hook_prompt"
    r"|turn_aborted|user_shell_command)[\s>]"
    r"|\[(?:SYSTEM NOTIFICATION|Request interrupted by user)|Stop hook feedback:"
    r"|This session is being continued from a previous conversation"
)
_ATTACHMENT = lazy_pattern(
    r"^[ \t]*+<(system-reminder|ide_[a-z_]++|environment_context|(?:hook|session)_context"
    r"|command-(?:name|message))>.*?(?:</\1>|\Z)|</?command-args>",
    re.DOTALL | re.MULTILINE,
)
_FOREIGN_SHARE = 0.2  # of the letters; identifiers are in ASCII in any language


def parts_of(prompt: str) -> list[str]:
    """Return the prompt's prose, its first and last sentence, and its last error line.

    What the client wrote itself is left out.
    """
    prompt = _ATTACHMENT.sub("", prompt).lstrip()
    if _NOTICE.match(prompt):
        return []
    failure = _last_failure(prompt)
    if len(prompt) > 2 * _SCANNED_CHARS:
        prompt = f"{prompt[:_SCANNED_CHARS]}\n{prompt[-_SCANNED_CHARS:]}"
    prompt = prompt.strip()
    if len(prompt) <= _WHOLE_CHARS and "\n" not in prompt:
        return [prompt] if prompt else []
    lines = [_ends(line.rstrip()) for line in prompt.splitlines() if line.strip()]
    written = [line for line in lines if _is_prose(line)] or lines
    first, last = _SENTENCE_END.split(written[0])[0], _SENTENCE_END.split(written[-1])[-1]
    parts = [" ".join(written)[:_PART_CHARS], first[:_PART_CHARS], last[-_PART_CHARS:], failure]
    return list({part.lower(): part for part in reversed(parts) if _says_enough(part)}.values())


def is_in_another_script(text: str) -> bool:
    """Return whether much of the text is in letters that English lacks."""
    letters = [character for character in text if character.isalpha()]
    return sum(not each.isascii() for each in letters) > _FOREIGN_SHARE * len(letters)


def _last_failure(prompt: str) -> str:
    text = prompt.lower()
    found = max(text.rfind(word) for word in _FAILURES)
    if found < 0:
        return ""
    start = max(text.rfind("\n", 0, found) + 1, found - _PART_CHARS // 2)
    return _LOG_PREFIX.sub("", text[start : start + _PART_CHARS].partition("\n")[0].strip())


def _ends(line: str) -> str:
    if len(line) <= 2 * _PART_CHARS:
        return line
    return f"{line[:_PART_CHARS]} {line[-_PART_CHARS:]}"


def _is_prose(line: str) -> bool:
    return _says_enough(line) and not _MACHINE_MADE.match(line)


def _says_enough(text: str) -> bool:
    return len(text.split()) >= _WORDS_IN_A_SENTENCE or not text.isascii()
