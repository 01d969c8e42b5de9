"""Which thread does a piece of work."""

import threading

from superclawd_ls.system import second_thread
from superclawd_ls.system.workers import Workers


def test_requests_share_one_thread_unless_it_is_busy():
    workers, release = Workers(4, "test"), threading.Event()
    first = workers.submit(threading.get_ident).result()
    held = workers.submit(release.wait)
    assert workers.submit(threading.get_ident).result() != first
    release.set()
    held.result()
    assert {workers.submit(threading.get_ident).result() for _ in range(5)} == {first}


def test_a_caller_does_its_own_work_while_the_second_thread_is_busy():
    begun, release = threading.Event(), threading.Event()
    held = second_thread.start(lambda: begun.set() or release.wait())
    begun.wait()
    try:
        assert second_thread.start(threading.get_ident)() == threading.get_ident()
    finally:
        release.set()
    assert held()
