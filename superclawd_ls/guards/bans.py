"""Finding what a rule written in English forbids outright.

A clause counts only if all of it fits one of a few known forms. Any other word in it may be a
condition, and a guard that ignored the condition would refuse what the rule allows.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from superclawd_ls.guards.rule_sentences import QUOTE, RuleSentence, sentences_of


class Ban(NamedTuple):
    quoted: str  # the command, code or path, as the rule writes it
    verb: str  # "run", "edit", "import", "call" or "use"
    sentence: str  # the rule's own words
    others: tuple[str, ...]  # what else the rule quotes, which it may well recommend
    folder: str | None = None  # the only one in which it holds
    in_tests: bool = False  # it holds only there
    opens_paragraph: bool = True  # else an earlier sentence may have set its topic
    is_replaced: bool = False  # the rule says what to use instead
    is_order: bool = True  # a bare "No `x`" may only describe how things are
    onward: tuple[str, ...] = ()  # what is quoted from its sentence on, such as the remedy's folder


_VERBS = {
    "run": "run|running|execute|executing",
    "edit": "(?:hand[- ])?edit(?:ing|ed)?|modify(?:ing)?|modified|touch(?:ing|ed)?"
    "|changed?|write to|make (?:any )?(?:changes|edits) (?:to|in)",
    "import": "import(?:ing)?(?: from)?",
    "call": "call|calling|called",
    "use": "use|using|used|add|adding|introduce|leave|the use of|usage of",
}
_VERB = "|".join(f"(?P<{name}>{forms})" for name, forms in _VERBS.items())
_NOT = r"(?:never|do not|don't|must not|must never|should never|should not|avoid)"
_BY_HAND = r"(?:directly|manually|by hand|ever|anywhere|at all|yourself)"
_FILLER = (
    r"(?:(?:the|any|raw|direct|deprecated|obsolete|legacy|old|(?:auto-?)?generated|vendored"
    r"|(?:files?|anything|code) (?:in|under|inside)) )*+"
)
_NOUN = (
    r"(?: (?:commands?|calls?|statements?|functions?|methods?|macros?|flag|types?|casts?|comments?"
    r"|keyword|syntax|helper|files?|(?P<directory>folders?|director(?:y|ies))"
    r"|(?P<library>package|module|library)))?"
)
_LIST = rf"{_FILLER}(?P<banned>{QUOTE}(?:(?:,? (?:or|and|nor) |, | ?/ ?){QUOTE})*+){_NOUN}"
_PLACE = (
    r"(?: in (?:this|the|our) (?:repo|repository|project|codebase)| in new code"
    rf"| in (?P<tests>tests|test files|test code)| (?:in|under|inside) (?P<folder>{QUOTE}))?"
)
_CONDITION = r"(?:if|when|whenever|while|where|during|before|after|until|once|without)"
_SCOPE = r"(?:in|inside|within|for|on|to|from|outside|with|as)"
# A clause ends with its sentence, or where a reason or an alternative starts.
_END = (
    rf"(?: {_BY_HAND})?{_PLACE}(?: {_BY_HAND})?(?P<end>[.!:]*+$"
    rf"|(?: ?[—–;:]| --? | ?→| ?\((?=[^()]*+\)(?:[.!:;]|$| [—–-])))"
    rf"(?! ?(?:{_CONDITION}|{_SCOPE}|e\.g|at least)\b)"
    r"|,? (?:because|since|as it|as they|which|so)\b"
    r"|, (?:always|just|simply|use|prefer|run|it|they|instead)\b)"
)
_BREAK = r"(?:^|[,;:—–(] ?| --? |,? and )"
_FORMS = [
    re.compile(form + _END, re.I)
    for form in (
        rf"{_BREAK}(?!^never {QUOTE})(?:(?:you|we|please) )?{_NOT}(?: {_BY_HAND})?"
        rf"(?: (?:{_VERB}))? {_LIST}",
        rf"^(?:no|forbidden:|banned:) {_LIST}",
        r"(?: instead of| rather than| in place of|(?:,| ?[—–]| --?| \(| and) ?not)"
        rf"(?: using| (?P<call>calling)| (?P<run>running))? {_LIST}\)?",
        rf"(?<=^always prefer .) over {_LIST}",
        rf"^{_LIST} (?:is|are) (?:banned|forbidden|prohibited|not allowed)",
        rf"^{_LIST} (?:must|should) (?:not|never) be(?: {_BY_HAND})? (?:{_VERB})",
        rf"^instead of(?: using| (?P<call>calling))? {_LIST}(?=, (?:always )?use {QUOTE}[.!]?$)",
        # "Do not edit generated code (`gen/`)"
        rf"^{_NOT}(?: {_BY_HAND})? (?P<edit>{_VERBS['edit']}) {_FILLER}(?:code|files) \({_LIST}\)",
        # "`dist/` is generated: do not edit it"
        rf"^{_LIST}(?: is| are| ?[—–:(]| --?) ?(?:auto-?)?generated(?: [^,;:—–]{{1,80}}?)?"
        rf"(?:[,;:.]| ?[—–]| --?| and|,? so) ?{_NOT}(?: {_BY_HAND})?(?: be)? "
        rf"(?P<edit>{_VERBS['edit']})(?: it| them| these files| this file)?\)?",
    )
]
_WITHOUT_A_VERB, _NEEDS_AN_ALTERNATIVE = _FORMS[1], _FORMS[2:4]
_RECOMMENDS = re.compile(
    r"(?i)(?:(?:we|you|this (?:project|repo|repository)) )?(?:(?:always|only|must|should) )?"
    r"(?:uses?|run|call|stage|always prefer)\b"
)
_NARROWS = re.compile(rf"(?i)\b(?:{_CONDITION}|{_SCOPE}|not|never)\b")
_FOR_EVERYTHING = re.compile(
    r"(?i) (?:for|as|to) (?:(?:all|the|our|python|install|manage) )*+"
    r"(?:everything|packages?|dependenc\w++)(?: manage\w++| operations)?"
)
_EXCEPTION = re.compile(
    rf"(?i)\b(?:unless|except|exceptions?:|(?:one|only|sole) exception"
    rf"|only (?:{_CONDITION}|{_SCOPE})"
    r"|(?:is|are|'s) (?:fine|ok|okay|allowed|acceptable|permitted|exempt)|(?:you|it|tests) may"
    r"|if (?:you|there|absolutely|truly|really)|(?:if|when|where|whenever) (?:possible|necessary)"
    r"|last resort|sparingly|however|for example)(?!\w)"
)
_SETS_A_CONDITION = re.compile(rf"(?i)\b(?:{_CONDITION}|examples?)\b")
_SETS_A_SCOPE = re.compile(
    r"(?i)\b(?:in|inside|within|for)\b(?! (?:this|ai|claude|agents?|all|coding)\b)"
)
_OPENS_WITH_A_CONDITION = re.compile(rf"(?i)(?:{_CONDITION}|in|inside|within|for|on)\b")
_LISTS_MISTAKES = re.compile(r"(?i)\b(?:don'?ts?|not|never|avoid|bad|wrong|anti-?patterns?)\b")
_ABOUT_TESTS = re.compile(r"(?i)\b(?:tests?|testing|specs?|e2e)\b")


def bans_in(text: str) -> Iterator[Ban]:
    for sentence in sentences_of(text):
        if _is_conditional(sentence):
            continue
        for form in _FORMS:
            for clause in form.finditer(sentence.words):
                if _stands_alone(clause, sentence):
                    yield from _bans_of(clause, sentence)


def _is_conditional(sentence: RuleSentence) -> bool:
    """Return whether what is written around a sentence limits it."""
    nearest = sentence.headings[-1] if sentence.headings else ""
    return bool(
        any(map(_SETS_A_CONDITION.search, sentence.headings))
        or _SETS_A_SCOPE.search(nearest)
        or any(map(_OPENS_WITH_A_CONDITION.match, sentence.before))
        or any(map(_EXCEPTION.search, (sentence.words, *sentence.after)))
    )


def _stands_alone(clause: re.Match[str], sentence: RuleSentence) -> bool:
    """Return whether a clause opens its sentence, follows a plain "use this", or is an order."""
    opening = _FOR_EVERYTHING.sub("", sentence.words[: clause.start()])
    if clause.re in _NEEDS_AN_ALTERNATIVE:
        # Under "Don't", "use A instead of B" is the mistake.
        if not opening or any(map(_LISTS_MISTAKES.search, sentence.headings[-1:])):
            return False
    elif not opening:
        return True
    elif clause[0].lstrip()[0] in "—–;-" and (clause["run"] or clause["edit"]):
        return not (_SETS_A_CONDITION.search(opening) or _OPENS_WITH_A_CONDITION.match(opening))
    return bool(_RECOMMENDS.match(opening)) and not _NARROWS.search(opening)


def _bans_of(clause: re.Match[str], sentence: RuleSentence) -> Iterator[Ban]:
    parts = clause.groupdict()
    verb = next((name for name in _VERBS if parts.get(name)), "use")
    banned = sentence.quotes_in(parts["banned"])
    folder = sentence.quotes_in(parts["folder"] or "")
    nearby = sentence.quotes_in(" ".join([sentence.words, *sentence.before, *sentence.after]))
    others = tuple(each for each in nearby if each not in (*banned, *folder))
    in_tests = bool(parts["tests"]) or any(map(_ABOUT_TESTS.search, sentence.headings))
    later = sentence.quotes_in(" ".join([sentence.words[clause.end() :], *sentence.after]))
    for quoted in banned:
        if quoted in later:  # the rule has more to say about it, which may be when it is allowed
            continue
        is_module = verb == "use" and parts["library"] and "(" not in quoted
        if verb == "edit" and parts["directory"] and not re.search(r"[/*]", quoted):
            quoted += "/"
        yield Ban(
            quoted=quoted,
            verb="import" if is_module else verb,
            sentence=sentence.written,
            others=others,
            folder=next(iter(folder), None),
            in_tests=in_tests,
            opens_paragraph=not sentence.before,
            is_replaced=clause.re in _NEEDS_AN_ALTERNATIVE,
            is_order=clause.re is not _WITHOUT_A_VERB,
            onward=tuple(sentence.quotes_in(" ".join([sentence.words, *sentence.after]))),
        )
