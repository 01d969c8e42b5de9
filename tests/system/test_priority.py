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


def test_an_interruptible_step_frees_its_lock_for_urgent_work_and_starts_again():
    def step():
        with lock:
            order.append("start")
            has_begun.set()
            is_urgent.wait(60)
            priority.allow_interruption()
            order.append("end")

    order, lock, has_begun, is_urgent = [], threading.Lock(), threading.Event(), threading.Event()
    chore = in_thread(priority.background()(lambda: priority.interruptible(step)))
    has_begun.wait(60)
    with priority.urgent():
        is_urgent.set()
        with lock:
            order.append("view")
    chore.join()
    assert order == ["start", "view", "start", "end"]


def test_a_step_is_not_interrupted_for_ever_nor_in_the_foreground(monkeypatch):
    def work():
        done.append(priority.interruptible(lambda: priority.allow_interruption() or "done"))

    monkeypatch.setattr(priority, "_LONGEST_WAIT_SECONDS", 0.05)
    done = []
    with priority.urgent():
        work()
        in_thread(priority.background()(work)).join()
    assert done == ["done", "done"]
