"""Gemini CLI and Codex from npm, with the test's scratch HOME and no credential."""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import scripted_model
from support.programs import required

GEMINI_SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "tools": {
        "useRipgrep": False,
        "allowed": ["run_shell_command(touch)", "run_shell_command(ls)"],
    },
    "advanced": {"ignoreLocalEnv": True},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}
CODEX_SETTINGS = """\
model = "gpt-5.5"
model_provider = "mock"
model_auto_compact_token_limit = 100000
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
features = { plugins = false, apps = false }

[model_providers.mock]
name = "mock"
wire_api = "responses"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


def node_modules():
    """Never a client on PATH: that one may be signed in."""
    if folder := os.environ.get("TEST_ASSISTANTS"):
        return Path(folder)
    message = "TEST_ASSISTANTS is not set; see .ci/install/assistants.sh"
    return pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)


@functools.cache
def _without_network():
    """A command prefix that leaves only loopback, where the system allows that."""
    for options in ("-n", "-rn") if shutil.which("unshare") else ():
        if subprocess.run(["unshare", options, "true"], capture_output=True).returncode == 0:
            return ["unshare", options]
    return []


class _Client:
    def __init__(self, project):
        self.project = project
        self.home = Path.home()
        self.node = required("node")
        self.modules = node_modules()

    def converse(self, prompt, *steps):
        """One conversation. Gives each request that the model received, as text."""
        (self.home / "tmp").mkdir(exist_ok=True)
        env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": f"{Path(self.node).parent}:/usr/bin:/bin",  # without our programs
        }
        job = {
            "command": [self.node, *map(str, self.arguments), prompt],
            "env": env | self.variables,
            "steps": steps,
            "has_own_network": bool(_without_network()),
        }
        done = subprocess.run(
            [*_without_network(), sys.executable, "-P", scripted_model.__file__],
            cwd=self.project.root,
            input=json.dumps(job),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        (self.home / "conversation.json").write_text(done.stdout)  # to look at after a failure
        assert result["code"] == 0, result["output"]
        return result["received"]


class Gemini(_Client):
    name = "gemini"

    def __init__(self, project):
        super().__init__(project)
        (self.home / ".gemini").mkdir()
        (self.home / ".gemini/settings.json").write_text(json.dumps(GEMINI_SETTINGS, indent=2))
        program = self.modules / "@google/gemini-cli/bundle/gemini.js"
        self.arguments = [program, "-m", "gemini-2.5-flash", "--approval-mode", "auto_edit", "-p"]
        self.variables = {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": "{url}",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def call(self, tool, **arguments):
        return {"tool": f"mcp_superclawd_{tool}", "arguments": arguments}

    def read(self, path):
        return {"tool": "read_file", "arguments": {"file_path": path}}

    def shell(self, line):
        return {"tool": "run_shell_command", "arguments": {"command": line}}

    def edit(self, path, old, new):
        arguments = {"file_path": path, "instruction": "Edit", "old_string": old, "new_string": new}
        return {"tool": "replace", "arguments": arguments}


class Codex(_Client):
    name = "codex"

    def __init__(self, project):
        super().__init__(project)
        trust = f'\n[projects."{project.root}"]\ntrust_level = "trusted"\n'
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").write_text(CODEX_SETTINGS + trust)
        self.arguments = [
            *(self.modules / "@openai/codex/bin/codex.js", "exec", "-s", "workspace-write"),
            *("-c", 'model_providers.mock.base_url="{url}/v1"'),
            *("-c", 'chatgpt_base_url="{url}/backend-api/"'),
            "--dangerously-bypass-hook-trust",  # Codex's switch for automating one's own hooks
        ]
        self.variables = {"CODEX_HOME": str(self.home / ".codex"), "MOCK_KEY": "dummy"}

    def call(self, tool, **arguments):
        return {"tool": f"mcp__superclawd.{tool}", "arguments": arguments}

    def read(self, path):
        return {"tool": "exec_command", "arguments": {"cmd": f"sed -n 1,80p {path}"}}

    def shell(self, line):
        return {"tool": "exec_command", "arguments": {"cmd": line}}

    def edit(self, path, old, new):
        change = f"*** Update File: {path}\n@@\n-{old}\n+{new}"
        return {"patch": f"*** Begin Patch\n{change}\n*** End Patch\n"}
