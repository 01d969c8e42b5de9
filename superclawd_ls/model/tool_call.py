"""What an assistant's tool call does, in terms that are the same for every client."""

from pathlib import Path
from typing import NamedTuple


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
