import numpy as np
import pytest
from hypothesis import given, strategies as st

from superclawd_ls.graph import health
from superclawd_ls.graph.entities import usual_spelling
from superclawd_ls.graph.layout import lay_out
from superclawd_ls.graph.table import TermTable, best_of_each
from superclawd_ls.graph.terms import TermKind, pieces, terms_of, unweighted
from superclawd_ls.graph.topic_names import label_topics
from superclawd_ls.graph.topics import Levels
from superclawd_ls.model.graph import Graph
from superclawd_ls.model.record import Record


def record(text, **fields):
    return Record(id="x", text=text, created_at=0, clock_at=0, **fields)


def kinds(text, **fields):
    return {term.text: term.kind for term, _ in terms_of(record(text, **fields)).values()}


@pytest.mark.parametrize(
    ("text", "term", "kind"),
    [
        ("We keep orders in PostgreSQL.", "PostgreSQL", TermKind.TECHNOLOGY),
        ("Payments go through Stripe now.", "Stripe", TermKind.TECHNOLOGY),
        ("The worker is written in Go.", "Go", TermKind.TECHNOLOGY),
        ("Build the C++ and C# parts first.", "C++", TermKind.TECHNOLOGY),
        ("Pin Node.js to an even release.", "Node.js", TermKind.TECHNOLOGY),
        ("The JWT expires early.", "JWT", TermKind.TECHNOLOGY),
        ("Always use React hooks for state.", "React hooks", TermKind.PHRASE),
        ("Watch the dead letter queue.", "dead letter queue", TermKind.PHRASE),
        ("Wrap it in a circuit breaker.", "circuit breaker", TermKind.PATTERN),
        ("We follow the repository pattern.", "repository pattern", TermKind.PATTERN),
        ("Call `parseConfig()` once.", "parseConfig", TermKind.IDENTIFIER),
        ("MAX_RETRIES is in src/auth.py.", "src/auth.py", TermKind.IDENTIFIER),
        ("The team's authentication is slow.", "authentication", TermKind.CONCEPT),
        ("Prefer pnpm over npm in this repo.", "prefer pnpm over npm", TermKind.DECISION),
        ("I prefer tabs to spaces.", "prefer tabs over spaces", TermKind.DECISION),
        ("Use `httpx` instead of `requests`.", "prefer httpx over requests", TermKind.DECISION),
        ("Use uv, not pip. Really.", "prefer uv over pip", TermKind.DECISION),
        ("We switched from Jest to Vitest.", "prefer Vitest over Jest", TermKind.DECISION),
        ("The service runs on .NET now.", ".NET", TermKind.TECHNOLOGY),
        ("Serve it by HTTPS or SMTP.", "SMTP", TermKind.TECHNOLOGY),
        ("Keep the cache PRIVATE.", "PRIVATE", TermKind.CONCEPT),
        ("Deploy it to Production.", "Production", TermKind.CONCEPT),
        ("Read the source.", "source", TermKind.CONCEPT),
        ("Orders use event sourcing.", "event sourcing", TermKind.PATTERN),
        ("Add a second factor.", "factor", TermKind.CONCEPT),
        ("Restart the container.", "container", TermKind.CONCEPT),
        ("Cap the retries.", "retries", TermKind.PATTERN),
        ("Open the firewall rules.", "firewall rules", TermKind.PHRASE),
        ("Open the firewall rules.", "rules", TermKind.PLAIN),
        ("Billing Overview", "Billing Overview", TermKind.PLAIN),
        ("It is FORBIDDEN.", "FORBIDDEN", TermKind.PLAIN),
        ("It was treated so.", "treated", TermKind.PLAIN),
        ("Explicitly confirm totals.", "Explicitly", TermKind.PLAIN),
        ("Explicitly confirm totals.", "Explicitly confirm", TermKind.PLAIN),
        ("Keep the cache disconnected.", "cache disconnected", TermKind.PLAIN),
        ("Sign the assembly.", "assembly", TermKind.CONCEPT),
        ("Watch the speed.", "speed", TermKind.CONCEPT),
        ("Ask Azure Key Vault.", "Azure Key Vault", TermKind.PHRASE),
        ("Ask Azure Key Vault.", "Azure Key", TermKind.PLAIN),
        (
            "Ask Amazon Elastic Container Registry.",
            "Amazon Elastic Container Registry",
            TermKind.PHRASE,
        ),
        ("部署之前清空缓存", "空缓", TermKind.PLAIN),
        ("Die Größe der Übersicht", "Übersicht", TermKind.TECHNOLOGY),
        ("キャッシュを削除する", "キャッシュ", TermKind.CONCEPT),
        ("部署之前清空缓存", "缓存", TermKind.CONCEPT),
        ("डेटाबेस धीमा है", "डेटाबेस", TermKind.CONCEPT),
    ],
)
def test_a_term_is_found_with_its_kind(text, term, kind):
    assert kinds(text)[term] == kind


@pytest.mark.parametrize(
    "text",
    [
        "Prefer small functions to simplify testing.",
        "We chose Redis to cache sessions over the weekend.",
        "Never use floats instead of cents.",
        "Don't prefer speed over safety.",
    ],
)
def test_a_purpose_or_a_warning_is_no_decision(text):
    assert TermKind.DECISION not in kinds(text).values()


def test_filler_numbers_links_and_redactions_are_no_terms():
    text = (
        "Don't ever use it; we should've made 3 or 1.2.0 work. https://a.example/b [REDACTED:key]"
    )
    assert kinds(text) == {}


def test_the_options_of_a_code_fence_are_no_terms():
    assert set(kinds("```python theme=dark\nledger\n```\n```invoice``` too")) == {
        "ledger",
        "invoice",
    }


def test_a_word_that_is_also_written_in_lower_case_is_no_technology():
    texts = ["the Ledger", "a Ledger", "our ledger"]
    seen = [term for text in texts for term, _ in terms_of(record(text)).values()]
    assert usual_spelling(seen).kind == TermKind.CONCEPT


def test_an_entity_is_not_spelled_as_a_generic_word_with_its_stem():
    texts = ["it is optional", "all optional", "the options"]
    seen = [term for text in texts for term, _ in terms_of(record(text)).values()]
    assert usual_spelling(seen).text == "options"


def test_the_pieces_of_a_phrase_are_known():
    assert pieces(["React hooks", "Hooks", "act", "Redis"]) == {"Hooks"}


@pytest.mark.parametrize(
    ("heading", "name"),
    [
        ("Overview: General Guidelines: Kafka", "Kafka"),
        ("IMPORTANT RULE: STRICT REVIEW POLICY", "STRICT REVIEW POLICY"),
        ("the nightly ledger export job", "nightly ledger export job"),
    ],
)
def test_a_topic_is_named_by_whole_phrases_and_no_boilerplate(heading, name):
    records = [record(f"{heading}: {number}") for number in range(4)]
    table = TermTable([unweighted(each) for each in records])
    levels = Levels(np.ones(4, np.int64), np.zeros(4, np.int64))
    labels = label_topics(table, levels, {}, lambda row: terms_of(records[row]))
    assert labels[1] == (name, [name])


def test_a_phrase_never_crosses_punctuation_or_filler():
    assert set(kinds("Redis, Kafka and Docker")) == {"Redis", "Kafka", "Docker"}


def test_inflections_and_capitals_are_one_term():
    assert terms_of(record("Migrations")).keys() == terms_of(record("a migration")).keys()


def test_tags_and_the_title_count():
    assert set(kinds("the ledger", title="invoices", tags=("billing",))) == {
        "ledger",
        "invoices",
        "billing",
    }


def test_a_capital_that_opens_a_sentence_is_not_the_usual_spelling():
    texts = ["Cache it.", "Cache that.", "Cache this.", "the cache"]
    seen = [term for text in texts for term, _ in terms_of(record(text)).values()]
    assert usual_spelling(seen).text == "cache"


@given(st.lists(st.text(), max_size=5))
def test_any_text_gives_rows_of_unit_length_or_none(texts):
    table = TermTable([unweighted(record(text)) for text in texts])
    lengths = np.bincount(table.rows, table.weights**2)
    assert np.allclose(lengths[np.unique(table.rows)], 1)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 100))), st.integers(1, 4))
def test_the_best_of_each_group_are_those_of_a_plain_sort(pairs, limit):
    groups, scores = np.array(pairs, np.int64).reshape(-1, 2).T
    positions, _ = best_of_each(groups, scores / 100, limit)
    expected = [
        pair
        for group in range(6)
        for pair in sorted((pair for pair in pairs if pair[0] == group), reverse=True)[:limit]
    ]
    assert [pairs[position] for position in positions] == expected


@given(st.lists(st.integers(0, 6), max_size=60), st.randoms())
def test_no_two_memories_are_drawn_on_top_of_each_other(topics, chance):
    ends = [chance.sample(range(len(topics)), 2) for _ in topics[1:]]
    levels = [np.array(topics, np.int64), np.array([chance.randrange(3) for _ in topics], np.int64)]
    points = lay_out(levels, np.array(ends, np.int64).reshape(-1, 2), np.ones(len(ends)))
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert (distances[np.triu_indices(len(topics), 1)] > 1).all()


@pytest.mark.parametrize(
    ("modularity", "rating"),
    [(0.71, "excellent"), (0.7, "good"), (0.5, "good"), (0.3, "fair"), (0.29, "poor")],
)
def test_modularity_is_rated(modularity, rating):
    assert health.rating(modularity) == rating


@pytest.mark.parametrize(
    ("figures", "hinted"),
    [
        ({}, []),
        ({"nodes": 9}, ["10 nodes"]),
        ({"edges": 400}, ["1 edge"]),
        ({"density": 0.0004}, ["under 0.05%"]),
        ({"density": 0.06}, ["over 5%"]),
        ({"largest_component": 0.4}, ["largest component"]),
        ({"memories": 30, "density": 0.5, "edges": 0}, []),
    ],
)
def test_only_a_poor_figure_of_a_large_store_gets_a_hint(figures, hinted):
    healthy = {"memories": 1000, "nodes": 500, "edges": 2000, "density": 0.005}
    rest = {"modularity": None, "rating": None, "edge_types": {}, "hints": [], "clusters": []}
    graph = Graph(**(healthy | {"largest_component": 0.9} | figures), min_similarity=0.3, **rest)
    assert all(words in hint for words, hint in zip(hinted, health.hints(graph), strict=True))
