"""Rules about the package's shape that import-linter cannot hold."""

import ast
import importlib
import pkgutil
from collections import Counter
from pathlib import Path

import pytest

import superclawd_ls
from superclawd_ls import service

FOLDERS = [module.name for module in pkgutil.iter_modules(service.__path__) if module.ispkg]


def test_no_class_name_is_defined_twice():
    files = Path(superclawd_ls.__file__).parent.rglob("*.py")
    statements = (node for file in files for node in ast.parse(file.read_bytes()).body)
    names = Counter(node.name for node in statements if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_public_face_resolves_and_no_module_hides_one_of_its_names(folder):
    face = importlib.import_module(f"{service.__name__}.{folder}")
    modules = {module.name for module in pkgutil.iter_modules(face.__path__)}
    assert modules.isdisjoint(face.__all__)
    assert [name for name in face.__all__ if not hasattr(face, name)] == []
