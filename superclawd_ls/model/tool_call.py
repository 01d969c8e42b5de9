"""What an assistant's tool call does, in terms that are the same for every client."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from superclawd_ls.model.pins import Target

LAST_LINE = 2**31  # of any file


class FileWrite(NamedTuple):
    """A file that is written, moved or deleted. Both texts are empty if they are not known."""

    path: Path  # absolute
    before: str = ""
    after: str = ""
    cell_suffix: str | None = None  # such as ".py", if the texts are a notebook's cells


class ToolCall(NamedTuple):
    folder: Path  # where its command starts
    command: str = ""  # a shell line
    changes: tuple[FileWrite, ...] = ()
    output: str = ""  # what its command printed


class Touch(NamedTuple):
    """A file that was read or edited. Unless a field says where, all of it counts."""

    path: str
    lines: tuple[int, int] | None = None  # 1-based and inclusive; a negative start is from the end
    sought: str = ""  # the pattern of a search, which shows the lines that hold its words
    old: str = ""  # the text that an edit replaced, and what it put there
    new: str = ""
    is_edit: bool = False

    @classmethod
    def of_target(cls, target: "Target") -> "Touch":
        """Return a read of the target's lines, or of its file if it has none."""
        first = target.start_line
        return cls(target.path or "", None if first is None else (first, target.end_line or first))


class FinishedCall(NamedTuple):
    """What a finished tool call did."""

    touches: tuple[Touch, ...] = ()
    command: str = ""  # a shell line
    output: str = ""  # what it printed, unless that is only the text of source files
    sought: str = ""  # the patterns that it searched for, one on each line
