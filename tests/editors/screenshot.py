"""Takes docs/images/vscode.png. It needs the TEST_ variables that .ci/install sets."""

import sys
import tempfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.home import move_into
from support.project import Project, days_ago
from support.shop import by_assistant, lines
from support.vscode import Installation

PICTURE = Path(__file__).parents[2] / "docs" / "images" / "vscode.png"

CODE = """\
import time


def refresh(session):
    with session.lock:
        session.token = session.provider.renew(session.token)


def is_valid(token):
    margin = 30
    return token.expires_at - margin > time.time()
"""
LESSONS = [
    by_assistant("Staging is rebuilt on Sundays", 84),
    {"text": "Prices are stored in cents", "kind": "convention", "tier": "team"},
    {"text": "Prefer small commits", "kind": "preference", "tier": "private"},
    {"text": "Run e2e tests with make e2e", "kind": "command"},
    {"text": "Renew under the lock: a second renewal logs the user out", "anchors": lines(4, 6)},
    {
        "title": "Keep the 30-second margin",
        "text": "The provider's clock runs fast, so it rejects tokens that we think are valid.",
        "kind": "gotcha",
        "created_at": days_ago(41),
        "anchors": lines(9, 11),
    },
]


def take(scratch):
    move_into(scratch, pytest.MonkeyPatch())
    shop = Project.create(scratch / "shop")
    shop.write("src/auth.py", CODE)
    shop.commit()
    shop.load(LESSONS)
    shop.write("src/auth.py", CODE.replace("margin = 30", "margin = 5"))
    tidy = {"breadcrumbs.enabled": False, "editor.occurrencesHighlight": "off"}
    vscode = Installation(scratch / "vscode")
    with vscode.window(shop.root, size=(1180, 580), scale=2, settings=tidy) as window:
        window.wait_until_started()
        window.open("src/auth.py", "11:1")
        window.status.click()
        expect(window.row("Prefer small commits")).to_be_visible()
        window.widen_side_bar(130)
        window.open("src/auth.py", "11:5")
        window.run("Show or Focus Hover")
        expect(window.hover).to_contain_text("margin = 30")
        window.page.mouse.move(1100, 60)
        window.page.screenshot(path=PICTURE)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        take(Path(folder))
