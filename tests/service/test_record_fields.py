"""Every field of a stored memory, taken through edit, export, import, sync and merge.

A field that is added to `Record` fails here until it has a line in VALUES.
"""

import json

import msgspec
import pytest
from msgspec.structs import asdict, replace

from superclawd_ls.model.branches import Correction
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import PORTABLE_FIELDS, Record, field_values
from superclawd_ls.model.sanitizer import clean
from superclawd_ls.service.core.writes import put
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.review import verdicts
from superclawd_ls.service.transfer.exports import export
from superclawd_ls.sharing.shared_memory import SharedMemory
from superclawd_ls.sharing.three_way_merge import merge
from support.team import Remote, Team, settle

THEN = 1_700_000_000
SUCCESSOR = "successor000"
# Two values for each field. The first is never the default, which a dropped field would have too.
VALUES = {
    "text": ("Renew under the lock", "Renew before the lock"),
    "title": ("Renewal", "Tokens"),
    "kind": ("gotcha", "decision"),
    "agent": ("reviewer", "tester"),
    "tags": (("auth",), ("locks", "tokens")),
    "origin": ("assistant", "human"),
    "author": ("one@example.com", "other@example.com"),
    "source": ("notes.md", "other.md"),
    "locked": (True, False),
    "until": ("2999-01-31", "2999-02-28"),
    "state": ("superseded", "retired"),
    "retired_reason": ("outdated", "wrong"),
    "superseded_by": (SUCCESSOR, None),
    "correction": tuple(Correction(of=("old",), base=c * 40, settled=True) for c in "ab"),
    "absent": (("12345678",), ("0e123456", "0badf00d-0e123456")),
    "approved_digest": ("a" * 16, "b" * 16),
    "id": ("everyfield00",),
    "tier": ("agent", "team"),
    "created_at": (THEN,),
    "clock_at": (THEN + 1,),
    "last_used_at": (THEN + 2,),
    "uses": (3,),
    "revision": (4,),
    "pins": ((Pin(glob="src/**"),), (Pin(glob="docs/**"),)),
}
ASSIGNED_BY_THE_STORE = {"key", "repo", "workspace", "has_persons_guard", "is_note_in_a_file"}
ASSIGNED_BY_THE_STORE |= {"proposal"}  # it keeps a memory from being shared; see test_proposals.py
NOT_SHARED = {"key", "clock_at", "last_used_at", "uses", "revision"}
FIRST = {name: values[0] for name, values in VALUES.items()}


@pytest.fixture
def team(tmp_path):
    team = Team(tmp_path)
    team.workspace = Remote.create(tmp_path / "acme.git")
    return team


def join(team, name):
    member = team.member(name, sharing=False)
    member.join(team.workspace)
    return member


def save_every_field(member):
    session = member.session()
    home = {"repo": session.repository.id, "workspace": session.repository.workspace.id}
    put(session.store, Record(**FIRST | home), [])
    successor = FIRST | home | {"id": SUCCESSOR, "text": "The successor", "superseded_by": None}
    put(session.store, Record(**successor | {"state": "active"}), [])
    return stored(member)


def stored(member):
    return member.session().store.memories.by_id(FIRST["id"])


def without(record, names):
    return {name: value for name, value in asdict(record).items() if name not in names}


def test_every_field_has_a_value_here():
    assert VALUES.keys() | ASSIGNED_BY_THE_STORE == set(Record.__struct_fields__)
    for field in msgspec.structs.fields(Record):
        assert field.name in ASSIGNED_BY_THE_STORE or FIRST[field.name] != field.default


def test_every_field_survives_the_store_an_export_and_an_import(team):
    ann, bob = join(team, "ann"), join(team, "bob")
    record = save_every_field(ann)
    assert without(record, ASSIGNED_BY_THE_STORE) == FIRST
    bob.load(json.loads(msgspec.json.encode(list(export(ann.session())))))
    assert without(stored(bob), {"key"}) == without(record, {"key"})


def test_an_edit_changes_its_own_field_and_no_other(team):
    ann = join(team, "ann")
    save_every_field(ann)
    for name in sorted(set(Changes.__struct_fields__) - {"targets", "revision"}):
        before, value = stored(ann), VALUES[name][1]
        edit(ann.session(), before.id, Changes(**{name: value}))
        also = {"text": {"origin": "human", "author": ann.email}, "tier": {"agent": None}}
        also["text"]["absent"] = ()  # they were of names that the new text lacks
        expected = replace(before, revision=before.revision + 1, **also.get(name, {}))
        expected = replace(expected, **{name: value})
        assert without(stored(ann), {"clock_at"}) == without(expected, {"clock_at"})


def test_every_shared_field_reaches_a_teammate_and_so_does_its_change(team):
    ann, bob = join(team, "ann"), join(team, "bob")
    verdicts.approve(ann.session(), [save_every_field(ann).id, SUCCESSOR])
    record = stored(ann)
    settle(ann, bob)
    assert without(stored(bob), NOT_SHARED) == without(record, NOT_SHARED)
    assert (stored(bob).uses, stored(bob).last_used_at) == (0, None)

    changes = {name: VALUES[name][1] for name in (*PORTABLE_FIELDS, "pins")}
    changed = put(ann.session().store, replace(record, **changes), [])
    settle(ann, bob)
    assert without(stored(bob), NOT_SHARED) == without(changed, NOT_SHARED)


@pytest.mark.parametrize("name", PORTABLE_FIELDS)
def test_a_merge_keeps_a_change_to_any_field_from_either_side(name):
    base = SharedMemory(id="one", tier="agent", **field_values(Record(**FIRST)))
    changed = replace(base, **{name: VALUES[name][1]})
    anchored = replace(base, anchors=FIRST["pins"])
    both = replace(changed, anchors=anchored.anchors)
    assert merge(base, changed, anchored) == merge(base, anchored, changed) == both


def test_every_field_of_free_text_is_redacted():
    secret = "ghp_" + "a1" * 15
    names = [
        field.name
        for field in msgspec.structs.fields(Record)
        if field.type in (str, str | None) and field.name in PORTABLE_FIELDS
    ]
    names = [name for name in names if name not in ("superseded_by", "until")]  # an id, a date
    cleaned, secrets = clean(Record(**FIRST | dict.fromkeys(names, secret) | {"tags": (secret,)}))
    assert secrets == len(names) + 1
    assert secret not in repr(cleaned)
