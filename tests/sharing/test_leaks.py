"""Random work in random checkouts, after which no remote holds a word that it must not.

Every text, tag, guard, name and line of code is a new word. The test keeps its own account of the
remotes that each may reach, and then reads every object of every remote.
"""

import itertools
import random
import re
from collections import defaultdict
from contextlib import suppress

import pytest

from superclawd_ls.model.actor import PERSON
from superclawd_ls.model.errors import Conflict, Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.pins import Target
from superclawd_ls.service.guards import add_guard
from superclawd_ls.service.memories import anchor_edits
from superclawd_ls.service.review import verdicts
from superclawd_ls.service.sharing import offers
from superclawd_ls.service.transfer.imports import import_files
from support.team import ASSISTANT, Remote, Team

STEPS = 45


class World:
    """One person's checkouts of one history: upstream, a second clone, a fork and a new project."""

    def __init__(self, folder, seed):
        self.random, self.numbers = random.Random(seed), itertools.count()
        self.folder, team = folder, Team(folder)
        self.upstream = team.origin
        self.workspace = Remote.create(folder / "workspace.git")
        self.own = Remote.create(folder / "own.git")
        self.remotes = [self.upstream, self.workspace, self.own]
        self.may_reach = defaultdict(set)
        self.origins, self.written_in = {}, {}
        for name in ("first", "second", "fork", "project"):
            self.origins[team.member("ann", sharing=False, clone=name)] = self.upstream
        first, _, fork, project = self.origins
        self.set_url(project)
        self.set_url(fork)
        fork.git("remote", "add", "upstream", self.upstream.url)
        first.share()
        first.join(self.workspace)
        self.joined = {self.upstream}
        session = first.session()
        offers.accept(session, offers.offer_private(session, self.own.url, folder))

    def word(self):
        return f"zq{next(self.numbers)}x"

    def audience(self, clone, tier):
        origin = self.origins[clone]
        if tier == "team":
            return {self.workspace} if origin in self.joined else set()
        return {self.own if tier == "private" else origin}

    def said(self, clone, tier, *, is_approved=True):
        word = self.word()
        if is_approved or tier == "private":
            self.may_reach[word] |= self.audience(clone, tier)
            self.written_in[word] = clone, tier
        return word

    def pick(self, clone, wanted=lambda memory: True):
        memories = [m for m in clone.memories(["active"]).values() if wanted(m)]
        memories.sort(key=lambda memory: memory.text)
        return self.random.choice(memories) if memories else None

    def write_code(self, clone, paths=("src/a.py", "src/b.py", "crypt/c.py", "ignored.py")):
        """Change a function, leave it in some state, and return a place in it."""
        path = self.random.choice(paths)
        file, (name, variable, value) = clone.root / path, (self.word() for _ in range(3))
        body = f"def {name}():\n    {variable} = '{value}'\n    return len({variable})\n"
        old = file.read_text() if file.exists() else ""
        clone.write(path, old.replace("return len", f"return {self.word()} + len", 1) + body)
        clone.write(".git/info/exclude", "ignored.py\n")
        clone.write(".git/info/attributes", "crypt/* filter=crypt\n")
        clone.git("config", "filter.crypt.clean", "tr a-z n-za-m")
        self.random.choice([lambda: None, clone.commit, lambda: self.push(clone)])()
        line = old.count("\n") + 2
        return self.random.choice([{"symbol": name}, {"start_line": line}, {}]) | {"path": path}

    def push(self, clone):
        clone.push("origin", f"HEAD:refs/heads/{clone.root.name}")

    def remember(self, clone):
        tier, actor = self.random.choice(
            [("repo", PERSON), ("repo", ASSISTANT), ("team", PERSON), ("private", PERSON)]
        )
        text, tag = (self.said(clone, tier, is_approved=actor == PERSON) for _ in range(2))
        targets = (Target(**self.write_code(clone)),) if self.random.random() < 0.7 else ()
        source = f"/home/{self.word()}/notes.md"
        clone.save(text, actor, tier=tier, tags=(tag,), targets=targets, source=source)

    def guard(self, clone, actors=(PERSON, PERSON, ASSISTANT)):
        """Add a guard whose example quotes the checkout's code."""
        if memory := self.pick(clone):
            actor = self.random.choice(actors)
            name = self.said(clone, memory.tier, is_approved=actor == PERSON)
            path = self.write_code(clone, ["src/a.py", "crypt/c.py"])["path"]
            code = (clone.root / path).read_text().splitlines()[-1].strip()
            is_quoting = self.random.random() < 0.7
            given = Guard(on="text", pattern=f"{name}|return", bad=code if is_quoting else name)
            add_guard(clone.session(actor), memory.id, given)

    def reword(self, clone):
        if memory := self.pick(clone, lambda memory: memory.origin == "human"):
            clone.edit(memory.id, self.said(clone, memory.tier))

    def confirm(self, clone):
        if memory := self.pick(clone, lambda memory: memory.is_stale):
            anchor_edits.confirm(clone.session(), [memory.id])

    def supersede_private(self, clone):
        if memory := self.pick(clone, lambda memory: memory.tier == "private"):
            clone.save(self.said(clone, "repo"), tier="repo", supersedes=memory.id)

    def approve(self, clone):
        for memory in clone.review().waiting[:1]:
            verdicts.approve(clone.session(), [memory.id])
            for word in (memory.text, *memory.tags):
                self.may_reach[word] |= self.audience(clone, memory.tier)
                self.written_in[word] = clone, memory.tier

    def import_rules(self, clone):
        name = f"rules{next(self.numbers)}/AGENTS.md"
        file = clone.write(name, f"Always start it like this:\n\n```\n{self.word()} --now\n```\n")
        import_files(clone.session(), [file])

    def set_url(self, clone):
        name = f"moved{next(self.numbers)}.git"
        self.upstream.git("init", "--quiet", "--bare", f"../{name}")
        self.remotes.append(Remote(self.folder / name))
        self.origins[clone] = self.remotes[-1]
        clone.git("remote", "set-url", "origin", self.remotes[-1].url)

    def move(self, clone):
        """Point a clone elsewhere. What it wrote or shared may follow, if the person agrees."""
        former = self.origins[clone]
        self.set_url(clone)
        for word, (writer, tier) in self.written_in.items():
            if tier == "repo" and (writer is clone or former in self.may_reach[word]):
                self.may_reach[word].add(self.origins[clone])

    def share(self, clone):
        assert not clone.share().errors

    def sync(self, clone):
        clone.sync()

    def step(self):
        deeds = {self.remember: 8, self.sync: 4, self.share: 2, self.reword: 2, self.confirm: 2}
        deeds |= dict.fromkeys((self.supersede_private, self.approve, self.import_rules), 1)
        deeds |= {self.guard: 5, self.push: 1, self.move: 0.5}
        [deed] = self.random.choices(list(deeds), list(deeds.values()))
        with suppress(Refused, Conflict):
            deed(self.random.choice(list(self.origins)))


def words_in(text):
    return set(re.findall(r"zq\d+x", text))


@pytest.mark.parametrize("seed", range(4))
def test_no_remote_holds_what_it_must_not(tmp_path, seed):
    world = World(tmp_path, seed)
    first = next(iter(world.origins))
    first.save(world.said(first, "repo"))
    world.guard(first, actors=[PERSON])
    first.sync()
    for _ in range(STEPS):
        world.step()
    for clone in world.origins:
        clone.sync()

    sent = set()
    for remote in world.remotes:
        holds_code = remote not in (world.workspace, world.own)
        pushed = words_in(remote.git("log", "--patch", "--branches")) if holds_code else set()
        found = words_in(remote.everything()) - pushed
        assert {word for word in found if remote not in world.may_reach[word]} == set()
        sent |= found
    assert any("|return" in remote.everything() for remote in world.remotes)
    assert sent, "a gate that lets nothing through proves nothing"
