"""The app as users run it, in a process of its own, and a real browser to drive it."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


@dataclass(frozen=True)
class Running:
    address: str
    process: subprocess.Popen
    temporary: Path

    def files(self):
        return sorted(path.name for path in self.temporary.rglob("*") if path.is_file())


@contextmanager
def running(temporary):
    command = [sys.executable, "-m", "slopewise", "app", "--no-browser", "--upload-limit", "1"]
    environment = os.environ | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temporary))
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Running(process.stdout.readline().split()[-1], process, temporary)
        finally:
            process.terminate()


@pytest.fixture(scope="session")
def app(tmp_path_factory):
    with running(tmp_path_factory.mktemp("app")) as started:
        yield started


@pytest.fixture
def own_app(tmp_path_factory):
    """One that the test may stop."""
    with running(tmp_path_factory.mktemp("own")) as started:
        yield started


@pytest.fixture(scope="session")
def browser():
    path = os.environ.get("SLOPEWISE_CHROMIUM") or next(
        filter(None, map(shutil.which, BROWSERS)), None
    )
    if path is None:
        reason = "The browser tests need Chromium, on PATH or named by SLOPEWISE_CHROMIUM."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_tab(browser, app):
    """Opens tabs. The test fails if any has a script's error or asks for another address."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.grant_permissions(["clipboard-read", "clipboard-write"])

    def note_outside(request):
        if not request.url.startswith((app.address, "blob:", "data:")):
            faults.append(request.url)

    def opened(before=lambda page: None):
        page = context.new_page()
        before(page)
        page.on("dialog", lambda dialog: dialog.accept())
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", note_outside)
        page.goto(app.address)
        page.wait_for_selector("#frame")
        return page

    yield opened
    context.close()
    assert not faults


class User:
    """What a person does at the page. Each act waits until the page has answered."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def wait(self):
        self.page.wait_for_selector('#page[aria-busy="false"]')
        return self

    def control(self, label):
        return self.page.get_by_label(label, exact=True).first

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True).first

    def press(self, *names):
        for name in names:
            self.button(name).click()
            self.wait()

    def example(self, name):
        self[f"#example-{name}"].click()
        self.wait()

    def enter(self, label, text):
        box = self.page.get_by_role("textbox", name=label, exact=True).first
        box.fill(text)
        box.press("Enter")
        self.wait()

    def pick(self, label, choice):
        self.control(label).select_option(label=choice)
        self.wait()

    def tick(self, *names, control="predictor"):
        for name in names:
            self[f"#{control}-{name}"].click()
            self.wait()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).first.click()

    def upload(self, name, content, into="#upload"):
        content = content.encode() if isinstance(content, str) else content
        self.page.set_input_files(into, {"name": name, "mimeType": "", "buffer": content})
        self.wait()

    def paste(self, text):
        """By way of the clipboard."""
        self.press("Data", "Paste cells")
        self.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        self["#cells"].press("ControlOrMeta+a")
        self["#cells"].press("ControlOrMeta+v")
        self.press("Use these cells")

    def download(self, kind):
        with self.page.expect_download() as waiting:
            self[f'[data-download="{kind}"]'].first.click()
        path = self.folder / waiting.value.suggested_filename
        waiting.value.save_as(path)
        self.wait()
        return path

    def estimate(self, term):
        """A line of the results' table."""
        cell = self.page.get_by_role("cell", name=term, exact=True)
        return self.page.locator("#results tr", has=cell).first

    def table(self):
        """The Table screen's rows in view, below their headings."""
        self.press("Table")
        self["#grid:has(td):not(:has-text('…'))"].wait_for()
        cells = "(rows) => rows.map((row) => [...row.cells].slice(1).map((c) => c.textContent))"
        return self["#grid tr"].evaluate_all(cells)


@pytest.fixture
def new_user(open_tab, tmp_path):
    return lambda **how: User(open_tab(**how), tmp_path)


@pytest.fixture
def user(new_user):
    return new_user()
