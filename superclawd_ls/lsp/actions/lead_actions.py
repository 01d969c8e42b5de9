"""Deciding on a lead. No row offers these, as finding a lead means reading the history."""

from superclawd_ls.lsp.actions.dialogue import Dialogue, Outcome, Question, sentences
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.service import leads


def accept(dialogue: Dialogue, text: str | None = None) -> Outcome:
    accepted = leads.accept_lead(dialogue.session, _lead_id(dialogue), text)
    if accepted.guard:
        return Outcome("The guard is in force.")
    saved = "Already known." if accepted.outcome == "duplicate" else "Saved."
    return Outcome(sentences(saved, accepted.destination))


def reword(dialogue: Dialogue) -> Outcome:
    draft = dialogue.call.text or ""
    question = Question(
        "text", "The lesson, in your words", f"Lead {_lead_id(dialogue)}", (), draft
    )
    return accept(dialogue, dialogue.ask(question))


def dismiss(dialogue: Dialogue) -> Outcome:
    leads.dismiss_lead(dialogue.session, _lead_id(dialogue))
    return Outcome("Dismissed.")


def _lead_id(dialogue: Dialogue) -> str:
    if len(dialogue.call.ids) != 1:
        raise InvalidInput("give the id of one lead")
    return dialogue.call.ids[0]
