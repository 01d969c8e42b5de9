"""Makes a lesson's title: its point, in its own words, after its subject if there is room."""

import re
import textwrap
from collections.abc import Sequence
from typing import Literal, NamedTuple

from superclawd_ls.importers import cues
from superclawd_ls.importers.headings import is_generic, names_a_subject
from superclawd_ls.importers.lists import goes_on_with_a_story
from superclawd_ls.model.limits import TITLE_CHARS
from superclawd_ls.model.redaction import redact
from superclawd_ls.presentation.wording import HEADING_STEP, shorten

_USUAL_CHARS = 120
_SPARE_CHARS = 40  # more, where a sentence would otherwise be cut before its point
_WITH_SUBJECT_CHARS = 110  # a subject that is not needed must fit in this
_SUBJECT_CHARS = 50
_LEAST_CHARS = 28  # a sentence is not cut to less than this
_SENTENCE_WORDS = 7  # a lead-in this long can be a title by itself
_EXAMINED_CHARS = 2000

_ASIDE = re.compile(
    r"(`[^`]*`)| ?(?<=\s)\((?:[^()`]|`[^`]*`){1,200}\)|（[^（）]*）| — [^—.]{1,200} —(?= )"
)
_ESCAPE = re.compile(r"(`[^`]*`)|\\(?=[*_\[\]<>])")
# Where a sentence can end early, as what follows gives a reason, an example or a second point.
_CLAUSE = re.compile(
    r"[;:] |(?<=`)\. |[；，]| [-–—]+ |—"
    r"|, (?=(?:and|as|e\.g|especially|for example|ideally|like|or|so|then"
    r"|typically|which|with|[a-z]+ing)\b)"
    r"|,? (?=(?:because|due to|since|so that|such as|in order to|including"
    r"|(?<!practice )(?<!sure )(?<!best )(?<!how )to (?:avoid|ensure|keep|make|prevent|reduce))\b)"
)
_SERIES_GOES_ON = re.compile(r", (?:and |or |[^,]{1,30}, )")
_NEEDS_AN_OBJECT = re.compile(r"\b(?:are|has|includes?|is|offers|provides|supports|to|uses?|with)$")
_EXCEPTION = re.compile(r"(?i)\b(?:unless|except|but|only (?:if|when))\b")
_NAMED_ITEM = re.compile(r"((?:`[^`]*`|\([^()]{0,99}\)|[^`:：(]){1,48}?)(?:[:：] ?| [-–—→] )(?!//)")
_LACKS_A_SUBJECT = re.compile(
    r"(?i)(?:can|contains|creates|follows|handles|has|includes?|may|must|optionally|provides"
    r"|recommended|returns|should|stores|supports|uses)\b"
    r"|[a-z]{3,20}[^s\W]s (?:an?|the)\b"
)
_URL = re.compile(r"\[https?://[^\]\s]{1,300}\] ")
_LEAD_BREAK = re.compile(r"\n\n|(?<=:)\n|(?<=:\*\*)\n")
_LABELLED = re.compile(r"([^:：`]{1,24})[:：] (?=.)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_CODE_SPAN = re.compile(r"`[^`]*`")
_COMMENT = re.compile(r"(?:#|//) +(\w.*)")
_TREE_BRANCH = re.compile(r"[├└]─")
_TREE_ENTRY = re.compile(r"[\s│├└─|]*([\w.<{\[]\S*)")
_IMPORT = re.compile(r"(?:from|import|using|use) ")
_CALL = re.compile(r"(?<![\w.])(?!(?:if|for|while|function|print)\b)([A-Za-z_][\w.]{2,40})\(")


class _TextPart(NamedTuple):
    """A paragraph, or the items, rows or lines of a list, table or code block."""

    kind: Literal["prose", "list", "table", "code"]
    lines: list[str]


def title(headings: Sequence[str], lead: str, rule: str, *, keeps_subject: bool = False) -> str:
    """Return the title of a lesson with these headings, this lead-in and these words of its own."""
    # Redacted first, as a secret that is cut or taken from its context is not recognised.
    parts = _parts(redact(rule[:_EXAMINED_CHARS], keep_lines=True).text)
    if len(parts) > 1 and parts[0].kind == "prose" and cues.is_rating(" ".join(parts[0].lines)):
        del parts[0]
    if headings and not lead and _is_only_an_example(parts) and _states_a_rule(headings[-1]):
        conditions = filter(cues.limits_what_follows, headings[:-1])
        return shorten(": ".join([*conditions, headings[-1]]), TITLE_CHARS)
    subject, is_needed = _subject(headings, lead)
    if not is_needed and (not parts or parts[0].kind != "prose"):  # no sentence says what it is
        both = ", ".join(map(_without_asides, headings))
        if subject in both and len(both) <= _SUBJECT_CHARS:
            subject = both
        is_needed = True
    is_needed |= keeps_subject or cues.continues(rule) or goes_on_with_a_story(rule)
    is_needed |= subject in headings and _states_a_rule(subject) and not cues.is_rule(rule)
    is_needed |= bool(_LACKS_A_SUBJECT.match(cues.plain(rule)))
    point = _point(parts, _USUAL_CHARS - (min(len(subject), _SUBJECT_CHARS) if is_needed else 0))
    if not (point and subject):
        return shorten(point or subject, TITLE_CHARS)
    fits = len(subject + point) + 2 <= _WITH_SUBJECT_CHARS and subject.lower() not in point.lower()
    return shorten(f"{subject}: {point}" if is_needed or fits else point, TITLE_CHARS)


def title_of_text(text: str) -> str:
    """Return the title of an imported lesson that was reworded. It may open with its headings."""
    first, _, rest = text.partition("\n")
    if first.endswith(":") and rest.strip():
        return title(first[:-1].split(HEADING_STEP), "", rest)
    return title((), "", text)


def _is_only_an_example(parts: Sequence[_TextPart]) -> bool:
    """Whether there is nothing but code, other than commands, and labels for it."""
    code = [part for part in parts if part.kind == "code"]
    prose = (" ".join(part.lines) for part in parts if part.kind != "code")
    has_commands = any(_language(part.lines) in cues.SHELLS for part in code)
    return bool(code) and not has_commands and all(map(cues.is_bold, prose))


def _states_a_rule(heading: str) -> bool:
    return cues.is_rule(heading) and cues.count_words(heading) > 3


def _language(code: Sequence[str]) -> str:
    return next(iter(code[0].strip("`~ \t").split()), "")


def _subject(headings: Sequence[str], lead: str) -> tuple[str, bool]:
    """Return what a lesson is about, and whether its point would mislead without that."""
    prose = "\n".join(line for line in lead.split("\n") if not line.startswith("|"))
    last = _LEAD_BREAK.split(prose.strip())[-1]
    label = _words(cues.last_sentence(last)).rstrip(":：.")
    # "Never:" above "Push to main" must not become the title "Push to main".
    outer = (_words(cues.last_sentence(each)).rstrip(":：.") for each in _LEAD_BREAK.split(prose))
    for name in (label, *filter(cues.is_negative, outer), *reversed(headings)):
        is_brief = len(name) <= _SUBJECT_CHARS
        if cues.limits_what_follows(name) and (is_brief or cues.is_negative(name)):
            return shorten(name, 2 * _SUBJECT_CHARS), True
    if cues.count_words(label) > 4 or cues.points_ahead(label) or is_generic(label):
        label = ""
    specific = (name for name in (label, *reversed(headings)) if not is_generic(name))
    name = next(specific, None) or next(filter(names_a_subject, reversed(headings)), "")
    return shorten(_without_asides(name), _SUBJECT_CHARS), False


def _point(parts: Sequence[_TextPart], room: int) -> str:
    """Return the first sentence, or a summary of the first block, in about `room` characters."""
    if not parts:
        return ""
    first, rest = parts[0], parts[1:]
    if first.kind != "prose":
        summarise = {"list": _of_list, "table": _of_table, "code": _of_code}[first.kind]
        return summarise(first.lines, room)
    source = " ".join(first.lines)
    if rest and cues.is_pointer(source):
        return _point(rest, room)
    sentence, *later = cues.sentences(_without_generic_label(_words(source))) or [""]
    if later and _needs_the_next(sentence, later[0], room):
        sentence = f"{sentence} {later.pop(0)}"
    is_open = not later and (sentence.endswith((":", "：")) or cues.is_label(source))
    sentence = sentence.rstrip(":：.。 ")
    if not (is_open and rest):
        return _fitted(sentence, room)
    if is_generic(sentence):
        return _point(rest, room)
    is_long = cues.count_words(sentence) >= _SENTENCE_WORDS
    opening = _fitted(sentence, room) if is_long else sentence
    left = room - len(opening) - 2
    completion = _point(rest, left) if left >= _LEAST_CHARS else ""
    is_poor = completion.endswith("…") or (rest[0].kind == "code" and completion[:1] != "`")
    is_enough = is_poor and (is_long or cues.is_statement(sentence)) and "follow" not in sentence
    is_enough |= completion.startswith("example in ")
    return f"{opening}: {completion}" if completion and not is_enough else opening


def _needs_the_next(sentence: str, following: str, room: int) -> bool:
    """Whether a sentence only prepares for the one after it."""
    if cues.is_rule(sentence):
        return False
    is_brief = cues.count_words(sentence) <= 2
    return is_brief or (cues.is_rule(following) and len(sentence + following) < room)


def _of_list(items: Sequence[str], room: int) -> str:
    """Return the items if they fit, or else their names, or else the first one's point."""
    points = [_point(_parts(item), room) for item in items]
    if len(whole := "; ".join(filter(None, points))) <= room:
        return whole
    openings = (_words(item.partition("\n")[0]) for item in items)
    names = [_NAMED_ITEM.match(f"{each}: " if len(each) <= 40 else each) for each in openings]
    are_specific = all(name and not is_generic(name[1]) for name in names)
    if are_specific and not any(map(goes_on_with_a_story, items)):
        return _listed([name[1] for name in names if name], room)
    return _listed(points, room, "; ")


def _of_table(rows: Sequence[str], room: int) -> str:
    """Return a row's name and its wordiest cell, or for a whole table the names of its rows."""
    table = [[_words(cell) for cell in _CELL_BORDER.split(row)] for row in rows]
    table = [cells for row in table if (cells := [c for c in row if c.strip("-:. 0123456789")])]
    if len(table) > 1 and all(len(cells) == 2 for cells in table):
        header, *pairs = (" → ".join(cells) for cells in table)
        if len(header + "; ".join(pairs[:2])) + len(" (+10 more): ") <= room:
            return f"{header}: {_listed(pairs, room - len(header) - 2, '; ')}"
    if len(table) > 2 and table[0][0].lower() == "step":
        return f"the {len(table) - 1} steps"
    if len(table) != 1:
        return _listed([cells[0] for cells in table[1:]], room)
    name, *others = table[0]
    if len(whole := " — ".join(table[0])) <= room or not others:
        return _fitted(whole, room)
    wordiest = max(others, key=lambda cell: len(_CODE_SPAN.sub("", cell)))
    return _fitted(f"{name} — {cues.sentences(wordiest)[0]}", room)


def _of_code(lines: Sequence[str], room: int) -> str:
    """Return the commands, the folders of a tree, or what else the code says about itself."""
    language = _language(lines)
    code = [line.strip() for line in lines[1:] if line.strip()]
    if not code:
        return ""
    if language[1:2].isupper() and language.startswith("<"):
        return f"how to write `{language}`"
    if any(map(_TREE_BRANCH.search, code)) or code[0].endswith("/"):
        return _listed(_top_entries(lines[1:]), room)
    commands = [line.partition(" #")[0].removeprefix("$ ").strip("\\ ") for line in code]
    commands = [each for each in commands if each and each[0] not in "#-"]
    if commands and (language in cues.SHELLS or len(code) == 1):
        return _listed([f"`{shorten(each, room - 2)}`" for each in commands], room)
    if comments := [found[1] for found in map(_COMMENT.fullmatch, code) if found]:
        return _listed([_fitted(each.rstrip(".:"), room) for each in comments], room, "; ")
    if calls := _CALL.findall("\n".join(line for line in code if not _IMPORT.match(line))):
        return f"example with {_listed([f'`{name}`' for name in dict.fromkeys(calls)][:3], room)}"
    return f"example in {language}" if language.isalpha() else _fitted(code[0], room)


def _top_entries(tree: Sequence[str]) -> list[str]:
    """Return the entries on the outermost level of a drawn tree that has several."""
    levels: dict[int, list[str]] = {}
    for found in filter(None, map(_TREE_ENTRY.match, tree)):
        levels.setdefault(found.start(1), []).append(found[1])
    several = (levels[indent] for indent in sorted(levels) if len(levels[indent]) > 1)
    return next(several, [name for names in levels.values() for name in names])


def _listed(names: Sequence[str], room: int, separator: str = ", ") -> str:
    """Join as many names as fit in `room`, and count the rest."""
    shown = ""
    for count in range(1, len(names) + 1):
        more = f" (+{len(names) - count} more)" if count < len(names) else ""
        if len(text := separator.join(names[:count]) + more) <= room:
            shown = text
        elif len(text) > 2 * room:
            break
    return shown or _fitted(next(iter(names), ""), room)


def _fitted(sentence: str, room: int) -> str:
    """Shorten a sentence by its asides, and then by its last clauses, but never by an exception."""
    if len(sentence) > room:
        sentence = _without_asides(sentence)
    if len(sentence) <= room:
        return sentence
    label = _LABELLED.match(sentence)
    start = label.end() if label else 0
    if cues.opens_with_condition(sentence[start:]):  # the point comes after it
        start = sentence.find(", ", start) + 1 or room
    ends = [found.start() for found in _CLAUSE.finditer(sentence, start + _LEAST_CHARS)]
    harmless = [end for end in ends if _can_end_at(sentence, start, end)]
    end = max((end for end in harmless if end <= room), default=min([*harmless, len(sentence)]))
    return sentence[:end].rstrip(",") if end <= room + _SPARE_CHARS else shorten(sentence, room)


def _can_end_at(sentence: str, start: int, end: int) -> bool:
    """Whether a cut is outside code and any enumeration, and leaves no exception behind."""
    is_in_a_series = _SERIES_GOES_ON.match(sentence, end) and ", " in sentence[start:end]
    is_in_code = sentence.count("`", 0, end) % 2
    kept = sentence[:end]
    is_unfinished = _NEEDS_AN_OBJECT.search(kept[-12:]) or _CODE_SPAN.fullmatch(kept)
    return not (is_in_a_series or is_in_code or is_unfinished or _EXCEPTION.search(sentence, end))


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
                parts.append(_TextPart(kind, []))
            parts[-1].lines.append(line)
        is_new = not line.strip() or cues.is_label(line)
    for part in parts:
        if part.kind == "list":
            part.lines[:] = map(cues.without_marker, part.lines)
    if parts and parts[0].kind == "list" and len(parts[0].lines) == 1:
        return [*_parts(_first_level(parts[0].lines[0])), *parts[1:]]
    return parts


def _first_level(item: str) -> str:
    """Return an item without the markers of lists that open on its first line."""
    while cues.LIST_MARKER.match(item) and (inner := cues.without_marker(item)) != item:
        item = inner
    return item


def _words(text: str) -> str:
    return _ESCAPE.sub(lambda found: found[1] or "", _URL.sub("", cues.plain(text)))


def _without_asides(text: str) -> str:
    return " ".join(_ASIDE.sub(lambda found: found[1] or "", text).split()).replace(" ,", ",")


def _without_generic_label(words: str) -> str:
    label = _LABELLED.match(words)
    return words[label.end() :] if label and is_generic(label[1]) else words
