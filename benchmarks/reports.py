"""Reports, figures and describe."""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import slopewise as sw
from benchmarks.harness import SLOPEWISE, Race, numeric_frame, process

EMPTY_FIGURES = """
import io
from matplotlib.figure import Figure
for _ in range({}):
    figure = Figure()
    figure.subplots()
    figure.savefig(io.BytesIO(), format="svg")
"""


def html_report():
    with TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        for name in ("estriol", "birthwt"):
            ours = process(SLOPEWISE, "fit", f"example:{name}", "--report", str(page))
            ours()
            count = page.read_text("utf-8").count("<img")
            peer = process(sys.executable, "-c", EMPTY_FIGURES.format(count))
            title = f"HTML report of {name}, whole process"
            yield Race(title, ours, f"matplotlib, {count} empty figures", peer, 1 / 3)


def residual_plots():
    """The peer draws each point as one pixel, which is matplotlib's fastest marker."""
    import numpy as np
    import statsmodels.api as sm
    from matplotlib.figure import Figure

    frame = numeric_frame(1_000_000, 5)
    fit = sw.lm("y ~ .", frame)
    theirs = sm.OLS(frame["y"].to_numpy(), sm.add_constant(frame.drop("y").to_numpy())).fit()

    def peer():
        influence, figure = theirs.get_influence(), Figure()
        scores, axes = influence.resid_studentized_internal, figure.subplots(2, 2).flat
        axes[0].plot(theirs.fittedvalues, theirs.resid, ",")
        sm.qqplot(scores, ax=axes[1], marker=",")
        axes[2].plot(theirs.fittedvalues, np.sqrt(abs(scores)), ",")
        axes[3].plot(influence.hat_matrix_diag, scores, ",")
        figure.savefig(io.BytesIO(), format="png")

    def ours():
        fit.plot("checks").savefig(io.BytesIO(), format="png")

    yield Race("Four residual plots: 1M × 5", ours, "statsmodels + matplotlib", peer, 2)


def describe():
    for rows, size in ((200, "200"), (1_000_000, "1M")):
        frame = numeric_frame(rows, 19)

        def ours(frame=frame):
            return sw.describe(frame).columns

        yield Race(f"describe: {size} × 20", ours, "polars", frame.describe, 1 / 1.2)


WORKLOADS = {"report": html_report, "plots": residual_plots, "describe": describe}
