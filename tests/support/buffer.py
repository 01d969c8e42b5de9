"""One file, open in the real server."""


def span(first_line, first_character, last_line, last_character):
    return {
        "start": {"line": first_line, "character": first_character},
        "end": {"line": last_line, "character": last_character},
    }


class Buffer:
    """Lines and characters are zero-based, as in the protocol."""

    def __init__(self, client, file, text=None):
        self.client = client
        self.uri = file.as_uri()
        self._version = 1
        client.open(file, text)

    def hover(self, line, character=0):
        found = self._ask("hover", position={"line": line, "character": character})
        return found and found["contents"]["value"]

    def lenses(self):
        """Each one's line and title."""
        found = self._ask("codeLens")
        return [(lens["range"]["start"]["line"], lens["command"]["title"]) for lens in found]

    def stale_lenses(self):
        """The titles of the lenses that are flagged as stale."""
        return [lens["command"]["title"] for lens in self._ask("codeLens") if lens["data"]["stale"]]

    def diagnostics(self):
        """The latest that were published, once the server has caught up with the buffer."""
        self._ask("codeAction", range=span(0, 0, 0, 0), context={"diagnostics": []})
        published = [
            message["params"]["diagnostics"]
            for message in self.client.unread
            if message.get("method") == "textDocument/publishDiagnostics"
            and message["params"]["uri"] == self.uri
        ]
        return published[-1] if published else []

    def actions(self, selection, **context):
        """Commands by title."""
        found = self._ask("codeAction", range=selection, context={"diagnostics": [], **context})
        return {action["title"]: action["command"] for action in found}

    def run(self, command):
        call = {"command": command["command"], "arguments": command["arguments"]}
        return self.client.request("workspace/executeCommand", call)

    def type(self, text, selection=None):
        """Replace the selection, or without one the whole text."""
        self._version += 1
        change = {"text": text} | ({"range": selection} if selection else {})
        document = {"uri": self.uri, "version": self._version}
        self.client.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
        )

    def save(self):
        self.client.notify("textDocument/didSave", {"textDocument": {"uri": self.uri}})

    def close(self):
        self.client.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})

    def _ask(self, what, **params):
        document = {"textDocument": {"uri": self.uri}}
        return self.client.request(f"textDocument/{what}", document | params)
