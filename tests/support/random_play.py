"""Teammates who act at random, for property tests of sharing."""

import random
from contextlib import suppress

from msgspec.structs import astuple

from superclawd_ls.model.actor import PERSON
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.pins import Target
from superclawd_ls.service.core.held_edits import held_lessons
from superclawd_ls.service.forget import forget
from superclawd_ls.service.guards import add_guard, remove_guards
from superclawd_ls.service.memories import lifecycle, reads, withdraw
from superclawd_ls.service.review import list_proposals, verdicts
from superclawd_ls.service.transfer import follow_edits
from support.released import ReleasedMember
from support.team import ASSISTANT, settle


class Play:
    """Three members acting at random, with a record of what must and must not survive."""

    def __init__(self, team, seed):
        self.chance = random.Random(seed)
        self.origin = team.origin
        self.members = [team.member(name) for name in ("ann", "bob", "cat")]
        self.written = []  # (member, id, text)
        self.forgotten = set()

    def step(self, number):
        member = self.chance.choice(self.members)
        ids = [m.id for m in member.memories().values() if m.tier == "repo" and not m.proposal][:4]
        with suppress(Refused):
            deed = self.chance.choice(self.deeds(has_memories=bool(ids)))
            deed(member, ids and self.chance.choice(ids), self.text(number))

    def text(self, number):
        return f"Text {number}."

    def deeds(self, has_memories):
        deeds = [self.add, self.add_private, self.sync, self.sync, self.sync, self.sync_offline]
        if has_memories:
            deeds += [self.edit] * 4 + [self.supersede, self.adjust, self.adjust, self.forget]
        return deeds

    def add(self, member, _, text):
        text = self.chance.choice([text, "A common thought."])
        self.written.append((member, member.save(text), text))

    def add_private(self, member, memory, text):
        member.save(f"Confidential {text}", kind="preference")

    def edit(self, member, memory, text):
        member.edit(memory, text)
        self.written.append((member, memory, text))

    def supersede(self, member, memory, text):
        self.written.append((member, member.save(text, ASSISTANT), text))
        self.written.append((member, member.save(f"{text}!", supersedes=memory), f"{text}!"))

    def adjust(self, member, memory, text):
        session = member.session()
        self.chance.choice(
            [
                lambda: lifecycle.set_locked(session, memory, self.chance.random() < 0.5),
                lambda: lifecycle.retire(session, memory, text),
                lambda: lifecycle.restore(session, memory),
                lambda: verdicts.resolve(session, memory),
                lambda: member.edit(memory, tags=tuple(self.chance.sample("abcd", 2))),
                lambda: member.edit(memory, targets=(Target(glob=f"{text}*"),)),
            ]
        )()

    def forget(self, member, memory, text):
        self.forgotten |= member.past_texts(memory) | {memory}
        forget(member.session(), memory)

    def sync(self, member, *_):
        member.sync()

    def sync_offline(self, member, *_):
        with self.origin.offline():
            member.sync(fails=True)


class PolicyPlay(Play):
    """Ann and Cat follow a committed policy. Bob has not fetched it, so his assistant is free."""

    def __init__(self, team, seed):
        super().__init__(team, seed)
        ann, self.bob, cat = self.members
        self.bound = [ann, cat]
        ann.write(".superclawd.toml", "share_review = true\n")
        ann.push()
        cat.git("pull", "--quiet")
        self.unread = set()  # what Bob's assistant wrote, and no person has accepted
        self.held = set()  # the ids of the lessons from which a change was ever held back
        for number in range(4):
            verdicts.approve(ann.session(), [ann.save(self.text(f"first{number}"), ASSISTANT)])
        settle(*self.members)

    def step(self, number):
        super().step(number)
        for member in self.bound:
            given = reads.list_memories(member.session(ASSISTANT)).memories
            assert not self.unread & {memory.text for memory in given}
            self.held |= {each.id for each in held_lessons(member.session()).values()}

    def text(self, number):
        return f"a{number}x b{number}x c{number}x d{number}x."

    def deeds(self, has_memories):
        deeds = [self.sync] * 4 + [self.add]
        if has_memories:
            deeds += [self.correct] * 5 + [self.answer] * 2 + [self.edit, self.tend, self.forget]
        return deeds

    def finish(self):
        """Have those whom the policy binds approve all that waits."""
        settle(*self.members)
        for member in self.bound:
            verdicts.approve(member.session(), [each.id for each in member.review().waiting])
            settle(member, *self.members)

    def correct(self, member, _, text):
        """Have Bob's assistant edit or supersede a capture, and tell the member."""
        captures = [m.id for m in self.bob.memories(["active"]).values() if m.origin != "human"]
        if not captures:
            return
        memory = self.chance.choice(captures)
        self.unread.add(text)
        if self.chance.random() < 0.6:
            self.bob.edit(memory, text, ASSISTANT, title=self.chance.choice([None, text[:5]]))
        else:
            memory = self.bob.save(text, ASSISTANT, supersedes=memory)
        self.written.append((self.bob, memory, text))
        settle(self.bob, member)

    def answer(self, member, *_):
        if waiting := member.review().waiting:
            memory = self.chance.choice(waiting)
            verdict = self.chance.choice([verdicts.approve, verdicts.decline])
            verdict(member.session(), [memory.id])
            if verdict is verdicts.approve:
                self.unread.discard(memory.text)

    def tend(self, member, memory, text):
        session = member.session()
        self.chance.choice(
            [
                lambda: lifecycle.retire(session, memory, text),
                lambda: lifecycle.restore(session, memory),
                lambda: member.edit(memory, tags=tuple(self.chance.sample("abcd", 2))),
            ]
        )()


class FullPlay(Play):
    """Adds proposals, guards, branches, last days, undoing, and a fourth member on 0.1.0."""

    def __init__(self, team, seed):
        super().__init__(team, seed)
        self.old = ReleasedMember.join(team, "old")
        self.proposed, self.approved = set(), set()  # texts
        self.branches = {}  # by member

    def text(self, number):
        """Return a text that shares no word with another step's."""
        return f"a{number}x b{number}x c{number}x d{number}x."

    def deeds(self, has_memories):
        deeds = [*super().deeds(has_memories), self.sync, self.sync, self.branch, self.branch]
        if has_memories:
            deeds += [self.propose, self.answer, self.guard, self.act_on_0_1_0] * 2
            deeds += [self.set_last_day, self.undo, self.undo]
        return deeds

    def finish(self):
        """Bring everyone to the main branch, and sync until all have heard from all."""
        for member in list(self.branches):
            self.end_branch(member)
        for member in self.members:
            self.pull(member)
        settle(self.old, *self.members)
        settle(*self.members, self.old)

    def sync(self, member, *_):
        member.sync()
        follow_edits(member.session())

    def propose(self, member, memory, text):
        """Correct a memory or contradict it. That is a proposal only if it is a person's."""
        if self.chance.random() < 0.6:
            self.capture(member, text, supersedes=memory)
        else:
            self.capture(member, f"Never {member.memories()[memory].text} {text.split()[0]}")
        if self.chance.random() < 0.5:
            self.answer(member)

    def capture(self, member, text, **lesson):
        saved = member.save(text, ASSISTANT, **lesson)
        self.written.append((member, saved, text))
        if member.memories()[saved].proposal:
            self.proposed.add(text)

    def answer(self, member, *_):
        session = member.session()
        if not (proposals := list_proposals(session).proposals):
            return
        proposal, beside, _ = astuple(self.chance.choice(proposals))
        verdict = self.chance.choice(["approve", "approve", "decline", "withdraw"])
        if verdict == "approve":
            verdicts.approve(session, [proposal.id], beside and {beside.id: beside.revision})
            self.approved.add(proposal.text)
        elif verdict == "decline":
            verdicts.decline(session, [proposal.id])
        else:
            withdraw(member.session(ASSISTANT), proposal.id)

    def guard(self, member, memory, _):
        session = member.session(self.chance.choice([PERSON, PERSON, ASSISTANT]))
        if (guards := member.memories()[memory].guards) and self.chance.random() < 0.4:
            remove_guards(session, guards[0].id)
        else:
            command = self.chance.choice(["yarn add", "npm install"])
            level = self.chance.choice(["note", "warn"])
            guard = Guard(on="command", pattern=command, bad=f"{command} x", level=level)
            add_guard(session, memory, guard)

    def set_last_day(self, member, memory, _):
        member.edit(memory, until=self.chance.choice(["2090-01-31", "2091-06-30", "never"]))

    def undo(self, member, *_):
        self.sync(member)
        if changes := member.review().overruled:
            verdicts.resolve(member.session(), self.chance.choice(changes).change.id, undo=True)

    def branch(self, member, _, text):
        """End the member's branch, or start one that changes code and corrects its lesson."""
        if member in self.branches:
            self.end_branch(member)
            return
        self.pull(member)
        name = self.branches[member] = text.split()[0]
        member.write(f"{name}.py", f"def {name}():\n    return 30\n")
        member.push()
        lesson = member.save(f"{text} 30", targets=(Target(path=f"{name}.py", symbol=name),))
        self.written.append((member, lesson, f"{text} 30"))
        member.sync()
        member.git("switch", "--quiet", "-c", name)
        member.write(f"{name}.py", f"def {name}():\n    return 60\n")
        member.push()
        if self.chance.random() < 0.3:
            self.capture(member, f"{text} 60", supersedes=lesson)
        else:
            correction = member.save(f"{text} 60", supersedes=lesson)
            self.written.append((member, correction, f"{text} 60"))

    def end_branch(self, member):
        """Merge it or abandon it."""
        name = self.branches.pop(member)
        member.git("switch", "--quiet", "main")
        self.pull(member)
        if self.chance.random() < 0.6:
            member.git("merge", "--quiet", "--squash", name)
            member.push()
        follow_edits(member.session())

    def pull(self, member):
        member.git("pull", "--quiet", "--ff-only")
        follow_edits(member.session())

    def act_on_0_1_0(self, member, memory, text):
        """Have the old member change the memory, if it has arrived there."""
        old = self.old
        if self.chance.random() < 0.7:
            old.sync()
        deed = self.chance.choice(["edit", "edit", "lock", "retire", "remember"])
        options = {"edit": ["--text", text], "remember": [text]}.get(deed, [])
        target = ["--supersedes", memory] if deed == "remember" else [memory]
        if old.run(deed, *target, *options).returncode == 0 and options:
            self.written.append((old, memory, text))

    def old_memories(self):
        return {m["id"]: m for m in self.old.json("list", "--state", "all")["memories"]}
