import pytest

from superclawd_ls.model.errors import InvalidInput, NotFound
from superclawd_ls.service.graph.report import topics
from superclawd_ls.service.retrieval.for_memory import related
from superclawd_ls.service.retrieval.for_query import recall
from support.subjects import NOTES, POSTGRES, REDIS


def texts(hits):
    return [hit.memory.text for hit in hits]


def test_connected_memories_follow_the_direct_hits_and_say_why(project, build, ids):
    project.load(NOTES)
    assert project.recall("maxmemory") == [REDIS[0]]
    build()
    direct, *connected = project.json("recall", "maxmemory")["results"]
    assert (direct["memory"]["text"], direct["why"]) == (REDIS[0], ["keyword: maxmemory"])
    assert {hit["memory"]["text"] for hit in connected[:5]} == set(REDIS[1:])
    for hit in connected:
        [why] = hit["why"]
        assert why.startswith("graph: shares ")
        assert why.endswith(ids()[REDIS[0]])
        assert 0 < hit["score"] < direct["score"]


def test_the_weakest_direct_hit_stays_ahead_of_the_strongest_neighbour(built):
    hits = recall(built.session(), "maxmemory reaches evicts the table", limit=20).results
    is_direct = [hit.why[0].startswith("keyword") for hit in hits]
    assert is_direct == sorted(is_direct, reverse=True)
    assert not all(is_direct)


def test_the_graph_adds_to_search_by_meaning(model, project, build):
    anchors = [{"path": "src/auth.py", "start_line": 4, "end_line": 6}]
    pair = ["Tokens expire thirty seconds early.", "Ask Legal before touching this."]
    project.load([*NOTES, *({"text": text, "anchors": anchors} for text in pair)])
    build()
    hits = recall(project.session(), "why do tokens expire early", limit=5).results
    whys = {hit.memory.text: hit.why for hit in hits}
    assert whys[pair[1]][-1] == f"graph: same code as {hits[0].memory.id}"


def test_a_faint_hit_brings_no_neighbours(model, project, build):
    project.load(NOTES)
    query = "kubernetes pod restarts"
    faint = texts(recall(project.session(), query).results)
    build()
    assert texts(recall(project.session(), query).results) == faint != []


def test_time_alone_brings_nothing_into_recall(project, build):
    first = project.remember("Deploys freeze on Fridays.")
    project.remember("Invoices round half up.")
    build()
    assert project.recall("deploys") == [first["text"]]
    assert related(project.session(), first["id"]).results[0].why == ("written just after",)


def test_filters_hold_for_connected_memories(project, build):
    project.load([{"text": text, "tags": ["ops"] * (text in REDIS[:2])} for text in NOTES])
    build()
    assert project.recall("maxmemory", "--tags", "ops") == REDIS[:2]


def test_one_topic_is_searched_by_name_part_of_it_or_id(built):
    session = built.session()
    [topic] = [topic for topic in topics(session) if "PostgreSQL" in topic.name]
    assert not set(built.recall("drops")) <= set(POSTGRES)
    assert built.recall("drops", "--cluster", topic.name)[0] == POSTGRES[4]
    for name in (topic.name.upper(), "postgres", str(topic.id)):
        found = texts(recall(session, "drops", cluster=name).results)
        assert POSTGRES[4] in found
        assert set(found) <= set(POSTGRES)


@pytest.mark.parametrize(
    ("name", "error", "words"),
    [
        ("cobol", NotFound, "React hooks"),
        ("e", InvalidInput, "more than one"),
        (" ", InvalidInput, "empty"),
    ],
)
def test_a_topic_that_cannot_be_told_is_an_error(built, name, error, words):
    with pytest.raises(error, match=words):
        recall(built.session(), "cache", cluster=name)


def test_without_a_graph_the_error_says_how_to_get_one(project):
    memory = project.remember(REDIS[0])
    assert "build-graph" in project.fails("related", memory["id"])
    assert "--clustering" in project.fails("recall", "cache", "--cluster", "Redis")


def test_related_lists_the_neighbours_closest_first(built, ids):
    found = built.json("related", ids()[REDIS[1]][:8])
    assert found["memory"]["text"] == REDIS[1]
    assert {hit["memory"]["text"] for hit in found["results"][:5]} == set(REDIS) - {REDIS[1]}
    scores = [hit["score"] for hit in found["results"]]
    assert scores == sorted(scores, reverse=True)
    shown = built.run("related", ids()[REDIS[1]], "--limit", 1).stdout
    assert shown.count("why: similar, entity: Redis cache") == 1


def test_related_says_when_a_memory_has_yet_to_be_taken_in(built):
    memory = built.remember("Redis cache keys are lower case.")
    with (
        built.session().profile.graph.write(),
        pytest.raises(NotFound, match="not in the graph yet"),
    ):
        related(built.session(), memory["id"])
    assert related(built.session(), memory["id"]).results[0].memory.text in REDIS
