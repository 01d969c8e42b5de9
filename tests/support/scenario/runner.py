"""Playing a scenario: setting its world up, taking its steps and collecting what they print."""

import json
import re
import shlex
import time

from support.project import AUTH
from support.scenario import assistant_steps, editor_steps, shell_steps
from support.scenario.archive import ScenarioError
from support.scenario.filters import FILTERS
from support.scenario.marks import unescape
from support.scenario.rpc import Refusal
from support.scenario.values import render
from support.scenario.world import DAY

# A step is a function of the world and the step's words. It returns text, JSON data or None.
STEPS = shell_steps.STEPS | editor_steps.STEPS | assistant_steps.STEPS

_USUAL_FILES = {"README.md": "# Shop\n", "src/auth.py": AUTH}
_ASSIGNMENT = re.compile(r"[A-Z_][A-Z0-9_]*=")
_RETRY_SECONDS, _RETRY_SECONDS_TO_UPDATE = 60, 5


def play(scenario, world, *, is_update=False):
    """Return what each step printed."""
    try:
        _set_up(scenario, world)
        patience = _RETRY_SECONDS_TO_UPDATE if is_update else _RETRY_SECONDS
        outputs = [_take(step, world, patience) for step in scenario.steps]
    finally:
        last_words = "".join([server.peer.stop() for server in world.servers()])
    if last_words:
        raise ScenarioError(f"after the last step, a server logged:\n{last_words}")
    return outputs


def _set_up(scenario, world):
    for path, text in (scenario.files or _USUAL_FILES).items():
        shell_steps.write(world, path, text)
    shell_steps.repository(world, ".")
    if scenario.settings:
        world.write(world.path("~/superclawd/settings.toml"), scenario.settings)
    for label, line in scenario.memories:
        words = _expanded(shlex.split(line), world)
        words = [editor_steps.as_argument(world, word) for word in words]
        if "--days-ago" in words:
            position = words.index("--days-ago")
            world.seconds_ahead = -float(words[position + 1]) * DAY
            del words[position : position + 2]
        saved = json.loads(world.run(["remember", "--json", *words]) or "{}")
        if "memory" not in saved or world.remarks:
            raise ScenarioError("\n".join([f"saving {label}:", *world.remarks]))
        world.labels.name(label, saved["memory"]["id"])
        world.seconds_ahead = 0


def _take(step, world, patience):
    command = step.command.removeprefix("eventually ")
    deadline = time.monotonic() + (patience if command != step.command else 0)
    world.input = world.labels.expand(unescape(step.input))
    try:
        while (output := _output(command, world)) != step.expected and time.monotonic() < deadline:
            time.sleep(0.1)
    except Exception as error:
        error.add_note(f"in the step: $ {step.command}")
        raise
    return output


def _output(command, world):
    command, *labels = re.split(r" => (?=@[\w-]+(?: @[\w-]+)*$)", command)
    words, *filters = _split_at_pipes(shlex.split(command))
    try:
        result = _call(_expanded(words, world), world)
    except Refusal as refusal:
        result, filters = str(refusal), []
    world.labels.name_new(render(result), [label[1:] for label in "".join(labels).split()])
    for name, *arguments in filters:
        result = _look_up(FILTERS, name)(world, result, *arguments)
    for server in world.servers():
        if server is world.person.servers.get("editor"):
            server.settle()
        world.remark_on(server.peer.process.new_errors())
    remarks, world.remarks = world.remarks, []
    printed = "" if result is None else render(result).rstrip("\n")
    text = "\n".join([printed, *remarks])
    world.labels.name_new(text, [])
    return world.labels.stabilise(text, world.person.folder)


def _call(words, world):
    person, usual = world.person, world.person.env
    while _ASSIGNMENT.match(words[0]):
        person.env = person.env | dict([words.pop(0).split("=", 1)])
    name, *arguments = words
    if name not in editor_steps.STEPS:
        arguments = [editor_steps.as_argument(world, word) for word in arguments]
    try:
        return _look_up(STEPS, name)(world, *arguments)
    finally:
        person.env = usual


def _expanded(words, world):
    return [unescape(world.labels.expand(word)) for word in words]


def _split_at_pipes(words):
    parts = [[]]
    for word in words:
        parts.append([]) if word == "|" else parts[-1].append(word)
    return parts


def _look_up(table, name):
    if name not in table:
        raise ScenarioError(f"{name!r} is not one of: {', '.join(sorted(table))}")
    return table[name]
