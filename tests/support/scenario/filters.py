"""What may follow a `|` in a step, to keep the part of its output that the scenario is about."""

import json
import re

from support.scenario import values


def pick(world, output, *paths):
    return values.pick(json.loads(output) if isinstance(output, str) else output, paths)


def grep(world, output, pattern):
    return "\n".join(line for line in _lines(world, output) if re.search(pattern, line))


def head(world, output, number):
    return "\n".join(_lines(world, output)[: int(number)])


def count(world, output):
    return str(len(_lines(world, output)))


def sort(world, output):
    return "\n".join(sorted(_lines(world, output)))


def into(world, output, path):
    world.write(world.path(path), values.render(output))


def quiet(world, output):
    """Drop the output. Stderr, a failure and pop-ups are still printed."""


def _lines(world, output):
    """Return the lines as they would be printed, with labels in place of ids."""
    text = world.labels.stabilise(values.render(output), world.person.folder) if output else ""
    return text.split("\n") if text else []


FILTERS = {each.__name__: each for each in (pick, grep, head, count, sort, into, quiet)}
