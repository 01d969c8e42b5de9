"""Short ways to use the service in this process, which is far quicker than a command."""

import time

from superclawd_ls.model.actor import Actor
from superclawd_ls.model.decay import DAY
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.memories.reads import list_memories
from superclawd_ls.service.retrieval.for_query import recall

ASSISTANT = Actor("assistant")

UNRELATED = [
    "Prices are stored in cents, never as floats.",
    "Run the browser tests with `make e2e`.",
    "The staging database is rebuilt every Sunday night.",
    "Thumbnails are resized in a queue, not in the request.",
    "We chose Postgres over MongoDB for its transactions.",
    "Feature flags live in config/flags.yaml.",
    "The CSS build needs Node 20 or later.",
    "Order e-mails are sent from the billing worker.",
    "Translations are pulled once per release.",
    "The search index lags writes by about a minute.",
]


def learn(session, text, **fields):
    return capture(session, Lesson(text=text, **fields)).memory


def found(session, query, **options):
    """The texts that recall gives, best first."""
    return [hit.memory.text for hit in recall(session, query, **options).results]


def listed(session, **options):
    return sorted(memory.text for memory in list_memories(session, **options).memories)


class Calendar:
    """Moves this process's clock."""

    def __init__(self, monkeypatch):
        self._ahead = 0
        real = time.time
        monkeypatch.setattr(time, "time", lambda: real() + self._ahead)

    def wait(self, days):
        self._ahead += days * DAY
