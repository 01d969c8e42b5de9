"""Finding the outside programs that some tests drive."""

import os
import shutil

import pytest


def required(name, variable=None):
    """Its path, from the variable or PATH. Without it a test is skipped, or in CI fails."""
    if path := (variable and os.environ.get(variable)) or shutil.which(name):
        return path
    return do_without(f"{name} is not installed")


def do_without(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI must test with it")
    pytest.skip(reason)
