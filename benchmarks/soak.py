"""Everything at once on one store: editors, MCP servers, hooks, imports and graph builds.

Meanwhile guards refuse calls, proposals are answered and edits put lessons in doubt. Halfway, the
server that lends its model is killed. Any error is a fault, and so is any acknowledged memory,
guard or answer that is missing at the end. A server may log only that a peer was dead or slow.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.lenders import has_model, lenders, start_lender, without_vectors
from benchmarks.mcp_client import McpClient
from benchmarks.measuring import report
from benchmarks.soundness import (
    differences,
    faults_in,
    guard_fact,
    made_up_command,
    made_up_lesson,
    stored_facts,
    stored_texts,
)
from benchmarks.stores import CLI, git, scratch_repository, write_entries
from superclawd_ls.lsp.client import SERVER, LspClient
from superclawd_ls.system import folders

Step = Callable[[], None]

_FUNCTIONS = 40
_CODE = "".join(
    f"def step_{n}(order):\n    return order.total * {n}\n\n\n" for n in range(_FUNCTIONS)
)
_LIMIT = "def limit_{0}(seats):\n    return seats {1} {0}\n"
_PAUSE_SECONDS = 0.1
_SHOWN_WITHIN_SECONDS = 30  # an open file takes in a change in the background
# A server logs that a peer was killed or was too slow, and carries on without it.
_MISSED_PEER = re.compile(r"INFO could not (greet a hook|answer a hook|borrow|wait for another)")
# Runs a command with its stderr added to the file that is named first.
_LOGGED = ("sh", "-c", 'exec "$@" 2>>"$0"')


class Soak:
    """Each part is a context that gives one step of its work."""

    def __init__(self, root: Path) -> None:
        self.root, self.file, self.log = root, root / "orders.py", root.with_name("stderr")
        self.acknowledged: set[str] = set()
        self.forgotten: set[str] = set()
        self.true, self.ended = set[str](), set[str]()  # as `stored_facts` words them
        self.counts = Counter[str]()
        self.mcp_command = [*_LOGGED, str(self.log), *CLI, "mcp"]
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
        with self._editor() as client:
            yield step

    @contextmanager
    def mcp(self, chance: random.Random) -> Iterator[Step]:
        def step() -> None:
            text = made_up_lesson(chance)
            client.call("capture", text=text)
            self.acknowledged.add(text)
            client.call("recall", query=made_up_lesson(chance))

        with McpClient(self.mcp_command, self.root) as client:
            yield step

    @contextmanager
    def proposals(self, chance: random.Random) -> Iterator[Step]:
        def step() -> None:
            """A person guards a lesson, and answers an assistant's correction of it."""
            old, new = made_up_lesson(chance), made_up_lesson(chance)
            command = made_up_command(chance)
            guard = {"on": "command", "pattern": command, "bad": command, "level": "block"}
            first = _as_person(editor, "capture", text=old, guard=guard)["memory"]["id"]
            self.true.add(guard_fact(command, old))
            reply = assistant.call("capture", text=new, supersedes=first)
            [second] = re.findall(r"superclawd approve (\w+)", reply)
            self.acknowledged |= {old, new}
            self._expect_refusal(command, old)
            answer = chance.choice(["approve", "approve", "decline", None])
            if answer:
                _as_person(editor, answer, ids=[second])
            self.counts[f"proposals: {answer or 'leave open'}"] += 1
            if answer == "approve":
                self.true -= {guard_fact(command, old)}
                self.true |= {f"superseded: {old}", f"active: {new}", guard_fact(command, new)}
            else:
                self.true |= {f"active: {old}", f"{'retired' if answer else 'proposed'}: {new}"}
            holder, text = (second, new) if answer == "approve" else (first, old)
            self._expect_refusal(command, text)
            if chance.random() < 0.3:
                _as_person(editor, "guard", id=holder, remove=True)
                self.true.remove(guard_fact(command, text))
                self.ended.add(guard_fact(command, text))
                assert not self._before_running(command), "refused without a guard"
            editor.unread.clear()

        with self._editor() as editor, McpClient(self.mcp_command, self.root) as assistant:
            yield step

    @contextmanager
    def doubts(self, chance: random.Random) -> Iterator[Step]:
        def step() -> None:
            """A commit turns a lesson's comparison round, and a person confirms the lesson."""
            number, text = chance.randrange(10**9), made_up_lesson(chance)
            file = self.root / f"limit_{number}.py"
            commit(file, _LIMIT.format(number, "<"))
            place = {"uri": file.as_uri(), "symbol": f"limit_{number}"}
            memory_id = _as_person(editor, "capture", text=text, **place)["memory"]["id"]
            self.acknowledged.add(text)
            commit(file, _LIMIT.format(number, ">"))
            assert doubt_of(memory_id) == "high", "no doubt"
            _as_person(editor, "confirm", ids=[memory_id])
            assert doubt_of(memory_id) is None, "doubt after a confirmation"
            self.counts["doubts confirmed"] += 1
            editor.unread.clear()

        def commit(file: Path, code: str) -> None:
            file.write_text(code)
            git(self.root, "add", file.name)
            git(self.root, "commit", "-m", "Set a limit")

        def doubt_of(memory_id: str) -> str | None:
            checked = json.loads(self._command("check", "--json", "--fail-on", "never").stdout)
            [doubt] = (it["doubt"] for it in checked["memories"] if it["id"] == memory_id)
            return doubt and doubt["level"]

        with self._editor() as editor:
            yield step

    @contextmanager
    def hooks(self, chance: random.Random) -> Iterator[Step]:
        def step() -> None:
            conversation = str(chance.random())
            read = {"tool_name": "Read", "tool_input": {"file_path": str(self.file)}}
            for name, fields in [
                ("SessionStart", {"source": "startup"}),
                ("UserPromptSubmit", {"prompt": made_up_lesson(chance)}),
                ("PostToolUse", read),
            ]:
                self._hook(name, conversation, fields)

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

    @contextmanager
    def _editor(self) -> Iterator[LspClient]:
        with LspClient(self.root, command=[*_LOGGED, str(self.log), *SERVER]) as client:
            client.initialize()
            client.open(self.file)
            yield client

    def _expect_refusal(self, command: str, lesson: str) -> None:
        reply = self._before_running(command)
        assert '"deny"' in reply, "not refused"
        assert lesson in reply, "refused with another lesson"
        self.counts["calls refused"] += 1

    def _before_running(self, command: str) -> str:
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        return self._hook("PreToolUse", command, call)

    def _hook(self, name: str, conversation: str, fields: dict[str, Any]) -> str:
        event = {"hook_event_name": name, "session_id": conversation, "cwd": str(self.root)}
        done = self._command("hook", "claude", stdin=json.dumps(event | fields))
        assert not done.stderr, done.stderr
        return done.stdout

    def _command(self, *arguments: object, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [*CLI, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done


def _as_person(editor: LspClient, name: str, **params: object) -> Any:
    return editor.request(f"superclawd/{name}", params | {"origin": "human"})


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
        "proposals": soak.proposals,
        "doubts": soak.doubts,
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
                    faults.append(f"{name}: {error!r}")
                steps += 1
                time.sleep(_PAUSE_SECONDS)
        return steps

    home = folders.home()
    lender = start_lender(soak.mcp_command, soak.root, home) if has_model() else None
    first_lenders = lenders(home)
    with ThreadPoolExecutor(len(parts)) as threads:
        rounds = threads.map(keep_working, parts)
        if lender:
            time.sleep(seconds / 2)
            report(
                "lender", "killed" if lenders(home) == first_lenders else "replaced, then killed"
            )
            lender.process.kill()
            lender.process.communicate()
        for name, steps in zip(parts, list(rounds), strict=True):
            report(name, f"{steps} rounds")
    if lender:
        faults += ["no server took the model over"] * (lenders(home) == first_lenders)
        faults += without_vectors(home)
    for name, count in sorted(soak.counts.items()):
        report(name, str(count))
    stored = stored_texts(home)
    report("memories", f"{len(soak.acknowledged)} acknowledged, {len(soak.forgotten)} forgotten")
    faults += [f"lost: {text}" for text in soak.acknowledged - stored]
    faults += [f"not forgotten: {text}" for text in soak.forgotten & stored]
    faults += differences(stored_facts(home), soak.true, soak.ended)
    logged = soak.log.read_text().splitlines()
    unexpected = [line for line in logged if not _MISSED_PEER.search(line)]
    report("notes of a peer that was dead or slow", str(len(logged) - len(unexpected)))
    return faults + unexpected + faults_in(home)


if __name__ == "__main__":
    main()
