"""Makes a lesson's title: its point, in its own words, after its subject if there is room."""

import re
import textwrap
from collections.abc import Sequence
from typing import Literal, NamedTuple

from superclawd_ls.importers import cues
from superclawd_ls.importers.advice import with_advice
from superclawd_ls.importers.clauses import (
    CODE_SPAN,
    LABELLED,
    LEAST_CHARS,
    MOTTO_WORDS,
    SPARE_CHARS,
    first_clause,
    first_phrase,
    fitted,
    listed,
    without_asides,
)
from superclawd_ls.importers.code_summaries import language_of, summarise_code
from superclawd_ls.importers.headings import is_generic, names_a_subject
from superclawd_ls.importers.lists import goes_on_with_a_story
from superclawd_ls.model.limits import TITLE_CHARS
from superclawd_ls.model.redaction import redact
from superclawd_ls.presentation.wording import HEADING_STEP, shorten

_WITH_SUBJECT_CHARS = 120  # a subject that is not needed must fit in this
_SUBJECT_CHARS = 50
_NEEDED_SUBJECT_CHARS = 100
_PHRASE_CHARS = 50
_SENTENCE_WORDS = 7  # a lead-in this long can be a title by itself
_EXAMINED_CHARS = 6000  # enough for all the steps of a procedure
_EXAMINED_PARTS = 20

_ESCAPE = re.compile(r"(`[^`]*`)|\\(?=[*_\[\]<>])")
_NAMED_ITEM = re.compile(r"((?:`[^`]*`|\([^()]{0,99}\)|[^`:：(]){1,48}?)(?:[:：] ?| [-–—→] )(?!//)")
_LACKS_A_SUBJECT = re.compile(
    r"(?i)(?:[\w /-]{1,40}: )?"  # a label may only name an aspect of it
    r"(?:(?:can|contains|creates|follows|handles|has|includes?|may|must|optionally|provides"
    r"|recommended|requires|returns|should|stores|supports|this is|uses)\b"
    r"|[a-z]{3,20}[^s\W]s (?:an?|the)\b)"
)
_URL = re.compile(r"\[https?://[^\]\s]{1,300}\] ")
_LEAD_BREAK = re.compile(r"\n\n|(?<=:)\n|(?<=:\*\*)\n")
_CALL_OUT = re.compile(r"<(?:Caution|Danger|Info|Note|Tip|Warning)>")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_OPEN_END = re.compile(r"(?i)\b(?:by(?: \w+ing)?|if|means|must|not|should|to|when|with)$")
_PARTIAL = re.compile(r"…|\band \d+ more\b")
_PARTIAL_END = re.compile(r"[,;] and \d+ more$")


class _TextPart(NamedTuple):
    """A paragraph, or the items, rows or lines of a list, table or code block."""

    kind: Literal["prose", "list", "table", "code"]
    lines: list[str]
    is_numbered: bool = False


def title(headings: Sequence[str], lead: str, rule: str, *, keeps_subject: bool = False) -> str:
    """Return the title of a lesson with these headings, this lead-in and these words of its own."""
    # Redacted first, as a secret that is cut or taken from its context is not recognised.
    parts = _parts(redact(rule[:_EXAMINED_CHARS], keep_lines=True).text)
    if len(parts) > 1 and parts[0].kind == "prose" and _is_preamble(" ".join(parts[0].lines)):
        del parts[0]
    if headings and not lead and _opens_with_an_example(parts) and _states_a_rule(headings[-1]):
        conditions = filter(cues.limits_what_follows, headings[:-1])
        return shorten(": ".join([*conditions, headings[-1]]), TITLE_CHARS)
    subject, is_needed = _subject(headings, lead)
    has_no_sentence = not parts or parts[0].kind != "prose"
    is_vague = " " not in subject and subject in headings[-1:]
    if not is_needed and (has_no_sentence or is_vague):
        both = HEADING_STEP.join(map(without_asides, headings))
        if subject in both and len(both) <= _SUBJECT_CHARS:
            subject = both
    is_needed |= has_no_sentence
    is_needed |= keeps_subject or cues.continues(rule) or goes_on_with_a_story(rule)
    is_needed |= subject in headings and _states_a_rule(subject) and not cues.is_rule(rule)
    is_needed |= bool(_LACKS_A_SUBJECT.match(cues.plain(rule)))
    room = TITLE_CHARS - (len(subject) + 2 if is_needed else 0)
    opening = _point(parts, room)
    point = with_advice(opening, _paragraphs(parts), room)
    if not (point and subject):
        return shorten(point or subject, TITLE_CHARS)
    whole = f"{subject}: {point}"
    fits = len(f"{subject}: {opening}") <= _WITH_SUBJECT_CHARS and len(whole) <= TITLE_CHARS
    is_helpful = fits and not _has_words(point, subject)
    return shorten(whole if is_needed or is_helpful else point, TITLE_CHARS)


def title_of_text(text: str) -> str:
    """Return the title of an imported lesson that was reworded. It may open with its headings."""
    first, _, rest = text.partition("\n")
    if first.endswith(":") and rest.strip():
        return title(first[:-1].split(HEADING_STEP), "", rest)
    return title((), "", text)


def _is_preamble(paragraph: str) -> bool:
    return cues.is_rating(paragraph) or cues.only_announces(paragraph)


def _has_words(text: str, words: str) -> bool:
    """Whether the text has the words, other than inside a longer name."""
    return bool(re.search(rf"(?i)(?<![a-z_]){re.escape(words)}(?!_)", text))


def _paragraphs(parts: Sequence[_TextPart]) -> list[str]:
    """Return the opening paragraph, which may be empty, then the others, items and call-outs."""
    texts = [] if parts and parts[0].kind == "prose" else [""]
    for part in parts:
        if part.kind == "prose":
            texts.append(" ".join(part.lines))
        elif part.kind == "list" or _CALL_OUT.fullmatch(part.lines[0]):
            texts += part.lines
    return list(map(_words, texts))


def _opens_with_an_example(parts: Sequence[_TextPart]) -> bool:
    """Whether code, other than commands, comes first, or after nothing but labels for it."""
    first = next((part for part in parts if not cues.is_bold(" ".join(part.lines))), None)
    return bool(first and first.kind == "code" and language_of(first.lines) not in cues.SHELLS)


def _states_a_rule(heading: str) -> bool:
    return cues.is_rule(heading) and cues.count_words(heading) > 3


def _subject(headings: Sequence[str], lead: str) -> tuple[str, bool]:
    """Return what a lesson is about, and whether its point would mislead without that."""
    prose = "\n".join(line for line in lead.split("\n") if not line.startswith("|"))
    last = _LEAD_BREAK.split(prose.strip())[-1]
    label = _words(cues.last_sentence(last)).rstrip(":：.")
    # "Never:" above "Push to main" must not become the title "Push to main".
    outer = (_words(cues.last_sentence(each)).rstrip(":：.") for each in _LEAD_BREAK.split(prose))
    for name in (label, *filter(cues.is_negative, outer), *reversed(headings)):
        if cues.limits_what_follows(name):
            limit = name if len(name) <= _SUBJECT_CHARS else without_asides(name)
            return shorten(limit, _NEEDED_SUBJECT_CHARS), True
    if _OPEN_END.search(label) and len(label) <= _NEEDED_SUBJECT_CHARS:  # each item completes it
        return label, True
    if cues.count_words(label) > 4 or cues.points_ahead(label) or is_generic(label):
        label = ""
    specific = (name for name in (label, *reversed(headings)) if not is_generic(name))
    name = next(specific, None) or next(filter(names_a_subject, reversed(headings)), "")
    return shorten(without_asides(name), _NEEDED_SUBJECT_CHARS), False


def _point(parts: Sequence[_TextPart], room: int) -> str:
    """Return the first sentence, or a summary of the first block, in at most `room` characters."""
    if not parts:
        return ""
    first, rest = parts[0], parts[1:]
    if first.kind == "list":
        return _of_list(first, room)
    if first.kind != "prose":
        return (_of_table if first.kind == "table" else summarise_code)(first.lines, room)
    source = " ".join(first.lines)
    if rest and cues.is_pointer(source):
        return _point(rest, room)
    sentence, *later = cues.sentences(_without_generic_label(_words(source))) or [""]
    before = ""
    if later and _needs_the_next(sentence, later[0], room):
        before, sentence = f"{without_asides(sentence)} ", later.pop(0)
    leads_in = sentence.endswith((":", "：")) or _is_a_name(source) or _is_caption(sentence, rest)
    is_open = bool(rest) and not later and leads_in
    sentence, room = sentence.rstrip(":：.。 "), room - len(before)
    return before + (_completed(sentence, rest, room) if is_open else fitted(sentence, room))


def _completed(lead: str, rest: Sequence[_TextPart], room: int) -> str:
    """Return a lead-in with what it introduces, unless it says more without that."""
    if is_generic(lead):
        return _point(rest, room)
    is_long = cues.count_words(lead) >= _SENTENCE_WORDS
    opening = fitted(lead, room) if is_long else lead
    left = room - len(opening) - 2
    completion = _point(rest, left) if left >= LEAST_CHARS else ""
    is_cut = completion.endswith(("…", "…`")) or (is_long and _PARTIAL_END.search(completion))
    is_poor = is_cut or (rest[0].kind == "code" and completion[:1] != "`")
    needs_it = cues.points_ahead(lead) or _OPEN_END.search(lead) or _is_only_a_condition(lead)
    is_enough = is_poor and (is_long or cues.is_statement(lead)) and not needs_it
    return f"{opening}: {completion}" if completion and not is_enough else opening


def _is_a_name(line: str) -> bool:
    """Whether a line is a label that still lacks its value."""
    return cues.is_label(line) and not LABELLED.match(_words(line))


def _is_caption(sentence: str, rest: Sequence[_TextPart]) -> bool:
    """Whether a few words only name the commands below them."""
    has_commands = rest and rest[0].kind == "code" and language_of(rest[0].lines) in cues.SHELLS
    return bool(has_commands) and cues.count_words(sentence) < _SENTENCE_WORDS


def _is_only_a_condition(sentence: str) -> bool:
    return cues.main_clause_start(sentence) == len(sentence)


def _needs_the_next(sentence: str, following: str, room: int) -> bool:
    """Whether a sentence only prepares for the one after it, and both fit."""
    if cues.is_rule(sentence) or cues.is_pointer(following) or cues.count_words(following) < 3:
        return False
    prepares = cues.count_words(sentence) <= MOTTO_WORDS or cues.is_rule(following)
    return prepares and len(without_asides(sentence) + first_clause(following)) < room


def _of_list(part: _TextPart, room: int) -> str:
    """Return all the items, in as many words as fit, or else the first few."""
    items = part.lines
    points = [_point(_parts(item), room) for item in items]
    briefs = list(map(_in_brief, items, points))
    if whole := _joined(points, room) or _joined(briefs, room):
        return whole
    if all(cues.continues(item) or goes_on_with_a_story(item) for item in items[1:]):
        return points[0]
    if names := _names(items):
        return listed(names, room)
    phrases = [_as_phrase(item, brief, room) for item, brief in zip(items, briefs, strict=True)]
    phrases = [each for each in phrases if not is_generic(each)]
    if whole := _joined(phrases, room):
        return whole
    if part.is_numbered and len(phrases) > 2 and phrases[0].isascii():
        for count in reversed(range(1, min(len(phrases) - 1, _EXAMINED_PARTS))):
            if len(steps := " → ".join([*phrases[:count], "…", phrases[-1]])) <= room:
                return steps
    return listed([_PARTIAL_END.sub("", each) for each in briefs if each], room, "; ")


def _joined(points: Sequence[str], room: int) -> str:
    """Return the points as one line, or nothing if they do not fit or one is incomplete."""
    whole = "; ".join(filter(None, points))
    return whole if len(whole) <= room and not _PARTIAL.search(whole) else ""


def _names(items: Sequence[str]) -> list[str]:
    """Return the items' labels, if each has one of its own."""
    openings = (_words(item.partition("\n")[0]) for item in items)
    found = (_NAMED_ITEM.match(f"{each}: " if len(each) <= 40 else each) for each in openings)
    names = [without_asides(name[1]) for name in found if name]
    are_telling = len(set(names)) == len(items) > 2 * sum(map(is_generic, names))
    return names if are_telling and not any(map(goes_on_with_a_story, items)) else []


def _in_brief(item: str, point: str) -> str:
    """Return the first clause of an item's point. One that sums up a list is left as it is."""
    parts = _parts(item)
    is_summary = len(parts) > 1 and cues.introduces(" ".join(parts[0].lines))
    return point if is_summary else first_clause(point)


def _as_phrase(item: str, brief: str, room: int) -> str:
    """Return an item in as few words as still say it, without sub-points unless they are brief."""
    opening = _parts(item)[:1]
    if len(brief) > _PHRASE_CHARS and opening[0].kind == "prose":
        brief = first_clause(_point(opening, room))
    return first_phrase(brief)


def _of_table(rows: Sequence[str], room: int) -> str:
    """Return a row's name and its wordiest cell, or for a whole table the names of its rows."""
    table = [[_words(cell) for cell in _CELL_BORDER.split(row)] for row in rows]
    table = [cells for row in table if (cells := [c for c in row if c.strip("-:. 0123456789")])]
    if len(table) > 1 and all(len(cells) == 2 for cells in table):
        header, *pairs = (" → ".join(cells) for cells in table)
        if len(header + "; ".join(pairs[:2])) <= room - SPARE_CHARS:
            return f"{header}: {listed(pairs, room - len(header) - 2, '; ')}"
    if len(table) > 2 and table[0][0].lower() == "step":
        return f"the {len(table) - 1} steps"
    if len(table) != 1:
        names = listed([cells[0] for cells in table[1:]], room)
        columns = table[0][1:] if table else []
        compared = f"{', '.join(columns)} for {names}"
        return compared if len(columns) > 2 and len(compared) <= room else names
    name, *others = table[0]
    if len(whole := " — ".join(table[0])) <= room - SPARE_CHARS or not others:
        return fitted(whole, room)
    wordiest = max(others, key=lambda cell: len(CODE_SPAN.sub("", cell)))
    return fitted(f"{name} — {cues.sentences(wordiest)[0]}", room)


def _parts(text: str) -> list[_TextPart]:
    """Split a lesson's own words. A list of one item is read as that item."""
    parts: list[_TextPart] = []
    fence, is_new = "", True
    for line in textwrap.dedent(text).split("\n"):
        last, opening = parts[-1] if parts else None, cues.FENCE.match(line)
        if last and fence:
            fence = "" if line.strip().startswith(fence) else fence
            last.lines.extend([line] if fence else [])
        elif last and last.kind == "list" and (line[:1].isspace() or not line):
            last.lines[-1] += f"\n{line}"
        elif opening or cues.is_tag(line):
            snippet = cues.SNIPPET.fullmatch(line.strip())
            fence = opening[1] if opening else f"</{snippet[1]}>" if snippet else ""
            parts += [_TextPart("code", [f"<{snippet[1]}>" if snippet else line])] if fence else []
        elif line.strip():
            marker = cues.LIST_MARKER.match(line)
            kind: Literal["prose", "list", "table"]
            kind = "list" if marker else "table" if line.lstrip().startswith("|") else "prose"
            if not last or last.kind != kind or (is_new and kind == "prose"):
                parts.append(_TextPart(kind, [], line.lstrip()[0].isdigit()))
            parts[-1].lines.append(line)
        is_new = not line.strip() or _is_a_name(line)
    for part in parts:
        if part.kind == "list":
            part.lines[:] = map(cues.without_marker, part.lines)
    if parts and parts[0].kind == "list" and len(parts[0].lines) == 1:
        parts[:1] = _parts(_first_level(parts[0].lines[0]))
    return parts[:_EXAMINED_PARTS]


def _first_level(item: str) -> str:
    """Return an item without the markers of lists that open on its first line."""
    while cues.LIST_MARKER.match(item) and (inner := cues.without_marker(item)) != item:
        item = inner
    return item


def _words(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or "", _URL.sub("", cues.plain(text)))


def _without_generic_label(words: str) -> str:
    label = LABELLED.match(words)
    is_idle = label and is_generic(label[1]) and cues.is_statement(words[label.end() :])
    return words[label.end() :] if label and is_idle else words
