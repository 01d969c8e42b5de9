"""Subtopics, lasting names, and topics that are found again."""

from superclawd_ls.service.graph.builds import ensure_graph
from superclawd_ls.service.graph.export import graph_page
from superclawd_ls.service.graph.report import clusters
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.retrieval.for_query import recall
from superclawd_ls.service.review.groups import group_page, review_outline
from support.project import Project
from support.subjects import NOTES, many_notes


def named(found):
    return {(cluster.id, cluster.name) for cluster in found}


def test_a_large_topic_holds_its_subtopics_wherever_it_is_shown(project, build, exported):
    project.load(many_notes(400, subjects=4))
    found = build(clustering=True).clusters
    session, large = project.session(), found[0]
    first, *_, last = large.subtopics
    assert sorted(each for inner in large.subtopics for each in inner.members) == sorted(
        large.members
    )
    assert clusters(session) == found
    names = [each.name for cluster in found for each in (cluster, *cluster.subtopics)]
    assert len(set(names)) == len(names)

    def recalled(cluster):
        hits = recall(session, f"{first.name} {last.name}", cluster=cluster.name, limit=100).results
        return {hit.memory.id for hit in hits}

    assert set() < recalled(first) <= set(first.members)
    assert recalled(large) & set(first.members)
    assert recalled(large) & set(last.members)

    [listed] = (g for g in review_outline(session, with_topics=True).groups if g.id == "topics")
    inner = listed.groups[0].groups
    assert [group.label for group in inner] == [each.name for each in large.subtopics]
    assert {each.id for each in group_page(session, inner[0].id, 100).memories} == {*first.members}
    node = exported().nodes[first.members[0]]
    assert (node["topic_name"], node["subtopic_name"]) == (large.name, first.name)
    lines = project.run("status", "--verbose").stdout.partition("Topic Clusters:\n")[2].splitlines()
    assert [line.split("\t")[1] for line in lines[:2]] == [large.name, f"- {first.name}"]


def test_a_name_and_an_id_outlast_a_rebuild_in_which_another_phrase_leads(project, build):
    project.load([*NOTES, *(f"Kafka: broker, {word}" for word in ("lag", "offset", "quota"))])
    before = build(clustering=True).clusters
    assert "Kafka" in {cluster.name for cluster in before}
    project.load(f"broker: {word}" for word in ("lag", "offset", "quota", "disk", "port"))
    assert named(build(clustering=True).clusters) == named(before)
    assert named(build(force=True).clusters) == named(before)
    (project.session().profile.folder / "graph.db").unlink()
    assert "Kafka" not in {cluster.name for cluster in build(clustering=True).clusters}


def test_a_name_that_only_private_memories_have_is_not_drawn(project, build):
    private = [f"Zanzibar: cache, session, eviction, {number}" for number in range(7)]
    project.load([*NOTES, *({"text": text, "tier": "private"} for text in private)])
    assert "Zanzibar" in {cluster.name for cluster in build(clustering=True).clusters}
    assert "Zanzibar" not in graph_page(project.session())


def test_forget_erases_the_hash_of_a_name(project, build, ids):
    texts = ["Zanzibar: ferry", "Zanzibar: harbour"]
    project.load(texts)
    assert [cluster.name for cluster in build(clustering=True).clusters] == ["Zanzibar"]
    for text in texts:
        project.json("forget", ids()[text], "--yes")
    assert [topic.term for topic in project.session().profile.graph.topics()] == [None]


def test_a_second_repository_gets_topics_of_its_own(built, tmp_path):
    before = clusters(built.session())
    session = Project.create(tmp_path / "other").session()
    for note in many_notes(20, subjects=1):
        capture(session, Lesson(text=note["text"]))
    ensure_graph(session)
    assert sum(len(cluster.members) for cluster in clusters(session)) == 20
    assert clusters(built.session()) == before


def test_a_large_import_gets_topics_and_a_small_one_starts_none(built):
    notes = many_notes(240, subjects=4)
    built.load(notes[:8])
    assert len(clusters(built.session())) == 3
    built.load(notes[8:])
    assert len(clusters(built.session())) == 3 + 4
