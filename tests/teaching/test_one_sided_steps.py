"""A worked solution follows the side of its test."""

from decimal import Decimal

import pytest

import slopewise as sw

from .marking import check_every_line, close, prose, results

DATA = {
    "x": [1, 2, 3, 4, 5, 6, 7, 8],
    "y": [2, 1, 4, 3, 3, 8, 5, 6],
    "z": [3, 1, 4, 1, 5, 9, 2, 6],
}
each_side = pytest.mark.parametrize(
    ("alternative", "bound", "end"),
    [("greater", "95% lower bound", "conf_low"), ("less", "95% upper bound", "conf_high")],
)


def require_reached(document, row, bound, end):
    assert check_every_line(document) >= 4
    assert close(Decimal(row[end]), results(document, bound)[0])
    assert close(Decimal(row["p_value"]), results(document, "p = P(t")[0])


@each_side
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x + z"])
def test_a_slope(formula, alternative, bound, end):
    fit = sw.lm(formula, DATA, exposure="x", alternative=alternative)
    document = fit.steps().document()
    require_reached(document, fit.coefficients.row(1, named=True), bound, end)
    assert len(results(document, "95% CI")) == len(fit.coefficients) - 1
    assert "differs from 0" not in prose(document)


@each_side
@pytest.mark.parametrize("options", [{}, {"method": "spearman"}, {"adjust": "z"}])
def test_a_correlation(options, alternative, bound, end):
    result = sw.corr(DATA, "x", "y", alternative=alternative, **options)
    document = result.steps().document()
    require_reached(document, result.pairs.row(0, named=True), bound, end)
    assert not results(document, "95% CI")
