"""The app in Chromium, from a click to the painted table. It has no peer, so it is no race."""

import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np

from benchmarks.harness import SLOPEWISE, formula_for, numeric_frame

# Changes the model, and returns once its table and interpretation are painted. The models go round
# in a Gray code, so that each is one click from the last and none is remembered from before.
_TICK = """async (step) => {
    const { caughtUp } = await import("./static/connection.js");
    const changed = Math.min(4, Math.log2((step + 1) & -(step + 1)));
    document.getElementById(`predictor-x${changed}`).click();
    const rows = 1 + document.querySelectorAll("[data-control=predictor]:checked").length;
    await caughtUp();
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    const results = document.getElementById("results");
    if (results.querySelector("tbody").rows.length !== rows) throw new Error("The table is stale.");
    // Or they would be drawn during the next click.
    for (const figure of document.querySelectorAll("[data-figure]")) figure.remove();
}"""
# Scrolls a few rows at each frame, and gives the frames' times and how many lacked their rows.
_SCROLL = """async () => {
    const [grid, times] = [document.getElementById("grid"), []];
    const frame = () => new Promise(requestAnimationFrame);
    let [last, blank] = [await frame(), 0];
    for (let step = 0; step < 300; step++) {
        grid.scrollTop += 40;
        const now = await frame();
        times.push(now - last);
        last = now;
        blank += grid.textContent.includes("…");
    }
    return [times, blank];
}"""


def app():
    from playwright.sync_api import sync_playwright

    if not (chromium := os.environ.get("SLOPEWISE_CHROMIUM") or shutil.which("chromium")):
        print("The app is not timed: it needs Chromium.", file=sys.stderr)
        return ()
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
            models = count()
            taken = repeat(lambda: page.evaluate(_TICK, next(models)), number=1, repeat=30)
            print(
                f"App: a changed model on 10,000 rows showed in {1000 * np.median(taken):.0f} ms "
                f"(slowest of 30, {1000 * max(taken):.0f} ms). The aim is 100 ms.",
                file=sys.stderr,
            )
            _scroll(page, Path(folder, "million.parquet"))
        finally:
            server.terminate()
    return ()


def _scroll(page, path):
    numeric_frame(1_000_000, 8).write_parquet(path)
    page.click("#view-screen-data")
    page.set_input_files("#upload", path)
    page.wait_for_selector("#about:has-text('million')", timeout=120_000)
    page.click("#view-screen-table")
    page.fill("#cell-row", "500000")
    page.wait_for_selector("#grid .chosen:not(:empty)")
    times, blank = page.evaluate(_SCROLL)
    median, slow = np.percentile(times, [50, 95])
    print(
        f"App: scrolling a million rows, a frame took {median:.0f} ms (95th percentile {slow:.0f} "
        f"ms), and {blank} of {len(times)} lacked rows.",
        file=sys.stderr,
    )


WORKLOADS = {"app": app}
