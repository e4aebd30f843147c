"""Validation against the long way round: refit without each fold, and predict it."""

import numpy as np
import polars as pl
import pytest

import slopewise as sw

SCORES = ["rmse", "r_squared", "calibration_slope"]


def by_refitting(formula, frame, **options):
    predicted = np.zeros(frame.height)
    for fold in frame["fold"].unique():
        held = (frame["fold"] == fold).to_numpy()
        fit = sw.lm(formula, frame.filter(~held), **options)
        predicted[held] = fit.predict(frame.filter(held))["fit"]
    y, w = frame["y"].to_numpy(), frame["w"].to_numpy() if "weights" in options else None
    mse, spread = (
        np.average((y - predicted) ** 2, weights=w),
        np.cov(predicted, y, aweights=w, ddof=0),
    )
    return pytest.approx((mse**0.5, 1 - mse / spread[1, 1], spread[0, 1] / spread[0, 0]), rel=1e-7)


def scores(formula, frame, **options):
    found = sw.lm(formula, frame, validate=True, folds="fold", **options).to_dict()["validation"]
    return [tuple(row[name] for name in SCORES) for row in found]


@pytest.mark.parametrize("options", [{}, {"weights": "w"}], ids=str)
@pytest.mark.parametrize(
    "formula",
    [
        "y ~ age + arm * dose",
        "y ~ 0 + age + dose",
        "y ~ age + dose + I(age + dose)",
        "y ~ poly(age + 20000, 3, raw = TRUE)",
    ],
)
def test_least_squares(formula, options, patients):
    assert scores(formula, patients, **options) == [by_refitting(formula, patients, **options)]


@pytest.mark.parametrize("genes", [2, 70])
def test_lambda_is_chosen_without_the_held_out_fold(genes, patients):
    formula = "y ~ age + dose + " + " + ".join(f"g{k + 1}" for k in range(genes))
    options = {"penalty": "lasso", "lambda_": np.geomspace(1, 0.01, 15), "weights": "w"}
    nested, plain = scores(formula, patients, **options)
    assert nested == by_refitting(formula, patients, folds="fold", **options)
    assert plain == (scores(formula, patients, weights="w")[0] if genes == 2 else (None,) * 3)


def test_leaving_out_one_row_at_a_time_gives_press(patients):
    found = sw.lm("y ~ age + arm", patients, validate=True, folds=60, effect_sizes=True).to_dict()
    assert found["validation"][0]["rmse"] ** 2 * 60 == pytest.approx(found["effect_sizes"]["press"])
    assert found["validation"][0]["apparent_r_squared"] == pytest.approx(
        found["model"]["r_squared"]
    )


def test_a_row_with_a_level_of_its_own_cannot_predict_itself(patients):
    lone = pl.int_range(pl.len()) == 0
    frame = patients.with_columns(
        arm=pl.when(lone).then(pl.lit("z")).otherwise("arm"),
        y=pl.when(lone).then(1e6).otherwise("y"),
    )
    fit = sw.lm("y ~ arm", frame, validate=True)
    assert fit.to_dict()["validation"][0]["rmse"] == pytest.approx(1e6 / 60**0.5, rel=0.01)
    assert "not_estimable_in_fold" in [note.code for note in fit.notes]


def test_an_exact_fit_has_no_error_and_a_mean_no_calibration(patients):
    exact = patients.with_columns(y=3 * pl.col("age") + 1)
    assert scores("y ~ age", exact) == [(0, 1, pytest.approx(1))]
    assert scores("y ~ 1", patients)[0][2] is None


def test_noise_does_not_validate():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(60, 41))).rename({"column_0": "y"})
    fit = sw.lm("y ~ .", frame, penalty="lasso", validate=True, folds=12, lambda_=[1, 0.3, 0.1])
    assert fit.validation["r_squared"].max() < 0.05 < fit.validation["apparent_r_squared"][1]
    assert "The penalty helped" in " ".join(repr(fit).split())
