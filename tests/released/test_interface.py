"""The commands, requests, tools, settings and JSON fields that released user docs show.

`interface.txt` holds one fact a line, and none may be lost. Additions pass, and so does making a
required input optional. Requests that only our plugins use are not promised. Before a release,
`RECORD_RELEASE=1 pytest tests/released` adds the new facts that the docs name.
"""

import asyncio
import json
import os
import re
from contextlib import closing
from pathlib import Path

import click
import msgspec
import pytest
from click.testing import CliRunner

from superclawd_ls.assistants.tools import TOOLS
from superclawd_ls.cli.app import app
from superclawd_ls.lsp import assembly
from superclawd_ls.lsp.methods import graph, memories, register
from superclawd_ls.lsp.methods.params import Params
from superclawd_ls.model.settings import Settings
from support.lessons import UNRELATED
from support.project import days_ago
from support.shop import MARGIN, edit_at_once, share, stock, stored
from support.team import Team

RECORDED = Path(__file__).with_name("interface.txt")
RELEASED = set(RECORDED.read_text("utf-8").splitlines())
MEMORY_FIELDS = {fact.split()[2] for fact in RELEASED if re.fullmatch(r"json Memory \w+", fact)}
DOCS = Path(__file__).parents[2] / "docs"


def test_nothing_that_was_released_is_gone(tmp_path, monkeypatch, project):
    facts = {
        *command_facts(app, "command"),
        *request_facts(monkeypatch),
        *(fact for name, tool in TOOLS.items() for fact in input_facts(f"tool {name}", tool.shape)),
        *input_facts("setting", Settings),
        *result_facts(tmp_path, monkeypatch),
        *editor_facts(project),
    }
    assert broken(RELEASED, facts) == []
    if os.environ.get("RECORD_RELEASE"):
        kept = (RELEASED & facts) | documented(facts)
        RECORDED.write_text("".join(f"{fact}\n" for fact in sorted(kept)), "utf-8")


@pytest.mark.parametrize(
    ("facts", "is_kept"),
    [
        ({"tool t requires a, b", "tool t c", "tool t new"}, True),
        ({"tool t requires a", "tool t b", "tool t c"}, True),
        ({"tool t requires a", "tool t c"}, False),
        ({"tool t requires a, b, new", "tool t c"}, False),
        ({"tool t requires a, b"}, False),
        (set(), False),
    ],
)
def test_only_a_loss_or_a_new_requirement_breaks_a_promise(facts, is_kept):
    assert (broken({"tool t requires a, b", "tool t c"}, facts) == []) == is_kept


def broken(released, facts):
    """Return the released facts that no longer hold."""
    required = dict(map(requirement, (fact for fact in facts if " requires " in fact)))

    def is_relaxed(fact):
        subject, then = requirement(fact)
        now = required.get(subject)
        if now is None or not now <= then:
            return False
        return all(f"{subject} {name}" in facts for name in then - now)

    return sorted(f for f in released - facts if not (" requires " in f and is_relaxed(f)))


def requirement(fact):
    subject, names = fact.split(" requires ")
    return subject, set(names.split(", ")) - {"nothing"}


def requires(subject, names):
    return f"{subject} requires {', '.join(sorted(names)) or 'nothing'}"


def documented(facts):
    """Return the facts whose names all appear as code in the user docs.

    A command's flags always count, as the docs refer to --help for them.
    """
    pages = [page for page in DOCS.glob("*.md") if page.name != "architecture.md"]
    text = "\n".join(page.read_text("utf-8") for page in pages)
    text = re.sub(r"(?ms)^## Requests for a plugin$.*?(?=^## |\Z)", "", text)
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`\n]+`", text))
    words = {*re.findall(r"[\w-]+", code), "requires", "nothing", "is", "a", "Memory"}
    return {
        fact
        for fact in facts
        if fact.startswith("command ") or words >= set(re.findall(r"[\w-]+", fact)[1:])
    }


def command_facts(command, name):
    if isinstance(command, click.Group):
        for inner in command.list_commands(None):
            yield from command_facts(command.get_command(None, inner), f"{name} {inner}")
        return
    required, position = [], 0
    for param in command.params:
        if isinstance(param, click.Argument):
            position += 1
            spellings = [f"argument {position}"]
        else:
            spellings = [*param.opts, *param.secondary_opts]
        required += spellings[:1] if param.required else []
        for spelling in spellings:
            yield f"{name} {spelling}"
            yield from (f"{name} {spelling}={word}" for word in getattr(param.type, "choices", ()))
    yield requires(name, required)


def input_facts(name, shape):
    fields = msgspec.structs.fields(shape)
    yield requires(name, (field.encode_name for field in fields if field.required))
    yield from (f"{name} {field.encode_name}" for field in fields if not field.required)


def request_facts(monkeypatch):
    shapes, add = {}, register.add_async_method

    def add_and_note(server, name, shape, answer):
        shapes[name] = shape
        add(server, name, shape, answer)

    for module in (register, graph, memories):
        monkeypatch.setattr(module, "add_async_method", add_and_note)
    with closing(asyncio.new_event_loop()) as loop:
        features = assembly.assemble(loop).protocol.fm.features
    yield from (f"method {name}" for name in features)
    for name, shape in shapes.items():
        common = {f"request {name} {field}" for field in Params.__struct_fields__}
        yield from set(input_facts(f"request {name}", shape)) - common
    yield from input_facts("every request", Params)


def result_facts(folder, monkeypatch):
    """Yield the fields that real commands print. Requests return the same records."""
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
    """Yield the fields of requests' results. A conflict fills the lists that are usually empty."""
    memory = stored(stock(project), MARGIN).id
    scratch = project.root.parent / "editor"
    scratch.mkdir()
    share(project, scratch)
    edit_at_once(project, scratch, memory)
    asked = {
        "detach": {"id": memory},
        "forgetWarning": {"id": memory},
        "decayReview": {},
        "buildGraph": {"clustering": True},
        "graphPage": {},
        "topics": {},
    }
    with project.server() as client:
        for name, params in asked.items():
            result = client.request(f"superclawd/{name}", {"origin": "human", **params})
            yield from fields_in(result, f"result {name} ")


def fields_in(value, path):
    if isinstance(value, list):
        for item in value:
            yield from fields_in(item, f"{path.removesuffix('.')}[].")
    elif isinstance(value, dict):
        if value.keys() >= MEMORY_FIELDS and "stored" not in value:
            yield f"{path.removesuffix('.')} is a Memory"
            path = "json Memory "
        for name, inner in value.items():
            yield path + name
            if name != "stored":  # only `import` reads it, which test_formats checks
                yield from fields_in(inner, f"{path}{name}.")
