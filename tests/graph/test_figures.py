"""A server reuses the graph's figures, but never once they are out of date."""

from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.graph.report import graph_summary
from superclawd_ls.service.graph.view import GraphView
from superclawd_ls.service.setup.status_report import status
from support.lessons import ASSISTANT, Calendar, learn
from support.subjects import NOTES

LESSON = "Redis cache keys expire after an hour"


def test_asking_again_works_nothing_out_even_after_use(built, monkeypatch):
    session = built.session(ASSISTANT)
    learn(session, LESSON)
    first = status(session).graph
    assert first.memories == len(NOTES) + 1
    mark_used(session, session.store.memories.keys(session.scope()))
    monkeypatch.delattr(GraphView, "summary")
    assert status(session).graph == first


def test_they_follow_a_save_and_decay(built, monkeypatch):
    session = built.session(ASSISTANT)
    assert graph_summary(session).memories == len(NOTES)
    learn(session, LESSON)
    assert graph_summary(session).memories == len(NOTES) + 1
    Calendar(monkeypatch).wait(91)
    assert graph_summary(session).memories == len(NOTES)


def test_they_follow_a_build_by_another_process(built):
    session = built.session()
    before = graph_summary(session)
    built.json("build-graph", "--min-similarity", "0.9")
    assert graph_summary(session).edges < before.edges


def test_each_scope_has_its_own(built):
    session = built.session()
    assert graph_summary(session).memories == len(NOTES)
    assert graph_summary(session, session.scope("private")).memories == 0


def test_the_report_says_why_there_are_no_topics(project):
    assert "No memories here yet" in project.run("build-graph", "--clustering").stdout
    project.remember(LESSON)
    assert "too few memories are linked" in project.run("build-graph", "--clustering").stdout
