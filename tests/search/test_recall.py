"""What recall finds, by keyword and by meaning."""

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st
from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.record import new_id
from superclawd_ls.service.core.runtime import COMMAND, SERVER
from superclawd_ls.service.core.writes import put
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.retrieval.for_query import recall
from support.lessons import UNRELATED, found, learn
from support.project import Project

NEEDLES = {
    "C++": "The codec is written in C++",
    "C#": "The launcher is written in C#",
    "rm -rf": "Never run rm -rf on the shared volume",
    "src/a.py": "Do not reformat src/a.py",
    "1.0.21": "Pin the driver to 1.0.21",
    "NOT NULL column": "Adding a NOT NULL column locks the table",
    "parseConfig": "Call parse_config before anything else",
    "load_user": "The loadUser hook caches for a minute",
    "Why does the nightly backup fail on Mondays?": "Nightly backups fail while the report runs",
    "--no-verify": "Do not commit with --no-verify",
    "?.": "Old Safari cannot parse ?. in workers",
    "回滚": "上线失败时先回滚数据库",
    "ロールバック": "デプロイに失敗したらロールバックする",
    "롤백": "배포가 실패하면 롤백을 먼저 한다",
    "缓存": "Redis缓存十分钟后过期",
    "Muller": "Müller owns the tax rules",
    "delivered": "Webhook delivery is at least once",
    "recovery": "Workers recover by themselves",
    "resume": "The résumé parser is slow",
    "миграции": "Миграции запускаются вручную",
}
DECOYS = [
    "The bindings are written in C",
    "Use rm to drop one file; rf is the radio module",
    "Do not reformat src/b.py or lib/a.py",
    "Pin the proxy to 21.0.1",
    "A null check is missing in the column picker",
    "The config parser is generated",
    "数据库每周备份",
]


@pytest.fixture
def haystack(project):
    session = project.session()
    for text in (*NEEDLES.values(), *DECOYS, *UNRELATED):
        learn(session, text)
    return session


@pytest.mark.usefixtures("either_mode")
def test_identifiers_paths_punctuation_and_other_scripts_come_first(haystack):
    assert {query: next(iter(found(haystack, query)), None) for query in NEEDLES} == NEEDLES


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.sampled_from([*"\"'*^:()-+{}\\\0 ", "AND", "OR", "NOT", "NEAR(", "words:", "\ud800"])
        | st.text(max_size=4),
        min_size=1,
    ).map("".join)
)
def test_no_query_is_an_operator(haystack, query):
    assert recall(haystack, f"{query} Müller", limit=50).results


def test_the_size_of_a_query(haystack):
    assert found(haystack, "lorem " * 150_000 + "who is Müller?") == [NEEDLES["Muller"]]
    with pytest.raises(InvalidInput, match="1 MB"):
        recall(haystack, "x" * (2**20 + 1))
    with pytest.raises(InvalidInput, match="empty"):
        recall(haystack, " ")


def test_filters_and_reasons(project):
    session = project.session()
    learn(session, "Tokens expire hourly", tags=("auth",))
    learn(session, "Caches expire daily", tier="team")
    assert found(session, "expire", tags=["AUTH"]) == ["Tokens expire hourly"]
    assert found(session, "expire", tier="team") == ["Caches expire daily"]
    recalled = recall(session, "when do tokens expire", limit=1)
    assert recalled.mode == "keyword"
    assert [hit.why for hit in recalled.results] == [("keyword: tokens", "keyword: expire")]


@pytest.mark.parametrize("limit", [1, 10])
def test_a_stale_hit_loses_its_place_to_the_next_best(project, limit):
    project.write("cache.py", "SIZE = 1\n")
    project.commit()
    stale = project.remember("Cache size, cache age", "--file", "cache.py")["text"]
    project.load([f"Cache size {number}" for number in range(limit)])
    assert found(project.session(), "cache", limit=limit)[0] == stale
    project.git("rm", "cache.py")
    project.commit()
    texts = found(project.session(), "cache", limit=limit)
    assert (len(texts), stale in texts) == (limit, False)


@pytest.mark.parametrize("role", [COMMAND, SERVER])
@pytest.mark.parametrize("others", [0, 1, 4, 10])
def test_meaning_finds_what_shares_no_word(project, model, others, role):
    session = project.session(role=role)
    for text in ("sessions rejecting past-expiry tokens", *UNRELATED[:others]):
        learn(session, text)
    recalled = recall(session, "expired auth")
    assert recalled.mode == "hybrid"
    assert recalled.results[0].memory.text == "sessions rejecting past-expiry tokens"
    assert "meaning" in recalled.results[0].why


def test_a_memory_whose_vector_is_outdated_is_not_found_by_its_old_meaning(project, model):
    server, other = project.session(role=SERVER), project.session()
    memory = learn(other, "Dogs bark at night")
    assert found(server, "puppy") == [memory.text]
    no_model = replace(other, settings=replace(other.settings, model="none"))
    edit(no_model, memory.id, Changes(text="Invoices are due monthly"))
    with other.store.write():  # keeps the server from storing a new vector
        assert found(server, "puppy") == []


def test_a_clear_answer_is_not_padded_with_faint_ones(project, model):
    project.load(UNRELATED)
    assert found(project.session(), "when is staging rebuilt") == [UNRELATED[2]]


def test_a_question_about_something_else_finds_nothing(project, model):
    session = project.session()
    for text in UNRELATED:
        learn(session, text)
    assert found(session, "giraffe habitat") == []


def copy_many(session, memory, copies, **fields):
    """Far quicker than saving and embedding each."""
    store, model = session.store, session.model
    record = store.memories.by_id(memory.id)
    vector = model and store.vectors.by_keys(model.identity, [record.key])[record.key]
    with store.write():
        for number in range(copies):
            copy = replace(record, key=0, id=new_id(), text=f"{record.text} {number}", **fields)
            saved = put(store, copy, [])
            if model:
                store.vectors.put(saved, model.identity, vector)


@pytest.mark.usefixtures("either_mode")
def test_strong_matches_out_of_scope_do_not_crowd_out_weak_ones(project, tmp_path):
    here, there = project.session(), Project.create(tmp_path / "blog").session()
    copy_many(there, learn(there, "database migration"), 2500)
    retired = learn(here, "database migration")
    copy_many(here, retired, 2500, state="retired")
    lifecycle.retire(here, retired.id)
    weak = [
        "Ask the team before a long migration of the orders table",
        "The reporting database is a replica that lags a little",
        "Take a snapshot of the database on the first of each month",
    ]
    for text in weak:
        learn(here, text)
    for session in (here, project.session(role=SERVER)):
        assert sorted(found(session, "database migration")) == sorted(weak)
        if session.model:
            assert sorted(found(session, "moving SQL data backups")) == sorted(weak)


def test_a_warm_cache_follows_other_processes(project, model):
    server, other = project.session(role=SERVER), project.session()
    memory = learn(other, "Dogs bark at night")
    assert found(server, "puppy") == [memory.text]
    edit(other, memory.id, Changes(text="Invoices are due monthly"))
    assert found(server, "puppy") == []
    assert found(server, "billing") == ["Invoices are due monthly"]
    lifecycle.retire(other, memory.id)
    assert found(server, "billing") == []
