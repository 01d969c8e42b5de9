import os
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from superclawd_ls.service.graph.report import graph_summary
from superclawd_ls.service.memories.captures import Lesson, capture
from support.project import CLI
from support.subjects import NOTES, POSTGRES, REACT, REDIS, SUBJECTS, many_notes

MORE_REDIS = "The Redis cache drops a session key early when its TTL is short."


def shape(graph):
    return replace(graph, processed=0, phases=[])


def groups(graph):
    return {frozenset(cluster.members) for cluster in graph.clusters}


def edges(graph, kind):
    return {
        frozenset(graph.nodes[end].get("text") or graph.nodes[end]["label"] for end in ends): data
        for *ends, data in graph.edges(data=True)
        if data["type"] == kind
    }


def test_the_command_shows_its_phases_figures_and_topics(project):
    project.load(NOTES)
    assert "not built" in project.run("status").stdout
    assert project.json("status")["graph"] is None
    done = project.run("build-graph", "--clustering", "--verbose")
    assert done.stderr == ""  # cron mails whatever is there
    for words in ("Extracting entities", "Finding topics", "Density", "co-occurrence", "(good)"):
        assert words in done.stdout
    status = project.run("status", "--verbose").stdout
    assert "Knowledge Graph:" in status
    assert "React hooks" in status.partition("Topic Clusters")[2]


def test_the_json_has_the_agreed_shape(project):
    project.load(NOTES)
    graph = project.json("build-graph", "--clustering")
    assert graph["memories"] == graph["processed"] == len(NOTES)
    assert graph["edges"] == sum(graph["edge_types"].values())
    assert 0 < graph["density"] < 1
    assert 0 < graph["largest_component"] <= 1
    assert set(graph["clusters"][0]) == {"id", "name", "top_entities", "members", "subtopics"}
    assert project.json("status")["graph"] == graph | {"processed": 0, "phases": []}


@pytest.mark.parametrize("by_meaning", [False, True])
def test_topics_are_the_subjects_and_are_named_after_them(project, build, ids, request, by_meaning):
    if by_meaning:
        request.getfixturevalue("model")
    project.load(NOTES)
    names = {frozenset(c.members): c.name for c in build(clustering=True).clusters}
    redis, react, postgres = (frozenset(map(ids().get, subject)) for subject in SUBJECTS)
    assert names.keys() == {redis, react, postgres}
    assert "Redis" in names[redis]
    assert "React hooks" in names[react]
    assert "PostgreSQL" in names[postgres]


def test_a_large_store_ends_in_its_subjects_whatever_the_chunk_size(project, build):
    count = 2000
    project.load(many_notes(count))
    graph = build(clustering=True)
    session = project.session()
    subject_of = {r.id: r.source for r in session.store.memories.stream(session.scope())}
    assert [len({*map(subject_of.get, c.members)}) for c in graph.clusters] == [1] * 12
    assert sum(len(cluster.members) for cluster in graph.clusters) == count
    assert shape(build(force=True, clustering=True, chunk_size=170)) == shape(graph)


@pytest.mark.parametrize("texts", [[], ["Redis"], ["the", "and it", "?!"]])
def test_next_to_nothing_can_be_built_drawn_and_added_to(project, build, exported, texts):
    if texts:
        project.load(texts)
    graph = build(clustering=True)
    assert (graph.memories, graph.edges, graph.clusters, graph.hints) == (len(texts), 0, [], [])
    assert exported().number_of_nodes() == len(texts) + graph.nodes
    assert project.run("graph").returncode == 0
    capture(project.session(), Lesson(text="so"))
    assert build().memories == len(texts) + 1


def test_entities_have_their_spelling_frequency_importance_and_dates(project, build, exported):
    project.load(
        [
            {"text": "Tune postgresql for writes.", "created_at": "2025-01-01T00:00:00Z"},
            {"text": "Prefer PostgreSQL over MySQL.", "created_at": "2025-02-01T00:00:00Z"},
            {"text": "Back up PostgreSQL nightly.", "created_at": "2025-03-01T00:00:00Z"},
        ]
    )
    nodes = build().nodes
    entities = {d["label"]: d for _, d in exported().nodes(data=True) if d["type"] == "entity"}
    assert len(entities) == nodes
    assert entities["prefer PostgreSQL over MySQL"]["kind"] == "decision"
    assert entities["PostgreSQL"] == {
        "type": "entity",
        "label": "PostgreSQL",
        "kind": "technology",
        "frequency": 3,
        "importance": 1,
        "first_seen": "2025-01-01T00:00:00Z",
        "last_seen": "2025-03-01T00:00:00Z",
    }


def test_edges_have_a_score_and_their_shared_entities(built, build, exported):
    graph = exported()
    assert "Redis" in edges(graph, "similarity")[frozenset(REDIS[1:3])]["shared"]
    assert any("Redis" in pair for pair in edges(graph, "co-occurrence"))
    scores = [score for _, _, score in graph.edges(data="weight") if score is not None]
    assert len(scores) == build().edges
    assert 0.3 <= min(scores) <= max(scores) <= 1


def test_weak_edges_are_pruned_and_the_threshold_is_kept(built, build, exported):
    usual, strict = build().edges, build(min_similarity=0.55).edges
    assert 0 < strict < usual
    assert min(w for _, _, w in exported().edges(data="weight", default=1)) >= 0.55
    assert build().edges == strict
    assert build(min_similarity=0.3).edges == usual


@pytest.mark.parametrize("one_by_one", [False, True])
def test_writing_close_in_time_is_a_sequence_but_an_import_is_not(
    project, build, exported, one_by_one
):
    if one_by_one:
        build()
    start = datetime(2025, 1, 1, tzinfo=UTC)
    minutes = {"alpha": 0, "beta": 5, "gamma": 600}
    project.load(
        {"text": text, "created_at": (start + timedelta(minutes=after)).isoformat()}
        for text, after in minutes.items()
    )
    project.load(REDIS)
    build()
    assert edges(exported(), "sequential").keys() == {frozenset(["alpha", "beta"])}


@pytest.mark.parametrize("one_by_one", [False, True])
def test_memories_on_the_same_code_are_linked(project, build, exported, one_by_one):
    if one_by_one:
        build()
    places = {"alpha": (4, 6), "beta": (5, 5), "gamma": (9, 11)}
    entries = [
        {"text": text, "anchors": [{"path": "src/auth.py", "start_line": a, "end_line": b}]}
        for text, (a, b) in places.items()
    ]
    project.load([*entries, {"text": "delta", "anchors": [{"path": "README.md"}]}])
    build()
    found = {" ".join(sorted(k)): d["weight"] for k, d in edges(exported(), "same-code").items()}
    assert found == {"alpha beta": 0.9, "alpha gamma": 0.6, "beta gamma": 0.6}


def test_a_build_changes_no_memory_and_a_second_changes_nothing(project, build):
    project.load(NOTES)
    memories = project.run("export").stdout
    first = build(clustering=True)
    watcher = project.session().profile.graph
    version = watcher.value("PRAGMA data_version")
    assert build(clustering=True) == build() == shape(first)
    assert watcher.value("PRAGMA data_version") == version
    assert project.run("export").stdout == memories


def test_only_new_edited_and_removed_memories_are_processed(built, build, ids):
    known = ids()
    built.remember(MORE_REDIS)
    built.json("edit", known[REACT[0]], "--text", "A PostgreSQL migration locks the table.")
    built.json("retire", known[POSTGRES[0]])
    built.json("lock", known[REDIS[0]])
    graph = build()
    assert (graph.processed, graph.memories) == (3, len(NOTES))
    assert {known[REACT[0]], known[POSTGRES[1]]} <= next(
        group for group in groups(graph) if known[POSTGRES[1]] in group
    )
    assert build(force=True).processed == len(NOTES)


@pytest.mark.parametrize("others", [0, 250], ids=["one by one", "all anew"])
def test_a_later_build_keeps_the_topics_and_fits_new_memories_in(built, build, ids, others):
    before = build().clusters
    session = built.session()
    for text in (MORE_REDIS, *(note["text"] for note in many_notes(others))):
        capture(session, Lesson(text=text))
    after = build()
    assert after.processed == others + 1
    assert {(c.id, c.name) for c in after.clusters} >= {(c.id, c.name) for c in before}
    assert sum(map(len, groups(after))) == after.memories
    assert frozenset(map(ids().get, [*REDIS, MORE_REDIS])) in groups(after)


def test_force_finds_the_topics_again(built, build):
    assert groups(build()) == groups(build(force=True)) != set()


def test_a_save_or_an_import_reaches_the_graph_without_a_build(built):
    built.remember(MORE_REDIS)
    assert built.json("status")["graph"]["memories"] == len(NOTES) + 1
    built.load(many_notes(300))
    graph = graph_summary(built.session())
    assert (graph.memories, graph.pending) == (len(NOTES) + 301, 0)


def test_a_vector_that_comes_late_is_taken_in(model, built, build):
    built.remember(MORE_REDIS, env={"SUPERCLAWD_MODEL": "none"})
    assert graph_summary(built.session()).memories == len(NOTES) + 1
    assert Counter(node.embedded for node in built.session().profile.graph.nodes())[False] == 1
    assert build().processed == 1
    assert all(node.embedded for node in built.session().profile.graph.nodes())


STOP_WHILE_SAVING = """
import sys
from contextlib import contextmanager
from pathlib import Path
from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.service.graph.builds import build_graph
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session

@contextmanager
def progress(title, total):
    yield lambda steps: title.startswith("Saving") and (print(flush=True), sys.stdin.read())

options = BuildOptions(force=True, min_similarity=0.9)
build_graph(open_session(Runtime(), Path.cwd()), options, progress)
"""


def test_readers_keep_the_old_graph_during_a_build_and_after_a_kill(built, build):
    before = graph_summary(built.session())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", STOP_WHILE_SAVING]
    with subprocess.Popen(command, cwd=built.root, **pipes) as builder:
        assert builder.stdout.readline()
        built.remember(MORE_REDIS)
        assert graph_summary(built.session()) == replace(before, pending=1)
        assert MORE_REDIS in built.recall("Redis")
        builder.kill()
    graph = build()
    assert (graph.processed, graph.min_similarity) == (1, before.min_similarity)


def test_builds_at_the_same_time_do_the_work_once(project):
    project.load(NOTES)
    command = [*CLI, "build-graph", "--clustering"]
    builders = [subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE) for _ in "ab"]
    outputs = [builder.communicate()[0].decode() for builder in builders]
    assert [builder.returncode for builder in builders] == [0, 0]
    assert sorted("already up to date" in output for output in outputs) == [False, True]


def test_a_damaged_graph_costs_no_recall_and_is_built_again(project):
    project.load(NOTES)
    project.json("build-graph")
    (project.session().profile.folder / "graph.db").write_bytes(os.urandom(8192))
    assert REDIS[0] in project.recall("maxmemory")
    assert "build-graph" in project.json("status")["warnings"][0]
    assert project.json("build-graph")["processed"] == len(NOTES)


def test_a_damaged_graph_does_not_fail_an_import(project):
    (project.session().profile.folder / "graph.db").write_bytes(os.urandom(8192))
    done = project.run("import", project.write("notes.md", MORE_REDIS))
    assert (done.returncode, project.texts()) == (0, [MORE_REDIS])
    assert "build-graph" in done.stderr


def test_a_graph_whose_state_cannot_be_read_is_built_again(built, build):
    built.session().profile.graph.rows("UPDATE state SET json = '{}'")
    assert built.json("status")["graph"] is None
    assert build().processed == len(NOTES)


def test_doctor_builds_a_damaged_graph_again(project):
    project.load(NOTES)
    (project.session().profile.folder / "graph.db").write_bytes(os.urandom(8192))
    statuses = {check["name"]: check["status"] for check in project.json("doctor")["checks"]}
    assert statuses["graph"] == "repaired"
    assert len(graph_summary(project.session()).clusters) == len(SUBJECTS)


def test_the_graph_of_a_store_that_was_replaced_is_not_used(built):
    for file in built.session().profile.folder.glob("memories.db*"):
        file.unlink()
    built.load(many_notes(30))
    assert built.json("status")["graph"] is None


@pytest.mark.parametrize(
    "option", ["--min-similarity=1.5", "--min-similarity=nan", "--chunk-size=0"]
)
def test_a_bad_option_is_refused_and_builds_nothing(project, option):
    assert project.run("build-graph", option).returncode == 2
    assert graph_summary(project.session()) is None
