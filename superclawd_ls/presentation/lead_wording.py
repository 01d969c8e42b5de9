"""The phrases that every front end uses for a lead."""

from collections.abc import Sequence
from datetime import datetime

from superclawd_ls.model.lead import Lead
from superclawd_ls.presentation import guard_summary, wording

NOTHING_YET = "Nothing yet: no lessons, and no commit that explains a constraint."

_HASH_CHARS = 7


def totals(
    lessons: int, anchored: int, outdated: int, guards: int, leads: Sequence[Lead]
) -> dict[str, str]:
    """Return a phrase such as "3 guards in force" for each kind whose count is not zero."""
    drafts = sum(lead.source == "rule" for lead in leads)
    kinds = {
        "lessons": (lessons, "lesson", f", {anchored:,} tied to the code" if anchored else ""),
        "outdated": (outdated, "lesson", " out of date"),
        "guards": (guards, "guard", " in force"),
        "drafts": (drafts, "guard", " on offer, drafted from your rules"),
        "commits": (len(leads) - drafts, "lead", " from the history"),
    }
    return {kind: wording.count(n, noun) + rest for kind, (n, noun, rest) in kinds.items() if n}


def origin(lead: Lead, now: datetime) -> str:
    return f"{'A guard for' if lead.guard else 'A lesson from'} {provenance(lead, now)}"


def subject_and_body(lead: Lead) -> tuple[str, str]:
    subject, _, body = lead.text.partition("\n")
    return subject, body.strip("\n")


def provenance(lead: Lead, now: datetime) -> str:
    """Return, for example, "commit a1b2c3d, 2 years ago" or "AGENTS.md:12"."""
    if lead.commit is None:
        return lead.rule_source or f"memory {lead.memory}"
    age = f", {wording.age(lead.authored_at, now)}" if lead.authored_at else ""
    return f"commit {lead.commit[:_HASH_CHARS]}{age}"


def matches_now(lead: Lead) -> str | None:
    if lead.guard is None:
        return None
    return guard_summary.matches_now(lead.guard, lead.matches, complete=lead.complete)
