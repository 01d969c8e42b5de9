"""The leads that nobody has accepted or dismissed yet."""

from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput, NotFound
from superclawd_ls.model.lead import DEFAULT_LEADS, Lead
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.leads.from_history import commit_leads
from superclawd_ls.service.leads.from_rules import rule_leads, with_places


class Leads(Struct, frozen=True):
    leads: list[Lead]  # those from rules first
    more: bool  # the limit left some out
    notice: str | None  # why the history could not be read in full


def list_leads(session: Session, limit: int = DEFAULT_LEADS, *, rules: bool = True) -> Leads:
    """Return the best leads. Where both sources have plenty, each gets half of the limit."""
    closed = _closed_ids(session)
    drafts = rule_leads(session, closed) if rules else []
    commits, notice = commit_leads(session, closed, limit + 1)
    shown = drafts[: limit - min(len(commits), limit // 2)]
    leads = [*with_places(session, shown), *commits[: limit - len(shown)]]
    return Leads(leads, len(drafts) + len(commits) > limit, notice)


def find_lead(session: Session, prefix: str) -> Lead:
    """Return the open lead whose id starts with `prefix`. A draft comes without its matches."""
    if not (prefix := prefix.strip()):
        raise InvalidInput("the id is empty")
    closed = _closed_ids(session)
    found = [each for each in rule_leads(session, closed) if each.id.startswith(prefix)]
    if [each.id for each in found] != [prefix]:
        found += commit_leads(session, closed, 2, prefix).leads
    if len(found) > 1:
        raise InvalidInput(f"{prefix!r} fits more than one lead; give more of the id")
    if not found and prefix in closed:
        raise NotFound(f"lead {prefix} was accepted or dismissed already")
    if not found:
        raise NotFound(f"no lead here has the id {prefix[:80]!r}")
    return found[0]


def _closed_ids(session: Session) -> set[str]:
    repository = session.repository.id
    former = session.runtime.registry.merged_into(repository)
    return session.store.closed_leads.ids([repository, *former])
