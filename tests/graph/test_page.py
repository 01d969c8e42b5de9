"""The picture, in Chromium."""

import asyncio
import re

import networkx as nx
import pytest
from playwright.async_api import async_playwright, expect

from superclawd_ls.service.graph import export
from support.programs import required
from support.subjects import NOTES, REACT, REDIS, many_notes

MARKUP = '</script><!--<img src=x onerror="document.title=1"> $style Redis cache <b>session</b>'
PAINTED_COLOURS = """() => {
  map.draw();
  const colourAt = (memory) => map.pen.getImageData(...map.onScreen(memory), 1, 1).data.join();
  return graph.topics.map((topic) => topic.members.map(colourAt));
}"""
DRAWN_LABELS = """() => {
  const labels = [];
  map.pen.fillText = (text, middle) => {
    const half = map.pen.measureText(text).width / 2;
    labels.push([text, middle - half, middle + half]);
  };
  map.draw();
  return [labels, map.width];
}"""


@pytest.fixture
async def show(tmp_path):
    """Opens a page, which must neither log an error nor ask for anything else."""
    chromium = required("chromium", "TEST_CHROMIUM")
    problems, requests = [], []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        page = await browser.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("request", lambda request: requests.append(request.url))
        file = tmp_path / "graph.html"

        async def open_page(html):
            await asyncio.to_thread(file.write_text, html, "utf-8")
            await page.goto(file.as_uri())
            return page

        yield open_page
        await browser.close()
    assert (problems, set(requests)) == ([], {file.as_uri()})


async def click_dot(page, text):
    left, top = await page.evaluate(
        "(text) => map.onScreen(graph.memories.find((memory) => memory.text === text))", text
    )
    await page.locator("#map").click(position={"x": left, "y": top})


async def test_topics_have_their_colours_in_light_and_dark(built, show):
    page = await show(export.graph_page(built.session()))
    await expect(page.locator(".topic")).to_have_count(3)
    seen = {}
    for scheme in ("light", "dark"):
        await page.emulate_media(color_scheme=scheme)
        colours = [max(each, key=each.count) for each in await page.evaluate(PAINTED_COLOURS)]
        assert len(set(colours)) == 3
        seen[scheme] = colours
    assert seen["light"] != seen["dark"]
    await page.get_by_role("button", name="Theme").click()
    await expect(page.locator("body")).to_have_css("color-scheme", "light")


async def test_click_to_read_follow_a_link_search_and_zoom(built, show):
    page = await show(export.graph_page(built.session()))
    await click_dot(page, REDIS[0])
    await expect(page.locator(".text")).to_have_text(REDIS[0])
    await page.locator(".memory", has_text="Flush the Redis").click()
    await expect(page.locator(".text")).to_have_text(REDIS[2])
    await page.keyboard.press("/")
    await page.keyboard.type("USEMEMO props")
    await expect(page.locator(".memory")).to_have_count(1)
    await page.keyboard.press("Enter")
    await expect(page.locator(".text")).to_have_text(REACT[5])
    scale = await page.evaluate("map.scale")
    await page.locator("#map").hover()
    await page.mouse.wheel(0, -300)
    await page.get_by_role("button", name="Zoom in").click()
    assert await page.evaluate("map.scale") > 2 * scale


async def test_text_stays_text_under_a_nonce_and_an_editors_theme(built, show):
    built.remember(MARKUP)
    html = export.graph_page(built.session(), nonce="bm9uY2U=")
    assert "script-src 'nonce-bm9uY2U='" in html
    page = await show(html.replace("<body>", '<body class="vscode-dark">'))
    await click_dot(page, MARKUP)
    await expect(page.locator(".text")).to_have_text(MARKUP)
    await expect(page.locator("img, b")).to_have_count(0)
    await expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 29)")


async def test_code_and_emphasis_are_formatted_and_a_glob_is_not(built, show):
    text = "Call `flush()` **first** in src/**/*.py and lib/**\n```sh\nredis-cli **ping**\n```"
    built.remember(text)
    page = await show(export.graph_page(built.session()))
    await page.locator("#search").fill("redis-cli")
    await expect(page.locator(".memory code")).to_have_text("flush()")
    await page.keyboard.press("Enter")
    await expect(page.locator(".text")).to_contain_text("flush() first in src/**/*.py and lib/**")
    await expect(page.locator(".text strong")).to_have_text("first")
    await expect(page.locator(".text pre")).to_have_text("redis-cli **ping**")


async def test_an_imported_paragraph_is_unwrapped_and_its_title_shown_once(built, show):
    first = "Invoices are numbered without gaps, because the tax office checks that"
    built.write("AGENTS.md", f"# Shop\n\n## Billing\n\n{first}\nnone is missing.\n")
    built.json("import")
    page = await show(export.graph_page(built.session()))
    await page.locator("#search").fill("tax office")
    await page.keyboard.press("Enter")
    assert (await page.locator(".text").inner_text()).endswith(f"\n{first} none is missing.")
    await expect(page.locator("h2")).to_have_count(0)


async def test_labels_end_at_a_word_and_inside_the_canvas(built, show):
    page = await show(export.graph_page(built.session()))
    await page.set_viewport_size({"width": 800, "height": 700})
    await page.locator(".topic").first.click()
    labels, width = await page.evaluate(DRAWN_LABELS)
    assert all(0 <= left < right <= width for _, left, right in labels)
    cut = [text.removesuffix("…") for text, _, _ in labels if text.endswith("…")]
    assert cut
    assert all(any(re.match(rf"{re.escape(text)}\W", note) for note in NOTES) for text in cut)


async def test_ten_thousand_memories_can_be_browsed(project, build, show):
    notes = many_notes(10_000, subjects=40)
    project.load(notes)
    build(clustering=True)
    page = await show(export.graph_page(project.session()))
    await expect(page.locator("#totals")).to_contain_text("10,000 memories")
    await page.locator(".topic").first.click()
    await expect(page.locator(".memory")).to_have_count(100)
    await page.get_by_role("button", name="Show more").click()
    await expect(page.locator(".memory")).to_have_count(200)
    await page.locator("#search").fill(notes[-1]["text"])
    await click_dot(page, notes[-1]["text"])
    await expect(page.locator(".text")).to_have_text(notes[-1]["text"])


async def test_an_empty_graph_says_so(project, build, show):
    build()
    page = await show(export.graph_page(project.session()))
    await expect(page.locator("#panel")).to_have_text("There are no memories here.")


def test_the_command_builds_a_first_graph_and_writes_either_format(project):
    project.load([*NOTES, "A bell \x07 and \uffff are not XML."])
    written = project.json("graph")
    assert written == {"path": str(project.root / "superclawd-graph.html"), "format": "html"}
    assert "React hooks" in (project.root / "superclawd-graph.html").read_text("utf-8")
    graph = nx.read_graphml(project.json("graph", "-o", "out.graphml")["path"])
    assert set(NOTES) <= set(nx.get_node_attributes(graph, "text").values())
    assert "No such file" in project.fails("graph", "-o", "missing/out.html")


def test_a_link_in_the_checkout_is_not_written_through(built, tmp_path):
    (built.root / "superclawd-graph.html").symlink_to(tmp_path / "precious")
    assert "symbolic link" in built.fails("graph")
    assert not (tmp_path / "precious").exists()
