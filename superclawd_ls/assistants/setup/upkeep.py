"""Finding set-ups whose hooks no longer do all that they should."""

from pathlib import Path

from superclawd_ls.assistants.setup.entries import Hook
from superclawd_ls.assistants.setup.installation import Installation
from superclawd_ls.assistants.setup.jsonc import JsonDocument
from superclawd_ls.assistants.setup.program import is_missing
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.clients import CLIENTS
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.text_files import read_text


def outdated_setups(project: Path) -> list[str]:
    """Return a sentence for each such set-up, the user's or this project's, with its remedy."""
    found = {}
    for name, client in CLIENTS.items():
        for scope, option in ((None, ""), (project, " --project")):
            for file in Installation(name, scope).files():
                hooks = [entry for entry in file.entries if isinstance(entry, Hook)]
                if hooks and file.path not in found and (problem := _problem(file.path, hooks)):
                    found[file.path] = (
                        f"{client.title}'s set-up is out of date: {problem}. "
                        f"Run `superclawd setup {name}{option}`."
                    )
    return list(found.values())


def _problem(path: Path, hooks: list[Hook]) -> str | None:
    if not path.is_file():
        return None
    with best_effort("read an assistant's settings", InvalidInput, ValueError, RecursionError):
        if " hook " not in (text := read_text(path)):
            return None
        document = JsonDocument(text)
        commands = {hook.event: hook.commands_in(document) for hook in hooks}
        if any(is_missing(command) for each in commands.values() for command in each):
            return "its hooks start a program that is gone"
        # Anyone may take a hook out, but without the newest ones guards do nothing.
        missing = [hook.event for hook in hooks if hook.serves_guards and not commands[hook.event]]
        if missing and any(commands.values()):
            return f"guards need a hook for {' and '.join(missing)}"
    return None
