import pytest

from support import shop as memories


@pytest.fixture
def shop(project):
    return memories.stock(project)
