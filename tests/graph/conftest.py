import json
import uuid

import networkx as nx
import pytest

from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.service.graph import export
from superclawd_ls.service.graph.builds import build_graph
from superclawd_ls.service.transfer.imports import import_files
from support.project import Project
from support.subjects import NOTES


class QuickProject(Project):
    def load(self, entries):
        """In this process, which has loaded the libraries already."""
        file = self.root.parent / f"{uuid.uuid4()}.jsonl"
        lines = ({"text": entry} if isinstance(entry, str) else entry for entry in entries)
        file.write_text("".join(json.dumps(line) + "\n" for line in lines))
        import_files(self.session(), [file])


@pytest.fixture
def project(tmp_path):
    return QuickProject.create(tmp_path / "shop")


@pytest.fixture
def build(project):
    return lambda **options: build_graph(project.session(), BuildOptions(**options))


@pytest.fixture
def built(project, build):
    """The project with the notes on three subjects, and their graph with topics."""
    project.load(NOTES)
    build(clustering=True)
    return project


@pytest.fixture
def ids(project):
    def by_text():
        session = project.session()
        return {record.text: record.id for record in session.store.memories.stream(session.scope())}

    return by_text


@pytest.fixture
def exported(project):
    def read(**options):
        return nx.parse_graphml(
            export.graphml_document(project.session(), **options), force_multigraph=True
        )

    return read
