"""A curve over dates is the same curve over days."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import slopewise as sw

DAYS = np.arange(0.0, 40, 2)
SHAPES = {
    "exponential_growth": 12 * np.exp(0.1 * DAYS),
    "exponential_decay": 90 * np.exp(-0.1 * DAYS),
    "exponential_plateau": 50 - 40 * np.exp(-0.1 * DAYS),
    "SSasymp": 50 - 40 * np.exp(-0.1 * DAYS),
    "michaelis_menten": 50 * DAYS / (8 + DAYS),
    "SSlogis": 100 / (1 + np.exp((20.5 - DAYS) / 4)),
}


def series(curve, first=date(2020, 3, 1)):
    y = SHAPES[curve] + np.random.default_rng(0).normal(0, 0.3, len(DAYS))
    return pl.DataFrame({"y": y, "day": DAYS, "on": [first + timedelta(day) for day in DAYS]})


@pytest.mark.parametrize("first", [date(2020, 3, 1), date(1918, 9, 1)])
@pytest.mark.parametrize("curve", [name for name in SHAPES if name != "SSlogis"])
def test_time_starts_at_the_first_date(curve, first, tmp_path):
    rows = series(curve, first)
    by_date, by_day = (sw.curve(f"y ~ {curve}({x})", rows) for x in ("on", "day"))
    for column in ("estimate", "conf_low"):
        np.testing.assert_allclose(by_date.coefficients[column], by_day.coefficients[column], 1e-6)
    assert f"{first}, the first on in the fit" in " ".join(note.message for note in by_date.notes)
    by_date.save(tmp_path / "model.json")
    later = sw.load(tmp_path / "model.json").predict(rows[5:])
    np.testing.assert_allclose(later["fit"], by_day.predict(rows[5:])["fit"], 1e-6)


def test_a_midpoint_is_given_as_a_date():
    assert "xmid falls on 2020-03-21." in repr(sw.curve("y ~ SSlogis(on)", series("SSlogis")))


def test_the_picture_counts_days_too():
    rows = series("exponential_growth")
    by_date, by_day = (
        sw.curve(f"y ~ exponential_growth({x})", rows).plot("fit").axes[0] for x in ("on", "day")
    )
    assert by_date.get_xlabel() == "on (days since 2020-03-01)"
    np.testing.assert_allclose(by_date.lines[-1].get_xydata(), by_day.lines[-1].get_xydata(), 1e-6)


def test_a_formula_of_ones_own_is_told_how_to_count_days():
    rows, start = series("exponential_growth"), "a=10,b=0.1"
    with pytest.raises(sw.SlopewiseError, match=r"write \(on - min\(on\)\)"):
        sw.curve("y ~ a * exp(b * on)", rows, start=start)
    fit = sw.curve("y ~ a * exp(b * (on - min(on)))", rows, start=start)
    assert fit.coefficients["estimate"].to_list() == pytest.approx([12, 0.1], rel=0.01)


def test_logged_doses_are_not_taken_for_doses(dnase):
    with pytest.raises(sw.SlopewiseError, match=r"dose_response\(10\^logged\)"):
        sw.curve("density ~ dose_response(logged)", dnase, derive="logged = log10(conc)")
