"""What a server does by itself."""

import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from superclawd_ls.model.errors import StoreError
from superclawd_ls.service import background
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.system import logs
from support.lessons import learn


def test_a_failure_that_lasts_is_reported_once_and_again_if_it_returns(project, monkeypatch):
    outcomes, done = ["full", "full", "full", None, "full", "locked"], threading.Event()

    def chore(session):
        if not outcomes:
            done.set()
            threading.Event().wait()  # chores never end, so this one is parked
        if trouble := outcomes.pop(0):
            raise StoreError(trouble)

    warnings = []
    monkeypatch.setattr(background.log, "warning", lambda form, *it: warnings.append(form % it))
    monkeypatch.setattr(background, "CHORES", [chore])
    monkeypatch.setattr(background, "INTERVALS", {chore: 0})
    chores = background.Background(Runtime(), lambda: [project.root])
    threading.Thread(target=chores._repeat, args=[chore], daemon=True).start()

    assert done.wait(60)
    assert warnings == ["chore: full", "chore: full", "chore: locked"]


@pytest.mark.parametrize("folder", [".", "docs"])
def test_a_commit_or_a_switch_of_branches_is_noticed_between_rounds(project, monkeypatch, folder):
    changes, done = queue.SimpleQueue(), threading.Event()

    def folders():
        if done.is_set():
            threading.Event().wait()  # watching never ends, so it is parked
        return [project.root / folder]

    monkeypatch.setattr(background, "_ROUND_SECONDS", float("inf"))
    project.write("docs/notes.txt", "One")
    project.commit()
    watcher = background.Background(Runtime(), folders, changes.put)
    threading.Thread(target=watcher._watch, daemon=True).start()
    changes.get(timeout=60)  # the first round

    project.git("switch", "-c", "other")
    assert changes.get(timeout=60) is True
    done.set()


def test_a_log_is_left_for_later_if_its_thread_cannot_open_the_store(project):
    resource = pytest.importorskip("resource")
    session = project.session()
    learn(session, "Prices are in cents")

    def empty_with_no_file_to_spare():
        usual = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (0, usual[1]))
        try:
            with logs.recorded() as lines:
                session.store.empty_log()
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, usual)
        return lines.getvalue()

    with ThreadPoolExecutor(1) as thread:
        assert "cannot be opened" in thread.submit(empty_with_no_file_to_spare).result()
