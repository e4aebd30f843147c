import math
import re
from decimal import Decimal
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import slopewise as sw
from slopewise.analyses.linear.steps.correlation import (
    correlation_steps,
    correlation_steps_from_sums,
)
from slopewise.document import maths as m
from slopewise.document.blocks import Table

from .marking import check_every_line, close, equations, lines, prose, read, results


def check_agreement(fit):
    """The working arrives at the numbers that the fit reports."""
    document = fit.steps(derivation=True).document()
    assert check_every_line(document) >= 2
    table = fit.coefficients.drop_nulls("estimate")
    rows = table.filter(pl.col("std_error") > 0).to_dicts()
    rows = rows[::-1] if "Testing the slope" in prose(document) else rows
    intervals, errors = results(document, "95% CI = β"), results(document, "SE(β")
    pairs = []
    for row, t, error, interval in zip(
        rows, results(document, "t = β"), errors, intervals, strict=True
    ):
        pairs += [(row["statistic"], t), (row["std_error"], error)]
        pairs += zip((row["conf_low"], row["conf_high"]), interval.split(" to "), strict=True)
    starts = {"sigma": ("s = ",), "r_squared": ("r² = ", "R² = "), "statistic": ("F = ",)}
    starts["adj_r_squared"] = ("adjusted",)
    pairs += [(fit.model[k], shown) for k, v in starts.items() for shown in results(document, v)]
    if fit.request.at:
        (new,) = fit.to_dict()["predictions"]
        pairs.append((new["fit"], results(document, "ŷ₀ = ")[0]))
        for kind, start in (("conf", "95% CI = ŷ"), ("pred", "95% PI")):
            ends = [end for found in results(document, start) for end in found.split(" to ")]
            known = [new[key] for key in (f"{kind}_low", f"{kind}_high") if new[key] is not None]
            pairs += zip(known, ends, strict=True)
    for reported, shown in pairs:
        assert close(Decimal(reported), shown), (reported, shown)
    return document


def totals(document):
    tables = (block for block in document.blocks if isinstance(block, Table) and block.totals)
    return list(next(tables).totals[1:])


def test_estriol():
    document = check_agreement(sw.lm(data="example:estriol", at="estriol=3.5"))
    assert totals(document) == ["15", "10", "55", "26", "37"]
    assert "= 35 / 50 = 0.7" in prose(document)
    assert "y = mx + b = 0.7x − 0.1" in lines(document)
    assert results(document, "SE(β") == ["0.19149", "0.63509"]
    assert results(document, "t = β") == ["3.66", "−0.16"]
    assert results(document, "p = 2")[:2] == ["0.0354", "0.8849"]
    assert "has no meaning" in prose(document)
    assert "Fisher's interval is an approximation" not in prose(document)
    assert check_every_line(document) >= 30


def test_milk_and_why_its_test_and_interval_differ():
    document = check_agreement(sw.lm(data="example:milk"))
    assert totals(document) == ["32", "24.0", "296", "162.50", "218"]
    assert "ŷ = β̂₀ + β̂₁x = 0.8 + 0.65x" in lines(document)
    assert "p = 0.044, yet this interval includes 0" in prose(document)


def test_calories():
    document = check_agreement(sw.lm(data="example:calories", at="x=80"))
    assert "Σxy = 38,278.9" in lines(document)
    assert results(document, ("x̄", "ȳ")) == ["73.75", "50.2"]
    assert "ŷ = β̂₀ + β̂₁x = 17.805028 + 0.439254x" in lines(document)
    assert results(document, ("r = ", "r² = ")) == ["0.449154", "0.201739"]
    assert "p = 0.193" in prose(document)


AT = "age=25,lwt=130,smoke=yes"
BIRTHS = [
    ("bwt ~ lwt", {"at": "lwt=130"}),
    ("bwt ~ lwt", {"weights": "age", "at": "lwt=130,age=20"}),
    ("bwt ~ lwt", {"weights": "age", "at": "lwt=130"}),
    ("bwt ~ lwt", {"counts": "ftv", "at": "lwt=130"}),
    ("bwt ~ lwt", {"sampling_weights": "age", "at": "lwt=130"}),
    ("bwt ~ lwt", {"se": "HC3", "at": "lwt=130"}),
    ("bwt ~ lwt", {"cluster": "age", "at": "lwt=130"}),
    ("bwt ~ lwt + smoke", {"cluster": "ftv", "weights": "lwt", "at": "lwt=130,smoke=no"}),
    ("I(lwt + bwt / 1e12) ~ lwt", {}),
    ("bwt ~ lwt + I(2 * lwt)", {"at": "lwt=130"}),
    ("bwt ~ lwt + offset(10 * age)", {"at": "lwt=130,age=20"}),
    ("log(bwt) ~ log(lwt)", {"at": "lwt=130"}),
    ("bwt ~ smoke", {"at": "smoke=yes"}),
    ("bwt ~ 1", {}),
    ("I(bwt * 1e40) ~ I(lwt / 1e30)", {}),
    ("bwt ~ 0 + lwt", {"at": "lwt=130"}),
    ("bwt ~ 0 + race", {"at": "race=white"}),
    ("bwt ~ 0 + lwt + age", {"weights": "age"}),
    ("bwt ~ age * smoke + lwt", {"at": AT}),
    ("bwt ~ age + lwt + smoke", {"counts": "ftv", "at": AT}),
    ("bwt ~ age + lwt + smoke", {"se": "HC1", "weights": "lwt", "at": AT}),
    ("bwt ~ poly(age, 2) + I(age + 1) + smoke + offset(lwt)", {"at": AT}),
    ("I(bwt / 1e30) ~ I(lwt * 1e25)", {}),
    ("bwt ~ I(age + 1.7e9)", {"at": "age=25"}),
    ("bwt ~ I(age + 2000) + I((age + 2000)^2)", {"at": "age=25"}),
]


@pytest.mark.parametrize(("formula", "options"), BIRTHS, ids=str)
def test_each_kind_of_fit_is_worked_truly(formula, options):
    check_agreement(sw.lm(formula, "example:birthwt", **options))


def test_robust_errors_get_no_textbook_formula():
    text = prose(sw.lm("bwt ~ lwt", "example:birthwt", se="HC3").steps().document())
    assert "Wald" in text
    assert not re.search(r"s / √\(SSxx\)|MSR / MSE|Fisher", text)


def test_the_printed_matrices_multiply_out():
    fit = sw.lm("bwt ~ age + lwt + race + smoke", "example:birthwt", at=AT + ",race=black")
    document = fit.steps().document()
    found = (m.items_of(line)[-1] for line in equations(document))
    gram, moments, inverse, solution, new, u = (
        np.array([[read(cell.text) for cell in row] for row in item.rows])
        for item in found
        if isinstance(item, m.Matrix)
    )
    assert gram[0, :3].tolist() == [189, 4392, 24535]
    assert (gram @ inverse).astype(float) == pytest.approx(np.eye(6), abs=1e-5)
    assert all(map(close, (inverse @ moments).ravel(), map(str, solution.ravel())))
    assert solution.ravel().astype(float) == pytest.approx(fit.coefficients["estimate"], rel=1e-6)
    assert u.astype(float) == pytest.approx((inverse @ new.T).astype(float), rel=1e-4)
    assert close((new @ inverse @ new.T).item(), results(document, "h = ")[0])


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(3, 40), st.integers(-6, 6), st.integers(0, 5))
def test_any_typed_numbers_can_be_checked(seed, n, scale, distance):
    rng = np.random.default_rng(seed)
    x = [Decimal(int(v) + 10**distance).scaleb(scale) for v in rng.permutation(99)[:n]]
    y = [Decimal(int(v)).scaleb(-2) for v in rng.permutation(900)[:n] - 300]
    check_agreement(sw.lm(x=x, y=y, at={"x": x[0]}))


def test_means_and_sds_are_worked_from_as_given():
    fit = sw.lm(sums="n=30,mean_x=50.5,mean_y=120,sd_x=9.5,sd_y=14,r=-0.62")
    assert "SSxx = (n − 1) × s_x² = (30 − 1) × 9.5² = 2,617.25" in lines(check_agreement(fit))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"x": [1, 2, 4], "y": [0.3, 0.6, 1.2]}, "the fit is exact"),
        ({"formula": "I(x / 3) ~ x", "data": {"x": [1, 2, 4, 8]}}, "the fit is exact"),
        ({"x": [1, 2], "y": [2, 5], "at": "x=3"}, "there is no s"),
        ({"sums": "n=5,x=15,y=10,xx=55,xy=37", "at": "x=3"}, "needs the sum of y²"),
    ],
)
def test_a_fit_without_an_error_has_no_tests(given, expected):
    document = check_agreement(sw.lm(**given))
    assert expected in prose(document)
    assert not results(document, ("t = ", "F = ", "p = "))


def test_a_long_table_is_cut_and_its_totals_are_exact():
    rng = np.random.default_rng(1)
    x, y = rng.integers(0, 10**6, (2, 100_000))
    fit = sw.lm("y ~ x", {"x": x / 100, "y": y / 1000})
    document = check_agreement(fit)
    assert Fraction(read(totals(document)[-1])) == Fraction(int(x @ y), 10**5)
    assert max(len(block.rows) for block in document.blocks if isinstance(block, Table)) < 12


def test_what_cannot_be_worked_is_refused():
    with pytest.raises(sw.SlopewiseError, match="24 coefficients"):
        sw.lm("bwt ~ factor(age)", "example:birthwt").steps()
    formula = "bwt ~ poly(I(age / 7 + 2000), 4, raw = TRUE)"
    with pytest.raises(sw.SlopewiseError, match="nearly dependent"):
        sw.lm(formula, "example:birthwt").steps()


def test_a_correlation_is_worked_as_scipy_finds_it():
    x, y = np.random.default_rng(2).normal(size=(2, 50))
    x[0] = np.nan
    document = correlation_steps(x, y, ("a", "b"), 0.9)
    peer = stats.pearsonr(x[1:], y[1:])
    assert check_every_line(document) >= 13
    assert close(Decimal(peer.statistic), results(document, "r = ")[0])
    ends = results(document, "90% CI")[0].split(" to ")
    assert all(map(close, map(Decimal, peer.confidence_interval(0.9)), ends))
    assert "(n = 49)" in document.title


def test_a_correlation_from_sums_is_that_from_their_rows():
    typed = {"n": 5, "x": 15, "y": 10, "xx": 55, "yy": 26, "xy": 37}
    summed = correlation_steps_from_sums({k: Decimal(v) for k, v in typed.items()}, "ab", 0.95)
    rows = correlation_steps(np.arange(1.0, 6), np.array([1.0, 1, 2, 2, 4]), "ab", 0.95)
    assert lines(summed)[6:] == lines(rows)


def test_a_correlation_with_nothing_to_test():
    x = np.array([1.0, 2, 4, 8])
    assert "exactly on a line" in prose(correlation_steps(x, x / 3, "ab", 0.95))
    assert "at least 4 pairs" in prose(correlation_steps(x[:3], x[:3] ** 2, "ab", 0.95))
    with pytest.raises(sw.SlopewiseError, match="b does not vary"):
        correlation_steps(x, np.full(4, math.pi), "ab", 0.95)
