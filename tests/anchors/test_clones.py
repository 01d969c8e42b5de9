"""Anchors in clones that lack history or files, in long histories, and when git fails."""

import pytest

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.assistants import hook_handler
from superclawd_ls.code.ancestry import Ancestry
from superclawd_ls.model.pins import Target
from support.anchoring import clone_of
from support.gits import use_new_git, wrap_git
from support.hooks import Hooks
from support.project import AUTH

PATH = "src/auth.py"


def places(checked):
    return [(a["path"], a["state"]) for memory in checked["memories"] for a in memory["anchors"]]


def test_a_shallow_clone_says_what_to_fetch(project):
    project.remember("Hold the lock", "--file", f"{PATH}:9-11")
    project.git("rm", "--quiet", PATH)
    project.commit()
    clone = clone_of(project, "--depth=1")
    done = clone.run("check")
    assert done.returncode == 1
    assert PATH in done.stdout
    assert "git fetch --unshallow" in done.stdout
    assert "unverified" not in clone.json("check", "--since", "HEAD")
    clone.git("fetch", "--quiet", "--unshallow")
    checked = clone.json("check", code=1)
    assert (places(checked), checked.get("unverified")) == ([(PATH, "lost")], None)


@pytest.mark.parametrize("is_new_git", [False, True])
def test_a_partial_clone_is_not_fetched_into(project, monkeypatch, is_new_git):
    if is_new_git:
        use_new_git(monkeypatch)
    targets = (Target(path=PATH), Target(path=PATH, symbol="refresh"))
    pins = [Checkout(project.root).pin(target).pin for target in targets]
    project.git("switch", "--quiet", "-c", "feature")
    project.write(PATH, AUTH + "\n\ndef revoke(token):\n    store.delete(token.id)\n")
    project.commit()
    pins.append(Checkout(project.root).pin(Target(path=PATH, symbol="revoke")).pin)
    project.git("switch", "--quiet", "main")
    project.git("mv", PATH, "src/login.py")
    project.write("src/login.py", AUTH.replace("30", "60"))
    project.commit()
    clone = clone_of(project, "--filter=blob:none", "--single-branch")
    packs = sorted(clone.root.glob(".git/objects/pack/*"))

    on_file, on_symbol, unmerged = Checkout(clone.root).locate(pins)
    for placed in (on_file, on_symbol):
        assert (placed.anchor.path, placed.anchor.state) == ("src/login.py", "current")
    assert sorted(clone.root.glob(".git/objects/pack/*")) == packs
    assert unmerged.anchor.state == "elsewhere"
    clone.git(*unmerged.unverified.split("`")[1].split()[1:])
    assert Checkout(clone.root).locate(pins)[2].unverified is None


@pytest.mark.parametrize("options", [(), ("--sparse-index",)])
def test_what_a_sparse_checkout_leaves_out_is_elsewhere_and_not_retired(project, options):
    project.write("web/app.js", "start();\n")
    project.write("src/AGENTS.md", "- Keep every handler free of global state.\n\n@more.md\n")
    project.write("src/more.md", "- Log each refusal with its reason.\n")
    project.write("old.py", AUTH.replace("lock", "mutex"))
    project.commit()
    project.json("import")
    project.remember("Hold the lock", "--file", f"{PATH}:9-11")
    project.remember("No framework here", "--file", "old.py")
    project.git("mv", "old.py", "src/new.py")
    project.commit()
    texts = project.texts()
    assert len(texts) == 4

    project.git("sparse-checkout", "set", *options, "web")
    assert places(project.json("check")) == [(PATH, "elsewhere"), ("src/new.py", "elsewhere")]
    project.json("context")
    project.json("import")
    assert project.texts() == texts
    project.git("sparse-checkout", "disable")
    project.git("rm", "--quiet", "src/AGENTS.md")
    project.json("context")
    assert len(project.texts()) == 2


def test_a_failure_of_git_is_reported_and_not_remembered(project):
    checkout = Checkout(project.root)
    pins = [checkout.pin(Target(path=PATH)).pin]
    project.git("mv", PATH, "login.py")
    project.commit()
    config = (project.root / ".git/config").read_text()
    project.write(".git/config", "[broken")
    (placed,) = checkout.locate(pins)
    assert placed.anchor.is_stale
    assert "bad config" in placed.unverified
    project.write(".git/config", config)
    assert checkout.locate(pins)[0].anchor.path == "login.py"


def test_a_hook_answers_with_what_it_has_when_git_hangs(project, monkeypatch, tmp_path):
    project.remember("Hold the lock", "--file", f"{PATH}:9-11")
    project.remember("Deploy on Tuesdays")
    (project.root / PATH).unlink()
    monkeypatch.setattr(hook_handler, "_WORK_SECONDS", 0.2)
    wrap_git(monkeypatch, tmp_path, "exec sleep 600")
    context = Hooks(project, in_process=True).start()
    assert "Deploy on Tuesdays" in context
    assert "Hold the lock" in context
    assert "(fact, src/auth.py) Hold the lock" in context  # not called stale


def test_code_that_moved_out_of_a_sparse_checkout_is_elsewhere(project):
    project.remember("Hold the lock", "--file", f"{PATH}:9-11")
    project.remember("Allow for drift", "--file", f"{PATH}:4-6")
    project.write("lib/renewal.py", "".join(AUTH.splitlines(keepends=True)[8:11]))
    project.write(PATH, "import time\n")
    project.commit()
    project.git("sparse-checkout", "set", "src")
    found = sorted(places(project.json("check", code=1)))
    assert found == [("lib/renewal.py", "elsewhere"), (PATH, "lost")]


@pytest.mark.parametrize("is_committed", [True, False])
def test_more_lost_anchors_take_no_more_walks(project, monkeypatch, tmp_path, is_committed):
    pins = []
    for number in range(6):
        path = f"module{number}.py"
        project.write(path, f"def task{number}():\n    return {number}\n")
        if is_committed:
            project.commit()
        pins.append(Checkout(project.root).pin(Target(path=path, start_line=1, end_line=2)).pin)
        project.commit()
        project.git("rm", "--quiet", path)
        project.commit()
    calls = tmp_path / "calls"
    wrap_git(monkeypatch, tmp_path, f"printf '%s\\n' \"$@\" >> '{calls}'")

    def walks(some):
        calls.write_text("")
        assert {placed.anchor.state for placed in Checkout(project.root).locate(some)} == {"lost"}
        return sum(word in ("log", "rev-list", "merge-base") for word in calls.read_text().split())

    assert walks(pins) == walks(pins[:2])


def test_one_walk_gives_the_answers_of_one_for_each(project):
    commits = []
    for branch, start in [("a", "main"), ("b", "main"), ("main", "main"), ("c", "a"), ("b", "b")]:
        project.git("switch", "--quiet", "-C", branch, start)
        for step in range(2):
            project.write(f"{branch}.txt", f"{len(commits)} {step}\n")
            project.commit()
            commits.append(project.git("rev-parse", "HEAD"))
    project.git("merge", "--quiet", "--no-edit", "main")
    commits.append(project.git("rev-parse", "HEAD"))
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--no-edit", "a")
    ancestry = Ancestry(project.root, project.git("rev-parse", "HEAD"))

    forks = ancestry.forks([*commits, "0" * 40, "--all"])
    assert forks == {commit: project.git("merge-base", commit, "HEAD") for commit in commits}
    spans = {(path, since) for path in ("a.txt", "main.txt") for since in forks.values()}
    assert ancestry.versions(spans) == {
        (path, since): project.git("rev-list", f"{since}..HEAD", "--", path).split()
        for path, since in spans
    }


def test_each_file_is_followed_from_its_last_removal(project):
    project.write("early.txt", "early\n")
    for old, new in [("early.txt", "e2"), ("e2", "e3"), (PATH, "x"), ("x", PATH), (PATH, "y z")]:
        project.commit()
        project.git("mv", old, new)
    project.commit()
    ancestry = Ancestry(project.root, project.git("rev-parse", "HEAD"))
    names = ancestry.later_names(["early.txt", PATH, "README.md", "../out"])
    assert names == {"early.txt": ["e2", "e3"], PATH: ["y z"], "README.md": [], "../out": []}


@pytest.mark.parametrize("main", ["main", "master", "trunk"])
def test_a_pin_records_where_its_branch_left_the_main_one(project, main):
    project.git("branch", "--move", main)
    fork = Checkout(project.root).head()
    project.git("switch", "--quiet", "-c", "feature")
    project.write(PATH, AUTH + "\nLIMIT = 3\n")
    project.commit()
    assert Checkout(project.root).pin(Target(path=PATH)).pin.provenance.base == fork


@pytest.mark.parametrize("ref_format", ["files", "reftable"])
def test_a_moved_head_is_noticed_though_the_index_is_the_same(project, monkeypatch, ref_format):
    use_new_git(monkeypatch)
    clone = clone_of(project, f"--ref-format={ref_format}")
    checkout = Checkout(clone.root)
    first = checkout.head()
    clone.write(PATH, AUTH + "\nLIMIT = 3\n")
    clone.commit()
    assert checkout.head() != first
    clone.git("reset", "--quiet", "--soft", "HEAD~")
    assert checkout.head() == first
