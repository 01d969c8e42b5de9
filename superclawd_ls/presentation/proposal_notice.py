"""What a proposal's writer is told, and how a proposal is introduced to a person."""

from superclawd_ls.model.memory import Memory
from superclawd_ls.model.proposal import ProposedAction
from superclawd_ls.presentation import wording

NEEDS_A_PERSON = "It is not recalled or shared unless a person approves it."

_QUOTED_CHARS = 600
_ASKS: dict[ProposedAction, str] = {
    "add": "to add beside",
    "supersede": "to supersede",
    "retire": "to retire",
}


def request(memory: Memory) -> str:
    """Return what a proposal asks for, as in "to supersede ID"."""
    assert memory.proposal is not None
    return f"{_ASKS[memory.proposal.action]} {memory.proposal.of}"


def sentences(memory: Memory, beside: Memory | None) -> list[str]:
    """Say what became of a capture that clashed with a person's memory, and quote that memory."""
    if memory.state != "proposed":
        status = wording.lifetime(memory) if memory.state != "active" else None
        said = [f"The text is known as {memory.id}{f': {status}' if status else ''}."]
    else:
        said = [f"Kept as proposal {memory.id}, {request(memory)}. {NEEDS_A_PERSON}"]
    return [*said, *([_quotation(beside)] if beside else [])]


def _quotation(memory: Memory) -> str:
    text = wording.shorten(" ".join(memory.text.split()), _QUOTED_CHARS)
    if memory.state == "retired":
        reason = f' ("{memory.retired_reason}")' if memory.retired_reason else ""
        return f'{memory.id} was retired{reason}. It said: "{text}"'
    if memory.state != "active":
        return f'{memory.id} was superseded. It said: "{text}"'
    whose = "is locked" if memory.locked else f"is by {wording.byline(memory)}"
    return f'{memory.id} {whose} and still applies: "{text}"'
