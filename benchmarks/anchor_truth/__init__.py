"""What really happened to each function between two trees, by the languages' own parsers."""

from typing import NamedTuple


class Statement(NamedTuple):
    first: int
    last: int
    tree: str


class Function(NamedTuple):
    path: str
    name: str  # qualified within its file
    first: int
    last: int
    tree: str  # equal for equal syntax trees, whatever the function is called
    logic: str  # the same without documentation and types
    body: list[str]  # tokens
    statements: list[Statement]  # the simple ones, at any depth
