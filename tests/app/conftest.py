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

    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_tab(browser, app):
    """Opens tabs. The test fails if any has a script's error or asks for another address."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []

    def note_outside(request):
        if not request.url.startswith((app.address, "blob:", "data:")):
            faults.append(request.url)

    def opened():
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", note_outside)
        page.goto(app.address)
        page.wait_for_selector("#frame")
        return page

    yield opened
    context.close()
    assert not faults


@pytest.fixture
def page(open_tab):
    return open_tab()
