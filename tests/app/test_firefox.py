"""One job in Firefox, equations and all, by the WebDriver protocol."""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest


@pytest.fixture
def firefox():
    """A function that sends one command to a new session."""
    if (driver := shutil.which("geckodriver")) is None:
        reason = "This test needs Firefox and geckodriver on PATH."
        (pytest.fail if os.environ.get("SLOPEWISE_FIREFOX") else pytest.skip)(reason)

    def ask(path, body=None, method="POST"):
        with closing(HTTPConnection(address, timeout=120)) as connection:
            connection.request(method, f"/session{path}", json.dumps(body or {}))
            response = connection.getresponse()
            value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    command = [driver, "--port", "0", "--log", "info"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline().split()[-1]
            wanted = {
                "moz:firefoxOptions": {"args": ["-headless"]},
                "timeouts": {"implicit": 30_000},
            }
            session = ask("", {"capabilities": {"alwaysMatch": wanted}})["sessionId"]
            yield lambda path, **body: ask(f"/{session}/{path}", body)
            ask(f"/{session}", method="DELETE")
        finally:
            process.terminate()


def test_the_estriol_homework_in_firefox(firefox, app):
    def element(selector):
        (name,) = firefox("element", using="css selector", value=selector).values()
        return f"element/{name}"

    def click(selector):
        firefox(f"{element(selector)}/click")
        element('#page[aria-busy="false"]')

    def script(text):
        return firefox("execute/sync", script=f"return {text}", args=[])

    firefox("url", url=app.address)
    click("#view-source-numbers")
    firefox(f"{element('#typed-x')}/value", text="1 2 3 4 5")
    firefox(f"{element('#typed-y')}/value", text="1 1 2 2 40")
    click("#view-screen-table")
    click("#grid tr:nth-child(5) td[title='40']")
    firefox(f"{element('#cell-value:focus')}/value", text="\ue003" * 2 + "4\ue007")
    element("#grid .chosen[title='4']")
    click("#view-screen-analyse")
    element("#figure-fit img")
    firefox("refresh")
    click("#view-result-steps")
    assert re.search(
        r"35\s*50\s*=\s*0\.7", script("document.getElementById('results').textContent")
    )
    # A fraction is laid out as one: its numerator lies wholly above its denominator.
    parts = "[...document.querySelector('mfrac').children]"
    above, below = script(f"{parts}.map((part) => part.getBoundingClientRect().toJSON())")
    assert above["top"] < above["bottom"] <= below["top"] < below["bottom"]
