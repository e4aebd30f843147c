"""The shape of a numeric exposure's effect: in quantile groups, and as a curve."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from slopewise.analyses.effect.contrasts import Column, column_of, term_of
from slopewise.analyses.effect.fitting import Models
from slopewise.analyses.effect.plan import name_of
from slopewise.design.census import Census, Numbers, take_census
from slopewise.design.rows import Rows
from slopewise.design.sample import Sample
from slopewise.effects.estimates import Estimates, FTest
from slopewise.effects.model import MeanModel
from slopewise.errors import SlopewiseError
from slopewise.formula.parser import parse_expression
from slopewise.formula.syntax import Node, spell
from slopewise.mentions import Mention
from slopewise.numerics.arrays import Floats
from slopewise.numerics.bases import natural_splines
from slopewise.numerics.digest import Digest
from slopewise.numerics.quantiles import quantiles

KNOT_SHARES = (0.05, 0.35, 0.65, 0.95)
# Beyond these a curve rests on a handful of rows, and its band would flatten the picture.
DRAWN_SHARES = (0.01, 0.99)
_POINTS = 121


class Group(NamedTuple):
    name: str
    n: int
    low: float
    high: float
    median: float


@dataclass(frozen=True, eq=False)
class Grouped:
    """`factor` makes the groups. Each model's column has its trend test."""

    factor: Node
    model: MeanModel
    groups: Sequence[Group]
    columns: Sequence[Column]


@dataclass(frozen=True, eq=False)
class Curve:
    """`differences` are the mean outcome at `grid`, and `at_knots` at those, less the median's."""

    knots: Sequence[float]
    median: float
    grid: Floats
    differences: Estimates
    at_knots: Estimates
    test: FTest
    nonlinearity: FTest


def quantiles_of(sample: Sample, node: Node, shares: Sequence[float]) -> list[float]:
    """Exact, without holding the column: a second scan keeps the values near each quantile."""

    def digest(rows: Rows) -> Digest:
        return Digest.of(rows.scope.numbers(node), rows.counts)

    found = Digest.joined(list(sample.each(lambda rows: digest(rows).thinned())))
    if found.rough:
        brackets = found.brackets(shares)
        found = Digest.joined(list(sample.each(lambda rows: digest(rows).keeping(brackets))))
    return quantiles(found.values, found.weights, shares)


def unweighted_census(model: MeanModel, nodes: Sequence[Node], by: Node | None) -> Census:
    """Of the model's rows. A census heeds counts and sampling weights, but not precision ones."""
    mask = model.fit.design.mask
    if mask.weighting and not mask.counts:
        mask = replace(mask, weighting=replace(mask.weighting, kind="weights"))
    return take_census(model.fit.rows_for("A table of groups").source, mask, nodes, by)


def people(model: MeanModel, rows: int) -> int:
    """A pooled fit's sample has each person once in every imputation."""
    return round(rows / (model.fit.tally.imputations or 1))


def grouped(models: Models, sample: Sample, count: int) -> Grouped:
    exposure = models.pair.exposure
    *cuts, highest = quantiles_of(sample, exposure, [k / count for k in range(1, count + 1)])
    if len({*cuts, highest}) < count:
        raise _too_many_ties(exposure, f"{count} groups", "groups")
    names = ", ".join(f'"Q{k}"' for k in range(1, count + 1))
    breaks = f"c(-Inf, {_listed(cuts)}, Inf)"
    factor = parse_expression(f"cut({spell(exposure)}, {breaks}, labels = c({names}))")
    last = models.last(factor)
    groups = _groups(last, exposure, factor)
    if len(groups) < count:
        raise _too_many_ties(exposure, f"{count} groups", "groups")
    rises = (above.median - below.median for below, above in pairwise(groups))
    number = f"as.numeric({spell(exposure)})"  # a date cannot be compared with its days
    steps = (f"{r!r} * ({number} > {cut!r})" for r, cut in zip(rises, cuts, strict=True))
    score = parse_expression(f"I({' + '.join(steps)})")
    both = zip(models.series(last, factor), models.series(models.last(score), score), strict=True)
    columns = [
        Column(column_of(model, factor).estimates, trend.test_terms([term_of(trend, score)]))
        for model, trend in both
    ]
    return Grouped(factor, last, groups, columns)


def _groups(model: MeanModel, exposure: Node, factor: Node) -> list[Group]:
    census = unweighted_census(model, [exposure], factor)
    return [
        Group(str(name), people(model, found.n), found.low, found.high, found.quartiles[1])
        for name, found in zip(census.groups, census.columns[0].groups, strict=True)
        if isinstance(found, Numbers)
    ]


def curve(models: Models, sample: Sample) -> Curve:
    """A natural spline is fixed by its values at the knots, and straight if those lie on a line."""
    exposure = models.pair.exposure
    *knots, median, low, high = quantiles_of(sample, exposure, [*KNOT_SHARES, 0.5, *DRAWN_SHARES])
    if len(set(knots)) < len(knots):
        raise _too_many_ties(exposure, "a curve's four knots", "curve")
    placed = f"knots = c({_listed(knots[1:-1])}), Boundary.knots = c({_listed(knots[::3])})"
    spline = parse_expression(f"ns({spell(exposure)}, {placed})")
    model = models.last(spline)
    layout, term = model.fit.design.layout, term_of(model, spline)

    def from_median(values: Iterable[float]) -> Floats:
        basis = natural_splines(np.array([median, *values]), knots, False)
        rows = np.zeros((layout.width, basis.shape[1] - 1))
        rows[layout.spans[term]] = basis[:, 1:] - basis[:, :1]
        return rows

    grid = np.union1d(np.linspace(low, high, _POINTS), [median])
    bends = np.diff(np.diff(from_median(knots)) / np.diff(knots))
    return Curve(
        knots,
        median,
        grid,
        model.estimates(from_median(grid)),
        model.estimates(from_median(knots)),
        model.test_terms([term]),
        model.test(bends),
    )


def _listed(values: Iterable[float]) -> str:
    return ", ".join(map(repr, values))


def _too_many_ties(exposure: Node, wanted: str, option: str) -> SlopewiseError:
    return SlopewiseError(
        f"{name_of(exposure)} has too many equal values for {wanted}. Leave out "
        f"{Mention(option)}, or make it categories with factor() or cut().",
        option,
    )
