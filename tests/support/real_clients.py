"""The assistants' clients from npm, with the test's scratch HOME and no credential."""

import functools
import json
import os
import platform
import shutil
import subprocess
import sys
from itertools import pairwise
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
        "allowed": ["run_shell_command", "invoke_agent"],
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
OPENCODE_SETTINGS = {
    "autoupdate": False,
    "share": "disabled",
    "snapshot": False,
    "model": "mock/mock",
    "enabled_providers": ["mock"],
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": "{env:MOCK_URL}", "apiKey": "dummy"},
            "models": {"mock": {"limit": {"context": 100_000, "output": 1000}}},
        }
    },
}
PLATFORM = f"{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
ERRAND = "Look into the errand"  # a subagent's prompt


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


class Requests:
    """What one agent's model was sent: at the start, and after each named step."""

    def __init__(self, steps, bodies):
        self.after = dict(zip(["start", *steps], bodies, strict=False))
        self.last = bodies[-1] if bodies else ""

    def arrivals(self, text):
        """How often the text arrived after each step, where it did."""
        counts = pairwise([0, *(body.count(text) for body in self.after.values())])
        return {name: b - a for name, (a, b) in zip(self.after, counts, strict=True) if b > a}


def tool(name, /, **arguments):
    return {"tool": name, "arguments": arguments}


class _Client:
    more_path = None

    def __init__(self, project):
        self.project = project
        self.home = Path.home()
        self.node = required("node")
        self.modules = node_modules()

    def write_settings(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def converse(self, prompt, steps=(), *, subagent=(), options=()):
        """One conversation, in which the model takes the named steps and then ends its turn."""
        steps, subagent = dict(steps), dict(subagent)
        scripts = {prompt: list(steps.values()), ERRAND: list(subagent.values())}
        result = self.run(*self.command, prompt, *options, scripts=scripts)
        requests = Requests(steps, result["received"][prompt])
        requests.subagent = Requests(subagent, result["received"].get(ERRAND, []))
        requests.printed = result["answer"] + result["errors"]
        return requests

    def run(self, *command, scripts=None):
        """Run a command of the client's beside the scripted model, with no other network."""
        (self.home / "tmp").mkdir(exist_ok=True)
        env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "PATH": f"{Path(self.node).parent}:/usr/bin:/bin",  # without our programs
        }
        if self.more_path:
            env["PATH"] += f":{self.more_path}"
        job = {
            "command": list(map(str, command)),
            "env": env | self.variables,
            "scripts": scripts or {},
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
        with (self.home / "conversations.jsonl").open("a") as file:  # to look at after a failure
            print(done.stdout, file=file)
        assert result["code"] == 0, result["answer"] + result["errors"]
        return result


class Claude(_Client):
    name = "claude"
    prefix = "mcp__superclawd__"

    def __init__(self, project):
        super().__init__(project)
        program = self.modules / f"@anthropic-ai/claude-code-{PLATFORM}/claude"
        self.command = [program, "--allowedTools", "Bash", "--permission-mode", "acceptEdits", "-p"]
        self.variables = {
            "ANTHROPIC_BASE_URL": "{url}",
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
            "MCP_CONNECT_TIMEOUT_MS": "60000",  # five seconds are few on a busy machine
        }

    def read(self, path, first, last):
        return tool("Read", file_path=path, offset=first, limit=last - first + 1)

    def shell(self, line):
        return tool("Bash", command=line)

    def edit(self, path, old, new):
        return tool("Edit", file_path=path, old_string=old, new_string=new)

    def delegation(self):
        given = {"description": "Errand", "prompt": ERRAND, "subagent_type": "general-purpose"}
        return {"delegate": tool("Agent", **given, run_in_background=False)}


class Codex(_Client):
    name = "codex"
    prefix = "mcp__superclawd."

    def __init__(self, project, *, is_patient=True):
        """`is_patient` lengthens the wait for our server that `setup` sets, for a busy machine."""
        super().__init__(project)
        trust = f'\n[projects."{project.root}"]\ntrust_level = "trusted"\n'
        self.write_settings(".codex/config.toml", CODEX_SETTINGS + trust)
        self.command = [
            *(self.node, self.modules / "@openai/codex/bin/codex.js", "exec"),
            *("-s", "workspace-write", "-c", 'model_providers.mock.base_url="{url}/v1"'),
            *("-c", 'chatgpt_base_url="{url}/backend-api/"'),
            "--dangerously-bypass-hook-trust",  # Codex's switch for automating one's own hooks
            *(("-c", "mcp_optional_startup_grace_ms=60000") if is_patient else ()),
        ]
        self.variables = {"CODEX_HOME": str(self.home / ".codex"), "MOCK_KEY": "dummy"}

    def read(self, path, first, last):
        return self.shell(f"sed -n {first},{last}p {path}")

    def shell(self, line):
        return tool("exec_command", cmd=line)

    def edit(self, path, old, new):
        change = f"*** Update File: {path}\n@@\n-{old}\n+{new}"
        return {"patch": f"*** Begin Patch\n{change}\n*** End Patch\n"}

    def delegation(self):
        return {"delegate": tool("multi_agent_v1.spawn_agent", message=ERRAND)}


class Gemini(_Client):
    name = "gemini"
    prefix = "mcp_superclawd_"

    def __init__(self, project):
        super().__init__(project)
        self.write_settings("moved/.gemini/settings.json", json.dumps(GEMINI_SETTINGS, indent=2))
        program = self.modules / "@google/gemini-cli/bundle/gemini.js"
        options = ("-m", "gemini-2.5-flash", "--approval-mode", "auto_edit")
        self.command = [self.node, program, *options, "-p"]
        self.variables = {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": "{url}",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_HOME": str(self.home / "moved"),
            "GEMINI_CLI_NO_RELAUNCH": "true",  # or it starts twice
        }

    def read(self, path, first, last):
        return tool("read_file", file_path=path, start_line=first, end_line=last)

    def shell(self, line):
        return tool("run_shell_command", command=line)

    def edit(self, path, old, new):
        return tool("replace", file_path=path, instruction="Edit", old_string=old, new_string=new)

    def delegation(self):
        return {"delegate": tool("invoke_agent", agent_name="generalist", prompt=ERRAND)}


class CopilotCli(_Client):
    name = "copilot-cli"
    prefix = "superclawd-"

    def __init__(self, project):
        super().__init__(project)
        program = self.modules / f"@github/copilot-{PLATFORM}/copilot"
        self.command = [program, "--allow-all-tools", "-p"]
        self.variables = {
            "COPILOT_PROVIDER_BASE_URL": "{url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "mock",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",  # which trusts the scratch project, and so its hooks
        }

    def read(self, path, first, last):
        return tool("view", path=path, view_range=[first, last])

    def shell(self, line):
        return tool("bash", command=line, description="Run")

    def edit(self, path, old, new):
        return tool("edit", path=path, old_str=old, new_str=new)

    def delegation(self):
        given = {"name": "errand", "description": "Errand", "prompt": ERRAND, "mode": "sync"}
        return {"delegate": tool("task", **given, agent_type="general-purpose")}


class OpenCode(_Client):
    name = "opencode"
    prefix = "superclawd_"

    def __init__(self, project):
        super().__init__(project)
        self.write_settings(".config/opencode/opencode.json", json.dumps(OPENCODE_SETTINGS))
        self.command = [self.modules / f"opencode-{PLATFORM}/bin/opencode", "run"]
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        self.variables = {f"OPENCODE_DISABLE_{name}": "1" for name in unwanted} | {
            "MOCK_URL": "{url}/v1",
            "npm_config_offline": "true",  # or it waits a minute to install its plugins' library
        }

    def read(self, path, first, last):
        return tool("read", filePath=path, offset=first, limit=last - first + 1)

    def shell(self, line):
        return tool("bash", command=line)

    def edit(self, path, old, new):
        return tool("edit", filePath=path, oldString=old, newString=new)

    def delegation(self):
        given = {"description": "Errand", "prompt": ERRAND, "subagent_type": "general"}
        return {"delegate": tool("task", **given)}
