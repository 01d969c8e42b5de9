"""Everything that a scenario's steps act on: folders, people, their programs and the clock."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from support.scenario.archive import ScenarioError
from support.scenario.labels import Labels
from support.scenario.marks import strip_marks
from support.scenario.processes import Process

DAY = 86400
_INHERITED = ("PATH", "TMPDIR", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE")


@dataclass
class Person:
    """Someone with a machine of their own: a home, a store and a name in git."""

    folder: Path
    env: dict[str, str]
    servers: dict = field(default_factory=dict)  # each has a `peer`
    conversation: int = 1


class World:
    def __init__(self, root, launcher, model_cache=None):
        self.root, self._launcher, self._model_cache = root, launcher, model_cache
        self.labels = Labels(root)
        self.marks = {}
        self.seconds_ahead = 0
        self.input = ""  # the `>` lines of the step that is running
        self.remarks = []  # stderr, exit codes and pop-ups, printed below the step's output
        self.people, self.person = {}, None
        self.become("dev")

    def become(self, name):
        if name not in self.people:
            folder = self.person.folder if self.person else self.root / "shop"
            self.people[name] = Person(folder, self._new_home(name))
        self.person = self.people[name]

    def path(self, word):
        in_home = word.startswith("~/")
        base = Path(self.person.env["HOME"]) if in_home else self.person.folder
        return Path(os.path.normpath(base / word.removeprefix("~/")))

    def unmarked(self, file, marked):
        """Return the text without its marks, which later steps can then name."""
        text, places = strip_marks(file, marked)
        self.marks |= places
        return text

    def write(self, file, text):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode(errors="surrogateescape"))

    def git(self, *arguments, check=True):
        folder, env = self.person.folder, self.person.env
        done = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            env=env,
            input=self.input,
            capture_output=True,
            text=True,
        )
        if check and done.returncode:
            raise ScenarioError(f"git {arguments[0]} failed: {done.stderr}")
        return done

    def start(self, argv, given=None):
        job = {"folder": self.person.folder, "env": self.person.env}
        return Process(self._launcher, given, argv=argv, seconds_ahead=self.seconds_ahead, **job)

    def run(self, arguments, given=""):
        """Run `superclawd`, and return its stdout. Its stderr and a failure become remarks."""
        process = self.start(["superclawd", *arguments], given.encode(errors="surrogateescape"))
        with process.stdout:
            code, errors = process.finish()
            process.stdout.seek(0)
            self.remark_on(errors, code)
            return process.stdout.read().decode(errors="surrogateescape")

    def remark_on(self, errors, code=0):
        self.remarks += [f"! {line}" for line in errors.splitlines()]
        self.remarks += [f"[exit {code}]"] if code else []

    def servers(self):
        return [server for person in self.people.values() for server in person.servers.values()]

    def stop_server(self, kind):
        if server := self.person.servers.pop(kind, None):
            self.remark_on(server.peer.stop())

    def _new_home(self, name):
        home = self.root / "home" / name
        identity = f"[user]\nname = {name.title()}\nemail = {name}@example.com\n"
        self.write(home / ".gitconfig", f"{identity}[init]\ndefaultBranch = main\n")
        env = {variable: os.environ[variable] for variable in _INHERITED if variable in os.environ}
        env |= {"HOME": str(home), "SUPERCLAWD_HOME": str(home / "superclawd"), "TZ": "UTC"}
        env |= {"GIT_CONFIG_NOSYSTEM": "1", "LANG": "C.UTF-8"}
        if self._model_cache:
            return env | {"XDG_CACHE_HOME": str(self._model_cache)}
        return env | {"SUPERCLAWD_MODEL": "none"}
