"""The list of commands. A command's module is imported only when it is run."""

import importlib

import click

from superclawd_ls import __version__
from superclawd_ls.system.logs import start_logging
from superclawd_ls.system.process import loading_code

# Help section -> command -> the module in cli/commands/ that defines `<command>_command`.
_SECTIONS = {
    "Save and find": {
        "remember": "save",
        "recall": "search",
        "get": "search",
        "list": "search",
        "show": "search",
    },
    "Review": {
        "review": "review",
        "check": "check",
        "edit": "save",
        "confirm": "review",
        "attach": "save",
        "detach": "save",
        "lock": "review",
        "unlock": "review",
        "retire": "review",
        "withdraw": "review",
        "restore": "review",
        "forget": "review",
        "history": "history",
        "log": "history",
        "decay": "review",
    },
    "Guards": {
        "guard": "guards",
        "guards": "guards",
    },
    "Knowledge graph": {
        "build-graph": "graph",
        "related": "graph",
        "graph": "graph",
    },
    "Move and share": {
        "import": "transfer",
        "export": "transfer",
        "share": "sharing",
        "workspace": "sharing",
        "sync": "sharing",
        "approve": "verdicts",
        "decline": "verdicts",
        "resolve": "verdicts",
    },
    "Assistants": {
        "setup": "setup",
        "context": "assistants",
        "explain": "assistants",
        "injections": "assistants",
        "usage": "assistants",
        "mcp": "assistants",
        "hook": "assistants",
    },
    "Set up": {
        "init": "init",
        "learn": "learn",
        "demo": "demo",
        "status": "status",
        "repository": "repository",
        "config": "settings",
        "switch-profile": "settings",
        "doctor": "doctor",
        "completion": "settings",
    },
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        with loading_code():
            module = importlib.import_module(f"superclawd_ls.cli.commands.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            import difflib

            if near := difflib.get_close_matches(args[0], _MODULES, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, names in _SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [(n.ljust(width), c.get_short_help_str(70)) for n, c in commands.items() if c]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="%(prog)s %(version)s")
def app() -> None:
    """Memory for a codebase. Every command takes --json."""
    start_logging()
