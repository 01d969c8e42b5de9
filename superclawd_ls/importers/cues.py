"""Heuristics that classify a piece of Markdown by its wording. The word lists are English."""

import re
from collections.abc import Sequence

from superclawd_ls.model.memory import Kind
from superclawd_ls.presentation.wording import shorten

_TITLE_CHARS = 80
_TITLE_HEADING_CHARS = 32
_LABEL_CHARS = 80
_EXAMINED_CHARS = 2000  # only this much of a long text is examined

LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)")
_LINE_MARKUP = re.compile(r"^(?:\s*(?:>|#{1,6}\s|[-*+]\s|\d{1,9}[.)]\s|\[[ xX]\]\s))*\s*", re.M)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*|</?(?:a|b|br|em|i|strong)\b[^<>]*>")
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.M | re.S)
_WORD = re.compile(r"`[^`]*`|[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\s\u3040-\u9fff\uac00-\ud7af]+")
_ASIDE = re.compile(r" \([^()]*\)| [-–—→+|]+(?= )")
_SENTENCE_END = re.compile(r"(?<=[\w`)*]{2}[.!?])(?<!\.[ge]\.)\s+(?![a-z])|(?<=[。！？])")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*\n]+\1")
_TAG = re.compile(r"<[A-Za-z][^<>]*>")
_IMPERATIVE = re.compile(
    r"(?i)\W*(?:add|always|ask|avoid|be|call|check|commit|do|document|don['’]t|ensure|favou?r"
    r"|fix|follow|handle|include|keep|make|name|never|no|only|pin|prefer|put|return|run|set|test"
    r"|treat|update|use|validate|verify|write)\s"
)
_OBLIGATION = re.compile(
    r"(?i)\b(?:must|should|never|always|do not|don['’]t)\b|必须|禁止|切勿|始终|必ず"
)
_PREFERENCE = re.compile(r"(?i)(?:use|prefer|avoid|keep|no)\s")
_NEGATIVE = re.compile(r"(?i)\b(?:not?|never|avoid|forbidden|prohibited|bad|wrong)\b|n['’]t")
_VERB = re.compile(r"(?i)\b(?:is|are|has|have|uses|needs?|goes|lives?|runs|can|will)\b")
_POINTS_AHEAD = re.compile(r"(?i)\b(?:following|follows|below|these)\b|以下|如下")
_POINTS_BACK = re.compile(
    r"(?i)\W*(?:(?:this|that|these|those)\b(?! (?:file|document|project|repo|guide))"
    r"|(?:it|its|they|also|but|however|otherwise|instead|then|or|and|so|because|for example"
    r"|e\.g|if (?:so|not|needed))\b"
    r"|(?:why|reason|rationale|how to apply|note|exceptions?|usage|output)\W{0,2}:"
    r"|(?:(?:good|bad|correct|incorrect|wrong|right|do|don['’]t|before|after)\W*$)"
    r"|(?:\w+[ _-])?examples?\b|示例|例如|例[:：])"
)
_BOILERPLATE_HEADING = re.compile(
    r"(?i)(?:\W|\d|\b(?:agents?|ai|assistant|claude|code|coding|copilot|cursor|cursorrules"
    r"|development|for|gemini|general|github|guide|guidelines|instructions|local|md|notes|project"
    r"|repository|rules|version)\b)*"
)
_FILE_HEADING = re.compile(r"(?i)(?:agents|claude|gemini|memory)(?:\.\w+)?\.md")
_NUMBERING = re.compile(r"^\d{1,2}(?:(?:\.\d{1,2})+\.?|[.)])\s+")
_KIND_BY_HEADING: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("gotcha", re.compile(r"(?i)gotcha|pitfall|caveat|known issue|troubleshoot|mistake|落とし穴")),
    ("decision", re.compile(r"(?i)decision|rationale|\bADR\b|决策")),
    ("command", re.compile(r"(?i)\bcommands?\b|命令|コマンド")),
    ("convention", re.compile(r"(?i)convention|style|standard|practice|naming|规范|規約|ルール")),
)
_SHELL_FENCE = re.compile(r"``` ?(?:bash|sh|shell|zsh|console|powershell|pwsh|cmd)\b")


def plain(text: str) -> str:
    """Return the start of `text` on one line, without code blocks, markup or link targets."""
    text = _LINK.sub(r"\1", _LINE_MARKUP.sub("", without_code_blocks(text[:_EXAMINED_CHARS])))
    return " ".join(_EMPHASIS.sub(lambda found: found[1] or "", text).split())


def without_code_blocks(text: str) -> str:
    return _FENCED.sub("", text)


def count_words(text: str) -> int:
    return len(_WORD.findall(_ASIDE.sub(" ", plain(text))))


def last_sentence(text: str) -> str:
    sentences = _SENTENCE_END.split(text[-_EXAMINED_CHARS:])
    return next((sentence for sentence in reversed(sentences) if sentence.strip()), "")


def is_rule(text: str) -> bool:
    words = plain(text)
    return bool(_IMPERATIVE.match(words) or _OBLIGATION.search(words))


def is_standing_rule(text: str) -> bool:
    """Whether the text is a rule that always holds, rather than a step to take."""
    words = plain(text)
    return bool(_PREFERENCE.match(words) or _OBLIGATION.search(words))


def is_negative(text: str) -> bool:
    return bool(_NEGATIVE.search(text))


def is_statement(text: str) -> bool:
    """Whether the text is a rule or a sentence, rather than a name or a phrase."""
    words = plain(text)
    return is_rule(text) or words.endswith((".", "!", "。")) or bool(_VERB.search(words))


def is_tag(text: str) -> bool:
    return bool(_TAG.fullmatch(text.strip()))


def is_label(text: str) -> bool:
    """Whether a line acts as a heading without being marked as one."""
    if len(text) > _LABEL_CHARS or "\n" in text:
        return False
    return is_tag(text) or (count_words(text) <= 5 and not is_statement(text)) or _is_bold(text)


def introduces(text: str) -> bool:
    """Whether the block after a paragraph is needed to complete it."""
    return (
        text.rstrip("*_ ").endswith((":", "："))
        or is_label(text)
        or bool(_POINTS_AHEAD.search(last_sentence(text)))
    )


def continues(text: str) -> bool:
    """Whether a paragraph refers back to the one before it."""
    return bool(_POINTS_BACK.match(text.partition("\n")[0]))


def names_a_subject(heading: str) -> bool:
    return not _BOILERPLATE_HEADING.fullmatch(heading)


def heading_trail(headings: Sequence[str]) -> tuple[str, ...]:
    """Return the nearest heading, preceded by the outer ones that name a subject."""
    names = [_NUMBERING.sub("", plain(heading)).rstrip(":：") for heading in headings]
    outer = (name for name in names[:-1] if names_a_subject(name))
    nearest = (name for name in names[-1:] if name and not _FILE_HEADING.fullmatch(name))
    return (*outer, *nearest)


def title(headings: Sequence[str], gist: str) -> str:
    """Return the first sentence of `gist`, prefixed with the nearest heading if that fits."""
    sentence = _SENTENCE_END.split(plain(gist), maxsplit=1)[0].rstrip(":：.。 ")
    heading = headings[-1] if headings else ""
    if not sentence:
        return shorten(": ".join(headings[-2:]), _TITLE_CHARS)
    fits = len(heading) <= _TITLE_HEADING_CHARS or len(heading + sentence) < _TITLE_CHARS
    if fits and names_a_subject(heading) and heading.lower() not in sentence.lower():
        sentence = f"{heading}: {sentence}"
    return shorten(sentence, _TITLE_CHARS)


def guess_kind(headings: Sequence[str], text: str) -> Kind:
    for heading in reversed(headings[-2:]):
        for kind, pattern in _KIND_BY_HEADING:
            if pattern.search(heading):
                return kind
    if _SHELL_FENCE.search(text):
        return "command"
    return "convention" if is_rule(text) else "fact"


def _is_bold(text: str) -> bool:
    return bool(_BOLD_LINE.fullmatch(text)) and not is_statement(text)
