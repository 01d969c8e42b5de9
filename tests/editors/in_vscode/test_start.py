"""What needs a window of its own: trust, many folders, a missing server."""

import json
import os
import re
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from superclawd_ls.service.setup import editor_setup
from support import shop as memories
from support.project import Project, eventually
from support.shop import (
    EXPIRING,
)
from support.vscode import EXTENSION, START_MS

pytestmark = pytest.mark.xdist_group("vscode")


def test_one_server_for_many_folders_once_trusted_and_never_the_workspaces_choice(vscode, tmp_path):
    shop, blog = (Project.create(tmp_path / name) for name in ("shop", "blog"))
    shop.remember("Of the shop")
    blog.load(["Of the blog", memories.by_assistant(EXPIRING, 85)])
    program = shop.write("server.sh", f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    program.chmod(0o755)
    settings = {"superclawd.serverPath": str(program)}
    shop.write(".vscode/settings.json", json.dumps(settings))
    workspace = tmp_path / "both.code-workspace"
    folders = [{"path": "shop"}, {"path": "blog"}]
    workspace.write_text(json.dumps({"folders": folders, "settings": settings}))
    with vscode.window(workspace, asks_for_trust=True) as window:
        trust = window.dialog.get_by_role("button", name="Yes")
        expect(trust).to_be_visible(timeout=START_MS)
        assert window.servers() == []
        trust.click()
        window.wait_until_started()
        window.status.click()
        expect(window.row("Of the shop")).to_be_visible()
        expect(window.row("Of the blog")).to_be_visible()
        assert len(window.servers()) == 1
        expect(window.status).to_contain_text("1 to review")
        window.run("Superclawd: Review Expiring and Retired")
        expect(window.page.locator(".sidebar .monaco-list-row.focused")).to_contain_text("Expiring")

        blog.write("post.txt", "Hello\n")
        window.open("post.txt")
        window.run("Superclawd: Remember the Selection")
        expect(window.picker).to_contain_text("Remember for line 1")
        window.run("View: Close Editor")
        window.run("Superclawd: Remember a Note")
        window.answer("Remember as a note", "Also of the blog")
        eventually(lambda: "Also of the blog" in blog.texts())
    assert not (tmp_path / "ran").exists()


def test_a_missing_server_is_explained_and_then_only_rows_on_the_screen_are_seen(
    vscode, project, monkeypatch
):
    monkeypatch.setenv("SUPERCLAWD_PROFILE", "empty")
    vscode.configure("Machine", {"superclawd.serverPath": str(project.root / "absent")})
    with vscode.window(project.root) as window:
        expect(window.toast("serverPath")).to_contain_text("pipx install")
        vscode.configure("Machine", {})
        expect(window.status).to_contain_text("0 memories")
        window.status.click()
        expect(window.page.locator(".sidebar")).to_contain_text("Nothing is remembered here yet")
        expect(window.page.get_by_role("button", name="Import Rule Files")).to_be_visible()

        project.load([{"text": f"Lesson {n}", "origin": "assistant"} for n in range(70)])
        expect(window.row("Lesson 69")).to_be_visible()
        shown = window.row(re.compile(r"Lesson \d")).count()
        window.run("View: Show Explorer")
        expect(window.status).to_contain_text(f"{70 - shown} to review")


def test_init_builds_the_extension_and_hands_it_to_the_editor(vscode, tmp_path, monkeypatch):
    code = tmp_path / "code"
    code.write_text(f'#!/bin/sh\n[ "$1" = --install-extension ] && cp "$2" {tmp_path}/got.vsix\n')
    code.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(editor_setup, "_extension_source", lambda: EXTENSION)
    (offer,) = (each for each in editor_setup.unconnected_editors() if each.label == "VS Code")
    offer.set_up()
    assert "extension/dist/extension.js" in ZipFile(tmp_path / "got.vsix").namelist()
