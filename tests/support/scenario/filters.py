"""What may follow a `|` in a step, to keep the part of its output that the scenario is about."""

import json
import re

from support.scenario import values


def pick(world, output, *paths):
    return values.pick(json.loads(output) if isinstance(output, str) else output, paths)


def grep(world, output, pattern):
    return "\n".join(line for line in _lines(output) if re.search(pattern, line))


def head(world, output, number):
    return "\n".join(_lines(output)[: int(number)])


def count(world, output):
    return str(len(_lines(output)))


def sort(world, output):
    return "\n".join(sorted(_lines(output)))


def into(world, output, path):
    world.write(world.path(path), values.render(output))


def quiet(world, output):
    """Drop the output. Stderr, a failure and pop-ups are still printed."""


def _lines(output):
    return values.render(output).removesuffix("\n").split("\n") if output else []


FILTERS = {each.__name__: each for each in (pick, grep, head, count, sort, into, quiet)}
