"""Reading a scenario file, and writing it again with other output. See tests/scenarios/README."""

import re
from dataclasses import dataclass, field

_HEADING = re.compile(r"^-- (\S.*) --\n", re.MULTILINE)
_OPTIONS = {"model", "replay"}
_INDENT = "  "


class ScenarioError(Exception):
    """The scenario is written wrongly, or met something that no expectation may accept."""


@dataclass
class Step:
    command: str
    preamble: list[str]  # the blank lines and comments above it
    input_lines: list[str] = field(default_factory=list)
    output_lines: list[str] = field(default_factory=list)

    @property
    def input(self):
        return "".join(f"{line[2:]}\n" for line in self.input_lines)

    @property
    def expected(self):
        return "\n".join(line.removeprefix(_INDENT) for line in self.output_lines)


class Scenario:
    def __init__(self, text):
        _, *parts = _HEADING.split(text)
        names = parts[::2]
        if names[-1:] != ["steps"] or len(set(names)) < len(names):
            raise ScenarioError("each section comes once, and `-- steps --` is the last")
        sections = dict(zip(names, parts[1::2], strict=True))
        script = sections.pop("steps")
        self._head = text.removesuffix(script)
        self.steps, self._tail = _read_steps(script)
        self.options = set(sections.pop("options", "").split())
        if unknown := self.options - _OPTIONS:
            raise ScenarioError(f"unknown options: {', '.join(sorted(unknown))}")
        self.settings = sections.pop("settings", None)
        lines = sections.pop("memories", "").replace("\n  ", " ").split("\n")
        self.memories = [line.split(": ", 1) for line in lines if line and line[0] != "#"]
        self.files = {path: body.rstrip("\n") + "\n" for path, body in sections.items()}

    def with_outputs(self, outputs):
        """Return the file's text, with these outputs under its steps."""
        lines = []
        for step, output in zip(self.steps, outputs, strict=True):
            lines += [*step.preamble, f"$ {step.command}", *step.input_lines]
            lines += [line and _INDENT + line for line in output.split("\n")] if output else []
        return self._head + "".join(f"{line}\n" for line in [*lines, *self._tail])


def _read_steps(script):
    steps, pending = [], []
    for line in script.removesuffix("\n").split("\n"):
        if not line or line.startswith("#"):
            pending.append(line)
            continue
        if line.startswith("$ "):
            steps.append(Step(line[2:], pending))
        elif steps and line.startswith(_INDENT) and not any(pending):
            steps[-1].output_lines += [*pending, line]
        elif steps and line[:2] in (">", "> ") and not (pending or steps[-1].output_lines):
            steps[-1].input_lines.append(line)
        else:
            raise ScenarioError(f"not a step, its input, its output or a comment: {line!r}")
        pending = []
    if not steps:
        raise ScenarioError("there are no steps")
    return steps, pending
