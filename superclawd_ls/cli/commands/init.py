"""The `init` command: the guided first run."""

import os
import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Literal

import click
from msgspec import Struct

from superclawd_ls.cli.commands import setup, sharing
from superclawd_ls.cli.commands.transfer import print_summary
from superclawd_ls.cli.invocation import Invocation, at_terminal, command
from superclawd_ls.cli.output import lead_text
from superclawd_ls.cli.output.terminal import echo, paragraphs, say, styled
from superclawd_ls.cli.walkthrough import can_walk_through, walk_through
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session
from superclawd_ls.service.leads import Overview, overview
from superclawd_ls.service.setup import (
    HomeSource,
    Suggestion,
    build_first_graph,
    fetch_model,
    new_in_home,
    suggestions,
    unconnected_editors,
)
from superclawd_ls.service.sharing import can_look_for_memories, remote_with_memories
from superclawd_ls.service.transfer import (
    Imported,
    documents_on_offer,
    found_in_repository,
    import_sources,
)


class InitOffer(Struct, frozen=True):
    name: str
    outcome: Literal["done", "left", "failed"]
    detail: str | None = None  # how to do it later, or why it failed


class FirstRun(Struct, frozen=True):
    mode: Literal["hybrid", "keyword"]
    imported: Imported
    offers: list[InitOffer]
    suggestions: list[Suggestion]
    overview: Overview


@command("init")
@click.option("--yes", "-y", is_flag=True, help="Accept every offer, but no guard or lead.")
def init_command(invocation: Invocation, yes: bool) -> None:
    """Get started: fetch the model, import, and connect your tools.

    It asks before it reads your home folder's rule files or changes another program's settings.
    Without a terminal or --yes, it only lists those. It is safe to run again.
    """
    session = invocation.session(follow=False)
    guide = _Guide(invocation, yes)
    problem = fetch_model(session)
    guide.heading("Search", first=True)
    guide.say(f"By keyword only, as {problem}." if problem else "By keyword and by meaning.")
    imported = _import(guide, session)
    _join_teammates(guide, invocation, session)
    _connect_assistants(guide, invocation)
    _connect_editors(guide)
    known = overview(session)
    if guide.prints:
        _show_known(guide, session, known, asks=can_walk_through(invocation) and not yes)
    build_first_graph(session)
    mode: Literal["hybrid", "keyword"] = "keyword" if problem else "hybrid"
    result = FirstRun(mode, imported, guide.offers, suggestions(session), known)
    failed = any(offer.outcome == "failed" for offer in guide.offers)
    invocation.finish(result, partial(_suggest, guide), failed=failed)


class _Guide:
    """Prints the steps and asks the questions. With --json it does neither."""

    def __init__(self, invocation: Invocation, yes: bool) -> None:
        self.yes = yes
        self.prints = not invocation.as_json
        self.offers: list[InitOffer] = []

    def heading(self, title: str, *, first: bool = False) -> None:
        if self.prints:
            say(title if first else f"\n{title}", bold=True, fg="cyan")

    def say(self, text: str) -> None:
        if self.prints:
            say(text)

    def offer(self, name: str, question: str, later: str, action: Callable[[], object]) -> bool:
        """Run `action` if the user agrees, and return whether it succeeded."""
        can_ask = self.prints and at_terminal()
        asked = wording.printable(question)
        if self.yes or (can_ask and click.confirm(asked, default=True, err=True)):
            try:
                with suppress(click.Abort):  # a change can still be declined once it is shown
                    action()
                    self.offers.append(InitOffer(name, "done"))
                    return True
            except (SuperclawdError, OSError) as error:
                self.offers.append(InitOffer(name, "failed", str(error)))
                self.say(f"⚠ {name}: {error}")
                return False
        self.postpone(name, later)
        return False

    def postpone(self, name: str, later: str) -> None:
        self.offers.append(InitOffer(name, "left", later))
        self.say(f"{name}: {later}")


def _import(guide: _Guide, session: Session) -> Imported:
    guide.heading("Import")
    if not session.actor.is_person:
        guide.postpone("Rule files", "to import them, a person runs `superclawd init`")
        return Imported(imported=0, skipped=0, updated=0, retired=0, redactions=0, sources=[])
    files = found_in_repository(session)
    documents = _offer_documents(guide, session)
    accepted: list[HomeSource] = []
    for each in new_in_home(session):
        question = f"Import {wording.count_memories(each.memories)} from {each.name}?"
        later = f"to import it, run `superclawd import {_quoted(each.name)}`"
        guide.offer(each.name, question, later, partial(accepted.append, each))
    personal = (file for each in accepted for file in each.files)
    report = import_sources(session, [*files, *documents, *personal])
    if report.sources and guide.prints:
        print_summary(report, session.profile.name)
    if not files and session.location.git_dir:
        guide.say("This repository has no rule files, such as AGENTS.md.")
    elif not files:
        guide.say("This folder is not in a git repository, and has no rule files.")
    return report


def _offer_documents(guide: _Guide, session: Session) -> list[RuleFile]:
    """Offer the contributors' guides and the decision records, and return those accepted."""
    offered, root = documents_on_offer(session), session.location.root
    accepted: list[RuleFile] = []
    for path in offered.paths:
        files = offered.files_in(path)
        records = "" if path in offered.guides else wording.count(len(files), "decision record")
        question = f"Import {records} from {path}?" if records else f"Import {path}?"
        later = f"to import it, run `superclawd import {shlex.quote(os.path.relpath(root / path))}`"
        guide.offer(path, question, later, partial(accepted.extend, files))
    return accepted


def _join_teammates(guide: _Guide, invocation: Invocation, session: Session) -> None:
    if not (session.actor.is_person and can_look_for_memories(session)):
        return

    def look_and_join() -> None:
        remote = remote_with_memories(session, may_prompt=not guide.yes)
        if remote is None:
            guide.say("Found none on the remotes that answered. `superclawd share` starts sharing.")
            return
        guide.say(f"Teammates share memories on {remote}.")
        sharing.join_teammates(invocation, session, remote, asks=not guide.yes)

    guide.heading("Sharing")
    question = "Look for teammates' memories on this repository's remotes?"
    later = "some may wait on the remote; to get them, run `superclawd share`"
    guide.offer("Teammates' memories", question, later, look_and_join)


def _connect_assistants(guide: _Guide, invocation: Invocation) -> None:
    guide.heading("Assistants")
    clients = setup.unconnected_clients(invocation)
    if not clients:
        guide.say("Nothing to set up. `superclawd setup --help` lists the supported ones.")
    for name, title in clients.items():
        set_up = partial(setup.set_up, invocation, name, yes=guide.yes)
        later = f"to set it up, run `superclawd setup {name}`"
        guide.offer(title, f"Set up {title}?", later, set_up)


def _connect_editors(guide: _Guide) -> None:
    guide.heading("Editors")
    editors = unconnected_editors()
    if not editors:
        guide.say("Nothing to set up. Any editor can run `superclawd-ls` as a language server.")
    for editor in editors:
        if editor.set_up is None:
            guide.postpone(editor.label, editor.later)
        elif guide.offer(editor.label, editor.question, editor.later, editor.set_up):
            guide.say(f"{editor.label} is set up, from its next start.")


def _show_known(guide: _Guide, session: Session, known: Overview, *, asks: bool) -> None:
    guide.heading("What is known here")
    lead_text.totals(known)
    if asks:
        left = walk_through(session, known.outdated, known.leads)
    else:
        left = len(known.leads)
        lead_text.headlines(known)
    if known.leads and (left or known.more):
        say()
        paragraphs("`superclawd learn` goes through the guards and leads that are left.", 0)


def _suggest(guide: _Guide, result: FirstRun) -> None:
    guide.heading("Try")
    width = max(len(each.command) for each in result.suggestions)
    for each in result.suggestions:
        echo("  ", styled(each.command.ljust(width)), styled(f"  # {each.purpose}", dim=True))


def _quoted(name: str) -> str:
    return f"~/{shlex.quote(name[2:])}" if name.startswith("~/") else shlex.quote(name)
