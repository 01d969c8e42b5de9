"""The one way to put text before a model.

A reply is built with `join`, from lines that start with our own words. Whatever a line quotes, it
cannot start another line, close the tag that a client wraps the reply in, or hide characters.
"""

import re

from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.presentation.wording import printable

# Unicode's format and default-ignorable characters: a model reads them, and a person sees nothing.
_INVISIBLE = lazy_pattern(
    "[\xad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u115f\u1160\u17b4\u17b5"
    "\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0"
    "\ufff0-\ufffb\U000110bd\U000110cd\U00013430-\U0001343f\U0001bca0-\U0001bca3"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_SPELLING = ("\u200c", "\u200d", "\ufe0f", "\ufe0f\u200d")  # in Persian, Indic scripts and emoji
_TAG = lazy_pattern(r"<(?=\s*+(/?)\s*+([^\W\d][\w:.-]*+)(\s*+>)?|\|\w++\|>)")
_CLIENT_TAG = lazy_pattern(
    r"(?:system|assistant|human|developer|instructions|invoke|antml:.*"
    r"|(?:system|hook|session|environment)[_-](?:reminder|context|message|notification|prompt)"
    r"|(?:user|developer)[_-](?:instructions|query|prompt.*)|task-notification|state_snapshot"
    r"|(?:function|tool)[_-](?:call|use|result|response|output)s?)"
)
_OPEN_END = lazy_pattern(r"<[\s/]*+[\w:.-]*+\Z")
# A later line that imitates one of our headings or entries is marked as a quotation.
_LIKE_OURS = lazy_pattern(
    r"\n  (?=[^\w\n\[]*+(?:(?:TEAM|CORE|INDEX), |Memories from superclawd|\[[\w.-]{4,64}\] \())"
)


class ModelText(str):
    """Text whose line breaks are our own. Adding a `str` to it gives a plain `str` again."""

    __slots__ = ()


def join(*lines: str) -> ModelText:
    """Return the lines as one reply. A plain `str` stays one line, whatever it holds."""
    return ModelText(
        "\n".join(each if isinstance(each, ModelText) else line(each) for each in lines)
    )


def line(text: str) -> ModelText:
    return ModelText(" ".join(defused(" ".join(text.split())).split()))


def item(opening: str, text: str) -> ModelText:
    """Return `opening` and then a text of any number of lines, of which the later are indented."""
    body = defused("\n  ".join(text.splitlines()))
    quoted = _LIKE_OURS.sub("\n  > ", body)
    return ModelText(f"{line(opening)} {quoted}")


def cut(text: ModelText, limit: int, ending: str) -> ModelText:
    """Return as much of the text as fits in `limit` bytes together with `ending`."""
    kept = text.encode()[: limit - len(ending.encode())].decode(errors="ignore")
    # What is left of a tag's name could be a client's tag.
    return ModelText(_OPEN_END.sub("", kept).rstrip() + ending)


def defused(text: str) -> str:
    """Remove invisible characters, and put a backslash in each tag that a client may act on.

    Those are the clients' own tags, and closing tags that the text did not open.
    """
    opened: list[str] = []

    def escaped(tag: re.Match[str]) -> str:
        is_closing, name = tag[1], (tag[2] or "").lower()
        if not name or _CLIENT_TAG.fullmatch(name):
            return "<\\"
        if not is_closing:
            opened.append(name)
            return "<"
        if not tag[3]:  # a shell's redirection, as in `</dev/null`
            return "<"
        while opened:  # tags such as <br> are never closed
            if opened.pop() == name:
                return "<"
        return "<\\"

    return _TAG.sub(escaped, printable(_INVISIBLE.sub(_if_spelling, text)))


def _if_spelling(run: re.Match[str]) -> str:
    """Keep invisible characters only where they are part of a word's or an emoji's spelling."""
    before = run.string[run.start() - 1] if run.start() else " "
    return run[0] if run[0] in _SPELLING and not (before.isascii() or before.isspace()) else ""
