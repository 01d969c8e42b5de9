"""What a server does by itself."""

import queue
import threading

from superclawd_ls.model.errors import StoreError
from superclawd_ls.service import background
from superclawd_ls.service.core.runtime import Runtime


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


def test_a_commit_or_a_switch_of_branches_is_noticed_between_rounds(project, monkeypatch):
    changes, done = queue.SimpleQueue(), threading.Event()

    def folders():
        if done.is_set():
            threading.Event().wait()  # watching never ends, so it is parked
        return [project.root]

    monkeypatch.setattr(background, "_ROUND_SECONDS", float("inf"))
    project.write("notes.txt", "One")
    project.commit()
    watcher = background.Background(Runtime(), folders, changes.put)
    threading.Thread(target=watcher._watch, daemon=True).start()
    changes.get(timeout=60)  # the first round

    project.git("switch", "-c", "other")
    assert changes.get(timeout=60) is True
    done.set()
