"""An editor: a language server, the open buffers, and what the server has published."""

from superclawd_ls.lsp.client import CAPABILITIES
from superclawd_ls.lsp.wire.frames import frame, read_bodies
from support.scenario.rpc import Peer

_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_POP_UPS = {1: "error", 2: "warning", 3: "info", 4: "log"}


class Editor:
    def __init__(self, world, params):
        self._world = world
        self.texts, self.diagnostics, self._version = {}, {}, 0
        self.answers = []  # for the server's next questions
        process, folder = world.start(["superclawd-ls"]), world.person.folder
        self.peer = Peer(process, frame, read_bodies(process.stdout.read1), self._on_message)
        folders = [{"uri": folder.as_uri(), "name": folder.name}]
        usual = {"processId": None, "workspaceFolders": folders}
        self.answers += params.pop("answers", [])
        able = {"capabilities": CAPABILITIES | params.get("capabilities", {})}
        agreed = self.peer.request("initialize", usual | params | able)["capabilities"]
        self._codec, self._unit_bytes = _UNITS[agreed.get("positionEncoding", "utf-16")]
        self.peer.notify("initialized", {})

    def text(self, file):
        """Return the buffer's text. A file that is not open is opened."""
        if file not in self.texts:
            self.texts[file] = text = file.read_bytes().decode()
            document = {"uri": file.as_uri(), "languageId": "", "version": 0, "text": text}
            self.peer.notify("textDocument/didOpen", {"textDocument": document})
        return self.texts[file]

    def change(self, file, new, place=None):
        """Replace the text at `place`, or the whole buffer."""
        lines, change = self.text(file).split("\n"), {"text": new}
        if place:
            change["range"] = self.range(place)
            before = "\n".join([*lines[: place.start[0]], lines[place.start[0]][: place.start[1]]])
            after = "\n".join([lines[place.end[0]][place.end[1] :], *lines[place.end[0] + 1 :]])
            new = before + new + after
        self.texts[file] = new
        self._version += 1
        document = {"uri": file.as_uri(), "version": self._version}
        self.peer.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
        )

    def apply(self, file, workspace_edit):
        """Make a code action's edit, and return the lines that it adds or changes."""
        [edit] = workspace_edit["changes"][file.as_uri()]
        old = self.text(file)
        start, end = (self._offset(old, edit["range"][each]) for each in ("start", "end"))
        self.change(file, old[:start] + edit["newText"] + old[end:])
        lines = self.text(file).split("\n")
        return "\n".join(line for line in lines if line not in old.split("\n"))

    def _offset(self, text, position):
        *above, line = text.split("\n")[: position["line"] + 1]
        before = line.encode(self._codec)[: position["character"] * self._unit_bytes]
        return len("\n".join([*above, before.decode(self._codec)]))

    def tell(self, what, file):
        self.peer.notify(f"textDocument/{what}", {"textDocument": {"uri": file.as_uri()}})

    def ask(self, what, file, **params):
        self.text(file)
        self.catch_up()
        document = {"textDocument": {"uri": file.as_uri()}}
        return self.peer.request(f"textDocument/{what}", document | params)

    def catch_up(self):
        """Have the server look at the store now, and not at its next poll, and wait for that."""
        self.peer.notify("workspace/didChangeConfiguration", {"settings": {}})
        self.settle()

    def settle(self):
        """Wait until the server has done what it was sent, and all that it sent has arrived."""
        no_file = {"textDocument": {"uri": "untitled:barrier"}}
        self.peer.request("textDocument/codeLens", no_file)
        self.peer.process.control("wait_until_idle")
        self.peer.request("textDocument/codeLens", no_file)

    def range(self, place):
        lines = self.text(place.file).split("\n")
        return {
            end: {"line": line, "character": self._units(lines[line][:column])}
            for end, (line, column) in (("start", place.start), ("end", place.end))
        }

    def _units(self, text):
        return len(text.encode(self._codec)) // self._unit_bytes

    def _on_message(self, method, params):
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params["diagnostics"]
        elif method in ("window/showMessage", "window/showMessageRequest"):
            buttons = "".join(f" [{action['title']}]" for action in params.get("actions") or [])
            self._world.remarks.append(f"[{_POP_UPS[params['type']]}] {params['message']}{buttons}")
            if buttons and self.answers:
                return {"title": self.answers.pop(0)}
        return None
