"""Terms as sets of axes among the orthonormal columns, which is how they are tested."""

from collections.abc import Collection, Sequence

import numpy as np

from slopewise.analyses.linear.fit import LinearFit
from slopewise.numerics.arrays import Floats
from slopewise.numerics.twofold import rounded


def axes_of(
    fit: LinearFit, terms: Sequence[int], ignoring: Sequence[int] = (), meat: Floats | None = None
) -> Floats:
    """What `terms` add to a model with all the others, apart from those it is `ignoring`.

    Its estimates are uncorrelated with the ignored terms', under `meat` if the errors are robust.
    """
    count = len(fit.design.layout.spans)
    if meat is None:  # ignored terms at the end of the model are as good as absent
        count = _without_last(count, ignoring)
        ignoring = [term for term in ignoring if term < count]
    both = _beyond_others(fit, [*terms, *ignoring], count)
    if not ignoring or not len(both) or not len(ignored := _beyond_others(fit, ignoring, count)):
        return both
    overlap = (ignored if meat is None else ignored @ meat) @ both.T
    return complement(overlap) @ both


def _without_last(count: int, terms: Collection[int]) -> int:
    """How many of the first `count` terms are left, once those of `terms` at the end are gone."""
    while count - 1 in terms:
        count -= 1
    return count


def in_turn(fit: LinearFit, first: int, stop: int) -> Floats:
    """The axes that these terms add to those before them."""
    kept, spans = fit.solution.kept, fit.design.layout.spans
    start, end = (spans[first].start, spans[stop - 1].stop) if stop > first else (0, 0)
    return np.eye(kept[start:end].sum(), fit.solution.rank, kept[:start].sum())


def _beyond_others(fit: LinearFit, terms: Sequence[int], count: int) -> Floats:
    """In the model of the first `count` terms, the axes orthogonal to all terms but these.

    Terms at the end have their axes already. The rest need the roots of their estimable functions.
    """
    solution, spans = fit.solution, fit.design.layout.spans
    last = _without_last(count, set(terms))
    columns = [column for term in terms if term < last for column in spans[term]]
    if not columns:
        return in_turn(fit, last, count)
    end = spans[last - 1].stop
    lengths = np.where(solution.lengths > 0, solution.lengths, 1)
    roots = fit.least_squares.root[columns] * lengths[columns, None]
    roots[:, solution.kept[:end].sum() :] = 0
    if (earlier := solution.aliased < end).any():
        relations = rounded(solution.null)[:, earlier] * lengths[:, None]
        relations = (relations / np.linalg.norm(relations, axis=0))[columns]
        free, sizes, _ = np.linalg.svd(relations)
        roots = free.T[(sizes > 1e-7).sum() :] @ roots
    return np.concatenate([orthonormal_rows(roots), in_turn(fit, last, count)])


def orthonormal_rows(rows: Floats) -> Floats:
    if len(rows) == 1:
        return rows / np.linalg.norm(rows)
    axes: Floats = np.linalg.qr(rows.T).Q.T
    return axes


def complement(axes: Floats) -> Floats:
    """Orthonormal rows that span all that the independent rows of `axes` do not."""
    whole: Floats = np.linalg.qr(axes.T, mode="complete").Q
    return whole.T[len(axes) :]
