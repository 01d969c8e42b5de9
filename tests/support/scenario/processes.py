"""The runner's side of the launcher: starting our programs, and reading what they print."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from multiprocessing import Pipe
from pathlib import Path

from support.scenario.archive import ScenarioError

PATIENCE_SECONDS = 120  # it only stops a hang


class Launcher:
    """A `cold` one imports nothing ahead, so each program loads its code as it does for a user."""

    def __init__(self, *, cold=False):
        self._connection, theirs = Pipe()
        program = Path(__file__).with_name("launcher.py")
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", program, str(theirs.fileno()), "cold" if cold else "warm"],
                env=os.environ | {"PYTHONUTF8": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,  # a fork's `sys.stdout` must expect a pipe, not a file
                pass_fds=[theirs.fileno()],
            )

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        self._connection.close()
        self._process.communicate(timeout=PATIENCE_SECONDS)

    def start(self, descriptors, **job):
        self._connection.send(("start", job))
        with socket.socket(fileno=os.dup(self._connection.fileno())) as passing:
            socket.send_fds(passing, [b"."], descriptors)
        return self._connection.recv()

    def poll(self, pid):
        self._connection.send(("poll", pid))
        return self._connection.recv()


class Process:
    """A command reads the bytes in `given`. Without them it is a server, with pipes to talk on."""

    def __init__(self, launcher, given=None, **job):
        self._launcher, self._name = launcher, " ".join(job["argv"][:2])
        self._errors, self._errors_read = tempfile.TemporaryFile(), 0  # noqa: SIM115
        if given is None:
            (stdin, self.stdin), (self.stdout, stdout) = _pipe(), _pipe()
        else:
            stdin, stdout = tempfile.TemporaryFile(), tempfile.TemporaryFile()  # noqa: SIM115
            stdin.write(given)
            stdin.seek(0)
            self.stdout = os.fdopen(os.dup(stdout.fileno()), "rb")
        self._controls, controls = Pipe()
        with stdin, stdout, controls:
            ends = (stdin, stdout, self._errors, controls)
            self._pid = launcher.start([end.fileno() for end in ends], **job)

    def control(self, *call):
        """Call a method of the launcher's `_Controls` inside the process."""
        self._controls.send(call)
        if not self._controls.poll(PATIENCE_SECONDS):
            raise ScenarioError(f"{self._name} did not finish {call[0]}")
        self._controls.recv()

    def new_errors(self):
        """Return what it wrote to stderr since the last call. A traceback fails the scenario."""
        data = os.pread(self._errors.fileno(), 1 << 24, self._errors_read)
        self._errors_read += len(data)
        text = data.decode(errors="backslashreplace")
        if "Traceback (most recent call last)" in text:
            raise ScenarioError(f"{self._name} crashed:\n{text}")
        return text

    def finish(self):
        """Wait for its end. Return its exit code, and what is new on stderr."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        with self._errors, self._controls:
            self._controls.poll(PATIENCE_SECONDS)  # it closes when the process ends
            while (code := self._launcher.poll(self._pid)) is None:
                if time.monotonic() > deadline:
                    os.kill(self._pid, signal.SIGKILL)
                time.sleep(0.002)
            return code, self.new_errors()


def _pipe():
    reading, writing = os.pipe()
    return os.fdopen(reading, "rb"), os.fdopen(writing, "wb")
