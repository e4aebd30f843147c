"""A fit's residuals as pictures need them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.checks.influence import Gauge, Influence
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.design import offset_of, outcome_of
from slopewise.design.rows import Rows
from slopewise.effects.grids import specimen
from slopewise.effects.scatters import Scatter, View, gathered
from slopewise.formula.scope import Scope
from slopewise.formula.syntax import Node
from slopewise.numerics.arrays import Floats, Indexes, squares
from slopewise.numerics.distributions import normal_quantile
from slopewise.numerics.twofold import rounded

_QUANTILE_CELLS = (1, 4096)
_NO_COLUMNS = np.zeros(0, dtype=np.intp)


class Quantiles(NamedTuple):
    """A normal Q–Q plot, with the band that holds each point 95% of the time."""

    expected: Floats
    observed: Floats
    low: Floats
    high: Floats


class ResidualViews(NamedTuple):
    residuals: Scatter
    normal: Scatter
    spread: Scatter
    leverage: Scatter


def residual_views(fit: LinearFit) -> ResidualViews:
    """As R's plot.lm. Rows past 2 SD, or past a Cook's distance of 4/n, are notable."""
    terms, n = fit.design.terms, fit.n

    def views(rows: Rows, influence: Influence) -> list[View]:
        block, standardized = influence.block, influence.standardized
        offset = np.broadcast_to(offset_of(terms, rows.scope), len(rows))[block.part]
        fitted, size = block.outcome - block.residual + offset, abs(standardized)
        return [
            View(fitted, block.pearson, size / 2),
            View(np.zeros(len(size)), standardized, size / 2, cells=_QUANTILE_CELLS),
            View(fitted, np.sqrt(size), size / 2),
            View(block.leverage, standardized, influence.cooks_distance * n / 4),
        ]

    return ResidualViews(*_by_influence(fit, _NO_COLUMNS, views))


def added_variables(fit: LinearFit, columns: Indexes) -> list[Scatter]:
    """What the other columns leave of the outcome, against what they leave of each of these.

    The least-squares line through such a picture has that column's coefficient as its slope.
    """
    lengths = np.sqrt(squares(fit.least_squares.root[columns], axis=1))
    slopes, n = fit.least_squares.coefficients[columns], fit.n

    def views(_: Rows, influence: Influence) -> list[View]:
        block = influence.block
        left = influence.pulls / np.sqrt(block.precision) / lengths[:, None]
        notices = abs(influence.dfbetas) * np.sqrt(n) / 2  # Belsley, Kuh and Welsch's cut-off
        each = zip(left, slopes, notices, strict=True)
        return [View(x, block.residual + slope * x, notice) for x, slope, notice in each]

    return _by_influence(fit, columns, views)


def partial_residuals(
    fit: LinearFit, predictors: Sequence[tuple[Node, Sequence[int]]]
) -> list[Scatter]:
    """For each number with its terms: their centred part of the fit, plus the residual."""
    parts, nodes = _parts(fit, [own for _, own in predictors]), [node for node, _ in predictors]
    terms = fit.design.terms

    def views(rows: Rows) -> Iterable[tuple[slice, list[View]]]:
        *components, residual = parts(rows.scope, outcome_of(terms, rows.scope))
        pairs = zip(nodes, components, strict=True)
        return [(slice(None), [View(rows.scope.numbers(x), y + residual) for x, y in pairs])]

    return gathered(fit, views)


def component(fit: LinearFit, node: Node, terms: Sequence[int], at: Floats) -> Floats:
    """The line through `partial_residuals`, at these values."""
    curve: Floats = _parts(fit, [terms])(
        specimen(fit.design, fit.tally, len(at)).given({node: at}), None
    )[0]
    return curve


def normal_quantiles(scatter: Scatter) -> Quantiles:
    """Each order statistic's exact Beta interval, narrowed because the mean and SD are estimates.

    That takes (1 + z²/2)/n from its variance (Kac, Kiefer and Wolfowitz 1955).
    """
    from scipy.special import betaincinv

    values, copies = scatter.y, scatter.copies
    if not scatter.whole:
        counts = scatter.binned.counts.sum(axis=0)
        values, copies = scatter.binned.up.middles[counts > 0], counts[counts > 0]
    order = np.argsort(values, kind="stable")
    n, ranks = copies.sum(), copies[order].cumsum() - (copies[order] - 1) / 2
    shares = (ranks - 0.375) / (n + 0.25)
    z = normal_quantile(shares)
    known = (1 + z**2 / 2) * np.exp(-(z**2)) / (2 * np.pi) / (shares * (1 - shares))
    low, high = (
        z + (normal_quantile(betaincinv(ranks, n + 1 - ranks, tail)) - z) * np.sqrt(1 - known)
        for tail in (0.025, 0.975)
    )
    return Quantiles(z, values[order], low, high)


def _parts(
    fit: LinearFit, groups: Sequence[Sequence[int]]
) -> Callable[[Scope, Floats | None], Floats]:
    """From rows and their outcomes to each group of terms' centred part, then the residual."""
    layout, solution = fit.design.layout, fit.solution
    signs = np.zeros((layout.width, len(groups) + 1))
    for index, terms in enumerate(groups):
        signs[[column for term in terms for column in layout.spans[term]], index] = -1
    signs[:, -1] = 1
    table = solution.residual * signs
    centres = fit.summary.products[0] / fit.summary.weight @ rounded(table)
    centres[-1] = 0

    def parts(scope: Scope, outcome: Floats | None) -> Floats:
        matrices = layout.matrices(scope, outcome, solution.delicate)
        found = [rounded(matrix.shifted(solution.origin).times(table)) for _, matrix in matrices]
        centred: Floats = np.concatenate(found, axis=1) - centres[:, None]
        return centred

    return parts


def _by_influence(
    fit: LinearFit, columns: Indexes, views: Callable[[Rows, Influence], list[View]]
) -> list[Scatter]:
    gauge = Gauge.of(fit, columns)
    return gathered(
        fit, lambda rows: ((one.block.part, views(rows, one)) for one in gauge.influence(rows))
    )
