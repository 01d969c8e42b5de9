"""The `import` request, and the offer to import a repository's rule files."""

from pathlib import Path

import msgspec
from lsprotocol import types

from superclawd_ls.lsp.actions.dialogue import ActionCall, Button, Outcome
from superclawd_ls.lsp.methods.params import Params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.model.memory import Tier
from superclawd_ls.presentation import wording
from superclawd_ls.service import transfer
from superclawd_ls.service.core import Session
from superclawd_ls.service.transfer import Imported
from superclawd_ls.system.logs import best_effort

_ACCEPT = "Import"
_FILES_NAMED = 2


class ImportParams(Params, frozen=True, kw_only=True):
    paths: tuple[str, ...] = ()  # absolute, or from the top of the repository
    tier: Tier | None = None
    dry_run: bool = False


def register(server: Server) -> None:
    add_method(server, "import", ImportParams, _import_with_summary)


def offer_import(server: Server) -> None:
    """Offer to import rule files, at each start until answered. With none, offer `learn` once."""
    window = server.client_capabilities.window
    if window and window.show_message and server.options.get("offerImport", True):
        for folder in set(server.folders()) - server.offered_imports:
            server.offered_imports.add(folder)
            server.spawn(_offer(server, folder))


async def _offer(server: Server, folder: Path) -> None:
    uri, names = folder.as_uri(), []
    with best_effort("look for something to offer", SuperclawdError, OSError):
        names = await server.in_thread(lambda: transfer.files_to_offer(server.session(uri)))
        if not names and server.has_plugin:
            await _offer_history(server, folder)
    if not names:
        return
    rest = f" and {len(names) - _FILES_NAMED} more" if len(names) > _FILES_NAMED else ""
    listed = (", " if rest else " and ").join(names[:_FILES_NAMED]) + rest
    question = f"superclawd: import the lessons in {listed}, to see them beside the code?"
    if answer := await server.ask(question, _ACCEPT, "No"):
        await server.in_thread(lambda: transfer.close_offer(server.session(uri)))
    if answer != _ACCEPT:
        return
    try:
        report = await server.in_thread(lambda: _import(server.session(uri), ImportParams()))
    except SuperclawdError as error:
        server.show_message(f"superclawd: {error}", types.MessageType.Error)
        return
    if server.has_plugin:
        _send_outcome(server, uri, outcome_of(report))
    else:
        server.show_message(f"superclawd: {_summary(report)}")


async def _offer_history(server: Server, folder: Path) -> None:
    uri = folder.as_uri()
    if await server.in_thread(lambda: transfer.claim_history_offer(server.session(uri))):
        message = wording.printable(f"The history of {folder.name} may hold lessons.")
        look = Button("Look for Them", ActionCall(uri=uri, action="learn"))
        _send_outcome(server, uri, Outcome(message, [look]))


def _send_outcome(server: Server, uri: str, outcome: Outcome) -> None:
    server.protocol.notify(
        "superclawd/outcome", {"uri": uri, "outcome": msgspec.to_builtins(outcome)}
    )


def outcome_of(report: Imported) -> Outcome:
    return Outcome(_summary(report), is_notable=True, opens_walkthrough=report.imported > 0)


def _import_with_summary(session: Session, params: ImportParams) -> dict[str, object]:
    report = _import(session, params)
    return {**msgspec.structs.asdict(report), "summary": _summary(report, params.dry_run)}


def _summary(report: Imported, dry_run: bool = False) -> str:
    if not report.sources:
        return "Found no rule files, such as AGENTS.md."
    counts = {"updated": report.updated, "retired": report.retired}
    changes = [f"{number:,} {outcome}" for outcome, number in counts.items() if number]
    if report.imported:
        changes.insert(0, f"{wording.count_memories(report.imported)} imported")
    if report.redactions:
        changes.append("with secrets taken out")
    outcomes = ", ".join(changes) or "Nothing new to import"
    problems = (f" Skipped {each.name}: {each.problem}." for each in report.sources if each.problem)
    remark = " (a dry run)" if dry_run else ""
    return wording.printable(f"{outcomes}{remark}.{''.join(problems)}")


def _import(session: Session, params: ImportParams) -> Imported:
    paths = [session.location.root / path for path in params.paths]
    return transfer.import_files(session, paths, tier=params.tier, dry_run=params.dry_run)
