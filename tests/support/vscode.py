"""The packaged extension in code-server, which is VS Code, driven through Chromium."""

import json
import os
import re
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil
import pytest
from playwright.sync_api import TimeoutError as PlaywrightTimeout, expect, sync_playwright

from support.programs import required
from support.project import eventually

EXTENSION = Path(__file__).parents[2] / "editors" / "vscode"

_WAIT_MS = 60_000
_RETRY_MS = 5_000
START_MS = 180_000
_SETTINGS = {
    "editor.cursorBlinking": "solid",
    "workbench.reduceMotion": "on",
    "editor.hover.above": False,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
}
_QUIET = [
    "--auth=none",
    "--bind-addr=127.0.0.1:0",
    "--disable-getting-started-override",
    "--disable-proxy",
    "--disable-telemetry",
    "--disable-update-check",
    "--ignore-last-opened",
]
_BROWSER = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
# A real pointer closes a row's tooltip on its way to the next row. Playwright's would wait.
_CLICK_THROUGH_TOOLTIPS = """
const sheet = new CSSStyleSheet();
sheet.replaceSync(`.context-view:has(.workbench-hover), .context-view:has(.workbench-hover) * {
    pointer-events: none !important }`);
document.adoptedStyleSheets = [sheet];
"""
_JEDI_EXTENSION = """
const {{ LanguageClient }} = require({client});
exports.activate = () =>
  new LanguageClient("jedi", {{ command: {jedi} }}, {{ documentSelector: ["python"] }}).start();
"""


def node_modules():
    if not (EXTENSION / "node_modules").is_dir():
        missing = pytest.fail if os.environ.get("CI") else pytest.skip
        missing("run `npm ci` in editors/vscode first")
    return EXTENSION / "node_modules"


def npm_run(script):
    npm = required("npm")
    node_modules()
    return subprocess.run([npm, "run", script], cwd=EXTENSION, capture_output=True, text=True)


class Installation:
    """A code-server of its own, with our extension and one that starts a Python server."""

    def __init__(self, folder, *, with_python_server=True):
        prefix = Path(required("code-server", "TEST_CODE_SERVER")).parents[1]
        self.folder = folder
        # Its own wrapper would take whichever Node is on PATH.
        self.command = [
            *(prefix / "bin/node", prefix / "share/code-server/out/node/entry.js"),
            *("--user-data-dir", folder / "user", "--extensions-dir", folder / "extensions"),
            *("--config", folder / "config.yaml"),
        ]
        packaged = npm_run("package")
        assert packaged.returncode == 0, packaged.stdout + packaged.stderr
        if with_python_server:
            self._add_python_server()
        # As pipx does. The editor takes its PATH from a login shell, not from the tests.
        programs = Path.home() / ".local" / "bin"
        programs.mkdir(parents=True)
        (programs / "superclawd-ls").symlink_to(required("superclawd-ls"))
        install = [*self.command, "--install-extension", EXTENSION / "superclawd.vsix"]
        subprocess.run(install, env=self._env(), check=True, capture_output=True)

    def configure(self, scope, settings):
        file = self.folder / "user" / scope / "settings.json"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(settings))

    @contextmanager
    def window(self, opened, *, asks_for_trust=False, size=(1280, 900), scale=1, settings=()):
        """On a folder, or on a .code-workspace file."""
        chromium = required("chromium", "TEST_CHROMIUM")
        self.configure("User", _SETTINGS | dict(settings))
        flags = [] if asks_for_trust else ["--disable-workspace-trust"]
        with self._serving(flags) as (process, address), sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=chromium, args=_BROWSER)
            viewport = dict(zip(("width", "height"), size, strict=True))
            page = browser.new_page(viewport=viewport, device_scale_factor=scale)
            page.add_init_script(_CLICK_THROUGH_TOOLTIPS)
            page.set_default_timeout(_WAIT_MS)
            expect.set_options(timeout=_WAIT_MS)
            query = {"folder" if opened.is_dir() else "workspace": opened}
            page.goto(f"{address}?{urlencode(query)}")
            page.locator(".statusbar").wait_for(timeout=START_MS)
            yield Window(page, process)

    @contextmanager
    def _serving(self, flags):
        log = self.folder / "output.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                [*self.command, *_QUIET, *flags],
                env=self._env(),
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            listening = eventually(lambda: re.search(r"listening on (http\S+)", log.read_text()))
            yield psutil.Process(process.pid), listening[1]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _env(self):
        return os.environ | {"EXTENSIONS_GALLERY": "{}"}

    def _add_python_server(self):
        folder = self.folder / "extensions" / "tests.jedi-1.0.0"
        folder.mkdir(parents=True)
        manifest = {"name": "jedi", "publisher": "tests", "version": "1.0.0", "main": "main.js"}
        manifest |= {"engines": {"vscode": "^1.100.0"}, "activationEvents": ["onLanguage:python"]}
        (folder / "package.json").write_text(json.dumps(manifest))
        client = EXTENSION / "node_modules/vscode-languageclient/lib/node/main.js"
        jedi = required("jedi-language-server", "TEST_JEDI")
        source = _JEDI_EXTENSION.format(client=json.dumps(str(client)), jedi=json.dumps(jedi))
        (folder / "main.js").write_text(source)


class Window:
    def __init__(self, page, process):
        self.page = page
        self.keys = page.keyboard
        self.status = page.locator('[id="superclawd.superclawd.status"]')
        self.picker = page.locator(".quick-input-widget")
        self.dialog = page.locator(".monaco-dialog-box")
        self.editor = page.locator(".editor-group-container.active .view-lines").first
        self.hover = page.locator(".monaco-hover:visible").first
        self._process = process
        # Only after a failure, so that it does not fail the tests that follow.
        discard = page.get_by_role("button", name="Don't Save")
        page.add_locator_handler(discard, lambda button: button.click())

    def wait_until_started(self):
        expect(self.status).to_contain_text("memor", timeout=START_MS)

    def widen_side_bar(self, pixels):
        box = self.page.locator(".part.sidebar").bounding_box()
        edge, middle = box["x"] + box["width"], box["y"] + box["height"] / 2
        self.page.mouse.move(edge, middle)
        self.page.mouse.down()
        self.page.mouse.move(edge + pixels, middle, steps=4)
        self.page.mouse.up()

    def run(self, title):
        """From the palette."""
        self._quick_open(f">{title}", title)

    def open(self, path, line=1, column=1):
        """Wait for the cursor. A tab shows before its file is read, and keys are lost till then."""
        self._quick_open(f"{path}:{line}:{column}", Path(path).name)
        expect(self.page.locator(f'.monaco-editor.focused[data-uri$="/{path}"]')).to_be_visible()
        expect(self.page.locator(".statusbar")).to_contain_text(f"Ln {line}, Col {column}")

    def replace_line(self, number, text):
        expect(self.editor).to_contain_text("kind:")
        self.keys.press("Control+Home")
        for _ in range(number - 1):
            self.keys.press("ArrowDown")
        self.keys.press("Shift+End")
        self.keys.insert_text(text)

    def reload(self):
        with self.page.expect_navigation():
            self.run("Developer: Reload Window")
        self.wait_until_started()

    def menu(self, title):
        """Choose from the context menu that is open."""
        self.page.get_by_role("menuitem", name=title).hover()
        self.keys.press("Enter")

    def choices(self):
        return self.picker.locator(".monaco-list-row")

    def pick(self, text):
        self.choices().filter(has_text=text).first.click()

    def answer(self, title, text):
        expect(self.picker.locator(".quick-input-title")).to_contain_text(title)
        self.picker.locator("input").first.fill(text)
        self.keys.press("Enter")

    def tab(self):
        return self.page.locator(".editor-group-container.active .tab.active")

    def lens(self, text):
        return self.page.locator(".codelens-decoration a", has_text=text)

    def toast(self, text):
        return self.page.locator(".notification-toast", has_text=text)

    def row(self, text):
        """Of the review list."""
        return self.page.locator(".sidebar .monaco-list-row", has_text=text)

    def record_rows(self):
        """From now on, note each row that the side bar shows, however briefly."""
        self.page.evaluate(
            """() => {
                window.rows = [];
                const note = () => document.querySelectorAll(".sidebar .monaco-list-row")
                    .forEach(row => rows.push([Number(row.ariaLevel), row.textContent]));
                const sidebar = document.querySelector(".part.sidebar");
                new MutationObserver(note).observe(sidebar, { subtree: true, childList: true });
            }"""
        )

    def recorded_rows(self):
        """Their levels and texts."""
        return self.page.evaluate("rows")

    def unfold(self, label):
        group = self.row(label)

        def press():  # again if the list was being redrawn
            if group.get_attribute("aria-expanded") != "true":
                group.click()
            group.and_(self.page.locator("[aria-expanded=true]")).wait_for(timeout=_RETRY_MS)

        _persist(press)

    def tooltip(self, title):
        """Of a row of the review list."""
        shown = self.page.locator(".workbench-hover .rendered-markdown")

        def point():  # again if a redraw of the list has closed it
            self.page.mouse.move(0, 0)
            self.row(title).first.hover()
            shown.wait_for(timeout=_RETRY_MS)

        _persist(point)
        return shown

    def hover_with(self, text):
        """Show the hover at the cursor."""

        def show():  # again if a server was still starting
            self.keys.press("Escape")
            self.run("Show or Focus Hover")
            self.hover.filter(has_text=text).wait_for(timeout=_RETRY_MS)

        _persist(show)

    def badge(self, title):
        label = self.row(title).first.locator(".monaco-icon-label")
        return label.evaluate("label => getComputedStyle(label, '::after').content")

    def act(self, title, action):
        """Press a button on a memory's row."""
        row = self.row(title).first

        def press():  # again if the row has moved from under the pointer
            row.hover()
            row.get_by_role("button", name=action).click(timeout=_RETRY_MS)

        _persist(press)

    def gutter_marks(self):
        """The names of their pictures, from the top."""
        pictures = self.page.locator(".cgmr").evaluate_all(
            """marks => marks.sort((a, b) => a.offsetTop - b.offsetTop)
                .map(mark => getComputedStyle(mark).backgroundImage)"""
        )
        return re.findall(r"(memory|stale)\.svg", " ".join(pictures))

    def servers(self):
        """Without their children, which have the same name until they have started git."""
        parents = {}
        for child in self._process.children(recursive=True):
            with suppress(psutil.Error):
                if child.name() == "superclawd-ls" and child.status() != psutil.STATUS_ZOMBIE:
                    parents[child] = child.parent()
        return [server for server, parent in parents.items() if parent not in parents]

    def _quick_open(self, text, choice):
        def choose():  # again if an editor that opens or closes has taken the focus
            if self.picker.is_visible():
                self.keys.press("Escape")
            self.keys.press("F1")
            self.picker.locator("input").first.fill(text, timeout=_RETRY_MS)
            self.choices().filter(has_text=choice).first.click(timeout=_RETRY_MS)

        _persist(choose)


def _persist(attempt):
    for _ in range(_WAIT_MS // _RETRY_MS):
        with suppress(PlaywrightTimeout):
            return attempt()
    return attempt()
