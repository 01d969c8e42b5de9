"""The parts of an action: its call, the questions that it asks first, and its outcome.

The server keeps nothing between questions. Each comes with the call to send back, and the action
runs again from its start with one more answer. So an action asks everything before it writes.
"""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

import msgspec
from msgspec import Struct

from superclawd_ls.lsp.methods.params import Params, Range
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.errors import InvalidInput, SuperclawdError
from superclawd_ls.model.pins import Target
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session

T = TypeVar("T")

UNDO = "Undo"
YES = "yes"
SAVED = "saved"  # the answer to a `save` question, if a page had edits

_TITLES_NAMED = 5


class ActionCall(Params, frozen=True, kw_only=True, omit_defaults=True):
    action: str | None = None  # without this or `key`, the person is asked which
    key: str | None = None
    ids: tuple[str, ...] = ()
    group: str | None = None  # in place of `ids`: all of its rows, after a question
    shown: dict[str, str] | None = None  # the `stamp` of each row as the person saw it, by id
    anchors: tuple[Target, ...] | None = None
    range: Range | None = None
    version: int | None = None  # of the document that `range` was taken from
    text: str | None = None  # what the person is to reword
    answers: tuple[str, ...] = ()  # to the earlier questions
    answer: str | None = None  # to the last one


class Option(Struct, frozen=True):
    value: str
    label: str
    detail: str = ""


class Question(Struct, frozen=True):
    """`save` is for the plugin: it saves the open pages of the call's ids, and says if any was."""

    kind: Literal["text", "choice", "confirm", "save"]
    prompt: str
    detail: str = ""
    options: Sequence[Option] = ()  # to confirm, the one button
    value: str = ""  # the text to start with
    is_optional: bool = False  # "" is an answer


class Button(Struct, frozen=True):
    title: str
    call: ActionCall


class Outcome(Struct, frozen=True):
    message: str = ""
    buttons: Sequence[Button] = ()  # the one titled `UNDO` takes the action back
    is_notable: bool = False  # it says more than that the action was done
    pages: Sequence[str] = ()  # the memories to open, side by side
    forgotten: Sequence[str] = ()  # those whose pages must close, saved or not
    settled: Sequence[str] = ()  # those whose pages close unless they have unsaved edits
    opens_walkthrough: bool = False


class Unanswered(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


@dataclass
class Dialogue:
    """One run of an action."""

    server: Server
    session: Session
    call: ActionCall
    has_changed: bool = False  # a row is no longer as it was shown
    given: list[str] = field(default_factory=list)  # the answers used so far

    def ask(self, question: Question) -> str:
        """Return the answer, or end this run so that the person can be asked."""
        if len(self.given) == len(self.call.answers):
            raise Unanswered(question)
        answer = self.call.answers[len(self.given)]
        values = [option.value for option in question.options]
        if values and answer not in values:
            raise InvalidInput(f"{answer[:60]!r} is not an answer to: {question.prompt}")
        self.given.append(answer)
        return answer

    def confirm(self, prompt: str, detail: str, button: str) -> None:
        self.ask(Question("confirm", prompt, detail, [Option(YES, button)]))

    def button(self, title: str, action: str, ids: Sequence[str] = (), **rest: Any) -> Button:
        uri = self.call.uri or self.session.location.root.as_uri()
        return Button(title, ActionCall(uri=uri, action=action, ids=tuple(ids), **rest))


@dataclass(frozen=True)
class EditorAction:
    name: str
    title: str
    run: Callable[[Dialogue, Sequence["Item[Any]"]], Outcome]
    key: str | None = None  # in Neovim's list. Actions that never apply together may share one
    needs_same_stamp: bool = False  # it is refused if a row has changed since it was shown
    is_listed: bool = True  # false for one that only a button or a code action runs


@dataclass(frozen=True)
class Item(Generic[T]):
    """What a row stands for, with the actions that apply to it now."""

    id: str
    title: str
    stamp: str
    actions: Sequence[EditorAction]
    value: T

    @property
    def listed(self) -> list[EditorAction]:
        return [action for action in self.actions if action.is_listed]


def stamp_for(*shown: object) -> str:
    """Return a short hash, which tells whether a row is still as it was shown."""
    return hashlib.sha256(msgspec.json.encode(shown)).hexdigest()[:16]


def ids_of(items: Sequence[Item[Any]]) -> list[str]:
    return [item.id for item in items]


def named(items: Sequence[Item[Any]], plural: str = "memories") -> str:
    """Return the title of one item in quotes, or the number of several."""
    return f"“{items[0].title}”" if len(items) == 1 else f"{len(items):,} {plural}"


def titles_of(items: Sequence[Item[Any]]) -> str:
    """Return the first titles, for the detail of a question about several items."""
    if len(items) == 1:
        return ""
    rest = len(items) - _TITLES_NAMED
    return ", ".join(named([item]) for item in items[:_TITLES_NAMED]) + (
        f" and {rest:,} more." if rest > 0 else "."
    )


def sentences(*parts: str | None) -> str:
    """Join the parts that are there, each once."""
    return wording.printable(" ".join(dict.fromkeys(filter(None, parts))))


def do_each(
    items: Sequence[Item[T]], work: Callable[[Item[T]], str | None]
) -> tuple[list[Item[T]], str]:
    """Return the items for which `work` succeeded, and its notices and refusals in one text.

    One refusal does not stop the others. If all are refused, the first refusal is raised.
    """
    done, notices, refusals = [], [], []
    for item in items:
        try:
            notices.append(work(item))
            done.append(item)
        except SuperclawdError as error:
            refusals.append(error)
            notices.append(f"Not {named([item])}: {error}.")
    if not done:
        raise refusals[0]
    return done, sentences(*notices)


def report(
    verb: str, done: Sequence[Item[Any]], notice: str = "", *buttons: Button, noun: str = "memories"
) -> Outcome:
    return Outcome(sentences(f"{verb} {named(done, noun)}.", notice), buttons, bool(notice))
