"""The `demo` command: run the real server on a scratch repository and draw its replies."""

import os
import tempfile
from pathlib import Path
from typing import Any

from msgspec import Struct

from superclawd_ls.cli.commands import demo_project as project
from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output.terminal import echo, say, styled
from superclawd_ls.lsp.client import LspClient
from superclawd_ls.model.settings import DEFAULT_MODEL, NO_MODEL
from superclawd_ls.system import git

_SEVERITIES = {2: ("warning", "yellow"), 3: ("info", "blue"), 4: ("hint", "cyan")}


class Screen(Struct):
    code: str
    lenses: list[Any]
    diagnostics: list[Any]
    hover_line: int
    hover: str


class Tour(Struct):
    before: Screen
    after: Screen
    query: str
    recall: dict[str, Any]
    findings: list[Any]


@command("demo")
def demo_command(invocation: Invocation) -> None:
    """Take a short tour, in a scratch repository and store."""
    model_name = os.environ.get("SUPERCLAWD_MODEL") or DEFAULT_MODEL
    model = invocation.runtime.model(model_name)
    if not (model and model.embedder(download=True)):
        model_name = NO_MODEL
    with tempfile.TemporaryDirectory(prefix="superclawd-demo-") as scratch:
        tour = _take_tour(Path(scratch).resolve(), model_name)
    invocation.finish(tour, _render)


def _take_tour(scratch: Path, model: str) -> Tour:
    file = scratch / "shop" / project.PATH
    file.parent.mkdir(parents=True)
    file.write_text(project.CODE)
    if git.is_installed():
        git.run(scratch / "shop", "init", "--quiet")
    env = {name: value for name, value in os.environ.items() if "SUPERCLAWD_" not in name}
    env |= {"SUPERCLAWD_HOME": str(scratch / "home"), "SUPERCLAWD_MODEL": model}
    with LspClient(scratch / "shop", env | {"SUPERCLAWD_AUTHOR": "you"}) as client:
        client.initialize(
            capabilities={"textDocument": {"hover": {"contentFormat": ["plaintext"]}}}
        )
        for lesson in project.LESSONS:
            anchor = {"uri": file.as_uri()} if "range" in lesson else {}
            client.request("superclawd/capture", lesson | anchor)
        before = _read_screen(client, file)
        recalled = client.request("superclawd/recall", {"query": project.QUERY, "limit": 1})
        file.write_text(project.REFACTORED_CODE)
        after = _read_screen(client, file)
        (scratch / "shop" / project.MISTAKEN_PATH).write_text(project.MISTAKEN_CODE)
        findings = client.request("superclawd/check", {})["findings"]
    return Tour(before, after, project.QUERY, recalled, findings)


def _read_screen(client: LspClient, file: Path) -> Screen:
    code, document = file.read_text(), {"textDocument": {"uri": file.as_uri()}}
    line = code[: code.index(project.HOVERED)].count("\n")
    client.open(file)
    lenses = client.request("textDocument/codeLens", document)
    position = {"line": line, "character": 8}
    hover = client.request("textDocument/hover", document | {"position": position})
    published = client.wait_for(lambda message: message.get("params", {}).get("diagnostics"))
    client.notify("textDocument/didClose", document)
    client.request("textDocument/codeLens", document)  # waits for earlier messages to arrive
    client.unread.clear()
    text = hover["contents"]["value"] if hover else ""
    return Screen(code, lenses, published["params"]["diagnostics"], line, text)


def _render(tour: Tour) -> None:
    say(f"1. Lessons come back beside the code ({project.PATH})\n", bold=True)
    _draw(tour.before)
    say(f'\n2. Ask in your own words: superclawd recall "{tour.query}"\n', bold=True)
    for hit in tour.recall["results"]:
        say(f"     {hit['memory']['text']}")
        say(f"     why: {', '.join(hit['why'])}", dim=True)
    if tour.recall["mode"] == "keyword":
        say("     Without the model, search is by keyword only.", dim=True)
    say("\n3. After a refactor they follow the code, and say when it has changed\n", bold=True)
    _draw(tour.after)
    say(f"\n4. A guard stops the mistake: {project.GUARD['pattern']}\n", bold=True)
    _draw_findings(tour.findings)
    say("\n     It also refuses an assistant's edit, and fails `superclawd check`.", dim=True)
    say("\nNothing was kept. In a repository of your own, start with: superclawd init")


def _draw(screen: Screen) -> None:
    gutter = styled("     │ ", dim=True)
    for line, code in enumerate(screen.code.splitlines()):
        margin = code[: len(code) - len(code.lstrip())]
        for lens in _on_line(line, screen.lenses):
            echo(gutter, styled(margin + lens["command"]["title"], fg="magenta"))
        echo(styled(f"{line + 1:>4} │ ", dim=True), styled(code))
        for diagnostic in _on_line(line, screen.diagnostics):
            name, colour = _SEVERITIES[diagnostic["severity"]]
            echo(gutter, styled(f"{margin}└─ {name}: {diagnostic['message']}", fg=colour))
        if line == screen.hover_line:
            card = ["╭─ hover", *(f"│ {text}" for text in screen.hover.splitlines()), "╰─"]
            for text in card:
                echo(gutter, styled(margin + text, fg="green"))


def _draw_findings(findings: list[Any]) -> None:
    for number, code in enumerate(project.MISTAKEN_CODE.splitlines(), 1):
        echo(styled(f"{number:>4} │ ", dim=True), styled(code))
        for finding in (each for each in findings if each["start_line"] == number):
            remark = f"    └─ {finding['level']}: {finding['message']}"
            echo(styled("     │ ", dim=True), styled(remark, fg="red"))


def _on_line(line: int, items: list[Any]) -> list[Any]:
    return [item for item in items if item["range"]["start"]["line"] == line]
