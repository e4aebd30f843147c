"""Fits against exact rational arithmetic on the same float64 inputs."""

import math
from fractions import Fraction

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import slopewise as sw
from slopewise.design.sample import Sample


def exact_fit(columns, y, weights=None):
    """Estimates and standard errors by Gauss–Jordan elimination on fractions."""
    rows = [[Fraction(v) for v in row] for row in zip(*columns, y, strict=True)]
    weights = [Fraction(w) for w in (np.ones(len(y)) if weights is None else weights)]
    size = len(columns) + 1
    sums = [
        [
            sum(w * row[i] * row[j] for w, row in zip(weights, rows, strict=True))
            for j in range(size)
        ]
        + [Fraction(i == j) for j in range(size)]
        for i in range(size)
    ]
    for k in range(size - 1):
        sums[k] = [v / sums[k][k] for v in sums[k]]
        for i in set(range(size)) - {k}:
            sums[i] = [a - sums[i][k] * b for a, b in zip(sums[i], sums[k], strict=True)]
    variance = sums[-1][size - 1] / (len(y) - size + 1)
    estimates = [float(sums[k][size - 1]) for k in range(size - 1)]
    return estimates, [math.sqrt(variance * sums[k][size + k]) for k in range(size - 1)]


def assert_exact(fit, columns, y, weights=None, digits=12):
    estimates, errors = exact_fit(columns, y, weights)
    table = fit.coefficients
    gaps = abs(table["estimate"].to_numpy() - estimates) / np.maximum(np.abs(estimates), errors)
    assert gaps.max() < 10**-digits
    np.testing.assert_allclose(table["std_error"].to_numpy(), errors, rtol=10**-digits)


def powers(x, degree):
    return [[Fraction(value) ** k for value in x] for k in range(degree + 1)]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    overlap=st.sampled_from([1, 1e-2, 1e-4, 1e-7]),
    origin=st.sampled_from([0, 10, 1e4]),
    noise=st.sampled_from([1, 1e-3, 1e-7]),
    intercept=st.booleans(),
    weighted=st.booleans(),
)
def test_any_conditioning_units_and_origin(seed, overlap, origin, noise, intercept, weighted):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=25) + overlap * rng.normal(size=(3, 25)) + origin
    y = rng.normal(size=3) @ x + noise * rng.normal(size=25)
    x *= 10.0 ** rng.integers(-20, 20, size=(3, 1))
    w = rng.uniform(0.5, 2, 25) ** 2 if weighted else None
    data = {"a": x[0], "b": x[1], "c": x[2], "y": y} | ({"w": w} if weighted else {})
    fit = sw.lm(f"y ~ {int(intercept)} + a + b + c", data, weights="w" if weighted else None)
    assert_exact(fit, [np.ones(25)] * intercept + list(x), y, w)


@pytest.mark.parametrize(
    ("start", "span", "degree"),
    [(1990, 30, 3), (2015, 10, 5), (1990, 30, 7), (1.76e9, 120, 2), (1.76e9, 120, 3), (-9, 6, 10)],
)
@pytest.mark.parametrize("raw_poly", [False, True])
def test_raw_powers_keep_every_term(start, span, degree, raw_poly):
    rng = np.random.default_rng(degree)
    z = rng.uniform(size=60)
    x, y = start + span * z, np.sin(5 * z) + 0.1 * rng.normal(size=60)
    terms = " + ".join(f"I(x^{k})" for k in range(1, degree + 1))
    formula = f"y ~ poly(x, {degree}, raw = TRUE)" if raw_poly else f"y ~ {terms}"
    assert_exact(
        sw.lm(formula, {"x": x, "y": y}),
        powers(x, degree),
        y,
        digits=7 if start > 1e9 and degree > 2 else 11,
    )


def test_a_timestamp_crossed_with_a_large_factor():
    rng = np.random.default_rng(3)
    g, t = np.arange(84) % 14, 1.76e9 + rng.uniform(0, 100, 84)
    y = (t - 1.76e9) * 0.1 * g + rng.normal(size=84)
    dummies = [(g == k) * 1.0 for k in range(1, 14)]
    fit = sw.lm("y ~ t * factor(g)", {"t": t, "g": g, "y": y})
    assert_exact(fit, [np.ones(84), t, *dummies, *(t * d for d in dummies)], y)


@pytest.mark.parametrize("options", [{}, {"se": "HC3"}, {"cluster": "g"}])
def test_raw_and_orthogonal_powers_are_one_model(options, tmp_path):
    rng = np.random.default_rng(4)
    year = rng.uniform(1990, 2020, 300)
    data = {"year": year, "g": np.arange(300) % 9, "y": np.cos(year / 5) + rng.normal(size=300)}
    raw = sw.lm("y ~ year + I(year^2) + I(year^3) + I(year^4)", data, **options)
    tame = sw.lm("y ~ poly(year, 4)", data, **options)
    raw.save(tmp_path / "model.json")
    new, wanted = {"year": [1991.5, 2005.0, 2019.0]}, ["fit", "std_error"]
    assert sw.load(tmp_path / "model.json").predict(new).equals(raw.predict(new))
    np.testing.assert_allclose(raw.predict(new)[wanted], tame.predict(new)[wanted], rtol=1e-11)
    wanted = ["residual", "leverage", "cooks_distance"]
    np.testing.assert_allclose(raw.rows()[wanted], tame.rows()[wanted], rtol=1e-9)
    assert raw.model["statistic"] == pytest.approx(tame.model["statistic"], rel=1e-10)


@pytest.fixture
def body():
    rng = np.random.default_rng(5)
    lean, fat = rng.normal(50, 5, 40).round(1), rng.normal(25, 6, 40).round(1)
    columns = {
        "lean": lean,
        "fat": fat,
        "total": (lean + fat).round(1),
        "age": rng.uniform(20, 70, 40),
    }
    return pl.DataFrame(columns | {"y": rng.normal(size=40), "k": np.arange(40) % 3 + 0.1})


@pytest.mark.parametrize(
    ("formula", "aliased"),
    [
        ("y ~ lean + fat + total + age", ["total"]),
        ("y ~ (lean + fat + total) * age", ["total", "total:age"]),
        ("y ~ I(total^2) + I((lean + fat)^2)", ["I((lean + fat)^2)"]),
        ("y ~ age + I(age^2) + I((1.8 * age + 32)^2)", ["I((1.8 * age + 32)^2)"]),
        ("y ~ k + I(k^2) + I(k^3) + age", ["I(k^3)"]),
        ("y ~ I(age^2) + I(age * age)", ["I(age * age)"]),
        ("y ~ age + I(0 * age + 0.1) + I(0 * fat)", ["I(0 * age + 0.1)", "I(0 * fat)"]),
        ("y ~ age + round(age * 2.2046226218, 8)", ["round(age * 2.2046226218, 8)"]),
        ("y ~ k + factor(k)", ["factor(k)2.1"]),
    ],
)
def test_rounding_is_not_mistaken_for_a_column(body, formula, aliased):
    table = sw.lm(formula, body).coefficients
    assert table.filter(pl.col("estimate").is_null())["term"].to_list() == aliased


def test_single_precision_totals_are_still_totals(body):
    fit = sw.lm("y ~ lean + fat + total", body.cast(pl.Float32))
    assert fit.coefficients["estimate"][3] is None


def test_an_exact_fit_has_no_tests(body):
    fit = sw.lm("I(32 + 1.8 * age) ~ age + fat", body)
    assert fit.coefficients["estimate"].to_list() == pytest.approx([32, 1.8, 0], rel=1e-14, abs=0)
    assert fit.coefficients["std_error"].to_list() == [0, 0, 0]
    assert fit.coefficients["p_value"].null_count() == 3
    assert [note.code for note in fit.notes] == ["exact_fit"]


def test_empty_cells_and_nested_factors_stay_on_the_fast_path(trial, monkeypatch):
    monkeypatch.setattr(Sample, "exact_products", lambda *_: pytest.fail("rescanned"))
    many = pl.concat([trial] * 100)
    fit = sw.lm("sbp ~ factor(stage) * arm + I(site %in% c('a', 'b')) + site", many)
    assert fit.coefficients["estimate"].null_count() == 2
