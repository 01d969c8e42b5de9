"""The request to import, and the one-time offer that any editor can show."""

from contextlib import suppress
from pathlib import Path

import msgspec
from lsprotocol import types

from superclawd_ls.lsp.methods.params import Params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.model.memory import Tier
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session
from superclawd_ls.service.transfer import Imported, claim_offer

_ACCEPT = "Import"
_NAMED = 2


class ImportParams(Params, frozen=True, kw_only=True):
    paths: tuple[str, ...] = ()  # absolute, or from the top of the repository
    tier: Tier | None = None
    dry_run: bool = False


def register(server: Server) -> None:
    add_method(server, "import", ImportParams, _import_and_sum_up)


def offer_import(server: Server) -> None:
    """Only to a client with a person in front of it, as an offer is made just once."""
    window = server.client_capabilities.window
    if window and window.show_message and server.options.get("offerImport", True):
        for folder in server.folders():
            server.spawn(_offer(server, folder))


async def _offer(server: Server, folder: Path) -> None:
    uri, names = folder.as_uri(), []
    with suppress(SuperclawdError):
        names = await server.off_loop(lambda: claim_offer(server.session(uri)))
    if not names:
        return
    rest = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    listed = (", " if rest else " and ").join(names[:_NAMED]) + rest
    question = f"superclawd: import the lessons in {listed}, to see them beside the code?"
    if await server.ask(question, _ACCEPT, "No") != _ACCEPT:
        return
    try:
        report = await server.off_loop(lambda: _import(server.session(uri), ImportParams()))
    except SuperclawdError as error:
        server.tell(f"superclawd: {error}", types.MessageType.Error)
        return
    server.tell(f"superclawd: {_summary(report)}")


def _import_and_sum_up(session: Session, params: ImportParams) -> dict[str, object]:
    report = _import(session, params)
    return {**msgspec.structs.asdict(report), "summary": _summary(report, params.dry_run)}


def _summary(report: Imported, dry_run: bool = False) -> str:
    if not report.sources:
        return "Found no rule files, such as AGENTS.md."
    counts = {"updated": report.updated, "retired": report.retired}
    changes = [f"{number:,} {outcome}" for outcome, number in counts.items() if number]
    if report.imported:
        changes.insert(0, f"{wording.count_memories(report.imported)} imported")
    said = ", ".join(changes) or "Nothing new to import"
    problems = (f" Skipped {each.name}: {each.problem}." for each in report.sources if each.problem)
    return wording.printable(f"{said}{' (a dry run)' * dry_run}.{''.join(problems)}")


def _import(session: Session, params: ImportParams) -> Imported:
    from superclawd_ls.service.transfer import import_files

    paths = [session.location.root / path for path in params.paths]
    return import_files(session, paths, tier=params.tier, dry_run=params.dry_run)
