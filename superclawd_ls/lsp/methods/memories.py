"""The requests and commands that save, find and change memories."""

from collections.abc import Awaitable
from functools import partial
from typing import Any

from superclawd_ls.lsp.methods.params import (
    IdParams,
    IdsParams,
    Limit,
    Params,
    Range,
    file_in,
    places_of,
    target_of,
)
from superclawd_ls.lsp.methods.register import add_async_method, add_method, run_use_case
from superclawd_ls.lsp.server import Server
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Kind, Origin, State, Tier
from superclawd_ls.model.pins import Target
from superclawd_ls.model.record import field_values
from superclawd_ls.service import transfer
from superclawd_ls.service.check import Checked, check
from superclawd_ls.service.core import LOG_LIMIT, Session, change_log
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import (
    Captured,
    Changes,
    Edited,
    Lesson,
    Memories,
    Retired,
    attach,
    capture,
    confirm,
    detach_lost,
    edit,
    get_memories,
    history,
    list_memories,
    restore,
    restore_unused,
    retire,
    set_locked,
    withdraw,
)
from superclawd_ls.service.retrieval import RECALL_LIMIT, Recalled, expect_query, recall, show
from superclawd_ls.service.review import decay_review

_FIELDS = ("text", "title", "kind", "tier", "tags", "until")  # what both `capture` and `edit` set


class CaptureParams(Params, frozen=True, kw_only=True):
    text: str
    title: str | None = None
    kind: Kind | None = None
    tier: Tier | None = None
    tags: tuple[str, ...] = ()
    range: Range | None = None
    symbol: str | None = None
    glob: str | None = None
    anchor: bool = True  # false: `uri` only names the repository
    lock: bool = False
    until: str | None = None
    supersedes: str | None = None
    guard: Any = None


class RecallParams(Params, frozen=True, kw_only=True):
    query: str
    limit: Limit = RECALL_LIMIT
    tier: Tier | None = None
    tags: tuple[str, ...] = ()
    cluster: str | int | None = None  # a topic's name or id
    preview: bool = False  # for search-as-you-type: does not reset decay clocks


class ListParams(Params, frozen=True, kw_only=True):
    tier: Tier | None = None
    kind: Kind | None = None
    written_by: Origin | None = None  # `origin` says who is asking
    states: tuple[State, ...] = ("active",)
    limit: Limit | None = None


class LogParams(Params, frozen=True, kw_only=True):
    limit: Limit = LOG_LIMIT


class EditParams(IdParams, frozen=True, kw_only=True):
    text: str | None = None
    title: str | None = None
    kind: Kind | None = None
    tier: Tier | None = None
    tags: tuple[str, ...] | None = None
    until: str | None = None
    revision: int | None = None
    confirm: bool = False
    write: bool = False


class ConfirmParams(IdsParams, frozen=True, kw_only=True):
    anchors: tuple[Target, ...] | None = None


class DetachParams(IdParams, frozen=True, kw_only=True):
    anchors: tuple[Target, ...] | None = None


class AttachParams(DetachParams, frozen=True, kw_only=True):
    range: Range | None = None


class ForgetParams(IdParams, frozen=True, kw_only=True):
    revision: int | None = None


class RetireParams(IdParams, frozen=True, kw_only=True):
    reason: str | None = None
    write: bool = False


class CheckParams(Params, frozen=True, kw_only=True):
    since: str | None = None


def register(server: Server) -> None:
    add_method(server, "capture", CaptureParams, _capture)
    add_async_method(server, "recall", RecallParams, partial(_start_recall, server))
    add_method(server, "getMemories", IdsParams, lambda s, p: get_memories(s, p.ids))
    add_method(server, "list", ListParams, _list)
    add_method(server, "show", Params, lambda s, p: show(s, file_in(s, p.uri)))
    add_method(server, "history", IdParams, lambda s, p: history(s, p.id))
    add_method(server, "log", LogParams, lambda s, p: change_log(s, p.limit))
    add_method(server, "decayReview", Params, lambda s, p: decay_review(s))
    add_method(server, "check", CheckParams, _check)
    add_method(server, "edit", EditParams, _edit)
    add_method(server, "attach", AttachParams, _attach)
    add_method(
        server,
        "detach",
        DetachParams,
        lambda s, p: detach_lost(s, p.id, places_of(s, p.uri, p.anchors)),
    )
    add_method(
        server,
        "confirm",
        ConfirmParams,
        lambda s, p: confirm(s, p.ids, places_of(s, p.uri, p.anchors)),
    )
    add_method(server, "lock", IdParams, lambda s, p: set_locked(s, p.id, True))
    add_method(server, "unlock", IdParams, lambda s, p: set_locked(s, p.id, False))
    add_method(server, "retire", RetireParams, _retire)
    add_method(server, "withdraw", IdParams, lambda s, p: withdraw(s, p.id))
    add_method(server, "restore", IdParams, lambda s, p: restore(s, p.id))
    add_method(server, "restoreUnused", Params, lambda s, _: restore_unused(s))
    add_method(server, "forget", ForgetParams, lambda s, p: forget(s, p.id, p.revision))


def _check(session: Session, params: CheckParams) -> Checked:
    transfer.follow_edits_for_check(session)
    return check(session, params.since)


def _capture(session: Session, params: CaptureParams) -> Captured:
    targets = [Target(glob=params.glob)] if params.glob else []
    if params.anchor and (target := target_of(session, params.uri, params.range, params.symbol)):
        targets.append(target)
    fields = field_values(params, (*_FIELDS, "supersedes", "guard"))
    return capture(session, Lesson(**fields, targets=tuple(targets), locked=params.lock))


def _start_recall(server: Server, params: RecallParams) -> Awaitable[Any]:
    expect_query(server.runtime, params.query)
    return run_use_case(server, _recall, params)


def _recall(session: Session, params: RecallParams) -> Recalled:
    return recall(
        session,
        params.query,
        limit=params.limit,
        tier=params.tier,
        tags=params.tags,
        cluster=None if params.cluster is None else str(params.cluster),
        counts_as_use=not params.preview,
    )


def _list(session: Session, params: ListParams) -> Memories:
    filters = field_values(params, ("tier", "kind", "states", "limit"))
    return list_memories(session, origin=params.written_by, **filters)


def _edit(session: Session, params: EditParams) -> Edited:
    changes = Changes(**field_values(params, _FIELDS), revision=params.revision)
    apply = transfer.write_edit if params.write else edit
    return apply(session, params.id, changes, confirms=params.confirm)


def _retire(session: Session, params: RetireParams) -> Retired:
    apply = transfer.write_retirement if params.write else retire
    return apply(session, params.id, params.reason)


def _attach(session: Session, params: AttachParams) -> Edited:
    target = target_of(session, params.uri, params.range)
    if target is None:
        raise InvalidInput("`uri` must name the file to attach the memory to")
    return attach(session, params.id, target, places_of(session, params.uri, params.anchors))
