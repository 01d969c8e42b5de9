"""Other gits for a test: a recent one, and one that misbehaves."""

import os
import shutil

from support.programs import required


def use_new_git(monkeypatch):
    folder = os.path.dirname(required("git 2.54 or later", "TEST_NEW_GIT"))  # noqa: PTH120
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def wrap_git(monkeypatch, folder, script):
    """Put a git on PATH that runs a shell script, and then the real git."""
    program(folder / "wrapped" / "git", f'{script}\nexec "{shutil.which("git")}" "$@"')
    monkeypatch.setenv("PATH", f"{folder / 'wrapped'}{os.pathsep}{os.environ['PATH']}")


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


class Tripwire:
    """A program that only notes that it was run."""

    def __init__(self, folder):
        self._note = folder / "tripped"
        self.path = program(folder / "tripwire", f"touch '{self._note}'; exit 1")

    @property
    def has_run(self):
        return self._note.exists()
