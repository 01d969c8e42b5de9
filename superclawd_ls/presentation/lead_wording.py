"""The phrases that every front end uses for a lead."""

from datetime import datetime

from superclawd_ls.model.lead import Lead
from superclawd_ls.presentation import guard_summary, wording

_HASH_CHARS = 7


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
