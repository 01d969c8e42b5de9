"""Reading a commit's message: its explanation, and how likely that is to be worth keeping."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import re2

from superclawd_ls.presentation.wording import shorten

FLOOR = 3.5  # a lower score is more often noise than not

_READ_CHARS = 6000
_TEXT_CHARS = 700
_LINKS = r"(?:[\w./-]{0,140}+#\d++|https?://\S++|[0-9a-f]{7,64}\b|[A-Z]++-\d++|[ ,.:]|and\b)"
_TRAILER = re.compile(
    r"(?i:[a-z]++(?:-[a-z]++)++: |(?:cc|bugs?|tested|tests?|refs?|link|reviewers|issue): )"
    rf"|(?i:(?:clos|fix|resolv|relat|refs?|see|issue|part of)\w*+(?: to| also)?){_LINKS}++$"
    r"|\((?:cherry picked|mirrored) from |\W{0,4}Generated with |-{3,}$|\[\w++\]:? https?:|BUG="
    r"|https://[\w.-]++(?:/\w++){0,3}/(?:session|task)s?[_/]"  # an assistant's conversation
)
_REVERTS = re.compile(r"This reverts commit [0-9a-f]{7,64}[.,]?")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_PULL_REQUEST = re.compile(r" \((?:GH-|[#!])\d++\)")
# A commit's kind, as in `fix(api)!: ` or `[BUG] `, or its ticket.
_KINDS = (
    "bug|bugfix|build|chore|ci|docs?|feat|feature|fix|fixed|fixes|hotfix|perf|refactor|style|tests?"
)
_TICKET = r"(?:gh|bpo|(?!CVE|RFC|UTF|SHA|ISO)[A-Z]{2,10})-\d++|#\d++"
_LABEL = rf"(?:(?i:{_KINDS})(?:\([^()\n]{{0,60}}\))?!?|{_TICKET})"
_LABELS = re.compile(
    rf"(?m)^([-*] |Revert \"|)(?:{_LABEL}: ++|\[{_LABEL}\]:? ++|:[a-z_]++: ++)++(\S++)"
)
_LIST_ITEM = re.compile(r"[-*] |\d{1,2}\. ")
# What a pull request's description brings along.
_HEADING = re.compile(r"#{2,6} ")
_FORM_HEADING = re.compile(r"(?i)\b(?:test(?:s|ed|ing)?|check ?list|verification|validation)\b")
_ASIDE = re.compile(r"(?i)[-*] \[[ x]\] |(?:hi|hey|hello|thanks|thank you)\b.{0,30}$")

# Each kind of word counts once, by its weight. RE2 is several times quicker at such long lists.
_SIGNS = [
    (weight, re2.compile(rf"(?i)\b(?:{words})\b".encode()))
    for weight, words in (
        (
            3,  # a constraint
            r"must|cannot|can't|can not|rel(?:y|ies|ied) on|depends? on the|(?:has|have|needs?) to"
            r"|requires|is required|not (?:safe|allowed|supported|thread.safe|guaranteed)|never"
            r"|(?:does|do)(?: not|n't) (?:support|allow|accept|work|handle|guarantee|have)"
            r"|only (?:works|supports|accepts|allows)|expects|rejects|forbids",
        ),
        (
            2,
            r"because|otherwise|since \W?[a-z]{2}\w*|since [ai]|due to|so that|or else"
            r"|reason|would",
        ),
        (2, r"on purpose|intentional(?:ly)?|deliberate(?:ly)?|work.?arounds?|turns out"),
        (
            1.5,  # a consequence
            r"break(?:s|ing)?|broke|crash\w*|deadlock\w*|race|leak\w*|corrupt\w*|hangs?|overflow\w*"
            r"|vulnerab\w+|silently|undefined behaviou?r|regression|caus(?:es|ed|ing)|fails?",
        ),
        (
            1.5,  # a platform, a standard or a version
            r"windows|mac ?os|os ?x|linux|\w*bsd|android|ios|safari|firefox|chrome|msvc|gcc|clang"
            r"|jruby|pypy|posix|rfc ?\d+|pep ?\d+|cve-\d+|the spec\w*|[a-z]+ [<>=v ]{0,4}\d+\.\d+",
        ),
    )
]
_CHORE = re.compile(
    r"(?i)^\W?(?:docs?|tests?|chore|style|ci|release|merge|wip|bump|fixup|squash)\b"
    r"|\b(?:typos?|readme|changelog|documentation|lint\w*|refactor\w*|clean ?up|renam\w+|warnings?"
    r"|unused|unneeded|unnecessary|dead code|simplif\w+)\b"
)
# The subject of a squashed commit that only tidied up after the others.
_AFTERTHOUGHT = re.compile(
    r"(?i)\* (?=.{1,72}$)(?:(?:chore|ci|docs?|style|tests?)\b"
    r"|(?:add|address|apply|fix|update)\w*+ (?:\w++ )?(?:changes(?:et)?|changelog|comments?"
    r"|feedback|format\w*|lint\w*|review|tests?|typos?)\W*$)"
)
_FEATURE = re.compile(r"(?i)(?:.{1,30}[:\]] )?(?:feat|add|implement|introduc|initial|enable)")
_TIDIED_AWAY = re.compile(r"(?i)\b(?:no longer|any ?more|no need|now that|(?:not|n't) needs?)\b")
_REVERT_WEIGHT = 2
_REASON_WORDS = 6
_FULL_REASON_WORDS = 20


class CommitMessage(NamedTuple):
    text: str  # the subject and the paragraphs that explain most, without labels and trailers
    whole: str  # with every paragraph
    score: float
    is_revert: bool


def read_message(message: str) -> CommitMessage:
    subject, *body = _paragraphs(message[:_READ_CHARS]) or [""]
    subject = _PULL_REQUEST.sub("", subject)
    # A squashed commit repeats its subject, and often its paragraphs.
    body = [each for each in dict.fromkeys(body) if each.removeprefix("* ") != subject]
    text = _explanation(subject, list(_explaining(body)))
    is_revert = subject.lower().startswith("revert")
    reason = text.partition("\n")[2] if is_revert else text  # a revert's subject is a quotation
    score = _strength(reason)
    if is_revert and len(reason.split()) >= _REASON_WORDS:
        score = max(score + _REVERT_WEIGHT, FLOOR)
    elif not is_revert:
        score -= 3 * bool(_CHORE.search(subject)) + 1.5 * bool(_FEATURE.match(subject))
    score += 0.5 if len(reason.split()) >= _FULL_REASON_WORDS else 0
    score -= 1.5 * bool(_TIDIED_AWAY.search(text))
    # A long message, or a squashed list of them, has such words by chance.
    items = sum(bool(_LIST_ITEM.match(each)) for each in body)
    score -= min(items / 2, 3) + min(max(sum(map(len, body)) / _TEXT_CHARS - 1, 0), 2)
    return CommitMessage(_without_labels(text), "\n".join([subject, *body]), score, is_revert)


def _explaining(body: list[str]) -> Iterator[str]:
    """Leave out headings, greetings, afterthoughts, and the sections on how it was tested."""
    in_form = False
    for paragraph in body:
        if _HEADING.match(paragraph):
            in_form = bool(_FORM_HEADING.search(paragraph))
        elif not (in_form or _ASIDE.match(paragraph) or _AFTERTHOUGHT.match(paragraph)):
            yield paragraph


def _without_labels(text: str) -> str:
    """Drop the labels of the subject, and of the subjects that a squashed commit lists."""

    def unlabelled(found: re.Match[str]) -> str:
        opening, word = found.groups()
        if found.start() and not opening:  # prose or code
            return found[0]
        return opening + (word.capitalize() if word.isalpha() and word.islower() else word)

    return _LABELS.sub(unlabelled, text)


def _strength(text: str) -> float:
    encoded = text.encode()
    return sum(weight for weight, words in _SIGNS if words.search(encoded))


def _explanation(subject: str, body: list[str]) -> str:
    """Return the subject, and in their order the strongest paragraphs that there is room for."""
    room, kept = _TEXT_CHARS, dict[int, str]()
    is_long = sum(map(len, body)) > room
    for at in sorted(range(len(body)), key=lambda at: -_strength(body[at]) if is_long else 0):
        if not kept or len(body[at]) <= room:
            kept[at] = shorten(body[at], 2 * _TEXT_CHARS)
            room -= len(body[at])
    return "\n\n".join([shorten(subject, _TEXT_CHARS), *(kept[at] for at in sorted(kept))])


def _paragraphs(message: str) -> list[str]:
    """Return the subject, paragraphs and list items, unwrapped. Code keeps its line breaks."""
    found: list[list[str]] = [[]]
    in_fence = False
    for line in _REVERTS.sub("", _COMMENT.sub("", message)).splitlines():
        words, has_subject = line.strip(), len(found) > 1 or bool(found[0])
        if words.startswith("```") or in_fence:
            in_fence ^= words.startswith("```")
            found[-1].append(f"\n{line.rstrip()}")
        elif not words or (has_subject and _TRAILER.match(words)):
            if found[-1]:
                found.append([])
        elif has_subject and _HEADING.match(line):
            found += [[words], []]
        elif _LIST_ITEM.match(words):
            found.append([words])
        else:
            is_code = line.startswith(("    ", "\t")) or "".join(found[-1][-1:]).startswith("\n")
            found[-1].append(f"\n{line.rstrip()}" if is_code else f" {words}")
    return ["".join(lines).lstrip(" ").strip("\n") for lines in found if lines]
