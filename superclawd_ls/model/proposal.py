"""What an assistant asks for, where only a person can decide."""

from typing import Literal

from msgspec import Struct

from superclawd_ls.model.branches import Correction

# Reasons for retirement. An assistant can withdraw a lesson of its own too.
DECLINED = "declined"
WITHDRAWN = "withdrawn"
CARRIED_OUT = "carried out"
# The details of the steps that open a closed one, and of the step that makes one a lesson.
PROPOSED_AGAIN = "proposed again"
REOPENED = "as a proposal"
TAKEN = "an assistant's proposal"

ProposedAction = Literal["add", "supersede", "retire"]


class Proposal(Struct, frozen=True, kw_only=True):
    """Marks a memory as no lesson. It is cleared only when a person takes the memory as one.

    Such a memory is stored as retired, so code that knows nothing of proposals leaves it out of
    recall. It is open, and shown as "proposed", while it has no reason for that retirement.
    """

    action: ProposedAction  # for "retire", the memory's text is the reason
    of: str  # the id of the memory that it would supersede or retire, or that it resembles
    digest: str  # of that memory's text, as the assistant saw it
    replaces: tuple[str, ...] = ()  # the ids of assistants' memories that it supersedes too
    correction: Correction | None = None  # if it was made on a branch, about that branch's code
