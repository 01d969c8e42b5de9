from .additions import Guarded as Guarded, add_guard as add_guard
from .changes import change_guard as change_guard
from .implied import firings as firings
from .in_force import (
    GuardsInForce as GuardsInForce,
    guards_in_force as guards_in_force,
    record_firing as record_firing,
)
from .inventory import GuardList as GuardList, GuardRow as GuardRow, list_guards as list_guards
from .open_files import GuardedFile as GuardedFile, Violation as Violation, waiver_for as waiver_for
from .previews import (
    GuardPreview as GuardPreview,
    guard_against as guard_against,
    preview_guard as preview_guard,
)
from .removals import (
    Unguarded as Unguarded,
    find_guard as find_guard,
    remove_guards as remove_guards,
)
from .screen import is_clear as is_clear
