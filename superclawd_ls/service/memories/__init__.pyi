from .anchor_edits import (
    attach as attach,
    confirm as confirm,
    confirm_checked as confirm_checked,
    detach_lost as detach_lost,
    keep as keep,
)
from .captures import Captured as Captured, Lesson as Lesson, capture as capture
from .edits import Changes as Changes, edit as edit
from .lifecycle import (
    Retired as Retired,
    Updated as Updated,
    change_all as change_all,
    restore as restore,
    restore_unused as restore_unused,
    retire as retire,
    retire_all as retire_all,
    set_locked as set_locked,
)
from .objections import Withdrawn as Withdrawn, withdraw as withdraw
from .reads import (
    Memories as Memories,
    MemoryHistory as MemoryHistory,
    get_memories as get_memories,
    history as history,
    list_memories as list_memories,
)
from .revisions import Edited as Edited
from .usage_meter import Usage as Usage, usage as usage
