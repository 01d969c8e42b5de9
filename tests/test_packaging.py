"""What is declared is what is imported, and it installs from wheels on each platform."""

import ast
import os
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import superclawd_ls
from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.guards.proof import prove
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from support.lessons import UNRELATED

PYPROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())
DECLARED = [Requirement(line) for line in PYPROJECT["project"]["dependencies"]]

NO_RUNTIME = {"onnxruntime", "fastembed"}
NO_ARM_BUILD = {"ast-grep-py", "fastembed", "py-rust-stemmers", "sqlite-vec"}
# uv's name, sys_platform, platform_machine, platform_release, and macOS's version.
PLATFORMS = {
    "Intel macOS 13": ("x86_64-apple-darwin", "darwin", "x86_64", "22.6.0", "13.0"),
    "Intel macOS 15": ("x86_64-apple-darwin", "darwin", "x86_64", "24.6.0", "15.0"),
    "Arm macOS 13": ("aarch64-apple-darwin", "darwin", "arm64", "22.6.0", "13.0"),
    "Arm macOS 14": ("aarch64-apple-darwin", "darwin", "arm64", "23.0.0", "14.0"),
    "Arm Windows": ("aarch64-pc-windows-msvc", "win32", "ARM64", "11", ""),
    "Windows": ("x86_64-pc-windows-msvc", "win32", "AMD64", "2025Server", ""),
    "Arm Linux": ("aarch64-manylinux_2_28", "linux", "aarch64", "6.1.0-18-arm64", ""),
}


@pytest.mark.parametrize(
    ("platform", "python", "left_out"),
    [
        ("Intel macOS 13", "3.11", set()),
        ("Intel macOS 15", "3.13", set()),
        ("Intel macOS 15", "3.14", NO_RUNTIME),
        ("Arm macOS 13", "3.13", set()),
        ("Arm macOS 13", "3.14", NO_RUNTIME),
        ("Arm macOS 14", "3.14", set()),
        ("Arm Windows", "3.12", NO_ARM_BUILD),
        ("Arm Windows", "3.14", NO_ARM_BUILD),
        ("Windows", "3.14", set()),
        ("Arm Linux", "3.14", set()),
    ],
)
def test_each_platform_resolves_to_wheels(platform, python, left_out, tmp_path_factory):
    target, system, machine, release, macos = PLATFORMS[platform]
    facts = {"sys_platform": system, "platform_machine": machine, "platform_release": release}
    facts["python_version"] = python
    # Markers are evaluated here, as uv knows no platform_release for another machine.
    wanted = [each for each in DECLARED if not each.marker or each.marker.evaluate(facts)]
    assert (NO_RUNTIME | NO_ARM_BUILD) - {each.name for each in wanted} == left_out
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--python", sys.executable]
    command += ["--python-platform", target, "--python-version", python, "--only-binary", ":all:"]
    command += ["--system-certs", "--cache-dir", tmp_path_factory.getbasetemp() / "uv"]
    done = subprocess.run(
        command,
        input="".join(f"{each.name}{each.specifier}\n" for each in wanted),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": macos or "13.0"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr


def imported_libraries():
    modules = set()
    for file in Path(superclawd_ls.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                modules.add(node.module)
    tops = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names
    owners = packages_distributions()
    return {canonicalize_name(owners.get(top, [top])[0]) for top in tops - {"superclawd_ls"}}


def test_every_imported_library_is_declared_and_every_declared_one_is_used():
    declared, imported = {canonicalize_name(each.name) for each in DECLARED}, imported_libraries()
    assert imported - declared == set()
    grammars = {name for name in declared if name.startswith("tree-sitter-")}  # imported by name
    assert declared - imported - grammars == {"socksio", "sqlite-vec"}


def hide(project, libraries):
    """Run the project's commands as if these libraries were not installed."""
    hidden = dict.fromkeys(name.replace("-", "_") for name in libraries)
    start = "from superclawd_ls.__main__ import main; main()"
    code = f"import sys; sys.modules.update({hidden}); {start}"
    project.program = (sys.executable, "-P", "-c", code)


def test_without_onnxruntime_it_says_so_and_searches_by_keyword(project, monkeypatch):
    monkeypatch.delenv("SUPERCLAWD_MODEL")
    hide(project, NO_RUNTIME)
    saved = project.run("remember", "Tokens expire early")
    assert "onnxruntime is not installed" in saved.stderr
    assert "Downloading" not in saved.stderr
    assert project.recall("tokens") == ["Tokens expire early"]
    assert "Python 3.13" in project.run("doctor").stdout


def test_windows_on_arm_has_what_it_needs_to_search_by_meaning(project, model):
    hide(project, NO_ARM_BUILD)
    lesson = "sessions rejecting past-expiry tokens"
    project.load([lesson, *UNRELATED])
    assert project.recall("login credentials timed out")[0] == lesson
    assert project.run("build-graph").returncode == 0


def test_without_ast_grep_a_code_guard_names_the_cause_and_a_text_guard_works(monkeypatch):
    monkeypatch.setitem(sys.modules, "ast_grep_py", None)
    code = Guard(on="code", pattern="launch($A)", bad="launch(1)", language="python")
    text = Guard(on="text", pattern="launch", bad="launch(1)")
    with pytest.raises(InvalidInput, match="Windows on Arm"):
        prove(code)
    guards = GuardSet([code, text])
    assert len(guards.in_file("a.py", "launch(2)\n")) == 1
    assert "Windows on Arm" in guards.problems[code]


def test_the_language_server_starts_without_its_heavy_libraries():
    heavy = {"ast_grep_py", "markdown_it", "numpy", "onnxruntime", "tree_sitter"}
    code = f"import sys, superclawd_ls.lsp.assembly; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
