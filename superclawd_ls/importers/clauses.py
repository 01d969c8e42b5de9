"""Shortens a sentence or an enumeration for a title, without losing its point."""

import re
from collections.abc import Sequence

from superclawd_ls.importers import cues
from superclawd_ls.presentation.wording import shorten

SPARE_CHARS = 80  # the end of a title's room, which is used only to complete its point
LEAST_CHARS = 28  # a sentence is not cut to less than this
MOTTO_WORDS = 6  # a sentence or clause this short only names what the next one says
_PHRASE_WORDS = 3  # at least

LABELLED = re.compile(r"([^:：`]{1,24})[:：] (?=.)")
CODE_SPAN = re.compile(r"`[^`]*`")
_ASIDE = re.compile(
    r"(`[^`]*`)| ?(?<=\s)\((?:[^()`]|`[^`]*`){1,200}\)|（[^（）]*）| — [^—.]{1,200} —(?= )"
)
# Where a sentence can end early, as what follows gives a reason, an example or a second point.
_CLAUSE = re.compile(
    r"[;:] |(?<=`)\. |[；，]| [-–—]+ |—"
    r"|, (?=(?:and|as|e\.g|especially|even|for example|ideally|like|or|rather|so|then"
    r"|typically|which|with|[a-z]+ing)\b)"
    r"|,? (?=(?:because|due to|since|so that|such as|in order to|including"
    r"|(?<!practice )(?<!sure )(?<!best )(?<!how )to (?:avoid|ensure|keep|make|prevent|reduce))\b)"
)
_STATEMENT_END = re.compile(r"; | [-–—]+ |—|, so |(?<=`)\. ")
_SERIES_GOES_ON = re.compile(r", (?:and |or |[^,]{1,30}, )")
_ITEM = r", (?:[^,;:`]|`[^`,]{1,40}`){1,40}+"
_SERIES = re.compile(rf"(`[^`]*`)|({_ITEM})((?:{_ITEM}){{1,12}})(?=, (?:and|or) )")
_NEEDS_AN_OBJECT = re.compile(
    r"\b(?:are|has|includes?|is|offers|only|provides|supports|to|uses?|with)$"
)
_DETAIL = re.compile(r" (?:against|at|by|for|from|in|into|like|on|under|using|via|with) ")
_PASSIVE = re.compile(r"\b(?:is|are|was|were) \w{1,20}ed$")
_RESTRICTION = re.compile(r"(?i)\b(?:if|only|unless|when|without)\b")
_EXCEPTION = re.compile(r"(?i)\b(?:unless|except|but|only (?:if|when))\b")


def fitted(sentence: str, room: int) -> str:
    """Shorten a sentence by its asides, its last clauses and the middle of its enumerations."""
    usual = room - SPARE_CHARS
    if len(sentence) > usual:
        sentence = without_asides(sentence)
    kept = _up_to_a_clause(sentence, usual)
    if len(kept) > room:
        start = cues.main_clause_start(kept)
        kept = "".join(_SERIES.sub(_without_middle, part) for part in (kept[:start], kept[start:]))
    return shorten(kept, room).replace(", ……", "…")


def first_clause(text: str) -> str:
    sentence = next(iter(cues.sentences(text)), "")
    return _up_to_a_clause(without_asides(sentence), 0).rstrip(".")


def first_phrase(clause: str) -> str:
    """Return a clause without where, how and what for, unless it forbids or restricts something."""
    if cues.is_negative(clause) or _RESTRICTION.search(clause):
        return clause
    ends = (found.start() for found in _DETAIL.finditer(clause, cues.main_clause_start(clause)))
    phrases = (clause[:end].rstrip(",") for end in ends if _can_end_at(clause, 0, end))
    whole = (each for each in phrases if not _PASSIVE.search(each))
    return next((each for each in whole if cues.count_words(each) >= _PHRASE_WORDS), clause)


def statements(text: str) -> list[str]:
    """Return the sentences without their asides, cut where a new statement starts inside one."""
    found = []
    for sentence in cues.sentences(without_asides(text)):
        start = 0
        for end in _STATEMENT_END.finditer(sentence):
            is_in_code = sentence.count("`", 0, end.start()) % 2
            if not (is_in_code or _EXCEPTION.match(sentence, end.end())):
                found.append(sentence[start : end.start()])
                start = end.end()
        found.append(sentence[start:])
    return [each.strip() for each in found if each.strip()]


def listed(names: Sequence[str], room: int, separator: str = ", ") -> str:
    """Join all the names if they fit in `room`, or else the first few, and count the rest."""
    if len(whole := separator.join(names)) <= room:
        return whole
    if len(names) < 2:
        return fitted(whole, room)
    room -= len(f"{separator}and {len(names)} more")
    shown, count = fitted(names[0], room), 1
    for name in names[1:-1]:
        if len(shown + separator + name) > room:
            break
        shown, count = shown + separator + name, count + 1
    return f"{shown}{separator}and {len(names) - count} more"


def without_asides(text: str) -> str:
    return " ".join(_ASIDE.sub(lambda found: found[1] or "", text).split()).replace(" ,", ",")


def _without_middle(series: re.Match[str]) -> str:
    middle = series[3]
    is_needed = not middle or _EXCEPTION.search(middle) or cues.is_negative(middle)
    return series[0] if is_needed else f"{series[2]}, …"


def _up_to_a_clause(sentence: str, wanted: int) -> str:
    """Return as many clauses as fit in `wanted` characters, or else as few as make the point."""
    label = LABELLED.match(sentence)
    start = label.end() if label else 0
    start += cues.main_clause_start(sentence[start:])
    ends = [found.start() for found in _CLAUSE.finditer(sentence, start + LEAST_CHARS)]
    harmless = [*(end for end in ends if _can_end_at(sentence, start, end)), len(sentence)]
    end = max((end for end in harmless if end <= wanted), default=harmless[0])
    if wanted and _is_a_motto(sentence[:end]):
        end = next((later for later in harmless if end < later <= wanted + SPARE_CHARS), end)
    return sentence[:end].rstrip(",")


def _is_a_motto(clause: str) -> bool:
    return cues.count_words(clause) <= MOTTO_WORDS and not cues.is_rule(clause)


def _can_end_at(sentence: str, start: int, end: int) -> bool:
    """Whether a cut is outside code and any enumeration, and leaves no exception behind."""
    is_in_a_series = _SERIES_GOES_ON.match(sentence, end) and ", " in sentence[start:end]
    is_in_code = sentence.count("`", 0, end) % 2
    kept = sentence[:end]
    is_unfinished = _NEEDS_AN_OBJECT.search(kept[-12:]) or CODE_SPAN.fullmatch(kept)
    return not (is_in_a_series or is_in_code or is_unfinished or _EXCEPTION.search(sentence, end))
