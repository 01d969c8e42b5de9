"""The `learn` command: guards drafted from rules, and lessons from the history."""

import click

from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output import lead_text, memory_text
from superclawd_ls.cli.output.terminal import paragraphs, say
from superclawd_ls.cli.walkthrough import can_walk_through, walk_through
from superclawd_ls.model.lead import DEFAULT_LEADS
from superclawd_ls.presentation import wording
from superclawd_ls.service.leads import (
    AcceptedLead,
    Leads,
    accept_lead,
    dismiss_lead,
    list_leads,
    require_one_decision,
)


@command("learn")
@click.option(
    "--limit", type=click.IntRange(min=1), default=DEFAULT_LEADS, help="How many leads at most."
)
@click.option("--accept", metavar="ID", help="Save this lead's lesson, or put its guard in force.")
@click.option("--text", help="With --accept: the lesson in your own words.")
@click.option("--dismiss", metavar="ID", help="Never offer this lead again.")
def learn_command(
    invocation: Invocation, limit: int, accept: str | None, text: str | None, dismiss: str | None
) -> None:
    """Draft guards from your rules, and find lessons in the git history.

    Nothing is saved or enforced until you accept it. At a terminal, one key decides each lead.
    """
    require_one_decision(accept, text, dismiss)
    session = invocation.session()
    if accept is not None:
        invocation.finish(accept_lead(session, accept, text), _render_accepted)
    elif dismiss is not None:
        invocation.finish(
            dismiss_lead(session, dismiss), lambda it: say(f"Dismissed {it.dismissed}.")
        )
    elif (found := list_leads(session, limit)).leads and can_walk_through(invocation):
        say(f"{wording.count(len(found.leads), 'lead')}. Nothing is saved until you accept it.")
        if walk_through(session, [], found.leads) or found.more or found.notice:
            say()
        _render_remarks(found)
    else:
        invocation.finish(found, _render_leads)


def _render_leads(found: Leads) -> None:
    lead_text.lead_list(found.leads)
    if found.leads:
        say("`superclawd learn --accept ID` keeps one, and `--dismiss ID` drops it.")
    else:
        say("No leads: no rule to draft a guard from, and no commit to learn from.")
    _render_remarks(found)


def _render_remarks(found: Leads) -> None:
    if found.more:
        say("There are more; `superclawd learn --limit N` shows them.", dim=True)
    paragraphs(found.notice or "", 0, dim=True)


def _render_accepted(accepted: AcceptedLead) -> None:
    if accepted.guard:
        memory_text.guarded(accepted.memory, accepted.guard)
        return
    verbs = {"duplicate": "Already known as", "proposed": "Proposed"}
    memory_text.outcome(verbs.get(accepted.outcome, "Saved"), accepted.memory)
    memory_text.anchor_list(accepted.memory, fg="blue")
    paragraphs(accepted.destination or "", 0, dim=True)
