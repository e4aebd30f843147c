"""Curves beside scipy's curve_fit, which is given a good start and the exact Jacobian.

It takes the Jacobian in the order that it need not transpose, and does not check its input.
"""

import numpy as np
import polars as pl
from scipy.optimize import brentq, curve_fit
from scipy.special import stdtrit

import slopewise as sw
from benchmarks.harness import Race

FORMULA = "y ~ dose_response(x)"
START = np.array([0.5, 12.0, 2.0, 1.0])
FASTEST = {"col_deriv": True, "check_finite": False}


def response(x, bottom, top, ec50, hill):
    return bottom + (top - bottom) / (1 + (ec50 / x) ** hill)


def slopes(x, bottom, top, ec50, hill):
    share = 1 / (1 + (ec50 / x) ** hill)
    steep = (bottom - top) * share * (1 - share)
    return np.array([1 - share, share, steep * hill / ec50, steep * np.log(ec50 / x)])


def assay(rows):
    rng = np.random.default_rng(0)
    x = 10 ** rng.uniform(-2, 2, rows)
    return x, response(x, 1, 10, 3, 1.4) + rng.normal(0, 0.3, rows)


def with_errors(x, y):
    values, covariance = curve_fit(response, x, y, START, jac=slopes, **FASTEST)
    return values, np.sqrt(covariance.diagonal())


def with_profiles(x, y):
    """The usual way to profile intervals: a root finder round curve_fit."""
    values, errors = with_errors(x, y)
    df = len(x) - len(values)
    target = np.sum((y - response(x, *values)) ** 2) * (1 + stdtrit(df, 0.975) ** 2 / df)

    def excess(value, k):
        def held(x, *rest):
            return response(x, *rest[:k], value, *rest[k:])

        def held_slopes(x, *rest):
            return np.delete(slopes(x, *rest[:k], value, *rest[k:]), k, axis=0)

        rest = curve_fit(held, x, y, np.delete(values, k), jac=held_slopes, **FASTEST)[0]
        return np.sum((y - held(x, *rest)) ** 2) - target

    return [
        brentq(excess, value + side * error, value + 4 * side * error, (k,), xtol=1e-5 * error)
        for k, (value, error) in enumerate(zip(values, errors, strict=True))
        for side in (-1, 1)
    ]


def race(rows, intervals):
    x, y = assay(rows)
    frame, profiled = pl.DataFrame({"x": x, "y": y}), intervals == "profile"
    return Race(
        f"Dose–response, {rows:,} rows, {'profile intervals' if profiled else 'standard errors'}",
        lambda: sw.curve(FORMULA, frame, intervals=intervals).coefficients,
        "curve_fit and brentq" if profiled else "curve_fit",
        lambda: (with_profiles if profiled else with_errors)(x, y),
        2 if profiled else 1 / 1.2,
    )


def curves():
    for rows, intervals in (
        (48, "wald"),
        (1_000_000, "wald"),
        (48, "profile"),
        (100_000, "profile"),
    ):
        yield race(rows, intervals)


WORKLOADS = {"curves": curves}
