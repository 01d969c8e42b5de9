"""A scratch repository, and the real programs run inside it."""

import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from superclawd_ls.lsp.client import LspClient
from superclawd_ls.model.actor import PERSON
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session

CLI = (sys.executable, "-P", "-m", "superclawd_ls")

AUTH = """\
import time


def is_valid(token):
    margin = 30
    return token.expires_at - margin > time.time()


def refresh(session):
    with session.lock:
        session.token = session.provider.renew(session.token)
"""


class Project:
    program = CLI

    def __init__(self, root):
        self.root = Path(root)

    @classmethod
    def create(cls, root):
        project = cls(root)
        project.write("README.md", f"# {uuid.uuid4()}\n")  # so that no two share a first commit
        project.write("src/auth.py", AUTH)
        project.git("init", "--quiet")
        project.commit()
        return project

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message="Change"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "-m", message)

    def run(self, *arguments, stdin="", env=None):
        """Run `superclawd`. Whatever happens, it must not end in a traceback."""
        done = subprocess.run(
            [*self.program, *map(str, arguments)],
            cwd=self.root,
            input=stdin,
            env=os.environ | (env or {}),
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, command, *arguments, code=0, **options):
        done = self.run(*command.split(), "--json", *arguments, **options)
        assert done.returncode == code, done.stdout + done.stderr
        return json.loads(done.stdout)

    def fails(self, command, *arguments, **options):
        """The message of a command that must be refused."""
        return self.json(command, *arguments, code=1, **options)["error"]

    def remember(self, text, *arguments, **options):
        return self.json("remember", *arguments, "--", text, **options)["memory"]

    def recall(self, query, *arguments, **options):
        """The texts that are found, best first."""
        hits = self.json("recall", *arguments, "--", query, **options)["results"]
        return [hit["memory"]["text"] for hit in hits]

    def texts(self, *arguments, **options):
        return sorted(m["text"] for m in self.json("list", *arguments, **options)["memories"])

    def load(self, entries, **options):
        """Import many memories at once, each a text or a dict."""
        file = self.root.parent / f"{uuid.uuid4()}.jsonl"
        lines = ({"text": entry} if isinstance(entry, str) else entry for entry in entries)
        file.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return self.json("import", file, **options)

    def session(self, actor=PERSON, **options):
        """The service, in this process."""
        return open_session(Runtime(**options), self.root, actor)

    def server(self, **initialize):
        """The real language server, initialised. Use it in a `with`."""
        client = LspClient(self.root)
        client.initialize(**initialize)
        return client


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).isoformat()


def stored_bytes():
    """The content of every file under SUPERCLAWD_HOME."""
    home = Path(os.environ["SUPERCLAWD_HOME"])
    while True:
        # A running server renames and deletes files, so a listing can go out of date.
        with suppress(FileNotFoundError):
            return b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())


def eventually(look, seconds=60):
    """Wait for another process. The limit only stops a hang: no test measures speed."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found
