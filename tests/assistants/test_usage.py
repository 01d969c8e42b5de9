"""The local usage meter."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.hooks import Hooks


def totals(project):
    usage = project.json("usage")
    return usage["plan"], usage["calls"], usage["credits"]


def test_a_paid_read_of_repo_or_agent_memories_is_a_flat_tenth(project):
    project.load(
        [
            {"id": "one", "text": "One"},
            {"id": "two", "text": "Two"},
            {"id": "role", "text": "Role", "tier": "agent", "agent": "reviewer"},
            {"id": "team", "text": "Team", "tier": "team"},
            {"id": "mine", "text": "Mine", "tier": "private"},
        ]
    )
    project.json("get", "one")
    assert totals(project) == ("free", 0, 0)

    project.json("config", "plan", "paid")
    project.json("get", "team", "mine")
    project.fails("get", "one", "missing")
    project.recall("One")
    assert "One" in Hooks(project).start()
    assert totals(project) == ("paid", 0, 0)

    project.json("get", "one", "two", "team")
    project.json("get", "role")
    with project.server() as server:
        server.request("superclawd/getMemories", {"ids": ["two"]})
    assert totals(project) == ("paid", 3, 0.3)
    assert [call["memories"] for call in project.json("usage")["ledger"]] == [1, 1, 3]
    assert "0.30" in project.run("usage").stdout


def test_simultaneous_reads_are_all_counted_while_the_store_is_locked(project):
    memory = project.remember("One")
    project.json("config", "plan", "paid")
    with project.session().store.write(), ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: project.json("get", memory["id"]), range(4)))
    assert totals(project) == ("paid", 4, 0.4)


def test_a_broken_ledger_withholds_no_memory(project):
    memory = project.remember("One lesson")
    Path(os.environ["SUPERCLAWD_HOME"], "usage.db").write_bytes(b"not a database" * 500)
    done = project.run("get", memory["id"], env={"SUPERCLAWD_PLAN": "paid"})
    assert "One lesson" in done.stdout
    assert "not metered" in done.stderr
