"""Brings into a title what its lesson tells the reader to do, if that follows some background."""

import re
from collections.abc import Sequence

from superclawd_ls.importers import cues
from superclawd_ls.importers.clauses import (
    LABELLED,
    first_clause,
    fitted,
    statements,
    without_asides,
)

_LEAST_WORDS = 3
_REMEDY = re.compile(
    r"(?i)(?:fix|solution|workaround|remedy|resolution|warning|caution|(?:common )?pitfall): "
)
_MAY_ONLY_DESCRIBE = re.compile(r"(?i)\W*(?:no|only)\s")  # "no server is needed"
_REFERS_BACK = re.compile(r"(?i)\b(?:it|its|instead|such|that|them|these|they|this)\b")


def with_advice(point: str, paragraphs: Sequence[str], room: int) -> str:
    """Return the point. If it gives no order, add the lesson's, with as much background as fits."""
    label = LABELLED.match(point)  # "Include paths:" only looks like an order
    if any(map(cues.is_order, statements(point[label.end() :] if label else point))):
        return point
    advice = _first_advice(paragraphs)
    if first_clause(advice) in without_asides(point):
        return point
    wordings = (fitted(advice, room), first_clause(advice))
    backgrounds = (without_asides(point), first_clause(point))
    choices = [f"{background} — {wording}" for wording in wordings for background in backgrounds]
    before, is_in_the_first, _ = without_asides(paragraphs[0]).partition(advice)
    if advice[0].islower() and is_in_the_first:  # the end of a sentence is best read with its start
        choices.insert(0, before + advice)
    elif _stands_alone(advice) and not cues.is_rule(point):
        choices += [(label[0] if label else "") + wording for wording in wordings]
    whole = (each for each in choices if not each.endswith(("…", "…`")))
    return next((each for each in whole if len(each) <= room), point)


def _stands_alone(advice: str) -> bool:
    return cues.is_standing_rule(advice) and not _REFERS_BACK.search(advice)


def _first_advice(paragraphs: Sequence[str]) -> str:
    """Return what is labelled as a remedy or a warning, or else the first paragraph's order."""
    said = [statements(paragraph) for paragraph in paragraphs]
    remedies = [each for paragraph in said for each in paragraph if _REMEDY.match(each)]
    orders = [each for each in said[0][1:] if cues.is_order(each)]
    found = (each for each in remedies + orders if not _MAY_ONLY_DESCRIBE.match(each))
    complete = (each.rstrip(".!") for each in found if not each.endswith(":"))
    return next((each for each in complete if cues.count_words(each) >= _LEAST_WORDS), "")
