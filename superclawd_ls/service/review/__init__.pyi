from .groups import (
    DecayReview as DecayReview,
    Decisions as Decisions,
    GroupPage as GroupPage,
    ReviewGroup as ReviewGroup,
    ReviewOutline as ReviewOutline,
    decay_review as decay_review,
    decisions as decisions,
    group_page as group_page,
    mark_all_seen as mark_all_seen,
    mark_seen as mark_seen,
    review_outline as review_outline,
)
from .overruled import (
    Answered as Answered,
    Overruled as Overruled,
    list_overruled as list_overruled,
)
from .pages import read_page as read_page, write_page as write_page
from .proposals import Proposed as Proposed, list_proposals as list_proposals
from .unsent_changes import discard_refused as discard_refused
from .verdicts import (
    Decided as Decided,
    approve as approve,
    decline as decline,
    reopen as reopen,
    resolve as resolve,
    waiting as waiting,
)
