from .expiry import DecayReview as DecayReview, decay_review as decay_review
from .groups import (
    Decisions as Decisions,
    ReviewGroup as ReviewGroup,
    ReviewOutline as ReviewOutline,
    decisions as decisions,
    group_page as group_page,
    mark_all_seen as mark_all_seen,
    mark_seen as mark_seen,
    review_outline as review_outline,
)
from .guard_verdicts import Decided as Decided, approve as approve, decline as decline
from .pages import read_page as read_page, write_page as write_page
from .verdicts import (
    discard_refused as discard_refused,
    resolve as resolve,
    waiting as waiting,
)
