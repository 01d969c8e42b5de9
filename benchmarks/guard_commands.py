"""How many real calls command guards catch, and how many look-alikes they spare.

Each line of the input is JSON: a shell line as `command`, and as `calls` the words of each command
in it, by another parser. No line is run. A line must match a pattern if a call starts with the
pattern's words, perhaps after `git -C DIR`, and must not if no call holds them all. The rest are
left out. A look-alike is a line that must not match, though its text holds all the words.

The patterns are every program, and every program with its next one or two words, that starts a
call in at least `--least` lines. Those with an option are scored apart: this rule compares whole
words, so it counts `grep -r` on `grep -rn` as a mistake, which a guard is meant to match.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.measuring import report
from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.model.guard import Guard

PLAIN_WORD = re.compile(r"-{0,2}[A-Za-z][\w:-]*")


def without_folder(call: list[str]) -> list[str]:
    return ["git", *call[3:]] if call[:2] == ["git", "-C"] else call


def openings(calls: list[list[str]]) -> set[tuple[str, ...]]:
    return {tuple(without_folder(call)[:size]) for call in calls for size in (1, 2, 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", type=Path, help="the JSON Lines file")
    parser.add_argument("--least", type=int, default=2)
    parser.add_argument("--show", action="store_true", help="print each mistake")
    options = parser.parse_args()
    with options.commands.open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    counts = Counter(words for row in rows for words in openings(row["calls"]))
    patterns = {
        " ".join(words): words
        for words, count in counts.items()
        if count >= options.least and all(map(PLAIN_WORD.fullmatch, words))
    }
    guards = GuardSet(Guard(on="command", pattern=each, bad=each) for each in patterns)
    right: dict[str, list[bool]] = defaultdict(list)
    for row in rows:
        line, starts = row["command"], openings(row["calls"])
        matched = {match.guard.pattern for match in guards.in_command(line)}
        for pattern, words in patterns.items():
            if words in starts:
                group, is_right = "real calls caught", pattern in matched
            elif any({*words} <= {*call} for call in row["calls"]):
                continue
            elif pattern in matched or all(word in line for word in words):
                group, is_right = "look-alikes spared", pattern not in matched
            else:
                continue
            group += ", with an option" if " -" in pattern else ""
            right[group].append(is_right)
            if options.show and not is_right:
                print(f"{group}: not {pattern!r} in {line[:300]!r}")
    report("patterns, lines", f"{len(patterns)}, {len(rows)}")
    for group, each in sorted(right.items()):
        report(group, f"{sum(each) / len(each):.4f} ({sum(each)} of {len(each)})")


if __name__ == "__main__":
    main()
