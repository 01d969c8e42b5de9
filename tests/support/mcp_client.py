"""The MCP server, driven by the TypeScript SDK's client."""

import json
import os
import re
import subprocess
from pathlib import Path

from support import real_clients
from support.programs import required
from support.project import CLI


class Mcp:
    def __init__(self, project, *arguments):
        driver = Path(real_clients.__file__).with_name("mcp_client.mjs")
        self.process = subprocess.Popen(
            [required("node"), driver, real_clients.node_modules(), *CLI, "mcp", *arguments],
            cwd=project.root,
            env={name: value for name, value in os.environ.items() if "CLAUDE" not in name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __enter__(self):
        return self

    def __exit__(self, *problem):
        self.process.communicate(timeout=60)

    def ask(self, method, params=None):
        print(json.dumps([method, params or {}]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def call(self, tool, *, fails=False, **arguments):
        result = self.ask("callTool", {"name": tool, "arguments": arguments})
        (content,) = result["content"]
        assert result.get("isError", False) == fails, content["text"]
        assert "structuredContent" not in result
        return content["text"]

    def capture(self, text, **arguments):
        return re.match(r"Saved as (\w+)", self.call("capture", text=text, **arguments))[1]
