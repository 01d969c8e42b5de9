"""Guards in the store: which are in force, and what becomes of them with their memory."""

import pytest
from msgspec.structs import replace

from superclawd_ls.model.guard import Guard
from superclawd_ls.service.forget import forget
from superclawd_ls.service.guards import (
    add_guard,
    guards_in_force,
    list_guards,
    preview_guard,
    record_firing,
    remove_guards,
)
from superclawd_ls.service.guards.previews import search_checkout
from superclawd_ls.service.guards.records import guards_of, update_guards
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.store.restoration import restore
from support.lessons import ASSISTANT, Calendar, learn

YARN = Guard(on="command", pattern="yarn add", bad="yarn add left-pad")


def levels(session):
    return [guard.level for guard in guards_in_force(session).guards]


def test_adding_one_is_noticed_but_leaves_its_memory_as_it_is(project):
    session = project.session()
    memory = learn(session, "Use pnpm")
    before, change = guards_in_force(session), session.store.change()
    assert not before
    assert guards_in_force(session) is before
    added = add_guard(session, memory.id, YARN)
    assert added.memory == replace(memory, guards=(added.guard,))
    assert session.store.change() > change
    [match] = guards_in_force(session).guard_set.in_command("sudo yarn add x")
    key = guards_in_force(session).memory_keys[match.guard.id]
    assert session.store.memories.by_keys([key])[0].id == memory.id
    lifecycle.retire(session, memory.id)
    assert not guards_in_force(session)


def test_a_preview_lists_the_places_and_saves_nothing(project):
    project.write("src/a.py", "print(1)\n# print(2)\n\nprint(3)  # superclawd: allow\n")
    session = project.session()
    guard = Guard(on="code", pattern="print($A)", bad="print(0)")
    preview = preview_guard(session, guard, near=["src/a.py"])
    assert (preview.guard.language, preview.matches) == ("python", 1)
    assert [(each.path, each.start_line) for each in preview.places] == [("src/a.py", 1)]
    assert list_guards(session).guards == []


def test_a_search_is_incomplete_if_its_guard_proves_too_slow(project, monkeypatch):
    project.write("notes.txt", "TODO\n")
    monkeypatch.setattr("superclawd_ls.guards.text_matcher.GUARD_SECONDS", -1)
    found = search_checkout(project.session(), Guard(on="text", pattern="TODO", bad="TODO"))
    assert (found.matches, found.complete) == (0, False)


@pytest.mark.parametrize(
    ("cap", "expected"),
    [
        ("block", ["block", "warn", "note"]),
        ("warn", ["warn", "warn", "note"]),
        ("note", ["note", "note", "note"]),
        ("off", []),
    ],
)
def test_the_setting_caps_every_level(project, monkeypatch, cap, expected):
    monkeypatch.setenv("SUPERCLAWD_GUARDS", cap)
    session = project.session()
    memory = learn(session, "Use pnpm")
    add_guard(session, memory.id, replace(YARN, level="block"))
    add_guard(session, memory.id, replace(YARN, pattern="yarn"))
    add_guard(session, memory.id, Guard(on="output", pattern="EPERM", bad="EPERM", level="block"))
    assert levels(session) == expected


def test_a_teammates_assistants_guard_is_a_note_until_it_is_approved(project):
    session = project.session(ASSISTANT)
    added = add_guard(session, learn(session, "Use pnpm").id, YARN)
    [stored] = guards_of(session, guards_in_force(session).memory_keys[added.guard.id])
    received = replace(stored, from_teammate=True, guard=replace(stored.guard, level="block"))
    update_guards(session, put=[received])
    assert levels(session) == ["note"]
    update_guards(session, put=[replace(received, guard=replace(received.guard, approved=True))])
    assert levels(session) == ["warn"]


def test_firing_is_use_and_a_persons_guard_stops_decay(project, monkeypatch):
    calendar, person, assistant = (
        Calendar(monkeypatch),
        project.session(),
        project.session(ASSISTANT),
    )
    silent, fired, kept = (
        add_guard(who, learn(assistant, text).id, YARN)
        for who, text in ((assistant, "one"), (assistant, "two"), (person, "three"))
    )
    assert (silent.memory.decays_in_days, kept.memory.decays_in_days) == (90, None)
    calendar.wait(50)
    record_firing(assistant, [fired.guard, fired.guard])
    calendar.wait(50)
    assert guards_in_force(assistant).guards == (fired.guard, kept.guard)
    assert [row.fired for row in list_guards(person).guards] == [1, 0]
    assert remove_guards(person, kept.guard.id).memory.decays_in_days == 90


def test_guards_are_restored_from_a_backup_and_erased_from_it_with_their_memory(project):
    session = project.session()
    kept = add_guard(session, learn(session, "Use pnpm").id, YARN)
    bower = Guard(on="command", pattern="bower", bad="bower install")
    doomed = add_guard(session, learn(session, "No old tools").id, bower)
    with session.store.backups.lock():
        session.store.back_up()
    assert forget(session, doomed.memory.id).erased
    files = [file for file in session.store.path.parent.rglob("*") if file.is_file()]
    assert [file for file in files if b"bower" in file.read_bytes()] == []
    session.store.path.unlink()
    restore(session.store.path)
    assert guards_in_force(project.session()).guards == (kept.guard,)
