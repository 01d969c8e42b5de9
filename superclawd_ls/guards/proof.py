"""Proving a guard on its own examples before it is saved, with advice when that fails."""

import posixpath
import re
import textwrap
from collections.abc import Iterable

from msgspec.structs import replace

from superclawd_ls.code import globs
from superclawd_ls.guards import languages
from superclawd_ls.guards.matchers import matcher_for, parser_errors_explained, require_ast_grep
from superclawd_ls.guards.prefilter import CODE_VARIABLE, literals_of, without_quoting
from superclawd_ls.guards.subject import Subject
from superclawd_ls.guards.validation import globs_of, require_well_formed
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.redaction import PLACEHOLDER, redact

_HOW_IT_MATCHES = {
    "code": "A code pattern must match a whole expression or statement, outside comments and "
    "strings. $A stands for one part and $$$A for any number, in capitals",
    "text": r"A text pattern is a regular expression on one line at a time; put \ before each "
    "of ( ) [ ] { } . * + ? | $ that stands for itself",
    "command": "A command pattern is a program, its subcommand and some options, with no "
    "wildcard or variable, and `bad` is a shell line that runs it",
    "path": "A path pattern is a glob, and `bad` is a path from the top of the repository; "
    "* stays within a folder and ** crosses folders",
    "output": "An output pattern is literal text that `bad` must hold, in the same case",
}


@parser_errors_explained()
def prove(guard: Guard, nearby_paths: Iterable[str] = ()) -> Guard:
    """Return the guard as it should be stored: redacted, tidied and with its language worked out.

    Raise `InvalidInput` unless it then matches `bad` and spares `good`. `nearby_paths`, such as
    its memory's anchors, settle the language when the example would fit several.
    """
    guard = _tidied(guard)
    require_well_formed(guard)
    if not guard.bad.strip():
        raise InvalidInput("a guard needs `bad`, an example of the mistake that it must match")
    guard = _redacted(guard)
    require_well_formed(guard)  # a placeholder can be longer than its secret
    for glob in globs_of(guard):
        globs.require_valid(glob)
    if guard.on != "code":
        _require_examples(guard, None)
        return guard
    require_ast_grep()
    guard, language = _with_language(guard, nearby_paths)
    _require_examples(guard, language)
    _require_fix_variables(guard, language)
    return guard


def _tidied(guard: Guard) -> Guard:
    def tidy(value: str | None) -> str | None:
        if not value or not value.strip():
            return None
        value = value.replace("\r\n", "\n")
        return value.strip("\n") if guard.on == "text" else textwrap.dedent(value).strip()

    return replace(
        guard,
        pattern=tidy(guard.pattern) or "",
        unless=tidy(guard.unless),
        bad=tidy(guard.bad) or "",
        good=tidy(guard.good),
        language=languages.language_named(guard.language) if guard.language else None,
        globs=tuple(dict.fromkeys(glob.strip() for glob in guard.globs if glob.strip("! "))),
        level="note" if guard.on == "output" else guard.level,
    )


def _redacted(guard: Guard) -> Guard:
    fields = {name: getattr(guard, name) for name in ("pattern", "unless", "bad", "good", "fix")}
    texts = {name: redact(value).text for name, value in fields.items() if value}
    for name in ("pattern", "unless"):
        if texts.get(name) != fields[name]:
            raise InvalidInput(
                f"`{name}` holds what looks like a secret, which is never stored; "
                "match the name or the code beside the secret instead"
            )
    return replace(guard, **texts, globs=tuple(redact(glob).text for glob in guard.globs))


def _with_language(guard: Guard, nearby_paths: Iterable[str]) -> tuple[Guard, str]:
    """Return the guard, with a language if just one fits, and a language to prove it in."""
    if guard.language:
        return guard, guard.language
    of_globs = languages.languages_of_globs(guard.globs)
    if of_globs == {None}:
        raise InvalidInput("code guards cannot parse the files of these globs; use a text guard")
    possible = [name for name in languages.DIALECTS if of_globs is None or name in of_globs]
    if not (of_globs and _broadest(possible)):
        possible = _fitting(guard, possible)
        nearby = set(map(languages.language_of_file, nearby_paths))
        possible = [name for name in possible if name in nearby] or possible
    if not possible:
        raise InvalidInput(
            "the pattern matches `bad` in no language; give `language` to hear why. "
            + _HOW_IT_MATCHES["code"]
        )
    language = _broadest(possible)
    return replace(guard, language=language), language or possible[0]


def _broadest(names: list[str]) -> str | None:
    """Return the one of these languages whose guards apply to all the others."""
    return next((one for one in names if all(languages.covers(one, each) for each in names)), None)


def _fitting(guard: Guard, names: list[str]) -> list[str]:
    """Return the languages in which the examples parse and `bad` matches; data formats last."""
    bare = replace(guard, unless=None)
    fitting = [
        name
        for name in names
        if _parsable_forms(guard.bad, name) and _first_match(bare, guard.bad, name)
    ]
    if guard.good:
        fitting = [name for name in fitting if _parsable_forms(guard.good, name)] or fitting
    return [name for name in fitting if not languages.DIALECTS[name].is_data] or fitting[:1]


def _require_examples(guard: Guard, language: str | None) -> None:
    if _first_match(guard, guard.bad, language) is None:
        raise InvalidInput(_why_unmatched(guard, language))
    if guard.good and (found := _first_match(guard, guard.good, language)) is not None:
        advice = "make `unless` match there" if guard.unless else "add `unless` for the exception"
        raise InvalidInput(
            f"the pattern also matches `good`, at {found!r}; make it narrower, or {advice}"
        )


def _first_match(guard: Guard, example: str, language: str | None) -> str | None:
    if guard.on == "path":
        example = posixpath.normpath(example)
    forms = (language and _parsable_forms(example, language)) or [(example, 0)]
    matcher, literals = matcher_for(guard), literals_of(guard.on, guard.pattern)
    if not Subject(without_quoting(example) if guard.on == "command" else example).holds(literals):
        return None
    for text, offset in forms:
        subject = Subject(text, language)
        for span in matcher.find(subject):
            if offset <= span.start < offset + len(example):
                return subject.text[span.start : span.end]
    return None


def _parsable_forms(example: str, language: str) -> list[tuple[str, int]]:
    """Return the example in each context in which it parses, with its offset there."""
    from superclawd_ls.guards.code_pattern import in_contexts

    return [
        (code, offset)
        for code, offset in in_contexts(example, language)
        if not Subject(code, language).syntax.has_error
    ]


def _why_unmatched(guard: Guard, language: str | None) -> str:
    if guard.unless and _first_match(replace(guard, unless=None), guard.bad, language):
        return "`unless` excuses `bad` too; make `unless` narrower"
    if PLACEHOLDER in guard.bad:
        return (
            f"the pattern does not match `bad` once its secret is redacted: {guard.bad!r}; "
            "use an example that does not look like a real secret"
        )
    if language:
        from superclawd_ls.guards.code_matcher import unparsed_advice
        from superclawd_ls.guards.code_pattern import compile_pattern

        pattern = compile_pattern(guard.pattern, language)
        if pattern is None or pattern.kinds is None:
            return unparsed_advice("pattern", language)
    read_as = f", read as {language}" if language else ""
    literals = literals_of(guard.on, guard.pattern)
    example = guard.bad.casefold() if literals.ignores_case else guard.bad
    missing = [word for word in literals.choices[0] if word not in example]
    lacks = f", which lacks {missing[0]!r}" if missing and guard.on != "output" else ""
    return f"the pattern does not match `bad`{read_as}{lacks}. {_HOW_IT_MATCHES[guard.on]}"


def _require_fix_variables(guard: Guard, language: str) -> None:
    captured = {variable.lstrip("$") for variable in CODE_VARIABLE.findall(guard.pattern)}
    for variable in CODE_VARIABLE.findall(guard.fix or ""):
        name = variable.lstrip("$")
        is_code = languages.DIALECTS[language].has_dollar_names and re.match(r"\$\w\w", variable)
        if not is_code and (name not in captured or name[:1] in ("", "_")):
            raise InvalidInput(
                f"`fix` uses {variable}, which the pattern does not capture; "
                "give the part one name in both, such as $A or $$$ARGS"
            )
