"""Background work waits for urgent work, and nothing else does."""

import threading

from superclawd_ls.system import priority


def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    return thread


def test_background_work_starts_after_urgent_work():
    order = []
    with priority.urgent():
        chore = in_thread(priority.background()(lambda: order.append("chore")))
        in_thread(lambda: (priority.give_way(), order.append("request"))).join()
        chore.join(0.1)
        order.append("view")
    chore.join()
    assert order == ["request", "view", "chore"]


def test_urgent_work_that_never_ends_does_not_stop_it(monkeypatch):
    monkeypatch.setattr(priority, "_LONGEST_WAIT_SECONDS", 0.05)
    done = []
    with priority.urgent():
        in_thread(priority.background()(lambda: done.append("chore"))).join()
    assert done == ["chore"]
