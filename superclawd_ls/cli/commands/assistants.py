"""The commands for assistants: context, explain, injections, usage, mcp and hook."""

import os
from pathlib import Path
from typing import Any

import click

from superclawd_ls.assistants import hook
from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command, warn
from superclawd_ls.cli.output import memory_text
from superclawd_ls.cli.output.terminal import (
    echo,
    fields,
    local_time,
    paragraphs,
    say,
    styled,
    table,
)
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import wording
from superclawd_ls.service.assistants import (
    Explanation,
    Injections,
    Sent,
    context,
    explain_file,
    explain_prompt,
    injections,
)
from superclawd_ls.service.memories import Usage, usage
from superclawd_ls.system.clients import CLIENTS
from superclawd_ls.system.process import loading_code

_client = click.option(
    "--client", type=click.Choice(CLIENTS), help="Leave out the rules that it loads by itself."
)


@command("context")
@options.agent
@_client
def context_command(invocation: Invocation, client: str | None) -> None:
    """Print what an assistant is given at the start of a conversation."""
    session = invocation.session(as_assistant=True)
    given = context(session, Conversation(client=client), invocation.directory, is_preview=True)
    invocation.finish(given, lambda result: say(result.text))


@command("explain")
@click.argument("words", metavar="[PROMPT]", nargs=-1)
@options.file_option("Explain a read of this file, or of some of its lines.")
@options.agent
@_client
def explain_command(
    invocation: Invocation,
    words: tuple[str, ...],
    file: options.FileRange | None,
    client: str | None,
) -> None:
    """Show what a prompt or a file would bring, and what came close."""
    if bool(words) == bool(file):
        raise click.UsageError("Give either a PROMPT or --file.")
    session = invocation.session(file.path if file else None, as_assistant=True)
    if file:
        explanation = explain_file(session, file.target(session), client)
    else:
        explanation = explain_prompt(session, " ".join(words), client)
    invocation.finish(explanation, _render_explanation)


@command("injections")
@options.limit(20)
@options.whole_profile
def injections_command(invocation: Invocation, limit: int) -> None:
    """List what was sent to assistants, why, and at what size."""

    def render(result: Injections) -> None:
        if not result.injections:
            warn("Nothing has been sent to an assistant here. `superclawd setup` connects one.")
        for sent in reversed(result.injections):
            _render_sent(sent)

    invocation.finish(injections(invocation.session(), limit), render)


@command("usage")
@options.limit(20)
def usage_command(invocation: Invocation, limit: int) -> None:
    """Show the local usage meter. Nothing is charged or sent."""
    invocation.finish(usage(invocation.session(even_if_off=True), limit), _render_usage)


class _Folder(click.Path):
    """A folder, or None for a variable that the client did not fill in."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return None if value in ("", "${workspaceFolder}") else super().convert(value, param, ctx)


@command("mcp")
@click.argument(
    "folder", required=False, type=_Folder(exists=True, file_okay=False, path_type=Path)
)
@_client
@click.option(
    "--plugin",
    "in_bundle",
    is_flag=True,
    help="Offer nothing if `setup` has installed a server too.",
)
def mcp_command(
    invocation: Invocation, folder: Path | None, client: str | None, in_bundle: bool
) -> None:
    """Serve the tools to an assistant, over MCP on stdio."""
    with loading_code():
        from superclawd_ls.assistants.mcp.server import serve, serve_nothing
        from superclawd_ls.assistants.setup.bundles import has_other_server

    named = folder or os.environ.get("CLAUDE_PROJECT_DIR")
    project = Path(named or invocation.directory).absolute()
    if in_bundle and client and has_other_server(client, project):
        serve_nothing()
    serve(project, client, asks_for_roots=not named)


@click.command("hook")
@click.argument("client", type=click.Choice(CLIENTS))
def hook_command(client: str) -> None:
    """Answer one hook event of an assistant, from stdin."""
    hook.run([client])  # `__main__` normally calls this directly, to skip importing click


def _render_explanation(explanation: Explanation) -> None:
    say("Would be sent" if explanation.sent else "Nothing would be sent.", bold=True)
    for hit in explanation.sent:
        _render_verdict(hit.memory, ", ".join(hit.why), fg="green")
    if explanation.near:
        say()
        say("Came close", bold=True)
    for miss in explanation.near:
        _render_verdict(miss.memory, miss.why_not, dim=True)


def _render_verdict(memory: Memory, reason: str, **style: object) -> None:
    places = styled("".join(f"  {memory_text.place(each)}" for each in memory.anchors), fg="blue")
    echo("  ", styled(memory.id, fg="cyan"), "  ", styled(memory.title), places)
    paragraphs(reason, 4, **style)


def _render_sent(sent: Sent) -> None:
    occasion = f"{sent.occasion} {sent.path}" if sent.path else sent.occasion
    who = [sent.client, sent.agent and f"agent {sent.agent}", (sent.conversation or "")[:8]]
    about = " · ".join(filter(None, [f"{sent.bytes:,} bytes", *who]))
    when = local_time(sent.at)
    echo(styled(when, dim=True), "  ", styled(occasion, bold=True), "  ", styled(about, dim=True))
    for memory in sent.memories:
        title, why = memory.title or "(forgotten)", styled(f"({memory.why})", dim=True)
        echo("  ", styled(memory.id, fg="cyan"), "  ", styled(title), "  ", why)


def _render_usage(result: Usage) -> None:
    credits = f"{result.credits:,.2f} (a local meter: nothing is charged or sent)"
    fields([("Plan", result.plan), ("Metered calls", f"{result.calls:,}"), ("Credits", credits)])
    rows = [
        [
            local_time(call.at),
            call.profile,
            call.repository,
            wording.count_memories(call.memories),
            f"{call.credits:.2f}",
        ]
        for call in result.ledger
    ]
    if rows:
        say()
        table(["When", "Profile", "Repository", "Returned", "Credits"], rows)
