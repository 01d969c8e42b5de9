"""The graph, profiles, the MCP server and restarts."""

import re

import pytest
from playwright.sync_api import expect

from support.project import eventually
from support.shop import (
    MARGIN,
    stored,
)

pytestmark = pytest.mark.xdist_group("vscode")


def test_the_graph_is_built_and_drawn(window, shop):
    jobs = ("invoices", "refunds", "receipts", "credits", "payouts")
    texts = [f"The billing worker retries failed {job} through Celery" for job in jobs]
    shop.load(texts)
    window.run("Superclawd: Show the Graph")
    graph = window.page.frame_locator("iframe.webview").frame_locator("#active-frame")
    expect(graph.locator("canvas")).to_be_visible()
    policy = graph.locator("meta[http-equiv]").get_attribute("content")
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy
    graph.locator("input").first.fill("margin")
    expect(graph.locator("aside")).to_contain_text(MARGIN)
    graph.locator(".memory").first.click()
    graph.get_by_role("button", name="Open in the editor").click()
    expect(window.editor).to_contain_text("kind: gotcha")
    data = graph.locator("html")
    assert "failed payouts" in data.inner_html()
    shop.json("forget", stored(shop, texts[-1]).id, "--yes")
    eventually(lambda: "failed payouts" not in data.inner_html())

    window.run("Superclawd: Rebuild the Graph")
    expect(window.toast("Graph built")).to_be_visible()
    window.run("Superclawd: Review Memories")
    window.unfold("Topics")
    expect(window.row(re.compile("billing|celery", re.I)).last).to_have_attribute(
        "aria-expanded", "false"
    )


def test_profiles_settings_the_walkthrough_and_the_mcp_server(window):
    window.run("Superclawd: Switch Profile")
    window.pick("New profile")
    window.answer("profile's name", "spare")
    expect(window.status).to_contain_text("0 memories · spare")
    expect(window.lens(MARGIN)).to_have_count(0)
    window.run("Superclawd: Recall")
    expect(window.picker).to_contain_text("No memory was found")
    window.run("Superclawd: Switch Profile")
    window.pick("default")
    expect(window.lens(MARGIN)).to_be_visible()

    window.run("Welcome: Open Walkthrough")
    window.pick("Get Started with Superclawd")
    expect(window.page.get_by_text("Review what was learned").first).to_be_visible()
    window.run("MCP: List Servers")
    window.pick("superclawd")
    window.pick("Start Server")
    expect(window.page.locator(".part.panel")).to_contain_text(
        re.compile(r"Discovered\s\d+\stools")
    )


def test_the_server_comes_back_after_a_crash(window, shop):
    (crashed,) = window.servers()
    crashed.kill()
    shop.remember("After the crash", "--file", "src/auth.py:11")
    window.lens("After the crash").click()
    expect(window.editor).to_contain_text("kind: fact")
    (revived,) = window.servers()
    window.run("Superclawd: Restart the Server")
    eventually(lambda: revived not in window.servers())
    shop.remember("After the restart", "--file", "src/auth.py:5")
    expect(window.lens("After the restart")).to_be_visible()
    eventually(lambda: len(window.servers()) == 1)
