"""Searches in the background give way to typing, and leave it what it has cached."""

import threading

import pytest

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.anchors.tracker import Tracker
from superclawd_ls.code.files import Files
from superclawd_ls.code.worktree import Worktree
from superclawd_ls.system import priority
from support.anchoring import Pinned
from support.gits import wrap_git

TOTAL = """\
def total_{0}(order):
    net_{0} = sum(line.price_{0} for line in order.lines)
    return round(net_{0} * order.country.rate_{0}, 2)
"""


@pytest.fixture
def pins(project):
    """Three functions, each in a file of its own."""
    for number in range(3):
        project.write(f"old{number}.py", TOTAL.format(number))
    project.commit()
    return [Pinned(project, f"old{n}.py", symbol=f"total_{n}").pin for n in range(3)]


def move_all(project):
    for number in range(3):
        project.write(f"old{number}.py", "import billing\n")
    project.write("billing.py", "\n\n".join(map(TOTAL.format, range(3))))
    project.commit()


def test_a_search_stops_for_urgent_work_and_still_finds_the_code(project, pins, monkeypatch):
    def pausing(*given, **named):
        is_searching.set()
        is_urgent.wait(60)
        return displaced(*given, **named)

    @priority.background()
    def search():
        order.append(checkout.locate(pins[:1], walks=False)[0].anchor.path)

    move_all(project)
    checkout, displaced, order = Checkout(project.root), Tracker._displaced, []
    is_searching, is_urgent = threading.Event(), threading.Event()
    monkeypatch.setattr(Tracker, "_displaced", pausing)
    (chore := threading.Thread(target=search)).start()
    is_searching.wait(60)
    with priority.urgent():
        is_urgent.set()
        checkout.symbols("old1.py")  # it takes the checkout's lock
        chore.join(0.1)
        order.append("view")
    chore.join()
    assert order == ["view", "billing.py"]


def test_a_keystroke_runs_no_git_after_a_chore(project, pins, monkeypatch, tmp_path):
    checkout, calls = Checkout(project.root), tmp_path / "calls"
    checkout.locate_in("old0.py", pins, {"old0.py": "a"})
    checkout.locate(pins[1:])
    calls.touch()
    wrap_git(monkeypatch, tmp_path, f"echo \"$@\" >> '{calls}'")
    placed = checkout.locate_in("old0.py", pins, {"old0.py": "ab"})
    assert (placed[0].anchor.state, calls.read_text()) == ("lost", "")


def test_reading_many_files_does_not_evict_the_one_that_is_typed_in(project):
    files = Files(Worktree(project.root))
    files.source("a.py", {"a.py": "a"})
    typed = files.source("a.py", {"a.py": "ab"})
    for number in range(100):
        files.source(f"{number}.py", {f"{number}.py": ""})
    assert files.source("a.py", {"a.py": "ab"}) is typed


def test_the_history_of_many_files_is_listed_together(project, pins, monkeypatch, tmp_path):
    move_all(project)
    calls = tmp_path / "calls"
    wrap_git(monkeypatch, tmp_path, f"echo \"$@\" >> '{calls}'")
    assert {each.anchor.path for each in Checkout(project.root).locate(pins)} == {"billing.py"}
    assert calls.read_text().count("ls-tree -z") == 2  # where they start, and the head
