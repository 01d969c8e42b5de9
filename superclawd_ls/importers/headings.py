"""What a lesson takes from the headings above it: a short subject to open with, and its kind."""

import re
from collections.abc import Collection, Sequence

from superclawd_ls.importers import cues
from superclawd_ls.model.memory import Kind
from superclawd_ls.presentation.wording import HEADING_STEP

_SUBJECT_CHARS = 48  # an outer heading that is not needed is left out beyond this

_BOILERPLATE = (
    "agents? ai assistant claude code coding copilot cursor cursorrules development for gemini "
    "general github guide guidelines instructions local md notes project repository rules version"
)
# A heading of only these and _BOILERPLATE fits any section, so it needs an outer one.
_GENERIC = (
    "a actionable additional advanced and available background basics? benefits best common "
    "commands? concepts configuration considerations context conventions core critical deeper "
    "description details dive examples? expanded features files guidance how implementation "
    "important introduction it key main mandatory matters misc more note options other overview "
    "parameters patterns points practices principles? quick reference required requirements setup "
    "specific standards steps structure style summary the this tips to usage use warning what "
    "when why works"
)
_ONLY_BOILERPLATE = re.compile(rf"(?i)(?:\W|\d|\b(?:{'|'.join(_BOILERPLATE.split())})\b)*")
_ONLY_GENERIC = re.compile(
    rf"(?i)(?:\W|\d|\b(?:{'|'.join((*_BOILERPLATE.split(), *_GENERIC.split()))})\b)*"
)
_FILE_HEADING = re.compile(r"(?i)(?:agents|claude|gemini|memory)(?:\.\w+)?\.md")
_NUMBERING = re.compile(r"^\d{1,2}(?:(?:\.\d{1,2})+\.?|[.)])\s+")
_ASIDE = re.compile(r" \([^()]*\)$")
_KIND_BY_HEADING: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("gotcha", re.compile(r"(?i)gotcha|pitfall|caveat|known issue|troubleshoot|mistake|落とし穴")),
    ("decision", re.compile(r"(?i)decision|rationale|\bADR\b|决策")),
    ("command", re.compile(r"(?i)\bcommands?\b|命令|コマンド")),
    ("convention", re.compile(r"(?i)convention|style|standard|practice|naming|规范|規約|ルール")),
)
_SHELL_FENCE = re.compile(rf"``` ?(?:{'|'.join(cues.SHELLS)})\b")


def heading_name(heading: str) -> str:
    """Return a heading without its markup and its number."""
    return _NUMBERING.sub("", cues.plain(heading)).rstrip(":：")


def names_a_subject(heading: str) -> bool:
    return not _ONLY_BOILERPLATE.fullmatch(heading)


def is_generic(heading: str) -> bool:
    """Whether a heading or a label, such as "Key files", says nothing without an outer one."""
    return "*." not in heading and bool(_ONLY_GENERIC.fullmatch(heading))


def subject_of(names: Sequence[str], repeated: Collection[str], *, titled: bool) -> tuple[str, ...]:
    """Return the nearest heading, after the outer one that says what it is about.

    `repeated` holds the names that the file has more than once. With `titled`, the first name is
    the file's title. An outer heading that is itself a rule, such as "Never", always stays.
    """
    *outer, nearest = names
    rest = _FILE_HEADING.sub("", nearest)
    if not nearest or (rest != nearest and not names_a_subject(rest)):
        return ()
    kept = {at for at, name in enumerate(outer) if cues.limits_what_follows(name)}
    specific = [at for at, name in enumerate(outer) if not (is_generic(name) or name in repeated)]
    if specific:
        at = specific[-1]
        parent = _ASIDE.sub("", outer[at])
        is_title = titled and at == 0 and " " in parent
        fits = len(parent + HEADING_STEP + nearest) <= _SUBJECT_CHARS
        is_needed = (is_generic(nearest) or nearest in repeated) and (fits or not is_title)
        if at not in kept and (is_needed or (fits and not is_title)):
            kept.add(at)
            outer[at] = parent
    return (*(outer[at] for at in sorted(kept)), nearest)


def guess_kind(headings: Sequence[str], text: str) -> Kind:
    for heading in reversed(headings[-2:]):
        for kind, pattern in _KIND_BY_HEADING:
            if pattern.search(heading):
                return kind
    if _SHELL_FENCE.search(text):
        return "command"
    return "convention" if cues.is_rule(text) else "fact"
