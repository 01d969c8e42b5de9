"""RapidFuzz's string metrics, imported on first use. Code that has not changed needs none."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Indel", "LCSseq", "Levenshtein", "Postfix", "Prefix"]

if TYPE_CHECKING:
    from rapidfuzz.distance import Indel, LCSseq, Levenshtein, Postfix, Prefix
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(name)
        metric = globals()[name] = getattr(import_module("rapidfuzz.distance"), name)
        return metric
