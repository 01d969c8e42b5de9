"""Which memories belong to a file."""

import pytest

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Target
from superclawd_ls.service.retrieval.for_editor import show
from support.lessons import learn


def shown(project, path):
    return [hit.memory.text for hit in show(project.session(), path).results]


@pytest.mark.parametrize(
    ("glob", "applies"),
    [
        ("src/**", True),
        ("*.py", True),
        ("src/*.{py,pyi}", True),
        ("tests/**", False),
        ("**", False),
        ("**/*", False),
        ("*", False),
    ],
)
def test_globs(project, glob, applies):
    learn(project.session(), "A rule", targets=(Target(glob=glob),))
    assert shown(project, "src/auth.py") == ["A rule"] * applies


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Never import auth.py from a view.", ["src/auth.py"]),
        ("See `src/auth.py:12`", ["src/auth.py"]),
        ("See src\\auth.py", ["src/auth.py"]),
        ("oauth.py and auth.pyc and lib/auth.py are other files", []),
        ("index.ts only re-exports", []),
        ("web/index.ts only re-exports", ["apps/web/index.ts"]),
    ],
)
def test_a_text_must_name_one_file(project, text, files):
    paths = ["apps/api/index.ts", "apps/web/index.ts"]
    for path in paths:
        project.write(path, "export {}\n")
    learn(project.session(), text)
    assert [path for path in (*paths, "src/auth.py") if shown(project, path)] == files


@pytest.mark.parametrize("path", ["app/[id]/page.tsx", "my docs/größe.txt", "-rf", "Makefile"])
def test_any_file_can_be_anchored(project, path):
    project.write(path, "one\ntwo\n")
    learn(project.session(), "A note", targets=(Target(path=path, start_line=2, end_line=2),))
    assert shown(project, path) == ["A note"]


@pytest.mark.parametrize(
    "target",
    [
        Target(path="missing.py"),
        Target(path="../outside.txt"),
        Target(path="src/auth.py", start_line=90, end_line=95),
        Target(path="src/auth.py", start_line=6, end_line=4),
        Target(path="src/auth.py", start_line=0, end_line=1),
    ],
)
def test_an_anchor_to_nothing_is_refused(project, target):
    project.write("../outside.txt", "not ours\n")
    with pytest.raises(InvalidInput):
        learn(project.session(), "A note", targets=(target,))
