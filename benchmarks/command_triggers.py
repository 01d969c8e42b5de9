"""Which of a project's imported rules its real command lines bring. No line is run.

Each line is a new conversation, so the count is the most that could be sent. Read the list too.
"""

import subprocess
from collections import defaultdict

from benchmarks import data, stores
from benchmarks.measuring import report
from superclawd_ls.assistants.actions import shell_action
from superclawd_ls.service.guards.implied import firings
from superclawd_ls.service.retrieval.for_trigger import for_firings


def main() -> None:
    folder = data.parser(__doc__).parse_args().data / "project"
    lines = [each["command"] for each in data.records(folder / "commands")]
    brought: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    with stores.scratch_repository() as root:
        (root / "CLAUDE.md").write_bytes((folder / "rules.txt").read_bytes())
        subprocess.run([*stores.CLI, "import", "CLAUDE.md"], cwd=root, check=True)
        session = stores.warm_session(root)
        for line in lines:
            fired = firings(session, shell_action(line)._replace(touches=()))
            for best, *_ in for_firings(session, fired, None, None).lessons:
                trigger = next(each.trigger for each in fired if best.record.key in each.keys)
                brought[trigger.pattern, best.memory.source or "", best.memory.title].append(line)
    for (pattern, source, title), matched in sorted(brought.items()):
        print(f"{len(matched):4}  {pattern}  ->  {source} {title}")
    speaking = {line for matched in brought.values() for line in matched}
    report("lines that bring a rule", f"{sum(line in speaking for line in lines)} of {len(lines)}")
    report("rules that are ever brought", str(len({source for _, source, _ in brought})))


if __name__ == "__main__":
    main()
