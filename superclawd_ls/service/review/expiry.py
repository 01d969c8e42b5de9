"""The result of `superclawd decay`: what expires soon, and what else awaits a person."""

import time

from msgspec import Struct

from superclawd_ls.model import decay
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.sharing import LosingText
from superclawd_ls.service.core.presenter import present, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.summary import conflict_keys, waiting_keys


class Contested(Struct, frozen=True):
    memory: Memory
    rivals: tuple[LosingText, ...]


class DecayReview(Struct, frozen=True):
    expiring: list[Memory]
    retired: list[Memory]
    waiting: list[Memory]  # for a person to approve their sharing
    conflicts: list[Contested]


def decay_review(session: Session) -> DecayReview:
    memories = session.store.memories
    soon = time.time() + decay.REVIEW_DAYS * decay.DAY
    everyones = session.id_scope().every_agent
    return DecayReview(
        present(session, memories.expiring(session.scope(every_agent=everyones), soon)),
        present(
            session, memories.newest(session.scope(every_agent=everyones, states=("retired",)))
        ),
        present(session, memories.by_keys(waiting_keys(session))),
        [
            Contested(present_one(session, record), session.store.conflicts.of(record.key))
            for record in memories.by_keys(conflict_keys(session))
        ],
    )
