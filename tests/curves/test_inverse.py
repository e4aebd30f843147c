import numpy as np
import polars as pl
import pytest
from scipy.special import stdtrit

import slopewise as sw

X = np.arange(1.0, 13)
NOISE = np.random.default_rng(3).normal(0, 0.3, 12)


def read(formula, y, outcomes, x=X, **options):
    record = sw.lm(formula, {"x": x, "y": y}, inverse=outcomes, **options).to_dict()
    return record["inverse"], {note["code"] for note in record["notes"]}


@pytest.mark.parametrize(("slope", "unit"), [(0.8, 1), (-0.8, 1e-9), (0.8, 1e6)])
def test_a_line_gives_fiellers_limits(slope, unit):
    y, outcome = 3 + slope * X + NOISE, 3 + slope * 4
    b, a = np.polyfit(X, y, 1)
    spread = stdtrit(10, 0.975) ** 2 * np.sum((y - a - b * X) ** 2) / 10
    gap = outcome - y.mean()
    (row,), _ = read("y ~ x", y, outcome, x=X * unit)
    assert row["estimate"] / unit == pytest.approx((outcome - a) / b)
    for band, own in (("conf", 0), ("pred", 1)):
        quadratic = [b**2 - spread / 143, -2 * b * gap, gap**2 - spread * (own + 1 / 12)]
        limits = [row[f"{band}_{end}"] / unit for end in ("low", "high")]
        assert limits == pytest.approx(sorted(np.roots(quadratic) + X.mean()))


def test_a_logged_or_derived_predictor_is_read_in_its_own_units():
    y = np.log(X) + NOISE / 5
    (raw,), _ = read("y ~ log(x)", y, -3)
    (logged,), notes = read("y ~ z", y, -3, derive="z = log(x)")
    for key in ("estimate", "pred_low", "conf_high"):
        assert np.log(raw[key]) == pytest.approx(logged[key])
    assert raw["extrapolated"]
    assert "extrapolation" in notes


def test_a_flat_line_sets_no_limits():
    (row,), notes = read("y ~ x", NOISE - np.polyval(np.polyfit(X, NOISE, 1), X) + X / 1e3, 0.005)
    assert (row["estimate"], row["pred_low"], row["pred_high"]) == (pytest.approx(5), None, None)
    assert "open_interval" in notes


def test_a_parabola_is_ambiguous_or_out_of_reach():
    rows, notes = read("y ~ poly(x, 2)", (X - 6) ** 2 + NOISE, [9, -5])
    assert [row["estimate"] for row in rows] == [None, None]
    assert {"ambiguous", "unreachable"} <= notes


def test_a_value_above_the_plateau_is_not_read_from_beyond_the_pole(puromycin):
    fit = sw.curve("rate ~ michaelis_menten(conc)", puromycin)
    assert fit.inverse([250, 100])["estimate"].is_null().to_list() == [True, False]


def test_the_ends_of_an_exact_line_are_read_once():
    rows, notes = read("y ~ x", 2 * X, [2, 10, 24])
    assert [row["estimate"] for row in rows] == pytest.approx([1, 5, 12])
    assert [row["pred_high"] for row in rows] == pytest.approx([1, 5, 12])
    assert notes == {"exact_fit"}


@pytest.mark.parametrize("weights", ["1 / conc", "1 / density^2"])
def test_a_reading_lies_on_the_prediction_band_at_its_limits(dnase, weights):
    fit = sw.curve("density ~ dose_response(conc)", dnase, weights=weights)
    row = fit.inverse(0.6).row(0, named=True)
    back = fit.predict({"conc": [row["pred_low"], row["pred_high"]], "density": [0.6, 0.6]})
    assert [back["pred_high"][0], back["pred_low"][1]] == pytest.approx([0.6, 0.6])


def test_an_unknown_weight_leaves_only_the_interval_for_the_mean(dnase):
    fit = sw.curve(
        "density ~ dose_response(conc)", dnase.with_columns(w=pl.lit(2)), weights="w", inverse=0.6
    )
    (row,) = fit.to_dict()["inverse"]
    assert row["pred_low"] is None
    assert row["conf_low"] < row["estimate"]
    assert "no_weight" in [note.code for note in fit.notes]


@pytest.mark.parametrize("formula", ["bwt ~ age + lwt", "bwt ~ race", "bwt ~ cut(age, 3)"])
def test_it_needs_one_numeric_predictor(formula):
    with pytest.raises(sw.SlopewiseError, match="inverse="):
        sw.lm(formula, "example:birthwt", inverse=3000)


def test_a_date_is_read_off_as_a_date():
    days = pl.date_range(pl.date(2021, 1, 1), pl.date(2021, 1, 12), eager=True)
    y = X + np.tile([0.5, -0.5, -0.5, 0.5], 3)  # the line is y = the day of the month
    text = " ".join(repr(sw.lm("y ~ day", {"day": days, "y": y}, inverse=[6, 20])).split())
    assert "6 2021-01-06 2021-01-05 to 2021-01-07 2021-01-06 to 2021-01-06" in text
    assert "outside the fitted data (2021-01-01 to 2021-01-12)" in text
