"""Sample quantiles of R's default type 7, for values that may stand for several rows each."""

from collections.abc import Sequence

import numpy as np

from slopewise.numerics.arrays import Floats, Indexes

_SOON_SORTED = 10_000


def quantiles(
    values: Floats, counts: Floats | None, shares: Sequence[float], *, overwrite: bool = False
) -> list[float]:
    """As if each value were repeated `counts` times. `overwrite` lets it reorder `values`."""
    n = len(values) if counts is None else counts.sum()
    places = (n - 1) * np.array(shares)
    ranks = np.array([np.floor(places), np.ceil(places)], dtype=np.intp)
    if counts is None:
        values = values if overwrite else values.copy()
        _put_in_place(values, np.unique(ranks))
        below, above = values[ranks]
    else:
        order = np.argsort(values)
        below, above = values[order[np.searchsorted(counts[order].cumsum(), ranks, "right")]]
    found: list[float] = (below + (places - ranks[0]) * (above - below)).tolist()
    return found


def _put_in_place(values: Floats, ranks: Indexes) -> None:
    """Where sorting would put them. numpy's partition is quick only for one rank at a time."""
    if len(ranks) and len(values) < _SOON_SORTED:
        values.sort()
    elif len(ranks):
        values.partition(middle := ranks[len(ranks) // 2])
        _put_in_place(values[:middle], ranks[ranks < middle])
        _put_in_place(values[middle + 1 :], ranks[ranks > middle] - middle - 1)
