"""Layers that many figures share."""

import numpy as np
from numpy.typing import ArrayLike

from slopewise.document.plots import Colour, Density, Points

MOST_DOTS = 5_000
CELLS = (120, 80)  # across and up


def cloud(
    x: ArrayLike, y: ArrayLike, colour: Colour = 0, label: str | None = None
) -> Points | Density:
    """Rows as dots or, when there are too many to tell apart, as a density without a legend."""
    across, up = np.asarray(x, float), np.asarray(y, float)
    if across.size <= MOST_DOTS:
        return Points(across, up, colour, label)
    finite = np.isfinite(across) & np.isfinite(up)
    return Density(*np.histogram2d(across[finite], up[finite], CELLS))
