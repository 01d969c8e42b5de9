"""What the protocol keeps in memory."""

import io
import json

from pygls.lsp.server import LanguageServer

from superclawd_ls.lsp.wire.protocol import Protocol, plain_converter


async def test_nothing_is_kept_of_a_handled_notification():
    server = LanguageServer("test", "1", protocol_cls=Protocol, converter_factory=plain_converter)
    server.protocol.set_writer(io.BytesIO())

    def send(**message):
        server.protocol.receive(json.dumps({"jsonrpc": "2.0", **message}).encode())

    send(id=1, method="initialize", params={"processId": None, "capabilities": {}})
    document = {"uri": "file:///a.py", "languageId": "python", "version": 1, "text": "x = 1"}
    send(method="textDocument/didOpen", params={"textDocument": document})
    assert server.workspace.get_text_document("file:///a.py").source == "x = 1"
    assert not server.protocol._request_futures
