"""How a guard's matches show in a file: as diagnostics, in the hover and as quick fixes."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime

from lsprotocol import types

from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import guard_summary, markdown, wording
from superclawd_ls.service.guards import Violation

SOURCE = "superclawd"

_FIXES_OFFERED = 5
_FIX_CHARS = 50
_SEVERITIES = {
    "note": types.DiagnosticSeverity.Hint,
    "warn": types.DiagnosticSeverity.Warning,
    "block": types.DiagnosticSeverity.Error,
}


def range_of(document: Document, violation: Violation) -> types.Range:
    """Return the match's range. A path guard's is the first line."""
    match = violation.match
    if match.guard.on == "path":
        return document.span(0, 0)
    return types.Range(
        start=document.position(match.start_line - 1, match.start_column),
        end=document.position(match.end_line - 1, match.end_column),
    )


def diagnostic_of(document: Document, violation: Violation) -> types.Diagnostic:
    guard = violation.match.guard
    lead = "This file is guarded: " if guard.on == "path" else ""
    return types.Diagnostic(
        range=range_of(document, violation),
        message=wording.printable(lead + violation.title),
        severity=_SEVERITIES[guard.level if violation.is_new else "note"],
        source=SOURCE,
        code="guard",
        data={"ids": [violation.memory_id], "guard": guard.id},
    )


def violations_at(
    document: Document, violations: Sequence[Violation], at: types.Position
) -> list[Violation]:
    """Return one violation for each memory that has a match under the pointer."""
    under: dict[str, Violation] = {}
    for violation in violations:
        span = range_of(document, violation)
        if span.start <= at <= span.end:
            under.setdefault(violation.memory_id, violation)
    return list(under.values())


def violations_on(
    document: Document, violations: Sequence[Violation], span: types.Range
) -> list[Violation]:
    """Return the first few that touch the range, or else the first few on its lines."""
    # A selection of whole lines ends at the start of the next one.
    ends_above = span.end.character == 0 and span.end.line > span.start.line
    first, last = span.start.line + 1, span.end.line + 1 - ends_above
    on_lines = [v for v in violations if v.match.start_line <= last and first <= v.match.end_line]
    ranges = ((each, range_of(document, each)) for each in on_lines)
    touched = [each for each, own in ranges if own.start <= span.end and span.start <= own.end]
    return (touched or on_lines)[:_FIXES_OFFERED]


def card_of(violation: Violation, memory: Memory, *, as_markdown: bool) -> str:
    """Return the hover's text: the lesson, then what to write instead, and the guard."""
    match, facts = violation.match, wording.facts(memory, datetime.now(UTC))
    instead = match.fix or (match.guard.on != "path" and match.guard.good)
    label = "Instead:" if match.fix else "For example:"
    guard = f"Guard: {guard_summary.summary(match.guard)}"
    if not violation.is_new and match.guard.on != "path":
        guard += " · this match is not new"
    if as_markdown:
        advice = instead and markdown.labelled_code(label, instead, match.guard.language)
        return markdown.card(memory, facts, details=[advice or None, markdown.inert_line(guard)])
    advice = instead and f"{label} {instead}"
    parts = [*wording.heading_and_body(memory), advice or None, guard, f"{facts} · {memory.id}"]
    return wording.printable("\n".join(filter(None, parts)))


def quick_fixes(
    document: Document, violations: Sequence[Violation], waivers: Mapping[int, str | None]
) -> Iterator[types.CodeAction]:
    """Yield the fixes, and then the waivers. `waivers` has the comment for each 1-based line."""
    fixable = [each for each in violations if each.match.fix is not None]
    for violation in fixable:
        match, fix = violation.match, violation.match.fix or ""
        shown = wording.printable(wording.shorten(" ".join(fix.split()), _FIX_CHARS))
        title = f"Replace with {shown}" if shown else "Remove the match"
        if len(fixable) > 1:
            title += f" (line {match.start_line}, column {match.start_column + 1})"
        action = _edit(document, title, [violation], range_of(document, violation), fix)
        action.is_preferred = True
        yield action
    for line, comment in waivers.items():
        if comment:
            start = document.position(line - 1, 0)
            waived = [each for each in violations if each.match.start_line == line]
            where = "here" if len(waivers) == 1 else f"on line {line}"
            title = f"Allow it {where}, with a comment"
            yield _edit(document, title, waived, types.Range(start, start), f"{comment}\n")


def _edit(
    document: Document, title: str, mended: Sequence[Violation], span: types.Range, text: str
) -> types.CodeAction:
    line_end = "\r\n" if document.lines[0].endswith("\r\n") else "\n"
    edit = types.TextEdit(range=span, new_text=text.replace("\n", line_end))
    return types.CodeAction(
        title=title,
        kind=types.CodeActionKind.QuickFix,
        diagnostics=[diagnostic_of(document, violation) for violation in mended],
        edit=types.WorkspaceEdit(changes={document.uri: [edit]}),
    )
