"""CPU time of whole hook processes with no server, in turns with those of another release."""

import json
import os
import resource
import subprocess
import sys
import uuid
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from benchmarks import data, stores
from benchmarks.hook_speed import BASELINE, SOURCE
from benchmarks.measuring import percentile, report
from superclawd_ls.assistants.setup.program import command_line

LESSONS = 1000


def tool(event: str, name: str, **arguments: object) -> dict[str, object]:
    printed = {"tool_response": {"stdout": "12 passed in 0.4s\n" * 20}} if name == "Bash" else {}
    return {"hook_event_name": event, "tool_name": name, "tool_input": arguments} | printed


EVENTS = {
    "at the start": {"hook_event_name": "SessionStart", "source": "startup"},
    "with a prompt": {"hook_event_name": "UserPromptSubmit", "prompt": "Does deploy need the VPN?"},
    "after a read": tool("PostToolUse", "Read", file_path="steps.py", offset=1, limit=2),
    "after an edit": tool(
        "PostToolUse", "Edit", file_path="steps.py", old_string="+ 0\n", new_string="value + 1\n"
    ),
    "after a command": tool("PostToolUse", "Bash", command="make test && git status"),
    "after a shell's read": tool("PostToolUse", "Bash", command="sed -n 1,2p steps.py"),
    "after a quoted command": tool("PostToolUse", "Bash", command="make deploy"),
    "before a command": tool("PreToolUse", "Bash", command="make deploy"),
}


def cpu_of(command: Sequence[str], root: Path, home: str, given: bytes = b"") -> float:
    """Return the milliseconds that a process takes."""
    variables = os.environ | {
        "SUPERCLAWD_HOME": str(root.parent / home),
        "SUPERCLAWD_MODEL": "none",
    }
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, cwd=root, env=variables, input=given, capture_output=True, check=True)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1000


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("release", help="the program `superclawd` of the other release")
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    programs = {"now": list(command_line()), "release": [options.release]}
    anchored = [
        {
            "text": f"step_{n} must stay pure",
            "anchors": [{"path": "steps.py", "start_line": 4 * n + 1, "end_line": 4 * n + 2}],
        }
        for n in range(10)
    ]
    lessons = ["`make deploy` needs the VPN", *anchored, *data.filler(options.data)][:LESSONS]
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    baseline = []
    with stores.scratch_repository() as root:
        (root / "steps.py").write_text(SOURCE)
        file = stores.write_entries(root.parent / "lessons.jsonl", lessons)
        for home, program in programs.items():
            cpu_of([*program, "import", str(file)], root, home)
        for _ in range(options.rounds):
            baseline.append(cpu_of([sys.executable, "-c", "pass"], root, "now"))
            for name, event in EVENTS.items():
                given = json.dumps(event | {"session_id": str(uuid.uuid4())}).encode()
                for home, program in programs.items():
                    times[name, home].append(
                        cpu_of([*program, "hook", "claude"], root, home, given)
                    )
    report(BASELINE, f"{percentile(baseline, 50):.0f} ms")
    for name in EVENTS:
        now, release = (percentile(times[name, home], 50) for home in programs)
        times_python = now / percentile(baseline, 50)
        report(name, f"{now:.0f} ms ({times_python:.1f} times); the release: {release:.0f} ms")


if __name__ == "__main__":
    main()
