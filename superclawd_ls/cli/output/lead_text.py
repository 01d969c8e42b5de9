"""How leads, and the overview of a repository, look on the command line."""

from collections.abc import Sequence
from datetime import UTC, datetime

from superclawd_ls.cli.output.terminal import echo, paragraphs, say, screen_width, styled
from superclawd_ls.model.lead import Lead
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import guard_summary, lead_wording, wording
from superclawd_ls.service.leads import Overview

_PLACES_SHOWN = 3
_LESSON_CHARS = 240
_COLOURS = {"outdated": "yellow", "drafts": "magenta", "commits": "blue"}


def lead_card(lead: Lead) -> None:
    subject, body = lead_wording.subject_and_body(lead)
    paragraphs(subject, 2, bold=True)
    paragraphs(body.replace("\n\n", "\n"), 2)
    if lead.guard:
        paragraphs(f"Guard: {guard_summary.summary(lead.guard)}", 2, fg="magenta")
    paragraphs(lead_wording.matches_now(lead) or "", 2, dim=True)
    for anchor in lead.anchors[:_PLACES_SHOWN]:
        say(f"  {wording.location(anchor)}", fg="blue")
    if lead.matches > _PLACES_SHOWN:
        say(f"  and {lead.matches - _PLACES_SHOWN:,} more", dim=True)


def lead_origin(lead: Lead) -> str:
    return lead_wording.origin(lead, datetime.now(UTC))


def lead_list(leads: Sequence[Lead]) -> None:
    for lead in leads:
        echo(styled(lead.id, fg="cyan"), styled(f"  {lead_origin(lead)}", dim=True))
        lead_card(lead)
        say()


def outdated_card(memory: Memory) -> None:
    """Print a lesson's title, the line that names what is gone, and why it is in doubt."""
    reason = memory.doubt.reason if memory.doubt else ""
    gone = reason.partition("`")[2].partition("`")[0]
    naming = (line.strip() for line in memory.text.splitlines() if gone and gone in line)
    title, rest = wording.title_and_rest(memory)
    paragraphs(title, 2, bold=True)
    if not gone or gone not in title:
        paragraphs(wording.shorten(next(naming, rest), _LESSON_CHARS), 2)
    paragraphs(reason, 2, fg="yellow")


def totals(found: Overview) -> None:
    """Print the count of each kind that is not zero."""
    phrases = lead_wording.totals(
        found.lessons, found.anchored, len(found.outdated), found.guards, found.leads
    )
    width = max((phrase.index(" ") for phrase in phrases.values()), default=0)
    for kind, phrase in phrases.items():
        figure, _, counted = phrase.partition(" ")
        number = styled(figure.rjust(width), bold=True, fg=_COLOURS.get(kind))
        echo("  ", number, styled(f" {counted}"))
    if not phrases:
        say(lead_wording.NOTHING_YET)
    paragraphs(found.notice or "", 0, dim=True)


def headlines(found: Overview) -> None:
    """Print one line for each outdated lesson and each lead."""
    rows = [
        *(
            ("Out of date", f"{each.source or each.id}: {each.doubt.reason}", "yellow")
            for each in found.outdated
            if each.doubt
        ),
        *(
            ("Guard", guard_summary.summary(lead.guard), "magenta")
            if lead.guard
            else ("Lead", lead_wording.subject_and_body(lead)[0], "blue")
            for lead in found.leads
        ),
    ]
    if rows:
        say()
    width, columns = max((len(label) for label, *_ in rows), default=0) + 2, screen_width()
    for label, line, colour in rows:
        fitted = wording.shorten(line, max(columns - width - 2, 20)) if columns else line
        echo("  ", styled(label.ljust(width), fg=colour), styled(fitted))
