"""Heuristics that classify a piece of Markdown by its wording. The word lists are English."""

import re
import textwrap
from functools import lru_cache

_LABEL_CHARS = 80
_EXAMINED_CHARS = 2000  # only this much of a long text is examined

SHELLS = ("bash", "sh", "shell", "shell-session", "zsh", "console", "powershell", "pwsh", "cmd")
FENCE = re.compile(r"\s*(`{3,}|~{3,})")
# The tag that opens an MDX component or an example, all of which is kept as if it were code.
SNIPPET = re.compile(
    r"<([A-Z][a-z]\w*|(?:\w+[_-])?(?:snippet|example)|code|pre)(?:\s(?:[^<>\"]|\"[^\"]*\")*)?>\s*"
)
LIST_MARKER = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)")
_LINE_MARKUP = re.compile(r"^(?:\s*(?:>|#{1,6}\s|[-*+]\s|\d{1,9}[.)]\s|\[[ xX]\]\s))*\s*", re.M)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*\)")
_EMPHASIS = re.compile(r"(`[^`]*`)|\*\*|</?(?:a|b|br|em|i|strong)\b[^<>]*>")
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.M | re.S)
_WORD = re.compile(r"`[^`]*`|[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\s\u3040-\u9fff\uac00-\ud7af]+")
_ASIDE = re.compile(r" \([^()]*\)| [-–—→+|]+(?= )")
_SENTENCE_END = re.compile(
    r"(?<=[\w`)*/][\w`)*%][.!?])(?<!\.[ge]\.)(?<!\bvs\.)\s+(?![a-z])|(?<=[。！？])"
)
_BOLD_LINE = re.compile(r"(\*\*|__)[^*\n]+\1")
_TAG = re.compile(r"</?[A-Za-z](?:[^<>\"]|\"[^\"]*\")*>")
_VERBS = (
    "add adhere advise advocate aim allow always append apply ask assume avoid be break bump call "
    "capture catch check choose clarify clean commit configure confirm consider convert copy "
    "create declare define delete describe detect disable discuss do document don['’]t edit "
    "emphasi[sz]e enable encourage enforce ensure establish explain extract favou?r fix focus "
    "follow generate give group guide handle identify ignore implement include inject insert "
    "inspect install instruct integrate invoke isolate keep let leverage limit look maintain make "
    "mark minimi[sz]e mock move name never no only optimi[sz]e organi[sz]e pass pin place prefer "
    "preserve prevent prioriti[sz]e promote propose provide put raise read recommend refactor "
    "refer register reject rely remember remove rename replace report resolve respect return "
    "reuse review rewrite run saniti[sz]e save separate set show skip specify split start stay "
    "stick stop store suggest summari[sz]e take tell test throw treat try update use utili[sz]e "
    "validate verify wait wrap write"
)
# An order opens with a known verb, or with any other word that has no ending and takes an object.
_ORDER = (
    r"(?=[a-z'’]{2,15}+\s)"  # fails sooner than the list of verbs
    rf"(?:(?:[a-z]{{3,12}}ly )?(?:{'|'.join(_VERBS.split())})\s(?![-–—&/]|is |are )"
    r"|(?!(?:about|across|after|also|and|before|both|but|for|from|here|how|inside|into|not|now|once"
    r"|over|since|then|under|until|what|when|whenever|where|while|why|with|within|without)\b)"
    r"[a-z]{3,15}(?<![^s]s)(?<!ed)(?<!ly)(?<!ing) (?:an?|all|any|each|every|the|this|your)\s)"
)
_IMPERATIVE = re.compile(rf"(?i)\W*(?:[\w /-]{{1,40}}: )?{_ORDER}")
_MAIN_CLAUSE = re.compile(rf"(?i)(?:, |— ?|: )(?=(?:first|please|then|we|you)\b|{_ORDER})")
_COMMA = re.compile(r", (?!and |or )")
_OBLIGATION = re.compile(
    r"(?i)\b(?:must|should|never|always|do not|don['’]t)\b|必须|禁止|切勿|始终|必ず"
)
_DUTY = re.compile(r"(?i)\b(?:must|should|you cannot)\b")
_PREFERENCE = re.compile(r"(?i)(?:use|prefer|avoid|keep|no)\s")
_NEGATIVE = re.compile(r"(?i)\b(?:not?|never|avoid|forbidden|prohibited|bad|wrong)\b|n['’]t")
_CONDITION = re.compile(
    r"(?i)\W*(?:after|before|during|for|if|in|on|once|unless|when(?:ever)?|while)\s"
)
_PROHIBITION = re.compile(
    r"(?i)\b(?:never|avoid|forbidden|prohibited|bad|wrong|anti-?patterns?|not to|禁止)\b"
    r"|\b(?:not|don['’]?ts?)(?: do| use| allowed)?\W*$|❌|🚫"
)
_POINTER = re.compile(
    r"(?i)\W*(?:see|check out|read more|learn more|for (?:more|details)|more (?:info|details)\w*"
    r"|(?:source|docs|reference)(?=\W{0,2}:))\b"
)
_VERB = re.compile(r"(?i)\b(?:is|are|has|have|uses|needs?|goes|lives?|runs|can|will)\b")
_POINTS_AHEAD = re.compile(r"(?i)\b(?:following|follows|below|these)\b|以下|如下")
_POINTS_BACK = re.compile(
    r"(?i)[^\w`]*(?:(?:(?:all|both|each|none) of )?(?:this|that|these|those)\b"
    r"(?! (?:file|document|project|repo|guide))"
    r"|(?:if|once|since|when|while) (?:that|these|those|this happens)\b"
    r"|(?:it|its|they|also|but|however|otherwise|instead|then|or|and|so|because|for example"
    r"|e\.g|if (?:so|not|needed)|additionally|alternatively|as a result|as such|furthermore|hence"
    r"|in (?:other words|th(?:at|is) case)|likewise|moreover|similarly|therefore|thus)\b"
    r"|(?:finally|next)\W{0,2},"
    r"|(?:why|reason|rationale|how to apply|note|exceptions?|usage|output)\W{0,2}:"
    r"|(?:(?:good|bad|correct|incorrect|wrong|right|do|don['’]t|before|after)\W*$)"
    r"|(?:(?:in)?correct|good|bad|wrong|better|alternative)(?: \w+)?(?::| \().{0,80}\*\*$"
    r"|(?:don['’]t )?do this\b[^:]{0,60}:\W*$"
    r"|(?:\w+[ _-])?examples?\b(?! &| and )(?:[^:]{0,60}(?::|\*\*$|>$)|\W*$)"
    r"|示例|例如|例[:：]|并且?|但是|否则|因此|また、|ただし)"
)
_RATING = re.compile(
    r"(?i)(?:impact|priority|severity|importance): (?:critical|high|medium|low|-)+(?: \([^()]*\))?"
)
_COUNTEREXAMPLE = re.compile(r"[*_ ]{0,3}[❌✅]")
# Later in the first sentence: "Users can set this in…", "Use the other one instead".
_POINTS_BACK_LATER = re.compile(
    r"(?i)[^,.:;(–—]{0,70}?"
    r"\b(?:this (?:approach|behaviou?r|by|for|in|issue|pattern|standard|to|tool|way|with)\b"
    r"|the above\b|these (?!rules|instructions|guidelines)[a-z]+s\b(?![^.]{0,40}:)"
    r"|instead\W*$|(?:is|are) still \w+\W*$)"
    r"|[^\n]{0,120}?\b(?:documents|shows|covers|demonstrates|illustrates) this\b"
)
# After code or a path, "this file" is more likely that one.
_ITS_OWN_FILE = re.compile(
    r"(?i)(?:[^`/.]|\.\s){0,300}?"
    r"(?:\bthis (?:document|file|guide)\b|\bthese (?:\w+ )?(?:guidelines|instructions|rules)\b"
    r"|これらのルール|本ルール)"
)
_OPENER = re.compile(
    r"(?i)(?:as [\w ]{1,30}, )?you(?: are|['’]re) an? |act as an? |the following \w+ "
    r"|this (?:document|file|guide|page|section) "
)
_ABOUT_THE_OPENER = re.compile(r"(?i)(?:it|your (?:goal|mission|role|task)|\w+ (?:it|these))\b")


@lru_cache(maxsize=256)  # most cues call it on the same text
def plain(text: str) -> str:
    """Return the start of `text` on one line, without code blocks, markup or link targets."""
    text = _LINK.sub(r"\1", _LINE_MARKUP.sub("", without_code_blocks(text[:_EXAMINED_CHARS])))
    return " ".join(_EMPHASIS.sub(lambda found: found[1] or "", text).split())


def without_code_blocks(text: str) -> str:
    return _FENCED.sub("", text)


def count_words(text: str) -> int:
    return len(_WORD.findall(_ASIDE.sub(" ", plain(text))))


def without_marker(item: str) -> str:
    marker = LIST_MARKER.match(item)
    if not marker:
        return item
    first, _, rest = item[marker.end() :].partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}".strip()


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def last_sentence(text: str) -> str:
    return next(reversed(sentences(text[-_EXAMINED_CHARS:])), "")


def is_rule(text: str) -> bool:
    words = plain(text)
    return bool(_IMPERATIVE.match(words) or _OBLIGATION.search(words))


def is_order(clause: str) -> bool:
    """Whether a clause tells the reader what to do. "It never fails" is a rule, but no order."""
    main = clause[main_clause_start(clause) :]
    return bool(_IMPERATIVE.match(main) or _DUTY.search(clause)) and not is_pointer(main)


def is_instruction(text: str) -> bool:
    """Whether the text is a rule, or says when to do something."""
    return is_rule(text) or bool(_CONDITION.match(plain(text)))


def is_standing_rule(text: str) -> bool:
    """Whether the text is a rule that always holds, rather than a step to take."""
    words = plain(text)
    return bool(_PREFERENCE.match(words) or _OBLIGATION.search(words))


def is_negative(text: str) -> bool:
    return bool(_NEGATIVE.search(text))


def main_clause_start(sentence: str) -> int:
    """Return where a sentence goes on after the condition that it opens with, if any."""
    if not _CONDITION.match(sentence):
        return 0
    found = _MAIN_CLAUSE.search(sentence) or _COMMA.search(sentence)
    return found.end() if found else len(sentence)


def limits_what_follows(text: str) -> bool:
    """Whether a heading or a lead-in forbids what is under it, or says when that applies."""
    words = plain(last_sentence(text))
    return bool(_PROHIBITION.search(words)) or bool(_CONDITION.match(words) and "," not in words)


def is_pointer(text: str) -> bool:
    """Whether a paragraph only says where to read more."""
    return bool(_POINTER.match(text)) and len(sentences(plain(text))) == 1


def points_ahead(text: str) -> bool:
    return bool(_POINTS_AHEAD.search(last_sentence(text)))


def is_statement(text: str) -> bool:
    """Whether the text is a rule or a sentence, rather than a name or a phrase."""
    words = plain(text)
    return is_rule(text) or words.endswith((".", "!", "。")) or bool(_VERB.search(words))


def is_rating(text: str) -> bool:
    """Whether a line only rates what follows, as "Impact: HIGH" does."""
    return bool(_RATING.fullmatch(plain(text)))


def is_tag(text: str) -> bool:
    return bool(_TAG.fullmatch(text.strip()))


def is_label(text: str) -> bool:
    """Whether a line acts as a heading without being marked as one."""
    if len(text) > _LABEL_CHARS or "\n" in text:
        return False
    return is_tag(text) or ((count_words(text) <= 5 or is_bold(text)) and not is_statement(text))


def introduces(text: str) -> bool:
    """Whether the block after a paragraph is needed to complete it."""
    return text.rstrip("*_ ").endswith((":", "：")) or is_label(text) or points_ahead(text)


def only_announces(text: str) -> bool:
    """Whether a paragraph only gives the reader a role, or says what the text after it holds."""
    words = plain(text)
    if not _OPENER.match(words) or "`" in text or "\n\n" in text or _OBLIGATION.search(words):
        return False
    is_prose = not any(map(LIST_MARKER.match, text.split("\n")))
    return is_prose and all(map(_ABOUT_THE_OPENER.match, sentences(words)[1:]))


def continues(text: str) -> bool:
    """Whether a paragraph refers back to the one before it."""
    line = text.partition("\n")[0]
    is_lead_in = line.endswith(":") and "instead" not in line
    is_aside = text.startswith("(") and text.endswith((".)", ").", "!)"))
    if is_aside or (_COUNTEREXAMPLE.match(line) and is_label(line)):
        return True
    return bool(_POINTS_BACK.match(line) or (not is_lead_in and _POINTS_BACK_LATER.match(line)))


def mentions_its_file(text: str) -> bool:
    """Whether a text speaks of the rule file that it stands in, as "these instructions" does."""
    return bool(_ITS_OWN_FILE.match(text))


def is_one_sentence(first: str, second: str) -> bool:
    """Whether two paragraphs are a sentence that a stray blank line has broken."""
    return (first[-1:].islower() or first.endswith(",")) and second[:1].islower()


def is_bold(text: str) -> bool:
    return bool(_BOLD_LINE.fullmatch(text))
