from .activity import Injections as Injections, Sent as Sent, Week as Week, injections as injections
from .breaches import breaches_by_checkout as breaches_by_checkout
from .conversations import (
    briefed_after as briefed_after,
    claim as claim,
    delegate_of as delegate_of,
    note_compaction as note_compaction,
    note_delegation as note_delegation,
    note_fork as note_fork,
)
from .explanations import (
    Explanation as Explanation,
    explain_file as explain_file,
    explain_prompt as explain_prompt,
)
from .highlights import with_matches as with_matches
from .matches import (
    NOTHING as NOTHING,
    Surfaced as Surfaced,
    surface_files as surface_files,
    surface_firings as surface_firings,
    surface_prompt as surface_prompt,
)
from .reminders import REMINDER as REMINDER, note_work as note_work, reminder as reminder
from .rulings import Ruling as Ruling, rule_on as rule_on
from .start_context import Context as Context, context as context
