"""The app in Chromium, from a click to the painted table. It has no peer, so these are no races.

Without Chromium they are not offered.
"""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np
import polars as pl

import slopewise as sw
from benchmarks.harness import SLOPEWISE, formula_for, numeric_frame, with_factors
from slopewise.analyses import registry
from slopewise.results.result import is_checkable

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
# A new label makes the analysis run again, on the table that is already read.
_RERUN = """async (event) => {
    const { send } = await import("./static/connection.js");
    await send(...event);
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    if (!document.getElementById("finding")) throw new Error(document.body.innerText);
    for (const figure of document.querySelectorAll("[data-figure]")) figure.remove();
}"""
_CHROMIUM = os.environ.get("SLOPEWISE_CHROMIUM") or shutil.which("chromium")
_SIZES = (500, 50_000)
_FIT = {"command": "fit", "formula": "y ~ x0 + x1 + x2"}
_EFFECT = {"command": "effect", "outcome": "y", "exposure": "arm", "adjust": "x0 + x1"}
_FEATURES = {
    "effect": _EFFECT | {"subgroup": "site"},
    "impute": _FIT | {"formula": "y ~ x0 + x1 + gappy", "impute": 10},
    "within": _FIT | {"within": "person"},
    "each": _FIT | {"each": "site"},
    "survey": _FIT | {"sampling_weights": "weight", "strata": "site", "cluster": "person"},
    "agree": {"command": "agree", "columns": ["x0", "again"]},
}
_PAPER = ({"command": "describe", "columns": ["x0", "x1"], "by": "arm"}, _EFFECT, _FIT)


@contextmanager
def _app_page():
    """A page of the running app, and a folder for files."""
    from playwright.sync_api import sync_playwright

    launch = [SLOPEWISE, "app", "--no-browser"]
    with (
        TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        subprocess.Popen(launch, stdout=subprocess.PIPE, text=True) as server,
    ):
        try:
            page = playwright.chromium.launch(executable_path=_CHROMIUM).new_page()
            page.set_default_timeout(120_000)
            page.goto(server.stdout.readline().split()[-1])
            yield page, Path(folder)
        finally:
            server.terminate()


def _upload(page, path):
    page.click("#view-screen-data")
    page.set_input_files("#upload", path)
    page.wait_for_selector('#page[aria-busy="false"]')


def app():
    frame = numeric_frame(10_000, 8)
    with _app_page() as (page, folder):
        frame.write_csv(path := folder / "rows.csv")
        _upload(page, path)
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
        _scroll(page, folder / "million.parquet")
    return ()


def _people(rows):
    rng, place = np.random.default_rng(1), pl.int_range(rows)
    return with_factors(numeric_frame(rows, 3), arm=2).with_columns(
        site=pl.format("site {}", place // 5 % 8),
        person=place // 5,
        weight=pl.Series(rng.uniform(1, 4, rows)),
        again=pl.col("x0") + rng.normal(0, 0.3, rows),
        gappy=pl.when(pl.Series(rng.random(rows) > 0.2)).then("x2"),
    )


def _in_library(frame, entry):
    """The same analysis of a frame in memory, with the checks that the app shows."""
    options = {name: value for name, value in entry.items() if name != "command"}
    result = registry.call(entry["command"], data=frame, **options)
    return result.check() if is_checkable(result) else result


def _compare(title, in_app, in_library):
    """Each the quicker of two, after one to warm up."""
    ours, own = (min(repeat(work, number=1, repeat=3)[1:]) for work in (in_app, in_library))
    print(f"| {title} | {1000 * ours:,.0f} | {1000 * own:,.0f} |", file=sys.stderr, flush=True)


def app_features():
    """From a change to the painted numbers, or to the Word file, beside the library's own time."""
    print("| Feature | App, ms | Library, ms |\n|---|--:|--:|", file=sys.stderr)
    with _app_page() as (page, folder):
        serial = count(1)

        def open_study(*analyses):
            study = sw.Study({"file": "people.csv"}, analyses=analyses)
            (path := folder / "study.toml").write_text(study.to_toml())
            _upload(page, path)

        def rerun():
            page.evaluate(_RERUN, ["label", "x0", f"first {next(serial)}"])

        def paper_in_app():
            rerun()
            page.click("#view-screen-take_away")
            with page.expect_download():
                page.click('[data-download=".docx"]')
            page.click("#view-screen-analyse")

        def paper_in_library():
            study = sw.Study({"file": str(folder / "people.csv")}, analyses=_PAPER)
            sw.run(study).report(folder / "paper.docx")

        for rows in _SIZES:
            (frame := _people(rows)).write_csv(folder / "people.csv")
            _upload(page, folder / "people.csv")
            for name, entry in _FEATURES.items():
                open_study(entry)
                library = partial(_in_library, frame, entry)
                _compare(f"{name}, {rows:,} rows", rerun, lambda run=library: str(run()))
            open_study(*_PAPER)
            _compare(f"a study's Word paper, {rows:,} rows", paper_in_app, paper_in_library)
        for r in (0.3, 0.003):
            open_study({"command": "power", "r": r})
            _compare(f"power, r = {r}", rerun, lambda r=r: str(sw.power(r=r)))
    return ()


def _scroll(page, path):
    numeric_frame(1_000_000, 8).write_parquet(path)
    _upload(page, path)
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


WORKLOADS = {"app": app, "app-features": app_features} if _CHROMIUM else {}
