"""Recognising a capture into which a model has let the markup of its own tool call run."""

import re

from superclawd_ls.model.errors import InvalidInput

_CODE = re.compile(r"(?<!`)(?:`{3,}+.*?(?:`{3}|\Z)|`[^`\n]*+`)", re.DOTALL)
_CALL_TAG = re.compile(r"<(/?)(?:\w++:)?(text|title|parameter|invoke|function_calls)\b[^<>]*+>")
_MORE_MARKUP = re.compile(r"\s*+(?:<|\Z)")
_LAST_ARGUMENT = re.compile(r'<(?:\w++:)?parameter name="\w++">[^<\s]++\s*+\Z')


def refuse_leaked_markup(text: str) -> None:
    """Raise InvalidInput if the text ends in the rest of a tool call.

    Cutting it off would lose the arguments that it swallowed, such as the file.
    """
    prose = _CODE.sub("code", text)
    if _LAST_ARGUMENT.search(prose) or _closes_the_call(prose):
        raise InvalidInput(
            "the text ends in the markup of a tool call, so nothing was saved. Send the lesson "
            "alone as `text`, and each other argument by itself. Put markup that belongs to the "
            "lesson in backticks"
        )


def _closes_the_call(prose: str) -> bool:
    """Return whether a tag that the text never opened is closed, with no prose after it."""
    opened = set()
    for tag in _CALL_TAG.finditer(prose):
        if not tag[1]:
            opened.add(tag[2])
        elif tag[2] not in opened and _MORE_MARKUP.match(prose, tag.end()):
            return True
    return False
