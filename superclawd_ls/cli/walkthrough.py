"""Going through outdated lessons and leads at a terminal, with the keys that editors use."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import click

from superclawd_ls.cli.invocation import Invocation, at_terminal
from superclawd_ls.cli.output import lead_text
from superclawd_ls.cli.output.terminal import echo, paragraphs, say, styled
from superclawd_ls.model.errors import InvalidInput, SuperclawdError
from superclawd_ls.model.lead import Lead
from superclawd_ls.model.memory import Memory
from superclawd_ls.service.core import Session
from superclawd_ls.service.leads import accept_lead, dismiss_lead
from superclawd_ls.service.memories import keep, retire

_SKIP_KEYS = ("s", " ")  # not Enter, which people press by habit after an answer
_QUIT_KEYS = ("q", "\x1b")


class _KeyChoice(NamedTuple):
    label: str
    act: Callable[[], str]  # returns what was done


class _Question(NamedTuple):
    heading: str
    show: Callable[[], None]
    choices: dict[str, _KeyChoice]  # by key


def can_walk_through(invocation: Invocation) -> bool:
    is_terminal = at_terminal() and sys.stdout.isatty()
    return is_terminal and invocation.actor.is_person and not invocation.as_json


def walk_through(session: Session, outdated: Sequence[Memory], leads: Sequence[Lead]) -> int:
    """Ask about each, and return how many were left for later."""
    questions = [
        *(_about_outdated(session, memory) for memory in outdated),
        *(_about_lead(session, lead) for lead in leads),
    ]
    decided = 0
    with suppress(click.Abort):
        for number, question in enumerate(questions, 1):
            say()
            position = styled(f"{number}/{len(questions)}", fg="cyan")
            echo(position, styled(f"  {question.heading}", dim=True))
            question.show()
            decided += _ask(question.choices)
    return len(questions) - decided


def _about_outdated(session: Session, memory: Memory) -> _Question:
    def still_true() -> str:
        keep(session, memory.id)
        return "Kept."

    def drop() -> str:
        notice = retire(session, memory.id, "out of date").notice
        return f"Retired {memory.id}. {notice or ''}"

    choices = {"c": _KeyChoice("still true", still_true), "x": _KeyChoice("retire", drop)}
    heading = f"Out of date: {memory.source or memory.id}"
    return _Question(heading, partial(lead_text.outdated_card, memory), choices)


def _about_lead(session: Session, lead: Lead) -> _Question:
    def accept(text: str | None = None) -> str:
        accepted = accept_lead(session, lead.id, text)
        if accepted.guard:
            return f"Guard {accepted.guard.id} is in force."
        return f"Saved as {accepted.memory.id}. {accepted.destination or ''}"

    def dismiss() -> str:
        dismiss_lead(session, lead.id)
        return "Dismissed."

    choices = {"y": _KeyChoice("accept", accept)}
    if not lead.guard:
        choices["e"] = _KeyChoice("edit and accept", lambda: accept(_reworded(lead.text)))
    choices["d"] = _KeyChoice("dismiss", dismiss)
    return _Question(lead_text.lead_origin(lead), partial(lead_text.lead_card, lead), choices)


def _reworded(text: str) -> str:
    try:
        edited = click.edit(f"{text}\n", extension=".md")
    except (click.ClickException, UnicodeError) as error:
        raise InvalidInput(f"the editor failed: {error}") from None
    if edited is None:
        raise InvalidInput("the text was not saved, so nothing was accepted")
    return edited


def _ask(choices: dict[str, _KeyChoice]) -> bool:
    """Carry out a choice, asking again if it fails. Return False for a skip, and abort on quit."""
    labels = {key: choice.label for key, choice in choices.items()} | {"s": "skip", "q": "quit"}
    menu = "".join(
        f"  {styled(key, bold=True, fg='cyan')} {styled(label, dim=True)} "
        for key, label in labels.items()
    )
    while True:
        echo(menu, newline=False)
        key = _next_key([*choices, *_SKIP_KEYS, *_QUIT_KEYS])
        echo("\r", " " * len(click.unstyle(menu)), "\r", newline=False)
        if key in _QUIT_KEYS:
            raise click.Abort
        if key in _SKIP_KEYS:
            say("  Skipped.", dim=True)
            return False
        try:
            paragraphs(f"✓ {choices[key].act()}".strip(), 2, fg="green")
            return True
        except SuperclawdError as error:
            paragraphs(f"⚠ {error}", 2, fg="yellow")


def _next_key(known: Sequence[str]) -> str:
    """Wait for one of these keys. Ctrl-C, Ctrl-D and a closed terminal mean quit."""
    try:
        while typed := click.getchar():
            if (key := typed.lower().rstrip("\r\n")) in known:
                return key
    except (KeyboardInterrupt, EOFError):
        pass
    return "q"
