"""The leads that nobody has accepted or dismissed yet."""

from msgspec import Struct

from superclawd_ls.model.errors import InvalidInput, NotFound, StoreError
from superclawd_ls.model.lead import DEFAULT_LEADS, Lead
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.leads.from_history import commit_leads, leads_of_commit
from superclawd_ls.service.leads.from_rules import rule_leads, with_places
from superclawd_ls.system.logs import best_effort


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
    _note_listed(session, leads)
    return Leads(leads, len(drafts) + len(commits) > limit, notice)


def find_lead(session: Session, prefix: str) -> Lead:
    """Return the open lead whose id starts with `prefix`. A draft comes without its matches."""
    if not (prefix := prefix.strip()):
        raise InvalidInput("the id is empty")
    closed = _closed_ids(session)
    if prefix in closed:
        raise NotFound(f"lead {prefix} was accepted or dismissed already")
    found = _among_listed(session, closed, prefix) or _among_all(session, closed, prefix)
    if len(found) > 1:
        raise InvalidInput(f"{prefix!r} fits more than one lead; give more of the id")
    if not found:
        raise NotFound(f"no lead here has the id {prefix[:80]!r}")
    return found[0]


def _note_listed(session: Session, leads: list[Lead]) -> None:
    store, found_in = session.store, {each.id: each.commit or each.memory or "" for each in leads}
    if found_in != store.listed_leads.of(session.checkout_key):
        with best_effort("note where the leads were found", StoreError), store.write_if_free():
            store.listed_leads.replace(session.checkout_key, found_in)


def _among_listed(session: Session, closed: set[str], prefix: str) -> list[Lead]:
    """Build the leads of the last listing again, each from its own rule or commit alone."""
    found = []
    for lead_id, found_in in session.store.listed_leads.of(session.checkout_key).items():
        if lead_id.startswith(prefix):
            is_rule = session.store.memories.by_id(found_in) is not None
            build = rule_leads if is_rule else leads_of_commit
            found += [each for each in build(session, closed, found_in) if each.id == lead_id]
    return found


def _among_all(session: Session, closed: set[str], prefix: str) -> list[Lead]:
    drafts = [each for each in rule_leads(session, closed) if each.id.startswith(prefix)]
    if [each.id for each in drafts] == [prefix]:
        return drafts
    return [*drafts, *commit_leads(session, closed, 2, prefix).leads]


def _closed_ids(session: Session) -> set[str]:
    repository = session.repository.id
    former = session.runtime.registry.merged_into(repository)
    return session.store.closed_leads.ids([repository, *former])
