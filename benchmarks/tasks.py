"""Whether the lessons that a task needs arrive before the assistant acts, and what else does.

Each task on pallets/click is played as a new conversation of Claude Code's hook events, on one
store with a server running. No step is carried out, so the checkout stays as it is.
"""

import json
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import data, stores
from benchmarks.measuring import percentile, report
from superclawd_ls.assistants.setup.program import command_line
from superclawd_ls.lsp.client import LspClient
from superclawd_ls.presentation import briefing

COMMIT = "1339fd33"
UNRELATED = 1000

Json = dict[str, Any]


def events(root: Path, task: Json) -> Iterator[tuple[bool, Json]]:
    """Yield each event, and whether it comes before the first edit, write or command."""
    yield True, {"hook_event_name": "SessionStart", "source": "startup"}
    yield True, {"hook_event_name": "UserPromptSubmit", "prompt": task["prompt"]}
    is_early = True
    for step in task["steps"]:
        is_early = is_early and step["do"] == "read"
        if step["do"] != "read":
            yield is_early, {"hook_event_name": "PreToolUse"} | tool_call(root, step)
        yield is_early, {"hook_event_name": "PostToolUse"} | tool_call(root, step)


def tool_call(root: Path, step: Json) -> Json:
    if step["do"] == "run":
        return {"tool_name": "Bash", "tool_input": {"command": step["command"]}}
    file = root / step["path"]
    given: Json = {"file_path": str(file)}
    if step["do"] == "write":
        given["content"] = step["content"]
    elif step["lines"] and step["do"] == "read":
        first, last = step["lines"]
        given |= {"offset": first, "limit": last - first + 1}
    elif step["lines"]:
        first, last = step["lines"]
        lines = "\n".join(file.read_text(encoding="utf-8").split("\n")[first - 1 : last])
        given |= {"old_string": lines, "new_string": lines}
    return {"tool_name": step["do"].title(), "tool_input": given}


def context_for(root: Path, conversation: str, event: Json) -> str:
    given = json.dumps(event | {"session_id": conversation, "cwd": str(root)}).encode()
    done = subprocess.run(command_line("hook", "claude"), input=given, capture_output=True)
    if done.stderr:
        sys.exit(done.stderr.decode())
    return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else ""


def play(root: Path, tasks: list[Json], texts: dict[str, str]) -> None:
    counts, missed, sizes, later_sizes = Counter[str](), [], [], []
    for task in tasks:
        early, sent = "", []
        for is_early, event in events(root, task):
            text = context_for(root, task["id"], event)
            early += text * is_early
            sent.append(briefing.size_of(text))
            by_file, _, by_action = text.partition(briefing.FOR_CALL)
            if "tool_name" in event:
                wanted = [texts[label] for label in (*task["needed"], *task["fine"])]
                for way, part in (("file", by_file), ("action", by_action)):
                    for entry in re.findall(r"(?m)^- \[.*", part):
                        counts[way] += 1
                        counts[f"irrelevant {way}"] += not any(each in entry for each in wanted)
        missed += [f"{task['id']} {each}" for each in task["needed"] if texts[each] not in early]
        sizes.append(sum(sent))
        later_sizes.append(sum(sent[1:]))
    needed = sum(len(task["needed"]) for task in tasks)
    report("  needed lessons in time", f"{needed - len(missed)} of {needed}")
    report("  missed", ", ".join(missed))
    for way in ("file", "action"):
        report(f"  irrelevant, by {way}", f"{counts[f'irrelevant {way}']} of {counts[way]}")
    mean, later = sum(sizes) / len(tasks), sum(later_sizes) / len(tasks)
    most = percentile(sizes, 100)
    report("  bytes for a task", f"mean {mean:,.0f} ({later:,.0f} after the start), most {most:,}")


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("clone", type=Path, help="a clone of pallets/click")
    options = parser.parse_args()
    lessons, tasks = (data.records(options.data / "click" / name) for name in ("lessons", "tasks"))
    texts = {lesson["source"]: lesson["text"] for lesson in lessons}
    plain = sum(briefing.size_of(f"- {text}\n") for text in texts.values())
    report("a plain rule file", f"{plain:,} bytes")
    # Facts with no anchor, by the same author as the lessons.
    filler = [{"text": text, "origin": "assistant"} for text in data.filler(options.data)]
    for unrelated in (0, UNRELATED):
        with stores.scratch_repository() as root:
            stores.git(root, "fetch", "--tags", str(options.clone.absolute()), "HEAD")
            stores.git(root, "reset", "--hard", COMMIT)
            stores.fill(root, [*lessons, *filler[:unrelated]])
            with LspClient(root) as server:
                server.initialize()
                if server.request("superclawd/recall", {"query": "warm up"})["mode"] != "hybrid":
                    sys.exit("the model is not available")
                time.sleep(2)  # for the server's first round of chores
                print(f"{len(lessons)} lessons, and {unrelated:,} unrelated ones")
                play(root, tasks, texts)


if __name__ == "__main__":
    main()
