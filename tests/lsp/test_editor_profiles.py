"""The server against pytest-lsp, which checks each reply against what the client declared."""

import pytest
import pytest_lsp
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities

from superclawd_ls.lsp.client import SERVER
from support.project import AUTH

pytestmark = pytest.mark.filterwarnings("error::pytest_lsp.LspSpecificationWarning")

LINES = types.Range(types.Position(3, 0), types.Position(6, 0))


@pytest_lsp.fixture(
    params=["visual-studio-code", "neovim", "emacs"],
    config=ClientServerConfig(server_command=[*SERVER, "--stdio"]),
)
async def client(request, lsp_client: LanguageClient):
    project = request.getfixturevalue("project")
    capabilities = client_capabilities(request.param)
    lsp_client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda params: None)
    await lsp_client.initialize_session(
        types.InitializeParams(capabilities=capabilities, root_uri=project.root.as_uri())
    )
    yield
    await lsp_client.shutdown_session()


async def test_save_a_memory_and_meet_it_on_every_surface(client, project):
    uri = (project.root / "src/auth.py").as_uri()
    document = types.TextDocumentIdentifier(uri)
    lesson = {"text": "Mind the margin", "uri": uri, "range": LINES}
    saved = await client.workspace_execute_command_async(
        types.ExecuteCommandParams(command="superclawd.capture", arguments=[lesson])
    )
    assert project.texts() == [saved["memory"]["text"]]

    item = types.TextDocumentItem(uri, "python", 1, AUTH)
    client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    hover = await client.text_document_hover_async(
        types.HoverParams(document, types.Position(4, 6))
    )
    assert "Mind the margin" in hover.contents.value
    assert hover.contents.kind in client.capabilities.text_document.hover.content_format

    [diagnostic] = client.diagnostics[uri]
    assert (diagnostic.range.start.line, diagnostic.severity) == (3, types.DiagnosticSeverity.Hint)

    _, lens = await client.text_document_code_lens_async(types.CodeLensParams(document))
    opened = await client.workspace_execute_command_async(
        types.ExecuteCommandParams(command=lens.command.command, arguments=lens.command.arguments)
    )
    assert opened["memories"][0]["id"] == saved["memory"]["id"]

    actions = await client.text_document_code_action_async(
        types.CodeActionParams(document, LINES, types.CodeActionContext(diagnostics=[]))
    )
    assert "Remember the selection" in [action.title for action in actions]
