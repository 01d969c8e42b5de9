"""Each folder here was written by the release that it is named after, and must never be edited.

It holds that release's store and registry, a bundle of a repository with its shared ref, and what
`list` and `export` printed. `RECORD_RELEASE=1 pytest tests/released` writes a new version's.
"""

import json
import os
import shutil
from pathlib import Path

import pytest

from superclawd_ls import __version__
from superclawd_ls.store.channels import Channels
from support.secrets import github_token
from support.team import REPO_REF, Member, Remote, Team

HERE = Path(__file__).parent
RELEASES = sorted(bundle.parent.name for bundle in HERE.glob("*/shop.bundle"))
FILES = {"memories.db": "profiles/default", "repositories.db": "."}
# These depend on the day, or on the machine that received the memory.
FLEETING = ("decays_in_days", "last_used_at", "from_others", "revision")


def lasting(member):
    states = [("--state", state) for state in ("active", "retired", "superseded")]
    narrowings = [*states, ("--agent", "reviewer")]
    memories = [
        memory for flags in narrowings for memory in member.json("list", *flags)["memories"]
    ]
    return {m["id"]: {k: v for k, v in m.items() if k not in FLEETING} for m in memories}


def assert_kept(then, now):
    """A later release may add fields."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_kept(value, now[name])
    elif isinstance(then, list):
        for pair in zip(then, now, strict=True):
            assert_kept(*pair)
    else:
        assert now == then


@pytest.fixture(params=RELEASES)
def release(request):
    return HERE / request.param


@pytest.fixture
def listed(release):
    """What the release listed, less the titles that it derived: those may improve."""
    memories = json.loads((release / "listed.json").read_text("utf-8"))
    for line in map(json.loads, (release / "export.jsonl").read_bytes().splitlines()):
        if line["stored"].get("derived_title"):
            del memories[line["id"]]["title"]
    return memories


@pytest.fixture
def origin(release, tmp_path):
    remote = Remote.create(tmp_path / "shop.git")
    remote.git("fetch", "--quiet", str(release / "shop.bundle"), "refs/*:refs/*")
    remote.git("clone", "--quiet", ".", str(tmp_path / "shop"))
    return remote


@pytest.mark.usefixtures("model")
def test_its_store_opens_and_goes_on_working(release, listed, origin, tmp_path):
    ann = Member(tmp_path / "shop", "ann")
    for name, folder in FILES.items():
        (ann.home / folder).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(release / name, ann.home / folder / name)
    now = lasting(ann)
    assert now.keys() == listed.keys()
    assert_kept(listed, now)
    assert "Sessions reject past-expiry tokens" in ann.recall("login credentials timed out")[:3]
    assert "Prices are in dollars" in ann.past_texts(ann.remember("Prices are in cents")["id"])
    assert "restore" not in [check["name"] for check in ann.json("doctor")["checks"]]

    point_at(ann, origin.url)
    synced = ann.sync()
    assert (synced.sent, synced.received) == (0, 0)
    ann.write("src/auth.py", "import os\n" + (ann.root / "src/auth.py").read_text())
    found = [a for memory in ann.json("check")["memories"] for a in memory["anchors"]]
    assert sorted(anchor["start_line"] for anchor in found if anchor["symbol"]) == [5, 11]


def test_its_shared_ref_is_read_by_a_newcomer(listed, origin, tmp_path):
    bob = Member(tmp_path / "shop", "bob")
    assert bob.share().sharing.channels[0].skipped == []
    shared = {key: m for key, m in listed.items() if m["tier"] == "repo" and not m["source"]}
    now = lasting(bob)
    assert now.keys() == shared.keys()
    assert_kept(shared, now)


def test_its_export_is_imported(release, listed, origin, tmp_path):
    ann = Member(tmp_path / "shop", "ann")
    ann.json("import", release / "export.jsonl")
    assert_kept(listed, lasting(ann))


def test_this_release_has_its_folder(tmp_path, request):
    if __version__ not in RELEASES and os.environ.get("RECORD_RELEASE"):
        request.getfixturevalue("model")
        record(tmp_path, HERE / __version__)
    assert (HERE / __version__ / "shop.bundle").exists()


def point_at(member, url):
    channels = Channels(member.session().store)
    for channel in channels.enabled():
        channels.update(channel, url=url)


def record(scratch, folder):
    team = Team(scratch)
    ann = team.member("ann", clone="shop")
    ann.write("AGENTS.md", "- Run the linter before every commit.\n")
    ann.commit()
    ann.git("push", "--quiet")
    ann.json("import")
    ann.remember(
        "Sessions reject past-expiry tokens", "--file", "src/auth.py:4-6", "--tags", "auth"
    )
    ann.remember("Renew under the lock", "--file", "src/auth.py:10-11", "--kind", "gotcha")
    ann.remember("No network calls here", "--file", "src/auth.py", "--lock", "--title", "Offline")
    ann.remember(f"テストは `make test`。\n\nNever commit {github_token()}", "--glob", "tests/**")
    ann.remember("I like short answers", "--kind", "preference")
    ann.remember("Check the migrations first", "--kind", "role", "--agent", "reviewer")
    ann.remember("Deploy on weekdays only", "--tier", "team")
    edited, retired, old, doomed = map(
        ann.save, ["Prices are in dollars", "Use Node 16", "The port is 80", "To be forgotten"]
    )
    ann.sync()
    ann.edit(edited, "Prices are in cents")
    ann.json("retire", retired, "--reason", "We upgraded")
    ann.remember("The port is 8080", "--supersedes", old)
    ann.json("forget", doomed, "--yes")
    ann.sync()
    ann.json("doctor")  # makes the vectors that are missing

    folder.mkdir()
    listed = json.dumps(lasting(ann), indent=1, ensure_ascii=False)
    (folder / "listed.json").write_text(listed + "\n", "utf-8")
    (folder / "export.jsonl").write_text(ann.run("export").stdout, "utf-8")
    team.origin.git("bundle", "create", "--quiet", str(folder / "shop.bundle"), "main", REPO_REF)
    # Nothing that names the machine may stay.
    point_at(ann, "shop.git")
    store, registry = ann.session().store, ann.runtime.registry
    store.rows("UPDATE rule_files SET followed = replace(followed, ?, '')", [str(scratch)])
    registry.rows("DELETE FROM folders")
    for database in (store, registry):
        database.rows("VACUUM INTO ?", [str(folder / database.path.name)])
    assert [file for file in folder.iterdir() if os.fsencode(scratch) in file.read_bytes()] == []
