"""The `status` command."""

import click

from superclawd_ls.assistants.setup.upkeep import outdated_setups
from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output import graph_text, sharing_text
from superclawd_ls.cli.output.terminal import cautions, fields, say
from superclawd_ls.presentation import wording
from superclawd_ls.service.assistants import Week
from superclawd_ls.service.setup import Status, status


@command("status")
@click.option("--verbose", "-v", is_flag=True, help="Say more.")
def status_command(invocation: Invocation, verbose: bool) -> None:
    """Summarise the store and the set-up."""
    session = invocation.session(even_if_off=True)
    summary = status(session)
    summary.warnings.extend(outdated_setups(session.location.root))
    invocation.finish(summary, lambda result: _render(result, verbose, session.policy.problem))


def _render(summary: Status, verbose: bool, said_already: str | None) -> None:
    switch = "" if summary.enabled else ", switched off"
    fields(
        [
            ("Profile", summary.profile),
            ("Repository", f"{summary.repository} ({summary.root}){switch}"),
            ("Workspace", summary.workspace),
            ("Memories", _memories(summary)),
            ("Search", _search(summary)),
            ("This week", _week(summary.week)),
            ("To review", _to_review(summary)),
            *sharing_text.status_fields(summary.sharing),
            ("Knowledge Graph", graph_text.one_line(summary.graph)),
            ("Store", summary.store if verbose else None),
            ("Version", summary.version if verbose else None),
        ]
    )
    sharing_text.warnings(summary.sharing)
    if verbose and summary.graph and summary.graph.clusters:
        say()
        say("Topic Clusters:", bold=True)
        graph_text.topic_list(summary.graph.clusters, verbose=True)
    cautions([each for each in summary.warnings if each != said_already])


def _memories(summary: Status) -> str:
    tiers = ", ".join(f"{number:,} {tier}" for tier, number in summary.tiers.items() if number)
    retired = f", and {summary.retired:,} retired" if summary.retired else ""
    return f"{summary.memories:,}{tiers and f' ({tiers})'}{retired}"


def _to_review(summary: Status) -> str | None:
    due = [wording.count(summary.proposals, "proposal")] if summary.proposals else []
    if summary.overruled:
        due.append(f"{wording.count(summary.overruled, 'lesson')} that teammates changed")
    return f"{' and '.join(due)}; see `superclawd review`" if due else None


def _week(week: Week | None) -> str | None:
    if not (week and week.conversations):
        return None
    sent = wording.count_memories(week.sent)
    conversations = wording.count(week.conversations, "conversation")
    stopped = wording.count(week.stopped, "tool call")
    return f"{sent} sent in {conversations} ({week.triggered:,} by a trigger), {stopped} stopped"


def _search(summary: Status) -> str:
    if summary.mode == "keyword":
        return f"keyword only, as {summary.model_note}"
    pending = f"; {summary.vectors_pending:,} still to index" if summary.vectors_pending else ""
    return f"hybrid: keyword and meaning, with {summary.model}{pending}"
