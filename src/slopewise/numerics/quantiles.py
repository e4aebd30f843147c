"""Sample quantiles of R's default type 7, for values that may stand for several rows each."""

from collections.abc import Sequence

import numpy as np

from slopewise.numerics.arrays import Floats


def quantiles(values: Floats, counts: Floats | None, shares: Sequence[float]) -> list[float]:
    """As if each value were repeated `counts` times."""
    n = len(values) if counts is None else counts.sum()
    places = (n - 1) * np.array(shares)
    ranks = np.array([np.floor(places), np.ceil(places)], dtype=np.intp)
    if counts is None:
        below, above = np.sort(values)[ranks]
    else:
        order = np.argsort(values)
        below, above = values[order[np.searchsorted(counts[order].cumsum(), ranks, "right")]]
    found: list[float] = (below + (places - ranks[0]) * (above - below)).tolist()
    return found
