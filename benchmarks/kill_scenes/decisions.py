"""Series of small writes, each of which must happen whole or not at all."""

import random
from abc import abstractmethod
from collections.abc import Set
from pathlib import Path
from typing import NamedTuple

from benchmarks.kill_scenes.scene import Commands, Scene
from benchmarks.soundness import (
    AS_ASSISTANT,
    differences,
    guard_fact,
    guarding,
    made_up_command,
    made_up_lesson,
    stored_facts,
)
from benchmarks.stores import git
from superclawd_ls.importers.guard_comments import take_out_guards

_FIX = "def retry_{0}(order):\n    with order.lock:\n        return order.send({0})\n"
_EXPLANATION = """Fix a race in retry {0}

The lock must be held while the order is sent, because two workers would otherwise both send it and
the customer would be charged twice. Do not move the call out of the lock."""


class Write(NamedTuple):
    """A command, with the facts that it makes true and those that it ends."""

    command: list[str]
    makes: set[str]
    ends: Set[str] = frozenset()


class Series(Scene):
    def __init__(self, root: Path, chance: random.Random) -> None:
        super().__init__(root, chance)
        self.true, self.ended = set[str](), set[str]()
        self.waiting: list[Write] = []  # not acknowledged yet

    @abstractmethod
    def writes(self) -> list[Write]:
        """Prepare a round."""

    def facts(self, home: Path) -> set[str]:
        return stored_facts(home)

    def commands(self) -> Commands:
        self.waiting = self.writes()
        return [write.command for write in self.waiting]

    def faults_after_kill(self) -> list[str]:
        self._acknowledge(len(self.replies))
        self.replies = []
        return super().faults_after_kill()

    def missing_from(self, home: Path) -> list[str]:
        """The write that was under way counts as done if any part of it is."""
        facts = self.facts(home)
        if any(write.makes & facts or write.ends - facts for write in self.waiting[:1]):
            self._acknowledge(1)
        return super().missing_from(home) + differences(facts, self.true, self.ended)

    def rerun(self, commands: Commands) -> None:
        self._acknowledge(len(self.replies))
        self.finish([write.command for write in self.waiting])
        self._acknowledge(len(self.waiting))

    def _acknowledge(self, count: int) -> None:
        for write in self.waiting[:count]:
            self.true = (self.true - write.ends) | write.makes
            self.ended = (self.ended - write.makes) | write.ends
        del self.waiting[:count]


class Guards(Series):
    def writes(self) -> list[Write]:
        """Guards are added and removed, and a successor inherits one."""
        writes = []
        for memory in self.remembered(2):
            first, second = made_up_command(self.chance), made_up_command(self.chance)
            text, successor = memory["text"], made_up_lesson(self.chance)
            writes += [
                Write(guarding(memory["id"], first), {guard_fact(first, text)}),
                Write(["guard", memory["id"], "--remove"], set(), {guard_fact(first, text)}),
                Write(guarding(memory["id"], second), {guard_fact(second, text)}),
                Write(
                    ["remember", successor, "--supersedes", memory["id"]],
                    {f"superseded: {text}", f"active: {successor}", guard_fact(second, successor)},
                ),
            ]
        return writes


class Proposals(Series):
    def writes(self) -> list[Write]:
        """One is made, one declined, and one approved in place of a lesson with a guard."""
        first, second, third = self.remembered(3)
        pattern, text = made_up_command(self.chance), made_up_lesson(self.chance)
        self.finish([guarding(third["id"], pattern)])
        [declined] = self.remembered(1, "--supersedes", second["id"], *AS_ASSISTANT)
        [taken] = self.remembered(1, "--supersedes", third["id"], *AS_ASSISTANT)
        self.true |= {f"active: {first['text']}", f"active: {second['text']}"}
        return [
            Write(
                ["remember", text, "--supersedes", first["id"], *AS_ASSISTANT],
                {f"proposed: {text}"},
            ),
            Write(
                ["approve", taken["id"]],
                {
                    f"active: {taken['text']}",
                    f"superseded: {third['text']}",
                    guard_fact(pattern, taken["text"]),
                },
                {f"proposed: {taken['text']}"},
            ),
            Write(
                ["decline", declined["id"]],
                {f"retired: {declined['text']}"},
                {f"proposed: {declined['text']}"},
            ),
        ]


class RuleFile(Series):
    def writes(self) -> list[Write]:
        """A new guard is written into the file, and a stored one is moved there."""
        self.file = self.root / "AGENTS.md"
        rules = [made_up_lesson(self.chance) for _ in range(3)]
        with self.file.open("a") as file:
            file.writelines(f"- Remember: {rule}\n" for rule in rules)
        self.true |= set(self.file.read_text().splitlines())
        git(self.root, "add", self.file.name)
        self.finish([["import"], ["list", "--limit", "10"]])
        listed = self.replies[-1]["memories"]
        *new, moved = (next(it["id"] for it in listed if rule in it["text"]) for rule in rules)
        patterns = [made_up_command(self.chance) for _ in rules]
        self.finish([guarding(moved, patterns[-1])])
        commands = [*map(guarding, new, patterns), ["guard", moved]]
        return [
            Write([*command, "--write"], {f"written: {pattern}"})
            for command, pattern in zip(commands, patterns, strict=True)
        ]

    def facts(self, home: Path) -> set[str]:
        lines = set(self.file.read_text().splitlines())
        return lines | {f"written: {pattern}" for pattern in self._written()}

    def faults_after_rerun(self) -> list[str]:
        """The store has each of the file's guards once, and nothing is left beside the file."""
        faults = super().faults_after_rerun()
        self.finish([["guards"]])
        in_force = sorted(row["guard"]["pattern"] for row in self.replies[0]["guards"])
        if in_force != sorted(self._written()):
            faults.append("the guards in force are not those of the rule file")
        left = git(self.root, "ls-files", "--others").splitlines()
        return faults + [f"left in the checkout: {name}" for name in left]

    def _written(self) -> list[str]:
        comments = take_out_guards(self.file.read_text()).comments
        return [comment.guard().pattern for comment in comments]


class Leads(Series):
    def writes(self) -> list[Write]:
        """A guard that was drafted from a rule is accepted, and so is a commit's lesson."""
        number, lesson = self.chance.randrange(10**9), made_up_lesson(self.chance)
        self.finish([["remember", f"Never run `make deploy-{number}`, as it skips the tests."]])
        rule = self.replies[0]["memory"]["text"]
        (self.root / f"retry_{number}.py").write_text(_FIX.format(number))
        git(self.root, "add", ".")
        git(self.root, "commit", "-m", _EXPLANATION.format(number))
        self.finish([["learn"]])
        leads = {lead["source"]: lead for lead in self.replies[0]["leads"]}
        draft, commit = leads["rule"], leads["commit"]
        return [
            Write(
                ["learn", "--accept", draft["id"]], {guard_fact(draft["guard"]["pattern"], rule)}
            ),
            Write(["learn", "--accept", commit["id"], "--text", lesson], {f"active: {lesson}"}),
        ]

    def faults_after_rerun(self) -> list[str]:
        faults = super().faults_after_rerun()
        self.finish([["learn"]])
        return faults + [f"offered again: {lead['text']}" for lead in self.replies[0]["leads"]]
