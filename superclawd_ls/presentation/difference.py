"""How a stale memory's code has changed, as a short diff."""

import difflib
import textwrap

from superclawd_ls.model.pins import Placement

_DIFF_LINES = 24
_TAB_WIDTH = 4  # a hover would draw a tab 8 wide, and unevenly after the + or -


def difference_of(placement: Placement, limit: int = _DIFF_LINES) -> str | None:
    if placement.then is None or not placement.anchor.is_stale:
        return None
    then, now = (
        textwrap.dedent(code.expandtabs(_TAB_WIDTH)).strip("\n").split("\n")
        for code in (placement.then, placement.now or "")
    )
    steps = list(difflib.unified_diff(then, now if placement.now else [], n=1, lineterm=""))
    lines = ["…" if line.startswith("@@") else line for line in steps[3:]]
    return "\n".join([*lines[:limit], "…"] if len(lines) > limit else lines)
