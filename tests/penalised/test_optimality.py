"""The Karush–Kuhn–Tucker conditions, checked from the raw rows at every λ of the path."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import slopewise as sw
from slopewise.numerics.quadratics import Pool, Wide

SHAPES = {"tall": (150, 8), "square": (30, 29), "wide": (20, 60), "screened": (25, 450)}


def awkward(kind, rng, rows, columns):
    x = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 1))
    if kind == "duplicated":
        x[:, columns // 2 :] = -2 * x[:, : columns - columns // 2]
        x[:, 3] = x[:, 1] + x[:, 2]
    elif kind == "nearly duplicated":
        x[:, 1::2] = x[:, :-1:2] + 10.0 ** rng.integers(-9, -2) * x[:, 1::2]
    elif kind == "binary":
        x = (x > 1.5) * 1.0
        x[:2, 0] = 0, 1
    return x


def worst_violation(fit, x, y, weights, mix, free):
    """As a share of the outcome's SD."""
    path, w = fit.path, weights / weights.sum()
    lambdas = fit.cv["lambda"].to_numpy()
    terms = path["term"][: path.height // len(lambdas)]
    estimates = np.zeros((len(lambdas), x.shape[1] + 1))
    at = [0 if term == "(Intercept)" else 1 + int(term[1:]) for term in terms]
    estimates[:, at] = path["estimate"].to_numpy().reshape(len(lambdas), -1)
    residuals = y - estimates[:, :1] - estimates[:, 1:] @ x.T
    sds, s = np.sqrt(w @ (x - w @ x) ** 2), np.sqrt(w @ (y - w @ y) ** 2)
    sds[np.ptp(x, axis=0) == 0] = 1
    b, pull = estimates[:, 1:] * sds, (residuals * w) @ (x - w @ x) / sds
    factors = (np.arange(x.shape[1]) >= free) * x.shape[1] / (x.shape[1] - free)
    strength = np.outer(lambdas, factors)
    pull -= strength * (1 - mix) / s * b
    excess = np.where(b == 0, abs(pull) - strength * mix, abs(pull - strength * mix * np.sign(b)))
    return max(excess.max(), abs(residuals @ w).max()) / s


@pytest.mark.parametrize("kind", ["plain", "duplicated", "nearly duplicated", "binary"])
@pytest.mark.parametrize("shape", SHAPES)
@settings(derandomize=True, deadline=None, max_examples=6, database=None)
@given(
    seed=st.integers(0, 2**32),
    mix=st.sampled_from([1, 1, 0.999999, 0.5, 0.02, 0]),
    weighted=st.booleans(),
    free=st.sampled_from([0, 2]),
)
def test_conditions_hold_along_the_path(shape, kind, seed, mix, weighted, free):
    rng, (rows, columns) = np.random.default_rng(seed), SHAPES[shape]
    free = min(free, 1) if kind == "nearly duplicated" else free
    x = awkward(kind, rng, rows, columns)
    y = (x[:, :4] @ rng.normal(size=4) + rng.normal(size=rows)) * 10.0 ** rng.integers(-6, 7)
    x = (x + 20) * 10.0 ** rng.integers(-6, 7, columns)
    weights = rng.uniform(0.1, 5, rows) if weighted else np.ones(rows)
    names = [f"x{k}" for k in range(columns)]
    frame = pl.DataFrame(x, schema=names, orient="row").with_columns(y=y, w=weights)
    options = {"mix": mix, "folds": 2, "weights": "w", "unpenalised": names[:free]}
    fit = sw.lm("y ~ . - w", frame, penalty="elastic-net", **options)
    assert fit.cv.height == 100
    assert worst_violation(fit, x, y, weights, mix, free) < 1e-9


def test_a_vanishing_ridge_shares_a_slope_between_equal_columns(patients):
    fit = sw.lm(
        "y ~ age + again", patients.with_columns(again="age"), penalty="ridge", lambda_=1e-30
    )
    half = sw.lm("y ~ age", patients).coefficients["estimate"][1] / 2
    assert fit.coefficients["estimate"][1:].to_list() == pytest.approx([half, half])


def test_of_two_equal_columns_the_lasso_keeps_the_first(patients):
    twice = patients.with_columns(again=pl.col("age") * 12)
    fit = sw.lm("y ~ age + dose + again", twice, penalty="lasso", lambda_=0.1)
    once = sw.lm("y ~ age + dose", twice, penalty="lasso", lambda_=0.1)
    expected = [*once.coefficients["estimate"], 0]
    assert fit.coefficients["estimate"].to_list() == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("penalty", ["lasso", "ridge"])
def test_no_penalty_is_least_squares(penalty, patients):
    fit = sw.lm("y ~ age + arm * dose", patients, penalty=penalty, lambda_=0)
    plain = sw.lm("y ~ age + arm * dose", patients)
    assert fit.coefficients["estimate"].to_list() == pytest.approx(
        plain.coefficients["estimate"].to_list()
    )


@pytest.mark.parametrize(("origin", "unit"), [(1e9, 1), (0, 1e-100), (0, 1e100)])
def test_units_and_origin_change_nothing(origin, unit, patients):
    moved = patients.with_columns(pl.col("age") * unit + origin, pl.col("y") * unit)
    one, other = (sw.lm("y ~ age + dose + arm", d, penalty="lasso") for d in (patients, moved))
    assert other.coefficients["estimate"][1] == pytest.approx(one.coefficients["estimate"][1])
    for column in ("mse", "std_error"):
        assert (other.cv[column] / unit**2).to_list() == pytest.approx(one.cv[column].to_list())


@pytest.mark.parametrize("origin", [0, 100])
@pytest.mark.parametrize("centred", [False, True])
def test_screening_in_single_precision_understates_no_pull(origin, centred):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=(301, 40)) + origin) * 10.0 ** rng.integers(-90, 90, (301, 1))
    weights = rng.dirichlet(np.ones(40)) * (np.arange(40) >= 5)
    weights /= weights.sum()
    centres, scales = values @ weights * centred, values.std(axis=1)
    z = (values - centres[:, None]) / scales[:, None] * np.sqrt(weights)
    coefficients, at = rng.normal(size=(5, 3)) * [1, 0, 1], np.array([7, 20, 299])
    pulls = abs(z[:-1] @ (z[-1] - coefficients @ z[at]).T)
    problem = Wide(Pool(values), np.arange(301), centres, scales, np.sqrt(weights))
    excess = problem.most_pull(coefficients, at) - pulls
    assert problem.scores == pytest.approx(z[:-1] @ z[-1])
    assert excess.min() > 0
    assert excess.max() < 1e-2 * pulls.max()


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ 0 + ."])
def test_wide_folds_predict_as_fits_to_the_other_rows_do(formula):
    rng = np.random.default_rng(1)
    x = np.exp(3 * rng.normal(size=(30, 400)))
    x[:10, 5], x[10:, 5] = rng.normal(size=10), 2
    frame = pl.DataFrame(x).with_columns(y=x[:, :6] @ (1 / x[:, :6].std(axis=0)))
    labelled = frame.with_columns(fold=np.arange(30) // 10)
    fit = sw.lm(formula, labelled, penalty="lasso", folds="fold")
    errors = []
    for start in (0, 10, 20):
        others, test = pl.concat([frame[:start], frame[start + 10 :]]), frame[start : start + 10]
        alone = sw.lm(formula, others, penalty="lasso", lambda_=fit.cv["lambda"][70])
        errors.append(test["y"] - alone.predict(test)["fit"])
    assert fit.cv["mse"][70] == pytest.approx((pl.concat(errors) ** 2).mean(), rel=1e-8)
