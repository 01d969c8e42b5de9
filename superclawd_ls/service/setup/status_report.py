"""A summary of the store and the set-up. It loads no model."""

from msgspec import Struct

from superclawd_ls import __version__
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.graph import Graph
from superclawd_ls.model.memory import TIERS, Tier
from superclawd_ls.service.assistants.activity import Week, this_week
from superclawd_ls.service.assistants.start_context import overflow_warnings
from superclawd_ls.service.core.identity_advice import identity_warnings
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import missing_vectors
from superclawd_ls.service.graph.report import graph_summary
from superclawd_ls.service.retrieval.candidates import Mode
from superclawd_ls.service.sharing.summary import Sharing, summarise


class Status(Struct, frozen=True, kw_only=True):
    profile: str
    memories: int  # the active ones that apply here
    mode: Mode
    graph: Graph | None
    version: str = __version__
    enabled: bool
    repository: str
    root: str
    workspace: str | None
    tiers: dict[Tier, int]
    retired: int
    proposals: int  # the open ones
    overruled: int  # this person's lessons, or locked ones, that teammates have changed
    model: str | None
    model_note: str | None  # why search is by keyword only
    vectors_pending: int
    store: str
    sharing: Sharing | None
    week: Week | None
    warnings: list[str]


def status(session: Session, *, with_graph: bool = True) -> Status:
    """Return the status. Without the graph and the week it is quick enough for every change."""
    memories, model, workspace = session.store.memories, session.model, session.repository.workspace
    tiers = {tier: memories.count(session.review_scope(tier)) for tier in TIERS}
    note = _model_note(session)
    graph, graph_warnings = _graph(session) if with_graph else (None, [])
    return Status(
        profile=session.profile.name,
        memories=sum(tiers.values()),
        mode="keyword" if note else "hybrid",
        graph=graph,
        enabled=session.settings.enabled,
        repository=session.repository.name,
        root=str(session.location.root).encode(errors="replace").decode(),
        workspace=workspace.name if workspace else None,
        tiers=tiers,
        retired=memories.count(session.review_scope(states=("retired",))),
        proposals=memories.count(session.review_scope(states=("proposed",))),
        overruled=len(session.store.overrules.in_scope(session.id_scope())),
        model=model.name if model else None,
        model_note=note,
        vectors_pending=len(missing_vectors(session)),
        store=str(session.store.path),
        sharing=summarise(session),
        week=this_week(session) if with_graph else None,
        warnings=[*_warnings(session), *graph_warnings, *overflow_warnings(session)],
    )


def _graph(session: Session) -> tuple[Graph | None, list[str]]:
    try:
        return graph_summary(session), []
    except StoreError as error:
        return None, [str(error)]


def _model_note(session: Session) -> str | None:
    if session.model is None:
        return "the model is switched off"
    if session.model.problem:
        return session.model.problem
    return None if session.model.is_present() else "the model is not on this machine yet"


def _warnings(session: Session) -> list[str]:
    file = session.runtime.settings_file
    unknown = [f"{file.path} has an unknown setting, {key}" for key in file.unknown_keys()]
    return [*unknown, *filter(None, [session.policy.problem]), *identity_warnings(session)]
