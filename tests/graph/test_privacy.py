"""Nothing from outside the caller's scope, or from a forgotten memory, shows through the graph."""

import struct

import msgspec
import pytest
from msgspec.structs import replace

from superclawd_ls.graph.terms import terms_of
from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.model.record import Record
from superclawd_ls.service.graph import export
from superclawd_ls.service.graph.builds import build_graph
from superclawd_ls.service.graph.report import graph_summary
from superclawd_ls.service.retrieval.for_memory import related, related_titles
from superclawd_ls.service.retrieval.for_query import recall
from support.project import Project, days_ago, stored_bytes
from support.subjects import NOTES, REDIS

HIDDEN = [
    f"Zanzibar Redis cache keys: {what} for Zanzibar" for what in ("TTL", "session", "eviction")
]


def all_that_is_shown(session, memory_id):
    keys = session.store.memories.keys(session.scope())
    shown = [
        graph_summary(session),
        related(session, memory_id),
        related_titles(session, keys[:2]),
        recall(session, "maxmemory", limit=50),
        export.graph_page(session, private=True),
        export.graphml_document(session, private=True),
    ]
    return msgspec.json.encode(shown).decode().lower()


def test_what_is_in_scope_does_show(built, build, ids):
    built.load(HIDDEN)
    assert any("Zanzibar" in str(c.top_entities) for c in build(clustering=True).clusters)
    assert "zanzibar" in all_that_is_shown(built.session(), ids()[REDIS[0]])


@pytest.mark.parametrize(
    ("fields", "actor"),
    [
        ({"tier": "private"}, Actor("assistant", None)),
        ({"tier": "agent", "agent": "planner"}, Actor("assistant", "reviewer")),
        ({"state": "retired"}, PERSON),
        ({"origin": "assistant", "created_at": days_ago(200)}, PERSON),
    ],
    ids=["private", "another agent's", "retired", "decayed"],
)
def test_a_hidden_memory_does_not(project, build, ids, monkeypatch, fields, actor):
    project.load([*NOTES, *({"text": text, **fields} for text in HIDDEN)])
    build(clustering=True)
    monkeypatch.setenv("SUPERCLAWD_PRIVATE_MEMORY", "off")
    session = project.session(actor)
    assert graph_summary(session).memories == len(NOTES)
    assert "zanzibar" not in all_that_is_shown(session, ids()[REDIS[0]])


@pytest.mark.parametrize("force", [False, True], ids=["one by one", "all anew"])
def test_another_repository_neither_shows_nor_changes_anything(built, build, ids, tmp_path, force):
    alone = build()
    other = Project.create(tmp_path / "other")
    other.load([*HIDDEN, *REDIS])
    graph = build(force=force)
    assert {(c.name, *c.members) for c in graph.clusters} == {
        (c.name, *c.members) for c in alone.clusters
    }
    assert "zanzibar" not in all_that_is_shown(built.session(), ids()[REDIS[0]])
    whole = replace(built.session(), whole_profile=True)
    assert {hit.memory.repo for hit in related(whole, ids()[REDIS[0]]).results} == {"shop"}
    assert graph_summary(whole).memories == len(NOTES) + len(HIDDEN) + len(REDIS)


def test_a_private_memory_is_linked_but_drawn_only_on_request(built, ids):
    built.remember(HIDDEN[0], "--tier", "private")
    assert HIDDEN[0] in [h.memory.text for h in related(built.session(), ids()[REDIS[1]]).results]
    for kind in ("html", "graphml"):
        assert "Zanzibar" not in built.run("graph", "--format", kind, "-o", "-").stdout
    assert "Zanzibar" in built.run("graph", "--private", "-o", "-").stdout


def test_each_profile_has_its_own_graph(built):
    assert built.json("status", env={"SUPERCLAWD_PROFILE": "work"})["graph"] is None


def test_forget_erases_even_the_hashes_of_its_terms(built, ids):
    built.load(HIDDEN)
    build_graph(built.session(), BuildOptions(clustering=True))
    [term] = terms_of(Record(id="x", text="Zanzibar", created_at=0, clock_at=0))
    traces = (struct.pack("<I", term), struct.pack(">I", term))
    assert all(trace in stored_bytes() for trace in traces)
    for text in HIDDEN:
        assert built.json("forget", ids()[text], "--yes")["erased"]
    assert b"zanzibar" not in stored_bytes().lower()
    assert not any(trace in stored_bytes() for trace in traces)
    assert "zanzibar" not in all_that_is_shown(built.session(), ids()[REDIS[0]])


def test_a_word_that_was_edited_out_is_gone_before_the_graph_catches_up(built, build, ids):
    built.load(HIDDEN[:1])
    build(clustering=True)
    built.json("edit", ids()[HIDDEN[0]], "--text", "Redis cache keys have a TTL.")
    with built.session().profile.graph.write():  # as during a long build
        assert graph_summary(built.session()).pending == 1
        assert "zanzibar" not in all_that_is_shown(built.session(), ids()[REDIS[0]])
