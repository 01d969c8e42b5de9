import pytest

from support import shop as memories
from support.plugin import Plugin


@pytest.fixture
def shop(project):
    return memories.stock(project)


@pytest.fixture
def editor(shop):
    with shop.server() as client:
        yield Plugin(client)
