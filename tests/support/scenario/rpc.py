"""A JSON-RPC peer of a running server, for both LSP and MCP."""

import itertools
import json
import queue
import threading
from contextlib import suppress

from support.scenario.archive import ScenarioError
from support.scenario.processes import PATIENCE_SECONDS


class Refusal(Exception):
    """The server answered with an error, which is printed as the step's output."""


class Peer:
    """`on_message` takes the server's own method and params, on another thread, and may reply."""

    def __init__(self, process, frame, bodies, on_message=lambda method, params: None):
        self.process, self._frame, self._on_message = process, frame, on_message
        self._ids, self._replies, self._writing = (
            itertools.count(1),
            queue.Queue(),
            threading.Lock(),
        )
        threading.Thread(target=self._listen, args=[bodies], daemon=True).start()

    def request(self, method, params):
        self._send(id=next(self._ids), method=method, params=params)
        reply = self._replies.get(timeout=PATIENCE_SECONDS)
        if reply is None:
            raise ScenarioError(f"the server stopped:\n{self.process.new_errors()}")
        if "error" in reply:
            raise Refusal("[error {code}] {message}".format(**reply["error"]))
        return reply["result"]

    def notify(self, method, params):
        self._send(method=method, params=params)

    def stop(self):
        """End the server, and return what is new on its stderr."""
        with self._writing, suppress(BrokenPipeError):
            self.process.stdin.close()
        code, errors = self.process.finish()
        return errors + (f"the server ended with {code}\n" if code else "")

    def _send(self, **message):
        with self._writing, suppress(BrokenPipeError):  # the missing reply reports it
            if not self.process.stdin.closed:
                self.process.stdin.write(
                    self._frame(json.dumps({"jsonrpc": "2.0"} | message).encode())
                )
                self.process.stdin.flush()

    def _listen(self, bodies):
        try:
            for message in map(json.loads, bodies):
                if "method" not in message:
                    self._replies.put(message)
                    continue
                result = self._on_message(message["method"], message.get("params"))
                if "id" in message:
                    self._send(id=message["id"], result=result)
        finally:
            self.process.stdout.close()
            self._replies.put(None)
