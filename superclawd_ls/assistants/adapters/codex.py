"""Codex."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from superclawd_ls.assistants.adapters.base import OVERLAP, Adapter
from superclawd_ls.assistants.events import PATCH_TOOL, Fields, text_in
from superclawd_ls.model.settings import Settings

if TYPE_CHECKING:
    from superclawd_ls.assistants.setup.installation import Installation, SettingsToAdd

_HEADLESS = b'"originator":"codex_exec"'  # in the first line of a transcript
_HEADER_BYTES = 8192


class _Codex(Adapter):
    read_tools = ()
    edit_tools = (PATCH_TOOL,)
    search_tools = ()
    setup_notes = (
        "Codex runs a hook only once you have approved it: open Codex and run /hooks.",
        OVERLAP.format("Codex's built-in memory, if you have switched it on,"),
    )
    wider_change = (
        "Let Codex wait up to ten seconds at its start for all of your MCP servers, so that its "
        "first request has our tools"
    )

    def settings(self, installation: "Installation") -> list["SettingsToAdd"]:
        folder, approve = installation.folder_or(".codex"), installation.approve
        names = ("home", *Settings.__struct_fields__)
        server = installation.server_fields() | {
            "env_vars": [f"SUPERCLAWD_{name.upper()}" for name in names],
            "startup_timeout_sec": 30,
        }
        if approve is not None:  # with "auto", it asks before a capture, which can supersede
            server["default_tools_approval_mode"] = "approve" if approve else "auto"
        # Codex waits one second for a server, and then sends its first request without the tools.
        # Marking ours `required` would make it wait too, but refuse to start whenever ours fails.
        defaults = {"mcp_optional_startup_grace_ms": 10_000}
        return [
            installation.json_file(folder / "hooks.json", *installation.hooks()),
            installation.toml_file(folder / "config.toml", server, defaults),
        ]

    def translated(self, fields: Fields, variables: Mapping[str, str]) -> Fields:
        transcript = Path(text_in(fields, "transcript_path"))
        with suppress(OSError):
            if fields.get("hook_event_name") == self.stop and transcript.is_file():
                with transcript.open("rb") as file:
                    return fields | {"is_attended": _HEADLESS not in file.readline(_HEADER_BYTES)}
        return fields


ADAPTER = _Codex()
