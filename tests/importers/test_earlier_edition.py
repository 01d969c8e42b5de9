"""Release 0.1.0 split and worded rule files differently. What people did to its lessons stays."""

import json

import pytest

from superclawd_ls.service.core.rule_sources import already_loaded
from superclawd_ls.service.transfer import follow_edits, import_files
from support.released import ReleasedMember

RULES = """\
# Acme web shop

This file provides guidance to Claude Code when working with code in this repository.

## Money
- Store money as integer cents.
- Never round before the last step.
- Always name the currency.
- Never print a card number.
  <!-- guard: {"on": "command", "pattern": "cat cards.csv", "bad": "cat cards.csv"} -->
- Never call the gateway twice.
- Use the ledger for every refund.

## Branches
**Moved branches:**
- A rebase changes the base commit of the branch that is checked out
- Detection: the old base is no longer an ancestor of the head
- Action: the shadow branch is renamed after the new base
- The session then goes on with all of its checkpoints intact
- Result: nothing that was saved before the rebase is ever lost
"""


def all_records(project):
    session = project.session()
    follow_edits(session)
    return {each.id: each for each in session.store.memories.stream(session.id_scope())}


@pytest.mark.parametrize(
    "names", [["CLAUDE.md"], ["AGENTS.md", "CLAUDE.md"]], ids=["one", "copies"]
)
def test_importing_over_the_released_store(project, monkeypatch, names):
    for name in names:
        project.write(name, RULES)
    project.commit()
    old = ReleasedMember(project.root, "ann")
    old.json("import")
    exported = [json.loads(line) for line in old.run("export").stdout.splitlines()]

    def id_of(words):
        (found,) = (each["id"] for each in exported if words in each["text"])
        return found

    locked, retired = [id_of("cents"), id_of("Detection")], [id_of("round"), id_of("Action")]
    for command, ids in (("lock", locked), ("retire", retired)):
        for each in ids:
            old.json(command, each)
    old.json("edit", id_of("currency"), "--text", "Money:\nName the currency by its ISO code.")
    for words in ("gateway", "Result"):
        old.json("forget", id_of(words), "--yes")
    monkeypatch.setenv("SUPERCLAWD_HOME", str(old.home))

    after, session = all_records(project), project.session()
    import_files(session, [])
    assert all_records(project) == after
    texts = {each["id"]: each["text"] for each in exported}
    assert [(after[each].text, after[each].locked) for each in locked] == [
        (texts[each], True) for each in locked
    ]
    assert [after[each].state for each in retired] == ["retired", "retired"]
    assert after[id_of("currency")].title == "Money: Name the currency by its ISO code"
    assert after[id_of("ledger")].text == "Money:\nUse the ledger for every refund."
    active = [each for each in after.values() if each.state == "active"]
    said = " ".join(each.text for each in active)
    once = ("cents", "Detection", "currency", "card", "ledger", "A rebase", "goes on")
    assert [said.count(words) for words in once] == [1] * len(once)
    assert not any(words in said for words in ("round", "Action", "gateway", "Result", "guidance"))
    assert {after[each].key for each in locked} <= already_loaded(session, "claude")
    card = after[id_of("card")]
    guards = session.store.guards.of_memories([r.key for r in active], session.checkout_key)
    assert {each.memory for each in guards} == {card.key}
