"""Each test runs in Neovim 0.11 and 0.12."""

import pytest

from support import neovim
from support.programs import required
from support.shop import (
    MARGIN,
)


@pytest.fixture(params=["TEST_NVIM_011", "TEST_NVIM_012"], ids=["0.11", "0.12"])
def program(request):
    return required("nvim", request.param)


@pytest.fixture
def bare(program, project):
    with neovim.started(program, project.root) as editor:
        yield editor


@pytest.fixture
def nvim(shop, bare):
    bare.set_up()
    bare.command("edit src/auth.py")
    bare.row_with("◆ def is_valid", MARGIN)
    return bare
