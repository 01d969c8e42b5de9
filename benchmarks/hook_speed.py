"""The time of a whole hook process, in turns with `python -c pass`."""

import json
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from benchmarks import data, stores
from benchmarks.measuring import alternate, ratio, report, spread
from superclawd_ls.assistants.setup.program import command_line
from superclawd_ls.lsp.client import LspClient

BASELINE = "python -c pass"
SOURCE = "".join(f"def step_{n}(value):\n    return value + {n}\n\n\n" for n in range(100))


def hook(root: Path, **event: object) -> bytes:
    """Each call is a new conversation, so that nothing is skipped as already sent."""
    event |= {"session_id": str(uuid.uuid4()), "cwd": str(root)}
    given = json.dumps(event).encode()
    done = subprocess.run(command_line("hook", "claude"), input=given, capture_output=True)
    if done.stderr:
        sys.exit(done.stderr.decode())
    return done.stdout


def measure(root: Path, prompts: list[str], way: str) -> None:
    replies: list[bytes] = []
    reading = {"tool_name": "Read", "tool_input": {"file_path": "steps.py"}}
    rivals: dict[str, Callable[[str], object]] = {
        BASELINE: lambda _: subprocess.run([sys.executable, "-c", "pass"], capture_output=True),
        "prompt": lambda text: replies.append(
            hook(root, hook_event_name="UserPromptSubmit", prompt=text)
        ),
        "file": lambda _: hook(root, hook_event_name="PostToolUse", **reading),
        "start": lambda _: hook(root, hook_event_name="SessionStart"),
    }
    times = alternate(rivals, prompts)
    baseline = times.pop(BASELINE)
    report(BASELINE, spread(baseline))
    for name, taken in times.items():
        report(f"{name} hook, {way}", f"{spread(taken)}, {ratio(taken, baseline):.1f} times")
    report("prompts that brought a memory", f"{sum(map(bool, replies))} of {len(replies)}")


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("size", nargs="?", type=int, default=10_000)
    parser.add_argument("--prompts", type=int, default=60)
    options = parser.parse_args()
    half = options.prompts // 2
    questions = list(data.retrieval_set(options.data, "bash").queries.values())
    prompts = questions[:half] + data.silence(options.data)[:half]
    anchored = [
        {
            "text": f"step_{n} must stay pure",
            "anchors": [{"path": "steps.py", "start_line": 4 * n + 1, "end_line": 4 * n + 2}],
        }
        for n in range(10)
    ]
    with stores.scratch_repository() as root:
        (root / "steps.py").write_text(SOURCE)
        texts = stores.stretched(data.filler(options.data), options.size - len(anchored))
        stores.fill(root, [*texts, *anchored])
        measure(root, prompts, "alone, by keyword")
        with LspClient(root) as server:
            server.initialize()
            if server.request("superclawd/recall", {"query": "warm up"})["mode"] != "hybrid":
                sys.exit("the model is not available")
            time.sleep(2)  # for the server's first round of chores
            measure(root, prompts, "with a server, by meaning")


if __name__ == "__main__":
    main()
