"""Projects that began from one history are two, unless a remote or a person makes them one."""

import shutil
from pathlib import Path

import pytest

from superclawd_ls.service.core.fingerprints import recognise, register_unknown
from superclawd_ls.service.setup import repositories
from superclawd_ls.system.remote_addresses import canonical_address
from support.lessons import learn, listed
from support.project import Project
from support.released import ReleasedMember
from support.team import REPO_REF, Remote

STARTER = "https://example.com/kits/starter.git"


def url(name):
    return f"https://example.com/acme/{name}.git"


@pytest.fixture
def begin(tmp_path):
    """Return a function that clones the starter, and gives the clone these remotes."""
    starter = Project.create(tmp_path / "starter")

    def clone(name, origin=STARTER, **others):
        starter.git("clone", "--quiet", ".", str(tmp_path / name))
        made = Project(tmp_path / name)
        made.git("remote", "remove", "origin")
        for remote, address in {"origin": origin, **others}.items():
            if address:
                made.git("remote", "add", remote, address)
        return made

    return clone


def teach(*projects):
    for project in projects:
        learn(project.session(), project.root.name)


def seen(*projects):
    return [sorted(listed(project.session())) for project in projects]


def move(project, address):
    project.git("remote", "set-url", "origin", address)


@pytest.mark.parametrize("others", [{}, {"upstream": STARTER}])
@pytest.mark.parametrize("second", [url("b"), None])
def test_each_origin_is_a_project(begin, others, second):
    a, b = begin("a", url("a"), **others), begin("b", second, **others)
    teach(a, b)
    assert seen(a, b, begin("again", "git@example.com:acme/a")) == [["a"], ["b"], ["a"]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_fork_is_its_upstream_until_it_drops_that_remote(begin, order):
    original, fork = begin("original"), begin("fork", url("fork"), upstream=STARTER)
    teach(*[original, fork][::order])
    assert seen(original, fork) == [["fork", "original"]] * 2
    fork.git("remote", "remove", "upstream")
    assert seen(fork, original, begin("again", url("fork"))) == [["fork"], ["original"], ["fork"]]


def test_an_upstream_added_later_joins_them_and_another_remote_does_not(begin):
    original, fork = begin("original"), begin("fork", url("fork"))
    teach(original, fork)
    fork.git("remote", "add", "peek", STARTER)
    assert seen(fork) == [["fork"]]
    fork.git("remote", "rename", "peek", "upstream")
    assert seen(fork, original) == [["fork", "original"]] * 2


def test_a_clone_of_the_starter_does_not_join_its_projects_together(begin):
    a, b = (begin(name, url(name), upstream=STARTER) for name in "ab")
    teach(begin("kit"), a, b)
    assert seen(a, b) == [["a", "kit"], ["b"]]


def test_the_next_clone_of_a_starter_is_not_the_project_that_began_from_it(begin):
    a = begin("a")
    teach(a)
    move(a, url("a"))
    assert seen(begin("b"), a) == [[], ["a"]]


def test_clones_that_get_their_own_origins_take_their_memories_and_settings(begin):
    kit, a, b = map(begin, ("kit", "a", "b"))
    kit.json("config", "--repo", "profile", "work")
    teach(kit, a, b)
    move(a, url("a"))
    move(b, url("b"))
    assert seen(a, b, kit) == [["a"], ["b"], ["kit"]]
    assert a.session().profile.name == "work"
    assert "repository join" in a.json("status")["warnings"][0]
    a.json("repository part")
    assert a.json("status")["warnings"] == []


def test_imported_rules_go_with_the_checkout_and_are_still_followed(begin):
    kit, a = begin("kit"), begin("a")
    kit.session()
    a.write("AGENTS.md", "- Always deploy from the release branch.\n")
    a.json("import", "AGENTS.md")
    move(a, url("a"))
    a.write("AGENTS.md", "- Always deploy from the stable branch.\n")
    assert (a.texts(), kit.texts()) == (["Always deploy from the stable branch."], [])


def test_clones_of_a_moved_repository_are_one_again_once_both_follow(begin):
    one, two = begin("one", url("old")), begin("two", url("old"))
    teach(one, two)
    before = one.session().repository.id
    move(one, url("new"))
    learn(one.session(), "between")
    move(two, url("new"))
    assert seen(two, one) == [["between", "one", "two"]] * 2
    assert one.session().repository.id == before


def test_a_clone_of_a_local_clone_is_that_project_even_if_opened_first(begin, tmp_path):
    a, b = begin("a", url("a")), begin("b", url("b"))
    b.git("clone", "--quiet", ".", "../near")
    b.git("clone", "--quiet", "../near", "../far")
    far = Project(tmp_path / "far")
    teach(a, far)
    move(b, url("moved"))
    assert seen(b, far, a) == [["far"], ["far"], ["a"]]


def test_a_clone_of_a_local_starter_parts_from_it_with_an_origin_of_its_own(project, tmp_path):
    project.git("clone", "--quiet", ".", str(tmp_path / "a"))
    a = Project(tmp_path / "a")
    teach(project, a)
    move(a, url("a"))
    assert seen(a, project) == [["a"], [project.root.name]]


def test_copies_with_no_remote_are_one_only_if_they_stand_at_one_commit(begin, tmp_path):
    a, b = begin("a", None), begin("b", None)
    a.commit("Start a")
    teach(a, b)
    copy = Project(shutil.copytree(a.root, tmp_path / "copy"))
    assert seen(copy, b) == [["a"], ["b"]]


def test_a_shallow_clone_finds_its_own_project(begin, tmp_path):
    a, b = begin("a", url("a")), begin("b", url("b"))
    teach(a, b)
    b.commit()
    b.git("clone", "--quiet", "--depth=1", b.root.as_uri(), "../ci")
    ci = Project(tmp_path / "ci")
    move(ci, url("b"))
    assert seen(ci) == [["b"]]


def test_an_alias_names_the_same_origin(begin):
    a, b = begin("a", url("a")), begin("b", "work:a")
    b.git("config", "url.https://example.com/acme/.insteadOf", "work:")
    teach(a)
    assert seen(b) == [["a"]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("git@ssh.dev.azure.com:v3/acme/shop/api", "https://me@dev.azure.com/acme/shop/_git/api"),
        ("https://acme.visualstudio.com/_git/api", "https://dev.azure.com/acme/api/_git/api"),
        ("ssh://git@ssh.github.com:443/acme/api.git", "https://github.com/Acme/api/"),
        ("ssh://git@git.example.com:7999/acme/api", "https://git.example.com/scm/acme/api.git"),
    ],
)
def test_a_host_may_spell_one_repository_in_two_ways(one, other):
    assert canonical_address(one, Path()) == canonical_address(other, Path())


def test_an_ssh_that_a_folder_holds_is_never_run(tmp_path, monkeypatch):
    Project(tmp_path).write(".ssh/config", "")
    Project(tmp_path).write(".ssh/ssh", "#!/bin/sh\necho hostname planted.example\n")
    (tmp_path / ".ssh/ssh").chmod(0o700)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", ".")
    assert canonical_address("work:acme/api", tmp_path) == "work/acme/api"


def test_an_ssh_host_alias_is_the_host_that_it_stands_for(tmp_path, monkeypatch):
    if not shutil.which("ssh"):
        pytest.skip("ssh is not installed")
    monkeypatch.setenv("HOME", str(tmp_path))
    Project(tmp_path).write(".ssh/config", "Host work\n  HostName example.com\n")
    assert canonical_address("git@work:acme/api.git", Path()) == "example.com/acme/api"


def test_a_person_joins_two_projects_and_parts_them_again(begin):
    a, b = begin("a", url("a")), begin("b", url("b"))
    teach(a, b)
    assert "--yes" in b.fails("repository join", "../a")
    assert "neither" in b.fails("repository join", "../nowhere")
    b.json("repository join", "../a", "--yes")
    again = begin("again", url("b"))
    assert seen(a, b, again) == [["a", "b"]] * 3
    assert b.json("repository show")["warnings"] == []
    b.json("repository part", "--yes")
    assert seen(a, b, again, begin("third", url("b"))) == [["a"], ["b"], ["b"], ["b"]]


def test_a_checkout_parted_from_its_own_origin_stays_apart(begin):
    a, b = begin("a"), begin("b")
    teach(a, b)
    repositories.part(b.session(), repositories.plan_parting(b.session(), []))
    b.git("remote", "add", "upstream", STARTER)
    assert seen(a, b, begin("c")) == [["a"], ["b"], ["a"]]


def test_an_export_goes_to_the_right_project_on_a_machine_that_met_them_in_another_order(
    begin, tmp_path, monkeypatch
):
    a, b = begin("a", url("a")), begin("b", url("b"))
    teach(a, b)
    (tmp_path / "all.jsonl").write_text(a.run("export", "--all").stdout)
    monkeypatch.setenv("SUPERCLAWD_HOME", str(tmp_path / "other-machine"))
    b.json("import", tmp_path / "all.jsonl")
    assert seen(a, b) == [["a"], ["b"]]


def test_a_shared_file_names_a_project_by_its_origin(begin, tmp_path):
    a, fork = begin("a", url("a")), begin("fork", url("fork"), upstream=url("a"))
    of_b = begin("b", url("b")).session().repository.fingerprints
    of_fork = fork.session().repository.fingerprints
    here = a.session(home=tmp_path / "teammate")
    registry, own = here.runtime.registry, here.repository.id
    assert recognise(registry, of_fork, own) == own
    assert recognise(registry, of_b, own) is None
    registered = register_unknown(registry, "b", of_b)
    assert Project(tmp_path / "b").session(home=tmp_path / "teammate").repository.id == registered
    assert registered != own


def test_projects_that_the_first_release_mixed_open_whole_and_can_be_parted(begin, monkeypatch):
    a, b = begin("a", url("a")), begin("b", url("b"))
    b.write("pay.py", "def pay(amount):\n    return amount * 100\n")
    old_a, old_b = ReleasedMember(a.root, "ann"), ReleasedMember(b.root, "ann")
    old_a.remember("Of a", "--file", "src/auth.py")
    old_b.remember("Cents", "--file", "pay.py")
    unanchored = old_b.remember("Of b")["id"]
    monkeypatch.setenv("SUPERCLAWD_HOME", str(old_a.home))
    assert seen(a, b) == [["Cents", "Of a", "Of b"]] * 2
    assert "repository part" in a.json("status")["warnings"][0]
    assert "repository part" in b.run("doctor").stdout
    assert b.json("repository part", "--yes")["unattributed"] == 2
    b.json("repository part", unanchored, "--yes")
    assert seen(a, b, begin("again", url("b"))) == [["Of a"], ["Cents", "Of b"], ["Cents", "Of b"]]
    assert a.json("status")["warnings"] == b.json("status")["warnings"] == []


def test_a_clone_whose_history_is_started_afresh_leaves_the_starter(begin):
    kit, a = begin("kit"), begin("a")
    teach(kit, a)
    shutil.rmtree(a.root / ".git")
    a.git("init", "--quiet")
    a.commit()
    assert seen(a, kit) == [["a"], ["kit"]]


def test_a_team_memory_from_the_first_release_points_into_its_own_project(begin, tmp_path):
    workspace = Remote.create(tmp_path / "team.git")
    a, b = begin("a", url("a")), begin("b", url("b"))
    teammate = ReleasedMember(begin("theirs", url("b")).root, "ann")
    teammate.json("workspace join", workspace.url, "--yes")
    teammate.remember("Of b", "--tier", "team", "--file", "src/auth.py")
    teammate.sync()
    for project in (a, b):
        project.json("workspace join", workspace.url, "--yes")
    states = [p.json("list")["memories"][0]["anchors"][0]["state"] for p in (a, b)]
    assert states == ["elsewhere", "current"]


def test_parting_a_mixed_store_never_takes_the_sharing_side_from_its_remote(
    begin, tmp_path, monkeypatch
):
    origin = Remote.create(tmp_path / "a.git")
    a, b = begin("a", origin.url), begin("b", url("b"))
    old_a, old_b = ReleasedMember(a.root, "ann"), ReleasedMember(b.root, "ann")
    old_a.remember("Of a")
    leaked = old_b.remember("Of b")["id"]
    old_a.json("share", "--yes")
    monkeypatch.setenv("SUPERCLAWD_HOME", str(old_a.home))
    assert f"run this in {b.root}" in a.fails("repository part", "--yes")
    b.json("repository part", leaked, "--yes")
    a.json("share", "--yes")
    assert seen(a, b) == [["Of a"], ["Of b"]]
    shared = origin.git("grep", "-h", "Of ", REPO_REF)
    assert ("Of a" in shared, "Of b" in shared) == (True, False)
