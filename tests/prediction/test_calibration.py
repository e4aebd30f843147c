"""Standards and unknowns. The line is Miller and Miller's fluorescein example, from Statistics and
Chemometrics for Analytical Chemistry, chapter 5."""

import numpy as np
import pytest
from scipy import stats

import slopewise as sw

X = np.arange(0.0, 13, 2)
Y = np.array([2.1, 5.0, 9.0, 12.6, 17.3, 21.0, 24.7])


def line(**options):
    return sw.lm("y ~ x", {"x": X, "y": Y}, **options)


def fieller(x, y, w, reading, weight):
    """Where (reading − a − b x)² is t² times its variance. `weight` is that of the mean reading."""
    design = np.column_stack([np.ones(len(x)), x])
    inverse = np.linalg.inv(design.T * w @ design)
    a, b = inverse @ (design.T * w @ y)
    scale = stats.t.ppf(0.975, len(x) - 2) ** 2 * (w @ (y - a - b * x) ** 2) / (len(x) - 2)
    variance = np.array([inverse[1, 1], 2 * inverse[0, 1], inverse[0, 0] + 1 / weight])
    return sorted(np.roots([b * b, -2 * b * (reading - a), (reading - a) ** 2] - scale * variance))


@pytest.mark.parametrize("readings", [[13.5], [13.4, 13.6], [13.2, 13.5, 13.7, 13.6]])
def test_an_unknown_has_fiellers_limits_for_the_mean_of_its_readings(readings):
    (row,) = line(unknown=readings).calibration.unknowns.to_dicts()
    assert (row["n"], row["estimate"]) == (len(readings), pytest.approx(6.21, abs=0.005))
    limits = fieller(X, Y, np.ones(7), 13.5, len(readings))
    assert [row["conf_low"], row["conf_high"]] == pytest.approx(limits)


def test_a_falling_weighted_line_takes_each_readings_weight():
    x, y = X[1:], 30 - Y[1:]
    found = sw.lm("y ~ x", {"x": x, "y": y}, weights="1 / y^2", unknown=[15, 16]).calibration
    limits = fieller(x, y, y**-2, 15.5, 2 / 15.5**2)
    assert list(found.unknowns.select("conf_low", "conf_high").row(0)) == pytest.approx(limits)
    fit = sw.lm("y ~ x", {"x": x, "y": y}, weights="1 / y^2")
    sd, slope = fit.model["sigma"] * y[0], fit.coefficients["estimate"][1]
    assert found.limits == pytest.approx((3.3 * sd / -slope, 10 * sd / -slope, sd, slope))


def test_a_lines_recoveries_and_limits():
    fit = line(calibrate=True)
    (a, b), record = fit.coefficients["estimate"], fit.to_dict()["calibration"]
    recoveries = [row["recovery"] for row in record["standards"]]
    assert recoveries == pytest.approx([None, *((Y - a) / b)[1:] / X[1:]])
    assert record["limits"]["detection"] == pytest.approx(3.3 * 0.4329 / 1.93, rel=1e-3)
    assert fit.finding == (
        "The limit of detection is 0.740, and the limit of quantification 2.24. The standards read "
        "back at 90% to 102% of their nominal amounts."
    )


def test_a_curves_recoveries_and_unknown_are_rs(dnase, r):
    fit = sw.curve("density ~ dose_response(conc)", dnase, unknown="serum=0.9,0.93,0.91")
    assert fit.calibration.standards["recovery"].to_list() == pytest.approx(r["recovery"], rel=1e-5)
    assert fit.calibration.unknowns["estimate"][0] == pytest.approx(r["unknown"], rel=1e-6)
    assert fit.calibration.limits is None
    assert fit.finding.startswith("In unknown serum, conc is 2.76")
    assert "74.9%*" in repr(fit)


def test_a_reading_beyond_a_plateau_is_not_read(dnase):
    fit = sw.curve("density ~ dose_response(conc)", dnase, unknown=9)
    assert fit.finding.startswith("In unknown 1, conc is not readable from the fit.")
    assert "unreachable" in [note.code for note in fit.notes]


def test_a_logged_outcome_takes_readings_as_measured(dnase):
    fit = sw.lm("log10(density) ~ log10(conc)", dnase, unknown=[0.25, 1])
    row = fit.calibration.unknowns.row(0, named=True)
    assert row["reading"] == pytest.approx(0.5)
    assert row["estimate"] == pytest.approx(fit.inverse(np.log10(0.5))["estimate"][0])
    assert fit.calibration.limits is None
    with pytest.raises(sw.SlopewiseError, match="needs values above 0"):
        sw.lm("log10(density) ~ log10(conc)", dnase, unknown=[-0.3])


def test_doubtful_unknowns_are_marked():
    fit = line(unknown={"trace": 2.9, "low": [5, 5.1], "mid": 13, "mixed": [20, 30]})
    unknowns = fit.calibration.unknowns
    assert unknowns["below"].to_list() == ["detection", "quantification", None, None]
    assert unknowns["extrapolated"].to_list() == [False, False, False, True]
    assert fit.finding.startswith("Of 4 unknowns, 1 can be quantified")
    (note,) = (note for note in fit.notes if note.code == "scattered_readings")
    assert "unknown mixed differ" in note.text
    assert "1 reading), which was below the limit of detection." in " ".join(fit.sections().results)


@pytest.mark.parametrize("y", [[1, 2, 3, 4], [1, 3, 3, 1.2]])
def test_an_exact_or_flat_line_has_no_limits(y):
    fit = sw.lm(x=[1, 2, 3, 4], y=y, unknown=[2, 2.5])
    assert fit.calibration.limits is None
    assert "There are no limits of detection" in repr(fit)


def test_counts_are_repeated_standards():
    times = [1, 2, 3, 1, 2, 1, 2]
    counted = sw.lm("y ~ x", {"x": X, "y": Y, "k": times}, counts="k", unknown=[9, 10])
    repeated = sw.lm("y ~ x", {"x": X.repeat(times), "y": Y.repeat(times)}, unknown=[9, 10])
    assert counted.calibration.limits == pytest.approx(repeated.calibration.limits)
    assert counted.finding == repeated.finding


@pytest.mark.parametrize(
    ("formula", "options", "reason"),
    [
        ("sbp ~ age + dose", {"calibrate": True}, "calibrate.* reads one predictor"),
        ("sbp ~ arm", {"unknown": 120}, "unknown.* needs a line or curve"),
        ("sbp ~ dose", {"unknown": ["a=1", "a=2"]}, "each sample once"),
        ("sbp ~ dose", {"unknown": "a=high"}, "takes a number"),
        ("sbp ~ dose", {"calibrate": True, "within": "site"}, "own intercept"),
        ("sbp ~ dose", {"calibrate": True, "impute": 2}, "only if it was measured"),
    ],
)
def test_refusals(trial, formula, options, reason):
    with pytest.raises(sw.SlopewiseError, match=reason):
        sw.lm(formula, trial, **options)


def test_a_fault_in_the_fit_puts_the_amounts_in_doubt():
    x = np.arange(1.0, 31)
    fit = sw.lm("y ~ x", {"x": x, "y": x + (x - 15) ** 2 / 60 + x % 3 / 10}, unknown=12)
    assert "which puts the calibration in doubt" in fit.check().finding
