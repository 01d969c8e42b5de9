"""Splitting a rule's Markdown into sentences, each with the headings that it stands under."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Each piece of quoted code becomes one private-use character, so that its words are not read.
QUOTE = "[\ue000-\uf8ff]"
_FIRST_QUOTE = 0xE000

_TEXT_CHARS = 6000  # fewer than there are such characters
_SENTENCE_CHARS = 400
_NEIGHBOURS = 4
_BELOW_HEADINGS = 7  # Markdown has six levels, which get negative depths
_FENCE = re.compile(r"^[ \t]*+(?:```|~~~).*?(?:^[ \t]*+(?:```|~~~)|\Z)", re.M | re.S)
# People often leave the backticks off a package manager, a git option, a call or a folder.
_CODE = re.compile(
    r"\[`([^`\n]{1,200})`\]\([^()\s]{1,300}\)|`([^`\n]{1,200})`|(?<![\w./@-])("
    r"(?:npm|npx|yarn|pnpm|bun|pip|pipenv|poetry|conda|uv)(?: (?:add|install))?"
    r"|git [a-z-]{2,20}(?: --?[a-zA-Z][a-z-]{0,20})++|[\w.]{2,60}+\(\)|console\.log"
    r"|(?:[\w.-]{1,40}+/){1,6}+)(?![\w/-]|\.\w)"
)
_ITEM = re.compile(r"(?P<indent>[ \t]*+)(?P<marker>(?:[-*+]|\d{1,3}[.)]|#{1,6}) ++)?(?P<words>.*)")
_DECORATION = re.compile(r"\*++|__|\[[ x]\]|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]")
# "Do not edit it" stays with the sentence that says what "it" is.
_SENTENCE_END = re.compile(
    r"(?i)(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?]) (?!(?:do not|don't|never) edit (?:it|them)\b)"
)
_LABEL = re.compile(
    r"(?i)(?!(?:never|do not|don't|avoid|no|use|forbidden|banned)\b)([\w /&-]{2,40}): "
)
_NEGATION = re.compile(r"(?i)(?:you (?:must|should) )?(never|do not|don't|avoid)(?: do(?: this)?)?")


class RuleSentence(NamedTuple):
    words: str  # with a character of `QUOTE` for each piece of code
    headings: tuple[str, ...]  # also lead-ins, outer list items and labels; the nearest last
    before: list[str]  # the sentences around it
    after: list[str]
    quotes: list[str]

    @property
    def written(self) -> str:
        return re.sub(QUOTE, lambda it: f"`{self.quotes_in(it[0])[0]}`", self.words)

    def quotes_in(self, words: str) -> list[str]:
        return [self.quotes[ord(each) - _FIRST_QUOTE] for each in re.findall(QUOTE, words)]


class _Paragraph(NamedTuple):
    depth: int  # a list item is deeper than its lead-in, and that than a heading
    words: str


def sentences_of(text: str) -> Iterator[RuleSentence]:
    quotes: list[str] = []

    def set_aside(code: re.Match[str]) -> str:
        quotes.append((code[1] or code[2] or code[3]).strip())
        return chr(_FIRST_QUOTE + len(quotes) - 1)

    prose = _FENCE.sub("\n", re.sub(QUOTE, "", text[:_TEXT_CHARS])).replace("\u2019", "'")
    paragraphs = _paragraphs(_CODE.sub(set_aside, prose))
    above: list[_Paragraph] = []
    for at, paragraph in enumerate(paragraphs):
        above = [each for each in above if each.depth < paragraph.depth]
        headings = [part for each in above for part in each.words.rstrip(":").split(" > ")]
        words = paragraph.words
        if label := _LABEL.match(words):
            headings, words = [*headings, label[1]], words[label.end() :]
        if headings and (negation := _NEGATION.fullmatch(headings[-1])):
            words = f"{negation[1].capitalize()} {words[:1].lower()}{words[1:]}"
        following = paragraphs[at + 1 : at + 1 + _NEIGHBOURS]
        later = [each.words for each in following if _may_qualify(each, paragraph)]
        sentences = _SENTENCE_END.split(words)
        for index, sentence in enumerate(sentences):
            if len(sentence) <= _SENTENCE_CHARS:
                before = sentences[max(0, index - _NEIGHBOURS) : index]
                after = [*sentences[index + 1 : index + 1 + _NEIGHBOURS], *later]
                yield RuleSentence(sentence, tuple(headings), before, after, quotes)
        if paragraph.depth or paragraph.words.endswith(":"):
            above.append(paragraph)


def _may_qualify(later: _Paragraph, paragraph: _Paragraph) -> bool:
    """Return False for the next item of a list, which is a rule of its own."""
    is_sibling = 0 < later.depth <= paragraph.depth
    return not is_sibling or later.words.lower().startswith(("except", "unless"))


def _paragraphs(prose: str) -> list[_Paragraph]:
    """Return the headings, paragraphs and list items, each on one line and without emphasis."""
    found: list[_Paragraph] = []
    is_open = False
    for line in _ITEM.finditer(prose):
        if not line[0] and prose[line.start() - 1 : line.start()] != "\n":
            continue  # the empty match at the end of each line
        words, marker = " ".join(_DECORATION.sub("", line["words"]).split()), line["marker"] or ""
        if words and is_open and not marker:
            found[-1] = found[-1]._replace(words=f"{found[-1].words} {words}")
        elif marker.startswith("#") or (not found and not marker and words.endswith(":")):
            found.append(_Paragraph(marker.count("#") - _BELOW_HEADINGS, words))
        elif words:
            found.append(_Paragraph(len(line["indent"]) + 1 if marker else 0, words))
        is_open = bool(words) and not (words.endswith(":") or marker.startswith("#"))
    return found
