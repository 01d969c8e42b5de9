"""A repository keeps its memories wherever it goes, and never gets another's."""

import os
import re
import shutil
from pathlib import Path

import pytest

from superclawd_ls.service.core.log import change_log
from superclawd_ls.service.forget import forget
from superclawd_ls.service.setup import repositories
from support.lessons import learn, listed
from support.project import Project

LESSON = "Deploy on Tuesdays"


def plain_folder(root):
    root.mkdir(parents=True)
    return Project(root)


def worktree(project, to):
    project.git("worktree", "add", "--quiet", str(to))
    return to


def subfolder(project, to):
    return project.root / "src"


def symlink(project, to):
    to.symlink_to(project.root)
    return to


def moved(project, to):
    return project.root.rename(to)


def clone(project, to):
    project.git("clone", "--quiet", ".", str(to))
    return to


def shallow_clone(project, to):
    project.commit()
    project.git("clone", "--quiet", "--depth=1", project.root.as_uri(), str(to))
    return to


def shallow_clone_of_a_hosted_repository(project, to):
    project.git("remote", "add", "origin", "git@example.com:acme/shop.git")
    shallow_clone(project, to)
    Project(to).git("remote", "set-url", "origin", "https://example.com/acme/shop")
    return to


def changed_remote(project, to):
    project.git("remote", "add", "origin", "https://example.com/acme/shop.git")
    project.session()
    project.git("remote", "set-url", "origin", "https://example.org/other/store.git")
    return project.root


def rewritten_history(project, to):
    project.git("commit", "--quiet", "--amend", "-m", "Another first commit")
    project.git("config", "core.abbrev", "9")
    return project.root


def orphan_branch(project, to):
    project.git("checkout", "--quiet", "--orphan", "pages")
    project.commit()
    return project.root


@pytest.mark.parametrize(
    "reach",
    [
        worktree,
        subfolder,
        symlink,
        moved,
        clone,
        shallow_clone,
        shallow_clone_of_a_hosted_repository,
        changed_remote,
        rewritten_history,
        orphan_branch,
    ],
)
def test_memories_stay_with_the_repository(project, tmp_path, reach):
    learn(project.session(), LESSON)
    assert listed(Project(reach(project, tmp_path / "elsewhere")).session()) == [LESSON]


def test_a_folder_keeps_its_memories_through_git_init_a_first_commit_and_a_clone(tmp_path):
    folder = plain_folder(tmp_path / "new")
    learn(folder.session(), "Before git")
    folder.git("init", "--quiet")
    learn(folder.session(), "Before the first commit")
    folder.commit()
    copy = Project(clone(folder, tmp_path / "copy"))
    both = ["Before git", "Before the first commit"]
    assert listed(copy.session()) == listed(folder.session()) == both


@pytest.mark.parametrize("create", [Project.create, plain_folder])
def test_unrelated_folders_with_one_name_stay_apart(tmp_path, create):
    one, other = create(tmp_path / "a" / "api"), create(tmp_path / "b" / "api")
    learn(one.session(), LESSON)
    assert listed(other.session()) == []


def test_a_new_repository_at_an_old_path_starts_empty(project):
    learn(project.session(), LESSON)
    shutil.rmtree(project.root)
    assert listed(Project.create(project.root).session()) == []


def test_a_repository_inside_another_is_its_own(project):
    learn(project.session(), LESSON)
    assert listed(Project.create(project.root / "vendor" / "lib").session()) == []


@pytest.mark.parametrize("was_opened", [True, False])
def test_checking_out_an_unrelated_repositorys_branch_mixes_nothing(project, tmp_path, was_opened):
    library = Project.create(tmp_path / "library")
    if was_opened:
        library.session()
    learn(project.session(), LESSON)
    project.git("remote", "add", "library", str(library.root))
    project.git("fetch", "--quiet", "library")
    project.git("checkout", "--quiet", "-b", "theirs", "library/main")
    project.session()
    project.git("checkout", "--quiet", "main")
    assert listed(project.session()) == [LESSON]
    assert listed(library.session()) == []


def test_a_remote_that_was_only_added_does_not_make_its_clones_ours(project, tmp_path):
    library = Project.create(tmp_path / "library")
    project.git("remote", "add", "library", str(library.root))
    learn(project.session(), LESSON)
    project.git("clone", "--quiet", str(library.root), str(tmp_path / "copy"))
    assert listed(Project(tmp_path / "copy").session()) == []


def test_a_shallow_clone_is_known_by_a_remote_of_any_name(project, tmp_path):
    project.write("more.txt", "more")
    project.commit()
    url = project.root.as_uri()
    project.git("clone", "--quiet", "--origin=up", url, str(tmp_path / "full"))
    project.git("clone", "--quiet", "--depth=1", url, str(tmp_path / "shallow"))
    learn(Project(tmp_path / "full").session(), LESSON)
    assert listed(Project(tmp_path / "shallow").session()) == [LESSON]


def test_a_folder_that_is_reset_to_a_known_repository_becomes_it(project, tmp_path):
    learn(project.session(), LESSON)
    draft = Project.create(tmp_path / "draft")
    draft.session()
    draft.git("remote", "add", "origin", str(project.root))
    draft.git("fetch", "--quiet", "origin")
    draft.git("reset", "--quiet", "--hard", "origin/main")
    assert listed(draft.session()) == [LESSON]


def test_a_clone_that_git_refuses_gives_the_reason_and_heals(project, tmp_path):
    learn(project.session(), LESSON)
    theirs = Project(clone(project, tmp_path / "theirs"))
    refusing = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "dubious ownership" in theirs.fails("list", env=refusing)
    checks = theirs.json("doctor", code=1, env=refusing)["checks"]
    assert any(c["name"] == "repository" and "safe.directory" in c["detail"] for c in checks)
    assert theirs.texts() == [LESSON]
    theirs.git("config", "core.abbrev", "9")
    assert theirs.texts(env=refusing) == [LESSON]
    assert theirs.json("doctor", code=1, env=refusing)["ok"] is False


@pytest.mark.parametrize("ref_format", ["files", "reftable"])
def test_a_lesson_from_before_the_first_commit_reaches_a_clone(tmp_path, monkeypatch, ref_format):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", ref_format)  # a git before 2.45 ignores it
    folder = plain_folder(tmp_path / "new")
    folder.git("init", "--quiet")
    folder.write("README.md", "# New")
    folder.git("add", "--all")
    folder.git("pack-refs", "--all")
    learn(folder.session(), LESSON)
    folder.commit()
    assert listed(Project(clone(folder, tmp_path / "copy")).session()) == [LESSON]
    assert folder.session().repository.fingerprints[0].startswith("commit:")


@pytest.mark.parametrize("create", [Project.create, plain_folder])
def test_a_second_jujutsu_workspace_is_the_same_repository(tmp_path, create):
    first, second = create(tmp_path / "first"), plain_folder(tmp_path / "second")
    first.write(".jj/repo/store/type", "git")
    second.write(".jj/repo", "../../first/.jj/repo")
    second.write("src/pay.py", "RATE = 100\n")
    learn(first.session(), LESSON)
    inside = Project(second.root / "src")
    assert inside.remember("Cents", "--file", "pay.py")["anchors"][0]["path"] == "src/pay.py"
    assert inside.texts() == first.texts() == ["Cents", LESSON]


def test_outside_git_a_subfolder_belongs_to_the_folder_that_has_memories(tmp_path):
    top, below = plain_folder(tmp_path / "notes"), plain_folder(tmp_path / "notes" / "a" / "b")
    below.session()
    learn(top.session(), LESSON)
    assert below.session().repository == top.session().repository
    below.json("config", "--repo", "enabled", "false")
    assert "switched off" in top.fails("list")


def test_a_folder_that_was_only_looked_at_does_not_join_its_subfolders(tmp_path):
    top = plain_folder(tmp_path / "projects")
    one, other = plain_folder(top.root / "one"), plain_folder(top.root / "other")
    top.session()
    learn(one.session(), LESSON)
    assert (listed(top.session()), listed(other.session())) == ([LESSON], [])


def test_a_home_folder_swallows_nothing():
    home = Project(Path.home())
    learn(home.session(), LESSON)
    learn(Project.create(home.root / "api").session(), "Of the api")
    assert listed(plain_folder(home.root / "notes").session()) == []
    assert listed(home.session()) == [LESSON]


def test_a_disk_that_ignores_case_gives_the_name_on_disk(project, monkeypatch):
    """Such a disk cannot be mounted in a test, so the calls that open a name fold its case."""

    def folding(call):
        def folded(path, *arguments, **options):
            path = re.sub(r"(?i)/src(/auth\.py)?$", lambda found: found[0].lower(), str(path))
            return call(path, *arguments, **options)

        return folded

    location = project.session().location
    assert location.relative(project.root / "SRC/Auth.py") == "SRC/Auth.py"
    with monkeypatch.context() as patch:
        for name in ("access", "lstat"):
            patch.setattr(os, name, folding(getattr(os, name)))
        assert location.relative(project.root / "SRC/Auth.py") == "src/auth.py"
        assert location.relative(project.root / "SRC/New.py") == "src/New.py"


def test_a_notebook_cell_has_the_notebooks_memories_and_repository(project, tmp_path):
    lab = Project.create(tmp_path / "lab")
    notebook = lab.write("fit.ipynb", '{\n "cells": [\n  {"source": ["seed = 7"]}\n ]\n}\n')
    lab.remember("Keep the seed", "--file", "fit.ipynb:3")
    cell = f"vscode-notebook-cell:{notebook}#W0sZmlsZQ%3D%3D"
    start = {"line": 0, "character": 0}
    with project.server() as server:
        opened = {"uri": cell, "languageId": "python", "version": 1, "text": "seed = 7"}
        server.notify("textDocument/didOpen", {"textDocument": opened})
        at = {"textDocument": {"uri": cell}, "position": start}
        assert "Keep the seed" in server.request("textDocument/hover", at)["contents"]["value"]
        selection = {"uri": cell, "range": {"start": start, "end": start}}
        saved = server.request("superclawd/capture", {"text": "Slow", **selection})["memory"]
        shown = server.request("superclawd/show", {"uri": cell})["results"]
    assert [(each["path"], each["start_line"]) for each in saved["anchors"]] == [
        ("fit.ipynb", None)
    ]
    assert [hit["memory"]["anchors"][0]["state"] for hit in shown] == ["current"] * 2
    assert (lab.texts(), project.texts()) == (["Keep the seed", "Slow"], [])


def test_joining_repositories_keeps_a_forget_in_the_log(tmp_path):
    one, other = (plain_folder(tmp_path / name) for name in ("one", "other"))
    learn(other.session(), LESSON)
    gone = forget(one.session(), learn(one.session(), "Of the first").id).forgotten
    repositories.join(one.session(), other.session().repository)
    latest = change_log(other.session()).changes[0]
    assert (latest.action, latest.id) == ("forgotten", gone)
