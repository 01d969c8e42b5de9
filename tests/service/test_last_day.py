"""A lesson with `until` retires after that day, whoever wrote it."""

import json
from datetime import date, timedelta

import msgspec
import pytest

from superclawd_ls.model.errors import InvalidInput, Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.service.guards.additions import add_guard
from superclawd_ls.service.guards.in_force import guards_in_force
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.transfer.exports import export
from support.released import ReleasedMember
from support.team import ASSISTANT, settle

FREEZE = "Release freeze: do not push to main"


def day(offset):
    return (date.today() + timedelta(days=offset)).isoformat()


def test_an_assistant_cannot_end_a_persons_guard_with_a_last_day(team):
    ann = team.member("ann", sharing=False)
    memory = ann.save(FREEZE, ASSISTANT)
    add_guard(ann.session(), memory, Guard(on="command", pattern="git push", bad="git push"))
    for attempt in (
        lambda: ann.edit(memory, actor=ASSISTANT, until=day(-1)),
        lambda: ann.save(FREEZE, ASSISTANT, until=day(-1)),
        lambda: ann.save("The freeze is nearly over", ASSISTANT, supersedes=memory, until=day(-1)),
    ):
        with pytest.raises(Refused, match="has a person's guard"):
            attempt()
    assert ann.active() == [FREEZE]


def test_it_holds_through_its_last_day_and_then_retires_with_its_guard(team):
    ann = team.member("ann", sharing=False)
    memory = ann.remember(FREEZE, "--lock", "--until", day(0))["id"]
    add_guard(ann.session(), memory, Guard(on="command", pattern="git push", bad="git push"))
    assert ann.active() == [FREEZE]
    assert guards_in_force(ann.session())

    ann.edit(memory, until=day(-1))
    assert ann.active() == []
    assert not guards_in_force(ann.session())
    assert ann.memories()[memory].retired_reason == f"ended on {day(-1)}"
    assert lifecycle.restore_unused(ann.session()).memories == []

    bob = team.member("bob", sharing=False)
    bob.load(json.loads(msgspec.json.encode(list(export(ann.session())))))
    bob.edit(memory, until=day(7))
    assert bob.active() == [FREEZE]

    restored = lifecycle.restore(ann.session(), memory).memory
    assert (restored.state, restored.until) == ("active", None)


def test_a_repeat_or_a_correction_keeps_the_day_and_never_clears_it(team):
    ann = team.member("ann", sharing=False)
    memory = ann.save(FREEZE, until=day(-1))
    assert ann.save(FREEZE, until=day(3)) == memory
    successor = ann.save("Release freeze: push only fixes", supersedes=memory)
    assert ann.memories()[successor].until == day(3)
    ann.edit(successor, until="never")
    assert ann.memories()[successor].until is None
    for typed in ("next week", "2027-02-30", "01/02/2027", "9999-12-31"):
        with pytest.raises(InvalidInput, match="must be a day such as"):
            ann.edit(successor, until=typed)


def test_a_teammate_on_the_first_release_does_not_take_the_day_away(team):
    ann, reader = team.member("ann"), team.member("reader", sharing=False)
    memory = ann.save(FREEZE, until=day(3))
    ann.sync()
    reader.share(receive_only=True)
    old = ReleasedMember.join(team, "old")
    old.json("lock", memory)
    settle(old, reader, ann)
    for member in (ann, reader, team.member("newcomer")):
        assert (member.memories()[memory].locked, member.memories()[memory].until) == (True, day(3))
