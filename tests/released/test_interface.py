"""What scripts, editors and assistants rely on. It may grow, but never lose anything.

`interface.txt` holds one fact a line. Before a release, add the new ones with
`RECORD_RELEASE=1 pytest tests/released`.
"""

import asyncio
import json
import os
from contextlib import closing
from pathlib import Path

import click
import msgspec
from click.testing import CliRunner

from superclawd_ls.assistants.tools import TOOLS
from superclawd_ls.cli.app import app
from superclawd_ls.lsp import assembly
from superclawd_ls.lsp.methods import graph, register
from superclawd_ls.lsp.methods.params import Params
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.settings import Settings
from support.lessons import UNRELATED
from support.project import days_ago
from support.shop import MARGIN, edit_at_once, share, stock, stored
from support.team import Team

RECORDED = Path(__file__).with_name("interface.txt")


def test_nothing_that_was_released_is_gone(tmp_path, monkeypatch, project):
    facts = {
        *command_facts(app, "command"),
        *request_facts(monkeypatch),
        *(fact for name, tool in TOOLS.items() for fact in input_facts(f"tool {name}", tool.shape)),
        *input_facts("setting", Settings),
        *result_facts(tmp_path, monkeypatch),
        *editor_facts(project),
    }
    released = set(RECORDED.read_text("utf-8").splitlines())
    assert sorted(released - facts) == []
    if os.environ.get("RECORD_RELEASE"):
        RECORDED.write_text("".join(f"{fact}\n" for fact in sorted(facts)), "utf-8")


def command_facts(command, name):
    if isinstance(command, click.Group):
        for inner in command.list_commands(None):
            yield from command_facts(command.get_command(None, inner), f"{name} {inner}")
        return
    options = [each for each in command.params if isinstance(each, click.Option)]
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    yield f"{name} requires {sum(each.required for each in command.params)}"
    yield from (f"{name} argument {place}" for place in range(1, len(arguments) + 1))
    for option in options:
        yield from (f"{name} {flag}" for flag in (*option.opts, *option.secondary_opts))
    for each in command.params:
        yield from (f"{name} {each.opts[0]}={word}" for word in getattr(each.type, "choices", ()))


def input_facts(name, shape):
    """A field that becomes required breaks callers too, so those are one fact."""
    fields = msgspec.structs.fields(shape)
    required = sorted(field.encode_name for field in fields if field.required)
    yield f"{name} requires {', '.join(required) or 'nothing'}"
    yield from (f"{name} {field.encode_name}" for field in fields if not field.required)


def request_facts(monkeypatch):
    shapes, offer = {}, register.add_async_method

    def offer_and_note(server, name, shape, answer):
        shapes[name] = shape
        offer(server, name, shape, answer)

    for module in (register, graph):
        monkeypatch.setattr(module, "add_async_method", offer_and_note)
    with closing(asyncio.new_event_loop()) as loop:
        features = assembly.assemble(loop).protocol.fm.features
    yield from (f"method {name}" for name in features)
    for name, shape in shapes.items():
        common = {f"request {name} {field}" for field in Params.__struct_fields__}
        yield from set(input_facts(f"request {name}", shape)) - common
    yield from input_facts("every request", Params)


def result_facts(folder, monkeypatch):
    """The fields in what real commands print. Requests give the same records."""
    ann = Team(folder).member("ann", sharing=False)
    monkeypatch.chdir(ann.root)
    aged = [
        {"text": f"Unused for {days} days", "origin": "assistant", "created_at": days_ago(days)}
        for days in (85, 95)
    ]
    about = [{"text": f"About {topic}: {text}"} for topic in ("x", "y") for text in UNRELATED]
    pinned = {"id": "margin", "text": "Mind the margin", "anchors": [{"path": "src/auth.py"}]}
    entries = [*aged, *about, pinned, {"id": "doomed", "text": "Mind the token margin"}]
    ann.write("all.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries))
    for line in (
        *("import all.jsonl", "remember --file src/auth.py:4-6 Margin", "recall margin"),
        *("config plan paid", "get margin", "list", "show src/auth.py", "check", "decay"),
        *("edit margin --title Margins", "lock margin", "context", "unlock margin"),
        *("retire doomed", "restore doomed", "confirm margin", "history margin"),
        *("build-graph --clustering", "related margin", "graph", "forget doomed --yes"),
        *("share --yes", "sync", "status", "usage", "injections", "config", "switch-profile"),
        *("export", "doctor", "get unknown"),
    ):
        name, *arguments = line.split()
        done = CliRunner().invoke(app, [name, "--json", *arguments], catch_exceptions=False)
        assert done.exit_code == (line == "get unknown"), done.output
        for printed in done.stdout.splitlines():
            yield from fields_in(
                json.loads(printed), f"json {'error' if done.exit_code else name} "
            )


def editor_facts(project):
    """The results that no command prints. A conflict fills the lists that are usually empty."""
    memory, file = stored(stock(project), MARGIN).id, project.root / "src/auth.py"
    scratch = project.root.parent / "editor"
    scratch.mkdir()
    share(project, scratch)
    edit_at_once(project, scratch, memory)
    asked = {
        "review": {},
        "reviewGroup": {"group": "conflicts"},
        "rows": {"ids": [memory]},
        "search": {},
        "marks": {"uri": file.as_uri()},
        "readPage": {"id": memory},
        "writePage": {"id": memory, "text": "Ours", "base": "Ours"},
        "detach": {"id": memory},
        "forgetWarning": {"id": memory},
        "decayReview": {},
        "buildGraph": {"clustering": True},
        "graphPage": {},
        "topics": {},
    }
    with project.server() as client:
        client.open(file)
        for name, params in asked.items():
            result = client.request(f"superclawd/{name}", {"origin": "human", **params})
            yield from fields_in(result, f"result {name} ")


def fields_in(value, path):
    if isinstance(value, list):
        for item in value:
            yield from fields_in(item, f"{path.removesuffix('.')}[].")
    elif isinstance(value, dict):
        if value.keys() == set(Memory.__struct_encode_fields__):
            yield f"{path.removesuffix('.')} is a Memory"
            path = "json Memory "
        for name, inner in value.items():
            yield path + name
            if name != "stored":  # only `import` reads it, which test_formats checks
                yield from fields_in(inner, f"{path}{name}.")
