"""Whether real prompts bring the right rules from their own project's rule file."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from benchmarks import data, stores
from benchmarks.measuring import report
from benchmarks.surfacing import surfaced

Ranges = list[list[int]]  # first and last lines in the rule file


class Answer(NamedTuple):
    needed: Ranges
    fine: Ranges
    sent: list[int]  # the line of each memory that was sent


def within(line: int, ranges: Ranges) -> bool:
    return any(first <= line <= last for first, last in ranges)


def share(name: str, outcomes: Sequence[bool]) -> str:
    return f"{name} {sum(outcomes) / max(len(outcomes), 1):.3f} ({sum(outcomes)}/{len(outcomes)})"


def scores(answers: Sequence[Answer]) -> str:
    precise = [within(line, each.needed + each.fine) for each in answers for line in each.sent]
    hits = [any(within(line, it.needed) for line in it.sent) for it in answers if it.needed]
    silences = [not each.sent for each in answers if not (each.needed or each.fine)]
    return ", ".join([share("precision", precise), share("hit", hits), share("silent", silences)])


def main() -> None:
    folder = data.parser(__doc__).parse_args().data / "project"
    with (folder / "prompts.jsonl").open(encoding="utf-8") as lines:
        labelled = [json.loads(line) for line in lines]
    with stores.scratch_repository() as root:
        shutil.copy(folder / "rules.txt", root / "CLAUDE.md")
        importing = [*stores.CLI, "import", "CLAUDE.md"]
        subprocess.run(importing, cwd=root, check=True, stdout=subprocess.DEVNULL)
        for mode, session in stores.in_both_modes(root):
            answers = []
            for row in labelled:
                sources = surfaced(session, row["prompt"])
                sent = [int(str(source).rpartition(":")[2]) for source in sources]
                answers.append(Answer(row["needed"], row["fine"], sent))
            report(f"{mode}, all prompts", scores(answers))
            report(f"{mode}, the half that chose the constants", scores(answers[::2]))
            report(f"{mode}, the other half", scores(answers[1::2]))


if __name__ == "__main__":
    main()
