"""CPU time of the before-tool hook with 200 guards, in turns with what it is compared to.

A command is timed as the whole process, plus what a server spends on it. An edit is timed from the
event to the reply in a process that is already running, as a server is.
"""

import _pydecimal
import argparse
import json
import re
import resource
import subprocess
import sys
import time
import uuid
from pathlib import Path

import psutil
from ast_grep_py import SgRoot

from benchmarks import stores
from benchmarks.guard_matching import cpu_milliseconds
from benchmarks.hook_speed import BASELINE, hook
from benchmarks.measuring import percentile, ratio, report
from superclawd_ls.assistants.hook_handler import HookInput, answer
from superclawd_ls.lsp.client import LspClient
from superclawd_ls.service.core import Runtime

LINES = 3000
EACH_KIND = 40
COMMANDS = {
    "plain": "git status --short && pytest -q tests/unit",
    "with cd and a redirection": "cd src && make test > /tmp/log.txt 2>&1",
    "a look-alike": "git commit -m 'Stop using tool7 deploy --force'",
    "refused": "make && tool7 deploy --force",
}


def lessons(called: list[str]) -> list[dict[str, object]]:
    """Return 200 memories with a guard each. Half of those on code name what the file calls."""
    guards = []
    for n in range(EACH_KIND):
        name = called[n] if n % 2 else f"legacy_call_{n}"
        command = f"tool{n} deploy --force"
        guards += [
            {"on": "code", "pattern": f"$A.{name}($$$B)", "bad": f"x.{name}(1)", "globs": ["*.py"]},
            {"on": "text", "pattern": rf"\b{name}\(\d", "bad": f"{name}(1)"},
            {"on": "command", "pattern": command, "bad": command},
            {"on": "path", "pattern": f"generated{n}/**", "bad": f"generated{n}/a.py"},
            {"on": "output", "pattern": f"E{n:04}: failed", "bad": f"E{n:04}: failed"},
        ]
    return [{"text": f"Lesson {n} of the team", "guards": [each]} for n, each in enumerate(guards)]


def spent(server: psutil.Process | None) -> float:
    """Return the CPU milliseconds so far of the children that have ended, and of the server."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    serving = sum(server.cpu_times()[:2]) if server else 0
    return (children.ru_utime + children.ru_stime + serving) * 1000


def measure_commands(root: Path, rounds: int, server: psutil.Process | None = None) -> None:
    """Report means, as a server's clock is too coarse for a median."""
    totals = dict.fromkeys([BASELINE, *COMMANDS], 0.0)
    for is_warm in [False] + [True] * rounds:
        for name in totals:
            started = spent(server)
            if name == BASELINE:
                subprocess.run([sys.executable, "-c", "pass"], capture_output=True)
            else:
                call = {"tool_name": "Bash", "tool_input": {"command": COMMANDS[name]}}
                reply = hook(root, hook_event_name="PreToolUse", **call)
                if (b'"deny"' in reply) != (name == "refused"):
                    sys.exit(f"{name}: the hook answered {reply!r}")
            totals[name] += (spent(server) - started) * is_warm
    for name, total in totals.items():
        what = f"{name}, {'with a server' if server else 'alone'}"
        report(what, f"{total / rounds:.0f} ms, {total / totals[BASELINE]:.1f} times")


def measure_edits(root: Path, text: str, called: list[str]) -> None:
    lines = [line for line in re.findall(r"(?m)^ {8}return .*\n", text) if text.count(line) == 1]
    runtime = Runtime()
    for name, added in (("harmless", "total = 1"), ("refused", f"self.{called[1]}(context)")):
        judged, parsed = [], []
        for old in lines[::4]:
            new = f"        {added}\n{old}"
            event = {
                "hook_event_name": "PreToolUse",
                "session_id": str(uuid.uuid4()),
                "tool_name": "Edit",
                "tool_input": {"file_path": "long.py", "old_string": old, "new_string": new},
            }
            call = HookInput("claude", "user", json.dumps(event).encode(), str(root), {})
            started = time.process_time()
            reply = answer(runtime, call)
            judged.append((time.process_time() - started) * 1000)
            if bool(reply) != (name == "refused"):
                sys.exit(f"{name} edit: the hook answered {reply!r}")
            versions = (text, text.replace(old, new))
            parsed.append(sum(cpu_milliseconds(SgRoot, each, "python") for each in versions))
        result = f"{percentile(judged, 50):.0f} ms, {ratio(judged, parsed):.2f} times two parses"
        report(f"{name} edit", result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    source = Path(_pydecimal.__file__).read_text(encoding="utf-8")
    text = source[: source.index("\n    def ", len("\n".join(source.split("\n")[:LINES])))] + "\n"
    called = list(dict.fromkeys(re.findall(r"\.(\w{3,})\(", text)))
    with stores.scratch_repository() as root:
        (root / "long.py").write_text(text, encoding="utf-8")
        stores.fill(root, lessons(called))
        measure_edits(root, text, called)
        measure_commands(root, rounds)
        with LspClient(root) as server:
            server.initialize()
            server.request("superclawd/recall", {"query": "warm up"})
            time.sleep(2)  # for the server's first round of chores
            (process,) = psutil.Process().children()
            measure_commands(root, rounds, process)


if __name__ == "__main__":
    main()
