"""The active memories as one Markdown document."""

from collections.abc import Iterator
from itertools import groupby

from superclawd_ls.model.memory import Memory, Tier
from superclawd_ls.presentation import wording
from superclawd_ls.presentation.markdown import inert, inert_line
from superclawd_ls.service.core import Session
from superclawd_ls.service.transfer import active_by_tier


def export_markdown(session: Session, tier: Tier | None) -> Iterator[str]:
    """Yield the document piece by piece, so that a large store is never held in memory."""
    name = f"profile {session.profile.name}" if session.whole_profile else session.repository.name
    yield f"# Memories of {inert_line(name)}\n"
    for each, memories in groupby(active_by_tier(session, tier), key=lambda memory: memory.tier):
        yield f"\n## {each.capitalize()}\n"
        yield from (_section(memory, with_repo=session.whole_profile) for memory in memories)


def _section(memory: Memory, *, with_repo: bool) -> str:
    heading, body = wording.heading_and_body(memory)
    places = (
        _code(wording.location(anchor)) + (f" ({anchor.state})" if anchor.is_stale else "")
        for anchor in memory.anchors
    )
    facts = [
        _code(memory.id),
        memory.repo if with_repo else None,
        memory.agent and f"agent {memory.agent}",
        memory.kind,
        wording.byline(memory),
        f"{memory.created_at:%Y-%m-%d}",
        "locked" if memory.locked else None,
        memory.tags and f"tags: {', '.join(memory.tags)}",
        memory.anchors and f"about {', '.join(places)}",
        memory.source and f"from {memory.source}",
    ]
    footer = " · ".join(" ".join(fact.split()) for fact in facts if fact)
    parts = [
        "---",
        heading and f"**{inert_line(heading)}**",
        inert(body),
        f"> {inert_line(footer)}",
    ]
    return "".join(f"\n{part}\n" for part in parts if part)


def _code(text: str) -> str:
    return f"`{text.replace('`', '')}`"
