"""The actions on a repository or the store as a whole."""

from superclawd_ls.lsp.actions.dialogue import Dialogue, Option, Outcome, Question, sentences
from superclawd_ls.lsp.methods.transfer import outcome_of
from superclawd_ls.model.errors import Refused
from superclawd_ls.presentation import wording
from superclawd_ls.service import memories, setup, sharing, transfer
from superclawd_ls.service.core import LoggedChange, change_log

_NEW_PROFILE = Option("+", "New profile…")
_CHANGES_NAMED = 3


def restore_unused(dialogue: Dialogue) -> Outcome:
    restored = memories.restore_unused(dialogue.session).memories
    return Outcome(f"Restored {wording.count_memories(len(restored))} that had gone unused.")


def import_rules(dialogue: Dialogue) -> Outcome:
    return outcome_of(transfer.import_files(dialogue.session, []))


def decline_import(dialogue: Dialogue) -> Outcome:
    transfer.close_offer(dialogue.session)
    return Outcome("The import will not be offered here again.")


def sync(dialogue: Dialogue) -> Outcome:
    synced = sharing.sync(dialogue.session)
    if not synced.sharing:
        raise Refused("nothing is shared here. To start, run `superclawd share` in a terminal")
    if synced.errors:
        raise Refused(" ".join(synced.errors))
    latest = (f"{_deed(change)}." for change in synced.changes[:_CHANGES_NAMED])
    message = sentences(f"Sent {synced.sent}, received {synced.received}.", *latest)
    has_more = len(synced.changes) > _CHANGES_NAMED
    buttons = [dialogue.button("Show Who Changed What", "log")] * has_more
    return Outcome(message, buttons, is_notable=bool(synced.changes))


def browse_log(dialogue: Dialogue) -> Outcome:
    """List the latest changes, and open the memory of the one that is chosen."""
    changes = change_log(dialogue.session).changes
    if not changes:
        return Outcome("Nothing has changed here yet.", is_notable=True)
    options = [Option(c.id, _deed(c), f"{c.at.astimezone():%Y-%m-%d %H:%M}") for c in changes]
    chosen = dialogue.ask(Question("choice", "Who changed what", "", options))
    if any(change.title for change in changes if change.id == chosen):
        return Outcome(pages=[chosen])
    return Outcome(f"Memory {chosen} was forgotten.", is_notable=True)


def _deed(change: LoggedChange) -> str:
    subject = f"“{change.title}”" if change.title else f"memory {change.id}"
    return wording.label(f"{wording.deed(change.action, change.origin, change.author)} {subject}")


def switch_profile(dialogue: Dialogue) -> Outcome:
    session = dialogue.session
    where = session.runtime, session.location.root
    known = setup.profiles(*where)
    options = [Option(name, name, "current" * (name == known.profile)) for name in known.profiles]
    name = dialogue.ask(Question("choice", "Switch profile", "", [*options, _NEW_PROFILE]))
    if name == _NEW_PROFILE.value:
        name = dialogue.ask(Question("text", "The new profile's name"))
    switched = setup.switch_profile(*where, session.actor, name, for_repository=False)
    return Outcome(f"Profile {switched.profile}.")
