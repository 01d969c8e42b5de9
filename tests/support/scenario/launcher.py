"""A program: it starts our programs as forks of itself, which spares each one its imports.

A fork runs the real `main` on real pipes, with its own environment and folder. Beside it runs one
thread, through which the runner moves the clock and learns that a server is idle.
"""

import asyncio
import gc
import importlib
import os
import pkgutil
import socket
import sys
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

_MAINS = {"superclawd": "superclawd_ls.__main__", "superclawd-ls": "superclawd_ls.lsp.main"}
_COMMON = ("cli.commands", "service", "assistants.hook_handler")
_EXTRA = {"superclawd-ls": ("lsp.assembly",), "mcp": ("assistants.mcp.server",)}


def serve(descriptor, *, preloads):
    """Answer `start` with a new process's id, and `poll` with its exit code or None."""
    from superclawd_ls.system.process import keep_libraries_small

    keep_libraries_small()
    runner, passing = Connection(descriptor), socket.socket(fileno=os.dup(descriptor))
    loaded = set()
    while True:
        try:
            request, detail = runner.recv()
        except EOFError:
            return
        if request == "poll":
            ended, status = os.waitpid(detail, os.WNOHANG)
            runner.send(os.waitstatus_to_exitcode(status) if ended else None)
            continue
        descriptors = socket.recv_fds(passing, 1, 4)[1]
        wanted = {*_COMMON, *(name for word in detail["argv"][:2] for name in _EXTRA.get(word, ()))}
        if preloads:
            _preload(wanted - loaded)
            loaded |= wanted
        if not (pid := os.fork()):
            runner.close()
            passing.close()
            _become(descriptors, **detail)
        for each in descriptors:
            os.close(each)
        runner.send(pid)


def _preload(names):
    for name in sorted(names):
        module = importlib.import_module(f"superclawd_ls.{name}")
        for inner in pkgutil.walk_packages(getattr(module, "__path__", []), f"{module.__name__}."):
            with suppress(ImportError):  # the program that needs it will say so
                importlib.import_module(inner.name)
    gc.freeze()


def _become(descriptors, argv, folder, env, seconds_ahead):
    *streams, control = descriptors
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.set_inheritable(control, False)
    code = 0
    try:
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(env)
        sys.argv = argv
        _Controls(Connection(control), seconds_ahead)
        importlib.import_module(_MAINS[argv[0]]).main()
    except SystemExit as ending:
        code = ending.code or 0
    except BaseException:
        traceback.print_exc()
        code = 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code if isinstance(code, int) else 1)


class _Controls:
    def __init__(self, runner, seconds_ahead):
        self._runner, self._traveller, self._main_task = runner, None, None
        self.move_clock(seconds_ahead)
        run = asyncio.run
        asyncio.run = lambda main, **options: run(self._as_main_task(main), **options)
        threading.Thread(target=self._obey, daemon=True).start()

    def move_clock(self, seconds):
        if self._traveller:
            self._traveller.shift(seconds)
        elif seconds:
            import time_machine

            self._traveller = time_machine.travel(time.time() + seconds).start()

    def wait_until_idle(self):
        async def others_done():
            while others := asyncio.all_tasks() - {self._main_task, asyncio.current_task()}:
                await asyncio.wait(others)

        asyncio.run_coroutine_threadsafe(others_done(), self._main_task.get_loop()).result()

    async def _as_main_task(self, main):
        self._main_task = asyncio.current_task()
        return await main

    def _obey(self):
        while True:
            try:
                name, *arguments = self._runner.recv()
            except (EOFError, OSError):
                return
            self._runner.send(getattr(self, name)(*arguments))


if __name__ == "__main__":
    serve(int(sys.argv[1]), preloads=sys.argv[2] == "warm")
