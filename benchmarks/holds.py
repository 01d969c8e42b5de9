"""How many of an assistant's captures are held as proposals, beside a store of a person's lessons.

Contradictions and rewordings should be, and other lessons about the same code should not.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from benchmarks import data, stores
from benchmarks.measuring import report
from benchmarks.project_prompts import share
from superclawd_ls.importers.splitter import split_lessons
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories import Lesson, capture

_PAIRS = Path(__file__).with_name("lesson_pairs")
_HALVES = ("tuning", "held_out")
_SETS = (*_HALVES, "firmware")  # the last was written after the rules were chosen
_KINDS = {"!": "contradictions", "~": "rewordings", "+": "distinct"}


class Trial(NamedTuple):
    group: str
    kind: str
    text: str
    without: str | None = None  # the person's lesson that it was taken from


def written(name: str, click: dict[str, str]) -> Iterator[tuple[str | None, Trial]]:
    """Yield each written capture with the person's lesson, or with None if that is a rule."""
    lesson = None
    for sign, text in re.findall(
        r"^([=@!~+]) (.+)", (_PAIRS / f"{name}.txt").read_text("utf-8"), re.M
    ):
        if sign in _KINDS:
            yield lesson, Trial(f"{name}, written", _KINDS[sign], text)
        else:
            lesson = text if sign == "=" else click.get(text)


def left_out(source: str, lessons: dict[str, str]) -> list[Trial]:
    """Return each lesson's own words, to be captured beside all the others. Half are held out."""
    return [
        Trial(f"{_HALVES[at % 2]}, {source}", "distinct", own, whole)
        for at, (whole, own) in enumerate(lessons.items())
    ]


def is_held(session: Session, trial: Trial) -> bool:
    """Capture the text, and leave the store as it was."""
    memories = session.store.memories
    absent = memories.with_text(session.scope(), trial.without) if trial.without else []
    with session.store.write():
        for record in absent:
            memories.put(replace(record, state="superseded", text="-"))
    captured = capture(session.as_assistant(), Lesson(text=trial.text))
    with session.store.write():
        if captured.outcome != "duplicate" and (saved := memories.by_id(captured.memory.id)):
            memories.delete(saved)
        for record in absent:
            memories.put(record)
    return captured.outcome == "proposed"


def projects(folder: Path) -> Iterator[tuple[list[str], list[Trial]]]:
    """Yield each store's lessons, and the captures to try on it."""
    click = {row["source"]: row["text"] for row in data.records(folder / "click/lessons")}
    on_rules = []
    for name in _SETS:
        pairs = list(written(name, click))
        on_rules += [trial for lesson, trial in pairs if lesson is None]
        lessons = dict.fromkeys([*click.values(), *(lesson for lesson, _ in pairs if lesson)])
        yield list(lessons), [trial for lesson, trial in pairs if lesson]
    by_repository: dict[str, dict[str, str]] = defaultdict(dict)
    by_repository["pallets/click"] = {text: text for text in click.values()}
    for row in data.records(folder / "doubt"):
        by_repository[row["repo"]][row["text"]] = row["text"]
    for texts in by_repository.values():
        yield list(texts), left_out("click and cobra", texts)
    passages = split_lessons((folder / "project/rules.txt").read_text("utf-8"))
    rules = {each.text: each.rule for each in passages}
    yield list(rules), [*on_rules, *left_out("rule file", rules)]


def main() -> None:
    options = data.parser(__doc__)
    options.add_argument("--set", choices=_SETS, help="try only this set")
    given = options.parse_args()
    outcomes: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for lessons, trials in projects(given.data):
        if not (trials := [it for it in trials if it.group.startswith(given.set or "")]):
            continue
        with stores.scratch_repository() as root:
            stores.fill(root, lessons)
            for mode, session in stores.in_both_modes(root):
                for trial in trials:
                    outcomes[f"{mode}, {trial.group}"][trial.kind].append(is_held(session, trial))
    for group, kinds in sorted(outcomes.items()):
        report(group, ", ".join(share(*each) for each in kinds.items()))


if __name__ == "__main__":
    main()
