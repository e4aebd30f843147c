"""The standard curve with the unknowns read off it, and the standards' recovery."""

from functools import partial

import numpy as np

from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.numbers import percent
from slopewise.document.plots import (
    Axis,
    Band,
    Intervals,
    Labels,
    Layer,
    Line,
    Panel,
    Plot,
    Points,
    Rule,
)
from slopewise.effects.calibration import Calibration, as_read
from slopewise.formula.logarithms import before_log, logarithm
from slopewise.prose.calibration import TOLERANCE
from slopewise.prose.labels import titled
from slopewise.prose.phrases import capitalised
from slopewise.prose.tables import level_name

_MOST_NAMED = 12
_DILUTIONS = 50  # Standards that span this many times their lowest get a log scale.


def with_calibration(gallery: Gallery, found: Calibration | None) -> Gallery:
    """The same pictures, led by the calibration's if there is one."""
    if found is None:
        return gallery
    picture = Picture("Calibration", partial(calibration_figure, found))
    return Gallery({"calibration": picture, **gallery.pictures}, gallery.needs)


def calibration_figure(found: Calibration) -> Figure:
    naming = found.design.naming
    title = capitalised(naming.titled(found.trace.name), naming)
    caption = "Left: the standards' mean readings and the fit"
    if found.unknowns is not None:
        caption += f", with each unknown's estimate and {level_name(found.trace.model.level)}"
    caption += f". Right: each standard's recovery, with {percent(TOLERANCE)} either side shaded."
    return Figure(Plot([_curve(found, title), _recovery(found, title)]), caption)


def _curve(found: Calibration, title: str) -> Panel:
    design, (low, high) = found.design, found.trace.extent
    is_logged = logarithm(design.terms.outcome) is not None
    is_straight = found.limits is not None
    is_wide = 0 < _DILUTIONS * low <= high and not is_straight
    x = (np.geomspace if is_wide else np.linspace)(low, high, 200)
    layers: list[Layer] = [
        Line(x, as_read(design, found.trace.at(x)["fit"])),
        Points(found.standards["nominal"], found.standards["reading"], 0, "Standards"),
    ]
    if found.unknowns is not None and (read := found.unknowns.drop_nulls("estimate")).height:
        reading, estimate = read["reading"], read["estimate"]
        layers.append(
            Intervals(reading, estimate, read["conf_low"], read["conf_high"], True, 1, "Unknowns")
        )
        if read.height <= _MOST_NAMED:
            layers.append(Labels(estimate, reading, read["unknown"].to_list(), ringed=False))
    up = capitalised(titled(before_log(design.terms.outcome), design.naming), design.naming)
    return Panel(layers, Axis(title, log=is_wide), Axis(up, log=is_logged))


def _recovery(found: Calibration, title: str) -> Panel:
    standards = found.standards.drop_nulls("recovery")
    x, shares = standards["nominal"].to_numpy(), 100 * standards["recovery"].to_numpy()
    layers: list[Layer] = [Rule(y=100), Points(x, shares)]
    if len(x):
        low, high = ([100 * (1 + way * TOLERANCE)] * 2 for way in (-1, 1))
        layers.insert(0, Band(x[[0, -1]], low, high, "grey", faint=True))
    is_wide = len(x) > 1 and x[-1] >= _DILUTIONS * x[0]
    return Panel(layers, Axis(title, log=bool(is_wide)), Axis("Recovery (%)"))
