"""The graph's part in `doctor`."""

from typing import Literal

from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph import update
from superclawd_ls.service.graph.storage import has_graph_file, require_graph, usable_graph


def check_graph(session: Session, rebuild: bool) -> tuple[Literal["ok", "repaired"], str]:
    if not has_graph_file(session.profile):
        return "ok", "not built"
    stored = usable_graph(session, thorough=True)
    if stored and not rebuild:
        update.erase_from_graph(session)  # finishes a forget that another process held up
        return "ok", str(stored.graph.path)
    options = BuildOptions(
        force=True,
        clustering=not stored or stored.state.has_topics,
        min_similarity=stored.state.min_similarity if stored else None,
    )
    update.update_graph(session, options, session.runtime.progress)
    return "repaired", f"built again in {require_graph(session).graph.path}"
