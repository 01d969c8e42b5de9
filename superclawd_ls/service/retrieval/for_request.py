"""The rules for a step that a prompt asks for: a commit, a push, a pull request or a new test.

The step's own trigger comes with its result, which is too late for "before committing".
"""

import re
from pathlib import Path

from superclawd_ls.model.tool_call import FinishedCall, Touch
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.implied import firings
from superclawd_ls.service.retrieval.for_trigger import for_firings
from superclawd_ls.service.retrieval.selection import Selection

_PROMPT_CHARS = 1000  # a longer prompt is a plan or a paste, where such words come in passing
_ORDER = r"(?:^|[.!,] +|\b(?:and|(?:can|could) you|let'?s|now|please|then) +)"
_OBJECT = (
    r"(?= *(?:$|[.!?,](?!\w))| (?:all|and|everything|it|my|that|them|these|this|those|your"
    r"|the (?:branch|changes?|fix|work))\b)"
)
_STEPS = {
    rf"commit{_OBJECT}": FinishedCall(command="git commit"),
    rf"push{_OBJECT}": FinishedCall(command="git push"),
    r"(?:create|open|raise|submit) (?:an? |the )?(?:draft )?(?:PR|pull request)\b": FinishedCall(
        command="gh pr create"
    ),
    r"(?:add|write) (?:(?:an?|new|regression|some|unit) ){0,3}tests?\b": FinishedCall(
        (Touch("test.py", new="def test_it(): ...", is_edit=True),)
    ),
}


def for_request(
    session: Session, prompt: str, client: str | None, directory: Path | None
) -> Selection:
    """Return the lessons that say what to do before, or in, a step that the prompt orders."""
    text = prompt.strip() if len(prompt) <= _PROMPT_CHARS else ""
    fired = [
        each
        for request, action in _STEPS.items()
        if re.search(_ORDER + request, text, re.I | re.M)
        for each in firings(session, action)
        if each.trigger.kind in ("step", "test")
    ]
    return for_firings(session, fired, client, directory) if fired else Selection([], [])
