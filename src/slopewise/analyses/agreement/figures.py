"""The Bland–Altman plot, and one method against the other."""

from functools import partial

import numpy as np

from slopewise.analyses.agreement import wording
from slopewise.analyses.agreement.comparing import Compared
from slopewise.document.blocks import Figure
from slopewise.document.gallery import Gallery, Picture
from slopewise.document.plots import Axis, Band, Labels, Layer, Line, Panel, Plot
from slopewise.effects.estimates import exists
from slopewise.prose.figures.layers import cloud
from slopewise.prose.labels import titled
from slopewise.prose.tables import level_name


def agreement_gallery(compared: Compared) -> Gallery:
    return Gallery(
        {
            "bland-altman": Picture("Bland–Altman plot", partial(_bland_altman, compared)),
            "lines": Picture("One method against the other", partial(_lines, compared)),
        }
    )


def _bland_altman(compared: Compared) -> Figure:
    readings, (a, b), on_ratios = compared.readings, wording.names(compared), compared.on_ratios
    size = (readings.a + readings.b) / 2
    gaps = np.exp(compared.gaps) if on_ratios else compared.gaps
    ends, limits = np.array([size.min(), size.max()]), compared.limits()
    layers: list[Layer] = []
    for one in limits:
        layers.append(Band(ends, [one.conf_low] * 2, [one.conf_high] * 2, "grey", faint=True))
    layers.append(cloud(size, gaps))
    lower, upper = (wording.rounded(one.estimate, one) for one in limits[1:])
    mean = f"Mean, {wording.rounded(limits.bias.estimate, limits.bias)}"
    layers.append(Line(ends, [limits.bias.estimate] * 2, "ink", mean))
    heights = [[one.estimate] * 2 for one in limits[1:]]
    layers.append(Line(ends, heights, 1, f"Limits of agreement, {lower} and {upper}", dashed=True))
    if (at := compared.stray) is not None:
        layers.append(Labels([size[at]], [gaps[at]], [str(readings.rows[at])]))
    units = f" ({units})" if (units := wording.units(compared)) else ""
    up = Axis(f"{b} / {a}" if on_ratios else f"{b} − {a}{units}")
    caption = (
        f"Bland–Altman plot of {compared.n:,} pairs of readings. Shading shows the "
        f"{level_name(compared.request.level)} of the mean and of each limit."
    )
    return Figure(Plot([Panel(layers, Axis(f"Mean of the two readings{units}"), up)]), caption)


def _lines(compared: Compared) -> Figure:
    readings = compared.readings
    ends = np.array([readings.a.min(), readings.a.max()])
    layers: list[Layer] = [
        cloud(readings.a, readings.b),
        Line(ends, ends, "grey", "Perfect agreement", dashed=True),
    ]
    for colour, (name, line) in enumerate(compared.lines.items(), 1):
        if exists(line.slope.estimate):
            heights = line.intercept.estimate + line.slope.estimate * ends
            layers.append(Line(ends, heights, colour, name, dashed=name == "Deming"))
    x, y = (Axis(titled(node, readings.naming)) for node in readings.mask.needed)
    caption = "One method against the other, with lines that allow for error in both."
    return Figure(Plot([Panel(layers, x, y)]), caption)
