"""A team's policy, which binds every member whatever their settings. It can only tighten."""

from msgspec import Struct

POLICY_FILE = ".superclawd.toml"


class Policy(Struct, frozen=True):
    share_review: bool = False  # an assistant's capture needs approval, to be sent or delivered
    problem: str | None = None  # what is wrong with the file, and on which line


NO_POLICY = Policy()
