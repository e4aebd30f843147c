"""Layers and axes that many figures share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from slopewise.document.plots import Axis, Colour, Density, Labels, Layer, Line, Points
from slopewise.effects.grids import levels_of
from slopewise.effects.model import Fitted
from slopewise.effects.scatters import MOST_DOTS as MOST_DOTS
from slopewise.effects.scatters import Scatter
from slopewise.formula.syntax import Name, Node
from slopewise.numerics.arrays import Floats
from slopewise.prose.labels import label, titled
from slopewise.prose.phrases import capitalised

CELLS = (120, 80)  # across and up
MOST_PANELS = 12
_DAYS_A_YEAR = 365.2425


class Scale(NamedTuple):
    """An axis, and where the model's values stand on it."""

    axis: Axis = Axis()
    place: Callable[[Floats], Floats] = np.asarray


_AS_IT_IS = Scale()


def cloud(
    x: ArrayLike, y: ArrayLike, colour: Colour = 0, label: str | None = None
) -> Points | Density:
    """Rows as dots or, when there are too many to tell apart, as a density without a legend."""
    across, up = np.asarray(x, float), np.asarray(y, float)
    if across.size <= MOST_DOTS:
        return Points(across, up, colour, label)
    finite = np.isfinite(across) & np.isfinite(up)
    return Density(*np.histogram2d(across[finite], up[finite], CELLS))


def scatter_layers(
    scatter: Scatter, x: Scale = _AS_IT_IS, y: Scale = _AS_IT_IS, *, trend: bool = False
) -> list[Layer]:
    """As `cloud`, for rows that a scan gathered, with the numbers of any notable ones."""
    binned, named = scatter.binned, scatter.notable
    layers: list[Layer] = [
        Points(x.place(scatter.x), y.place(scatter.y))
        if scatter.whole
        else Density(binned.counts, x.place(binned.across.edges), y.place(binned.up.edges))
    ]
    if trend and (smooth := binned.smoothed()):
        layers.append(Line(x.place(smooth[0]), y.place(smooth[1]), "alert"))
    return [*layers, row_labels(scatter, x.place(scatter.x[named]), y.place(scatter.y[named]))]


def row_labels(scatter: Scatter, x: Floats, y: Floats) -> Labels:
    return Labels(x, y, [f"{row:.0f}" for row in scatter.row[scatter.notable]])


def shading_note(scatter: Scatter) -> str:
    return "" if scatter.whole else " Darker cells hold more rows."


def predictor_scale(fit: Fitted, node: Node) -> Scale:
    """A date is shown in years or, over a short span, in days from the first."""
    design = fit.design
    if levels := levels_of(design, node):
        return Scale(
            Axis(capitalised(titled(node, design.naming), design.naming), categories=levels)
        )
    if not isinstance(node, Name) or design.mask.selection.kinds[node.name] != "date":
        return Scale(Axis(capitalised(titled(node, design.naming), design.naming)))
    name, (first, last) = (
        capitalised(label(node, design.naming), design.naming),
        fit.tally.extents[node],
    )
    if last - first > 4 * _DAYS_A_YEAR:
        return Scale(Axis(f"{name} (year)"), lambda days: 1970 + days / _DAYS_A_YEAR)
    start = int(np.floor(first))
    return Scale(Axis(f"{name} (days from {np.datetime64(start, 'D')})"), lambda days: days - start)
