"""Everything at once on one store: two editors, an MCP server, hooks, imports and graph builds.

Any error, any word on stderr and any acknowledged memory that is missing at the end is a fault.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from benchmarks.mcp_client import McpClient
from benchmarks.measuring import report
from benchmarks.soundness import faults_in, made_up_lesson, stored_texts
from benchmarks.stores import CLI, scratch_repository, write_entries
from superclawd_ls.lsp.client import SERVER, LspClient
from superclawd_ls.system import folders

Step = Callable[[], None]

_FUNCTIONS = 40
_CODE = "".join(
    f"def step_{n}(order):\n    return order.total * {n}\n\n\n" for n in range(_FUNCTIONS)
)
_PAUSE_SECONDS = 0.1
_SHOWN_WITHIN_SECONDS = 30  # an open file takes in a change in the background
# Runs a command with its stderr added to the file that is named first.
_LOGGED = ("sh", "-c", 'exec "$@" 2>>"$0"')


class Soak:
    """Each part is a context that gives one step of its work."""

    def __init__(self, root: Path) -> None:
        self.root, self.file, self.log = root, root / "orders.py", root.with_name("stderr")
        self.acknowledged: set[str] = set()
        self.forgotten: set[str] = set()
        self.file.write_text(_CODE)
        self.log.touch()

    @contextmanager
    def editor(self, chance: random.Random) -> Iterator[Step]:
        def step() -> None:
            text, line = made_up_lesson(chance), 4 * chance.randrange(_FUNCTIONS)
            start, end = ({"line": at, "character": 4} for at in (line, line + 1))
            lesson = {"text": text, "uri": uri, "range": {"start": start, "end": end}}
            memory = client.request("superclawd/capture", lesson)["memory"]
            if memory["state"] == "proposed":  # it resembles an imported lesson
                client.request("superclawd/approve", {"ids": [memory["id"]], "origin": "human"})
            document = {"textDocument": {"uri": uri}}
            deadline = time.monotonic() + _SHOWN_WITHIN_SECONDS
            while not client.request("textDocument/hover", document | {"position": start}):
                assert time.monotonic() < deadline, "no hover"
                time.sleep(_PAUSE_SECONDS)
            client.request("textDocument/codeLens", document)
            hits = client.request("superclawd/recall", {"query": text})["results"]
            assert memory["id"] in [hit["memory"]["id"] for hit in hits], f"not recalled: {text}"
            if chance.random() < 0.1:
                client.request("superclawd/forget", {"id": memory["id"], "origin": "human"})
                self.forgotten.add(text)
            else:
                self.acknowledged.add(text)
            client.unread.clear()

        uri = self.file.as_uri()
        with LspClient(self.root, command=[*_LOGGED, str(self.log), *SERVER]) as client:
            client.initialize()
            client.open(self.file)
            yield step

    @contextmanager
    def mcp(self, chance: random.Random) -> Iterator[Step]:
        def step() -> None:
            text = made_up_lesson(chance)
            client.call("capture", text=text)
            self.acknowledged.add(text)
            client.call("recall", query=made_up_lesson(chance))

        with McpClient([*_LOGGED, str(self.log), *CLI, "mcp"], self.root) as client:
            yield step

    @contextmanager
    def hooks(self, chance: random.Random) -> Iterator[Step]:
        def step() -> None:
            common = {"session_id": str(chance.random()), "cwd": str(self.root)}
            read = {"tool_name": "Read", "tool_input": {"file_path": str(self.file)}}
            for name, fields in [
                ("SessionStart", {"source": "startup"}),
                ("UserPromptSubmit", {"prompt": made_up_lesson(chance)}),
                ("PostToolUse", read),
            ]:
                event = json.dumps({"hook_event_name": name} | common | fields)
                assert not (said := self._command("hook", "claude", stdin=event)), said

        yield step

    @contextmanager
    def imports(self, chance: random.Random) -> Iterator[Step]:
        def step() -> None:
            texts = [made_up_lesson(chance) for _ in range(100)]
            self._command("import", write_entries(self.root.with_name("new.jsonl"), texts))
            self.acknowledged.update(texts)

        yield step

    @contextmanager
    def graph_builds(self, chance: random.Random) -> Iterator[Step]:
        yield lambda: self._command("build-graph", "--force", "--clustering")

    def _command(self, *arguments: object, stdin: str = "") -> str:
        """Gives its stderr."""
        command = [*CLI, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with scratch_repository() as root:
        faults = _soak(Soak(root), options.seconds, options.seed)
    report("faults", str(len(faults)))
    sys.exit("\n".join(f"{n} x {fault}" for fault, n in Counter(faults).most_common(20)) or None)


def _soak(soak: Soak, seconds: float, seed: int) -> list[str]:
    parts = {
        "first editor": soak.editor,
        "second editor": soak.editor,
        "MCP server": soak.mcp,
        "hooks": soak.hooks,
        "imports": soak.imports,
        "graph builds": soak.graph_builds,
    }
    faults: list[str] = []

    def keep_working(name: str) -> int:
        steps = 0
        with parts[name](random.Random(f"{seed} {name}")) as step:
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline:
                try:
                    step()
                except Exception as error:
                    faults.append(f"{name}: {error}")
                steps += 1
                time.sleep(_PAUSE_SECONDS)
        return steps

    with ThreadPoolExecutor(len(parts)) as threads:
        for name, steps in zip(parts, list(threads.map(keep_working, parts)), strict=True):
            report(name, f"{steps} rounds")
    stored = stored_texts(folders.home())
    report("memories", f"{len(soak.acknowledged)} acknowledged, {len(soak.forgotten)} forgotten")
    faults += [f"lost: {text}" for text in soak.acknowledged - stored]
    faults += [f"not forgotten: {text}" for text in soak.forgotten & stored]
    return faults + soak.log.read_text().splitlines() + faults_in(folders.home())


if __name__ == "__main__":
    main()
