"""The app in Chromium, from a click to the painted table, beside the command for the same fit."""

import os
import shutil
import subprocess
import sys
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import SLOPEWISE, Race, formula_for, numeric_frame, process

# Ticks a predictor, and returns once the table and its interpretation for that model are painted.
_TICK = """async (rows) => {
    document.getElementById("predictor-x7").click();
    await caughtUp();
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    const results = document.getElementById("results");
    if (results.querySelector("tbody").rows.length !== rows) throw new Error("The table is stale.");
    clearTimeout(figureTimer);  // or they would be drawn while the command is timed
}"""


def app():
    from playwright.sync_api import sync_playwright

    if not (chromium := os.environ.get("SLOPEWISE_CHROMIUM") or shutil.which("chromium")):
        print("The app is not timed: it needs Chromium.", file=sys.stderr)
        return
    frame = numeric_frame(10_000, 8)
    launch = [SLOPEWISE, "app", "--no-browser"]
    with (
        TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        subprocess.Popen(launch, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            frame.write_csv(path := Path(folder, "rows.csv"))
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            page.goto(server.stdout.readline().split()[-1])
            page.set_input_files("#upload", path)
            page.click("#onward")
            page.fill("#formula", formula_for(frame))
            page.press("#formula", "Enter")
            page.wait_for_selector("#figure-checks img")
            rows = cycle((8, 9))
            yield Race(
                "App: a changed model on the page, 10,000 × 8",
                lambda: page.evaluate(_TICK, next(rows)),
                "slopewise fit, cold",
                process(SLOPEWISE, "fit", path, formula_for(frame)),
                2,
            )
        finally:
            server.terminate()


WORKLOADS = {"app": app}
