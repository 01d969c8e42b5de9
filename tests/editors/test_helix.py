"""The documented configuration in a real Helix, read from an emulated terminal."""

import os
import select
import subprocess
import termios
from pathlib import Path

import pyte
import pytest

from support.manual import example
from support.programs import required
from support.project import eventually
from support.shop import CHANGED_AUTH, MARGIN, MARGIN_TEXT, stored

ROWS, COLUMNS = 40, 140


class Terminal:
    def __init__(self, descriptor):
        self._descriptor = descriptor
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)

    def type(self, keys):
        os.write(self._descriptor, keys.encode())

    def shows(self, text):
        while select.select([self._descriptor], [], [], 0.2)[0]:
            self._stream.feed(os.read(self._descriptor, 65536))
        return any(text in row for row in self._screen.display)

    def until(self, text, keys=""):
        """The keys are typed again and again, as a server may not have started yet."""
        try:
            eventually(lambda: self.shows(text) or self.type(keys))
        except AssertionError as error:
            error.add_note("\n".join(self._screen.display))
            raise


@pytest.fixture
def helix(shop, scratch_home):
    program, jedi = required("hx", "TEST_HELIX"), required("jedi-language-server", "TEST_JEDI")
    languages = scratch_home / ".config/helix/languages.toml"
    languages.parent.mkdir(parents=True)
    languages.write_text(example("editors.md", "[language-server.superclawd]"))
    path = os.pathsep.join([os.environ["PATH"], str(Path(jedi).parent)])
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (ROWS, COLUMNS))
    process = subprocess.Popen(
        [program, "src/auth.py:4:7"],
        cwd=shop.root,
        env=os.environ | {"PATH": path, "TERM": "xterm"},
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
    )
    yield Terminal(ours)
    process.kill()
    process.wait()
    os.close(ours)
    os.close(theirs)


def test_a_memory_shows_and_is_confirmed_beside_a_real_language_server(helix, shop):
    helix.until(MARGIN)
    helix.until("[1/2] jedi", keys=" k")
    helix.until(MARGIN_TEXT, keys="\x1bn")

    shop.write("src/auth.py", CHANGED_AUTH)
    helix.type(":reload\r")
    helix.until("`30` became `5`")
    helix.type(" a")
    helix.until(f"Still true: {MARGIN}")
    helix.type("\r")
    eventually(lambda: not stored(shop, MARGIN).is_stale)
