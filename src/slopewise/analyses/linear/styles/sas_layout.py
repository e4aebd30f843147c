"""A fit in the layout, and with the rounding, of SAS's PROC REG."""

import math
from collections.abc import Iterator, Sequence

from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.analyses.linear.styles.variation import Part, Variation


def sas_listing(estimator: Estimator, names: Sequence[str]) -> str:
    fit, variation = estimator.fit, Variation.of(estimator.fit)
    sections = [
        _aligned(list(_observations(fit))),
        _anova(estimator, variation),
        _fit_statistics(fit, variation),
        _parameters(estimator, names),
    ]
    return "\n\n".join("\n".join(line.rstrip() for line in section) for section in sections)


def total_name(fit: LinearFit) -> str:
    return "Corrected Total" if fit.spans_constant else "Uncorrected Total"


def _observations(fit: LinearFit) -> Iterator[list[str]]:
    yield ["Number of Observations Used", str(fit.n)]
    if fit.tally.dropped:
        yield ["Number of Observations with Missing Values", str(fit.tally.dropped)]


def _anova(estimator: Estimator, variation: Variation) -> list[str]:
    def cells(part: Part) -> list[str]:
        return [str(part.df), _estimate(part.squares), _estimate(part.mean_square)]

    test = estimator.overall
    rows = [
        ["", "", "Sum of", "Mean", "", ""],
        ["Source", "DF", "Squares", "Square", "F Value", "Pr > F"],
        ["Model", *cells(variation.model), _number(test.statistic, 2), _p(test.p_value)],
        ["Error", *cells(variation.error), "", ""],
        [total_name(estimator.fit), *cells(variation.total)[:2], "", "", ""],
    ]
    return _titled("Analysis of Variance", rows)


def _fit_statistics(fit: LinearFit, variation: Variation) -> list[str]:
    left = [
        ["Root MSE", _estimate(fit.sigma)],
        ["Dependent Mean", _estimate(variation.mean)],
        ["Coeff Var", _estimate(variation.coefficient_of_variation)],
    ]
    right = [["R-Square", _number(fit.r_squared, 4)], ["Adj R-Sq", _number(fit.adj_r_squared, 4)]]
    return [f"{a}    {b}" for a, b in zip(_aligned(left), [*_aligned(right), ""], strict=True)]


def _parameters(estimator: Estimator, names: Sequence[str]) -> list[str]:
    rows = [
        ["", "", "Parameter", "Standard", "", ""],
        ["Variable", "DF", "Estimate", "Error", "t Value", "Pr > |t|"],
    ]
    for name, row in zip(names, estimator.coefficients.rows(), strict=True):
        estimate = ["0", "0"] if math.isnan(row.estimate) else ["1", _estimate(row.estimate)]
        tested = [_estimate(row.std_error), _number(row.statistic, 2), _p(row.p_value)]
        rows.append([name, *estimate, *tested])
    return _titled("Parameter Estimates", rows)


def _titled(title: str, rows: Sequence[Sequence[str]]) -> list[str]:
    """The first two rows are the header."""
    lines = _aligned(rows)
    return [title.center(len(lines[0])), "", *lines[:2], "", *lines[2:]]


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["    ".join([name.ljust(first), *map(str.rjust, rest, widths)]) for name, *rest in rows]


def _p(value: float) -> str:
    return "<.0001" if value < 1e-4 else _number(value, 4)


def _number(value: float, decimals: int) -> str:
    return "." if math.isnan(value) else f"{value:z.{decimals}f}"


def _estimate(value: float) -> str:
    """Five decimals, unless that would hide a small value or drown a large one."""
    if value == 0:
        return "0"
    if abs(value) < 1e-6 or abs(value) >= 1e12:
        return f"{value:.5E}"
    return _number(value, 8 if abs(value) < 1e-3 else 0 if abs(value) >= 1e4 else 5)
