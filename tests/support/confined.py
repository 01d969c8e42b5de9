"""The real programs, under limits that the operating system enforces."""

import json
import subprocess
import sys

from superclawd_ls.lsp.client import SERVER, LspClient
from support.project import CLI, Project

# Root ignores permissions, unless it gives up the two capabilities that let it.
_LAUNCHER = """
import ctypes, json, os, resource, sys
for name, limit in json.loads(sys.argv[1]).items():
    resource.setrlimit(getattr(resource, name), (limit, resource.RLIM_INFINITY))
if os.geteuid() == 0:
    PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 24, 1, 2
    for capability in (CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH):
        assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
os.execv(sys.argv[2], sys.argv[2:])
"""


class Confined(Project):
    """Permissions hold, even for root. `limits` are named as in the module `resource`."""

    def __init__(self, project, **limits):
        super().__init__(project.root)
        self._launcher = [sys.executable, "-c", _LAUNCHER, json.dumps(limits)]

    def run(self, *arguments, stdin=""):
        """`stdin` is text, or an open file."""
        given = {"input": stdin} if isinstance(stdin, str) else {"stdin": stdin}
        command = [*self._launcher, *CLI, *map(str, arguments)]
        done = subprocess.run(
            command, cwd=self.root, capture_output=True, text=True, timeout=180, **given
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def server(self):
        client = LspClient(self.root, command=[*self._launcher, *SERVER])
        client.initialize()
        return client
