"""Takes docs/images/vscode.png. It needs the TEST_ variables that .ci/install sets."""

import sys
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.home import move_into
from support.project import Project, days_ago
from support.shop import lines, stored
from support.vscode import Installation

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "vscode.png"

CODE = """\
from shop import clock


def refresh(session):
    with session.lock:
        session.token = session.provider.renew(session.token)


def log_out(session):
    session.ended_at = clock.now()


def is_valid(token):
    margin = 30
    return token.expires_at - margin > clock.now()
"""
CLOCK = "Read the time through clock.now(), which tests can freeze"
GUARD = ("--on", "code", "--language", "python", "--level", "block", "--fix", "clock.now()")
LESSONS = [
    {"text": CLOCK, "kind": "convention"},
    {"text": "Renew under the lock: a second renewal logs the user out", "anchors": lines(4, 6)},
    {
        "title": "Keep the 30-second margin",
        "text": "The provider's clock runs fast, so it rejects tokens that we think are valid.",
        "kind": "gotcha",
        "created_at": days_ago(41),
        "anchors": lines(13, 15),
    },
]
SETTINGS = {
    "breadcrumbs.enabled": False,
    "editor.lightbulb.enabled": "off",
    "editor.matchBrackets": "never",
    "editor.occurrencesHighlight": "off",
    "editor.renderLineHighlight": "none",
    "editor.scrollbar.vertical": "hidden",
    "workbench.activityBar.location": "hidden",
}


def stage(shop):
    """Leave one lesson as it was, put one in doubt, and break a guard."""
    shop.write("src/auth.py", CODE)
    shop.commit()
    shop.load(LESSONS)
    mistake = "time.time()"
    shop.run("guard", stored(shop, CLOCK).id, *GUARD, "--pattern", mistake, "--bad", mistake)
    shorter = CODE.replace("margin = 30", "margin = 5")
    shop.write("src/auth.py", shorter)
    shop.commit("Renew less often")
    shop.write("src/auth.py", shorter.replace("= clock.now()", f"= {mistake}"))


def take(scratch):
    move_into(scratch, pytest.MonkeyPatch())
    shop = Project.create(scratch / "shop")
    stage(shop)
    vscode = Installation(scratch / "vscode", with_python_server=False)
    with vscode.window(shop.root, size=(820, 900), scale=1.5, settings=SETTINGS) as window:
        page = window.page
        window.wait_until_started()
        window.run("View: Toggle Primary Side Bar Visibility")
        window.open("src/auth.py")
        expect(window.lens("Keep the 30-second margin")).to_be_visible()
        expect(page.locator(".squiggly-error")).to_be_visible()
        window.run("Go to Next Problem (Error, Warning, Info)")
        expect(page.locator(".marker-widget")).to_contain_text(CLOCK)
        window.editor.get_by_text("expires_at").hover(position={"x": 4, "y": 8})
        expect(window.hover).to_contain_text("margin = 30")
        clip, hover = page.locator(".part.editor").bounding_box(), window.hover.bounding_box()
        clip["height"] = hover["y"] + hover["height"] + 12 - clip["y"]
        page.screenshot(path=PICTURE, clip=clip)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        take(Path(folder))
