"""The server offers the import to an editor that can ask a person, until they answer."""

import pytest

from superclawd_ls.lsp.client import LspClient, ServerError
from superclawd_ls.lsp.methods.transfer import outcome_of
from superclawd_ls.service.transfer import import_files
from superclawd_ls.service.transfer.import_offer import files_to_offer
from support.project import eventually

EDITOR = {"window": {"showMessage": {}}}


class Editor(LspClient):
    def __init__(self, project, answer, **options):
        super().__init__(project.root)
        self._answer = answer
        self.initialize(capabilities=EDITOR, initializationOptions=options)

    def _send(self, message):
        if "result" in message:
            message = message | {"result": self._answer and {"title": self._answer}}
        super()._send(message)

    def next(self, method):
        return self.wait_for(lambda message: message.get("method") == method)["params"]


@pytest.fixture(autouse=True)
def rule_file(project):
    project.write("AGENTS.md", "Store money as integer cents, never as a float.\n")


def test_accepting_imports(project):
    with Editor(project, "Import") as editor:
        assert "AGENTS.md" in editor.next("window/showMessageRequest")["message"]
        assert editor.next("window/showMessage")["message"] == "superclawd: 1 memory imported."
    assert len(project.texts()) == 1


def test_in_a_plugin_accepting_ends_with_the_walkthrough(project):
    with Editor(project, "Import", showsOutcomes=True) as editor:
        outcome = editor.next("superclawd/outcome")["outcome"]
    assert (outcome["message"], outcome["opens_walkthrough"]) == ("1 memory imported.", True)


def test_declining_imports_nothing_and_is_final(project):
    with Editor(project, "No") as editor:
        editor.next("window/showMessageRequest")
        eventually(lambda: not files_to_offer(project.session()))
    assert project.texts() == []


def test_an_offer_that_is_left_unanswered_returns(project):
    with Editor(project, None) as editor:
        editor.next("window/showMessageRequest")
        editor.request("superclawd/status")
    assert files_to_offer(project.session()) == ["AGENTS.md"]


def test_a_client_without_a_person_does_not_use_up_the_offer(project):
    with project.server() as server, pytest.raises(ServerError, match="only a person"):
        server.request("superclawd/import")
    assert files_to_offer(project.session()) == ["AGENTS.md"]


def test_a_repository_with_memories_gets_no_offer(project):
    project.remember("Deploy on Tuesdays.")
    assert files_to_offer(project.session()) == []


def test_the_request_sums_up_in_a_sentence(project):
    with project.server() as server:

        def summary(**params):
            return server.request("superclawd/import", {"origin": "human", **params})["summary"]

        assert summary(dryRun=True) == "1 memory imported (a dry run)."
        assert summary() == "1 memory imported."
        assert summary() == "Nothing new to import."
        project.write("CLAUDE.md", f"Staging is at postgres://app:{'x9' * 6}@db/shop always.\n")
        assert summary() == "1 memory imported, with secrets taken out."


def test_the_sentence_counts_the_lessons_that_left_the_file(project):
    import_files(project.session(), [])  # with no server, which could follow the edit first
    project.write("AGENTS.md", "Deploys are frozen on Fridays, for all services.\n")
    report = import_files(project.session(), [])
    assert outcome_of(report).message == "1 memory imported, 1 retired."
