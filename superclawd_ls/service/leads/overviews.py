"""What is known about a repository, and what it has on offer: the end of a first run."""

from msgspec import Struct

from superclawd_ls.model.lead import DEFAULT_LEADS, Lead
from superclawd_ls.model.memory import Memory
from superclawd_ls.service.check.doubted import in_doubt
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.in_force import guards_in_force
from superclawd_ls.service.leads.open_leads import list_leads
from superclawd_ls.service.leads.rule_ages import backdate_rules


class Overview(Struct, frozen=True, kw_only=True):
    lessons: int
    anchored: int  # how many of them are tied to code
    guards: int  # in force
    outdated: list[Memory]  # in high doubt
    leads: list[Lead]
    more: bool
    notice: str | None


def overview(session: Session, limit: int = DEFAULT_LEADS) -> Overview:
    with session.runtime.progress("Checking the rules against the code", None):
        backdate_rules(session)
        outdated = [memory for memory in in_doubt(session).values() if memory.is_doubted]
    memories, scope, found = session.store.memories, session.scope(), list_leads(session, limit)
    return Overview(
        lessons=memories.count(scope),
        anchored=len(memories.anchored(scope)),
        guards=len(guards_in_force(session).guards),
        outdated=outdated,
        leads=found.leads,
        more=found.more,
        notice=found.notice,
    )
