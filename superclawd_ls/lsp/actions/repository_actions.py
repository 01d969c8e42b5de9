"""The actions on a repository or the store as a whole."""

from superclawd_ls.lsp.actions.dialogue import Dialogue, Option, Outcome, Question
from superclawd_ls.lsp.methods.transfer import summary_of
from superclawd_ls.model.errors import Refused
from superclawd_ls.presentation import wording
from superclawd_ls.service import memories, setup, sharing, transfer

_NEW_PROFILE = Option("+", "New profile…")


def restore_unused(dialogue: Dialogue) -> Outcome:
    restored = memories.restore_unused(dialogue.session).memories
    return Outcome(f"Restored {wording.count_memories(len(restored))} that had gone unused.")


def import_rules(dialogue: Dialogue) -> Outcome:
    return Outcome(summary_of(transfer.import_files(dialogue.session, [])), is_notable=True)


def decline_import(dialogue: Dialogue) -> Outcome:
    transfer.close_offer(dialogue.session)
    return Outcome("The import will not be offered here again.")


def sync(dialogue: Dialogue) -> Outcome:
    synced = sharing.sync(dialogue.session)
    if not synced.sharing:
        raise Refused("nothing is shared here. To start, run `superclawd share` in a terminal")
    if synced.errors:
        raise Refused(" ".join(synced.errors))
    return Outcome(f"Sent {synced.sent}, received {synced.received}.")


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
