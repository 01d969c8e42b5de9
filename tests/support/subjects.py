"""Notes on three subjects that have next to no word in common."""

import random

REDIS = [
    "Redis evicts session keys when the cache reaches maxmemory.",
    "Give every Redis cache key a TTL, or eviction drops the wrong session.",
    "Flush the Redis cache after changing the session format.",
    "Redis cache keys start with the tenant, so that eviction is fair.",
    "A session lives in the Redis cache for a day; its TTL is renewed on login.",
    "Warm the Redis cache before the sale, or eviction spikes.",
]
REACT = [
    "React hooks must not be called inside a condition of a component.",
    "Custom React hooks keep a component's state out of its render.",
    "A component renders twice in strict mode, so React hooks must be pure.",
    "List the props that useEffect reads, as React hooks capture stale state.",
    "Lift state to the parent component before reaching for React hooks.",
    "Memoise props with useMemo when a component renders slowly.",
]
POSTGRES = [
    "A PostgreSQL migration that adds an index must do so concurrently.",
    "Never rename a column and a table in one PostgreSQL migration.",
    "PostgreSQL locks the table while a migration adds a column with a default.",
    "Vacuum the orders table after a PostgreSQL migration deletes rows.",
    "Each migration gets a rollback that drops its index or column.",
    "A partial index keeps the PostgreSQL orders table fast.",
]
SUBJECTS = (REDIS, REACT, POSTGRES)
NOTES = [*REDIS, *REACT, *POSTGRES]


def many_notes(count, subjects=12):
    """Each subject has words of its own, and a note draws six of them."""
    chance = random.Random(1)

    def word():
        return "".join(chance.choice("bdfgklmnprtvz") + chance.choice("aou") for _ in range(4))

    words = [[word() for _ in range(40)] for _ in range(subjects)]
    return [
        {"text": ", ".join(chance.sample(words[n % subjects], 6)), "source": str(n % subjects)}
        for n in range(count)
    ]
