"""Rounding to decimal places, with the answers of R 4."""

import numpy as np

from slopewise.numerics.arrays import Floats

_FIGURES = 15  # that a double is sure to hold


def rounded(x: Floats, digits: float) -> Floats:
    """The nearer of the two doubles that stand for the decimals on either side; at a tie, the even.

    Scaling and rounding, as numpy does, would take 0.15 up to 0.2, though it is stored a little
    below the half way.
    """
    places = int(np.clip(np.floor(digits + 0.5), -308, 308))
    if places == 0:
        return np.rint(x)
    size, scale = np.abs(x), float(f"1e{places}")
    below = np.floor(size * scale)
    down, up = below / scale, np.ceil(size * scale) / scale
    goes_down = (size - down < up - size) | ((size - down == up - size) & (below % 2 == 0))
    magnitude = (np.floor(np.log2(size)) + 0.5) * np.log10(2)
    has_no_more = (places + magnitude > _FIGURES) | ~np.isfinite(x)
    return np.where(has_no_more, x, np.copysign(np.where(goes_down, down, up), x))
