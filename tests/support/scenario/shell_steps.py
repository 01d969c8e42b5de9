"""Steps that a person takes in a terminal: our commands, files, git, the clock."""

import json
import shutil

from support.scenario.archive import ScenarioError
from support.scenario.marks import offset_of
from support.scenario.world import DAY

_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": DAY}


def superclawd(world, *arguments):
    return world.run(arguments, world.input)


def label(world, name, text):
    listed = json.loads(world.run(["list", "--json", "--all", "--state", "all"]))["memories"]
    found = [memory["id"] for memory in listed if text in memory["text"]]
    if len(found) != 1:
        raise ScenarioError(f"{len(found)} memories hold {text!r}")
    world.labels.name(name, found[0])


def write(world, path, text=None):
    file = world.path(path)
    world.write(file, world.unmarked(file, world.input if text is None else text))


def append(world, path):
    file = world.path(path)
    world.write(file, world.unmarked(file, _escaped(cat(world, path)) + world.input))


def replace(world, path, old, new=None):
    """Replace the first `old`; with no arguments for it, `new` is the step's input."""
    file, text = world.path(path), cat(world, path)
    start = offset_of(text, old)
    new = world.input.removesuffix("\n") if new is None else new
    marked = _escaped(text[:start]) + new + _escaped(text[start + len(old) :])
    world.write(file, world.unmarked(file, marked))


def _escaped(text):
    return text.replace("$", "\\$")


def cat(world, path):
    return world.path(path).read_bytes().decode(errors="surrogateescape")


def delete(world, path):
    file = world.path(path)
    shutil.rmtree(file) if file.is_dir() else file.unlink()


def rename(world, old, new):
    world.path(new).parent.mkdir(parents=True, exist_ok=True)
    world.path(old).replace(world.path(new))


def git(world, *arguments):
    done = world.git(*arguments, check=False)
    if done.returncode:
        world.remark_on(done.stderr, done.returncode)
    return done.stdout


def commit(world, message="Change"):
    world.git("add", "--all")
    world.git("commit", "--quiet", "--allow-empty", "-m", message)


def cd(world, path):
    world.person.folder = world.path(path)
    if not world.person.folder.is_dir():
        raise ScenarioError(f"there is no folder {path}")


def repository(world, path):
    """Make the folder a repository, with what it holds as the first commit, and go there."""
    world.path(path).mkdir(parents=True, exist_ok=True)
    cd(world, path)
    world.git("init", "--quiet")
    commit(world, f"Start {world.person.folder.name}")


def env(world, *assignments):
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if equals:
            world.person.env[name] = value
        else:
            del world.person.env[name]


def wait(world, number, unit):
    seconds = float(number) * _SECONDS[unit.removesuffix("s")]
    world.seconds_ahead += seconds
    for server in world.servers():
        server.peer.process.control("move_clock", seconds)


STEPS = {
    step.__name__: step
    for step in (
        *(superclawd, label, env, wait),
        *(write, append, replace, cat, delete, rename),
        *(git, commit, cd, repository),
    )
} | {"as": lambda world, name: world.become(name)}
