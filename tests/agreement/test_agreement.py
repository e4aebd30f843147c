"""Agreement against published figures, against every slope listed, and by what it says."""

import struct
from fractions import Fraction
from itertools import combinations

import numpy as np
import polars as pl
import pyreadstat
import pytest

import slopewise as sw
from slopewise.analyses.agreement import slopes
from slopewise.analyses.agreement.indices import concordance
from slopewise.analyses.agreement.limits import growth_of_spread, is_clear
from slopewise.analyses.agreement.lines import passing_bablok
from slopewise.analyses.agreement.slopes import Slopes


def terms(result):
    return {row.pop("term"): row for row in result.estimates.to_dicts()}


def agree(a, b, **options):
    return sw.agree({"a": a, "b": b}, "a", "b", **options)


def test_the_peak_flow_meters_give_the_published_figures():
    found = terms(sw.agree("example:peakflow", "wright", "mini"))
    # Bland and Altman (1986): a mean difference of 2.1 l/min, with SD 38.8.
    assert found["bias"]["estimate"] == pytest.approx(2.1, abs=0.05)
    assert found["upper_limit"]["estimate"] == pytest.approx(2.1 + 1.96 * 38.8, abs=0.15)
    # psych::ICC in R, for single random raters.
    icc = [found["icc"][key] for key in ("estimate", "conf_low", "conf_high")]
    assert icc == pytest.approx([0.9459284, 0.8574112, 0.9800787], rel=1e-6)


def test_the_interval_of_concordance_covers_the_truth():
    rng, covered = np.random.default_rng(0), 0

    for true, one, other in rng.normal(size=(2_000, 3, 100)):
        found = concordance(true + 0.5 * one, 0.6 + 1.2 * true + 0.5 * other, 0.95)
        covered += found.conf_low < 2 * 1.2 / (1.25 + 1.69 + 0.36) < found.conf_high
    assert covered / 2_000 == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize("decimals", [0, 1, 3, 13])
@pytest.mark.parametrize("n", [5, 64, 129])
def test_each_ranked_slope_is_the_one_in_the_sorted_list(n, decimals, monkeypatch):
    monkeypatch.setattr(slopes, "_FEWEST_SAMPLED", 1)
    rng = np.random.default_rng(n + decimals)
    x = rng.normal(20, 3, n).round(decimals)
    y = (x + rng.normal(0, 3, n)).round(decimals)
    y[0] = 1e12
    typed = [(Fraction(f"{a:.15g}"), Fraction(f"{b:.15g}")) for a, b in zip(x, y, strict=True)]
    every = [(d - b) / (c - a) for (a, b), (c, d) in combinations(typed, 2) if a != c]
    above = sorted(float(slope) for slope in every if slope > -1)
    found = Slopes.as_typed(x, y)
    under, over = found.around(-1, 1)
    assert (found.end.below, over.below - under.below) == (len(every), every.count(-1))
    for place in np.linspace(0, len(above) - 1, 7).astype(int):
        assert found.ranked(over.below + place, over) == above[place]


@pytest.mark.parametrize("line", ["deming", "passing_bablok"])
def test_swapping_the_methods_inverts_the_slope(line):
    rng = np.random.default_rng(2)
    true = rng.uniform(5, 50, 203)
    a, b = true + rng.normal(size=203), 1.2 * true + rng.normal(size=203)
    forth, back = agree(a, b, error_ratio=4), agree(b, a, error_ratio=0.25)
    slope = f"{line}_slope"
    assert terms(forth)[slope]["estimate"] * terms(back)[slope]["estimate"] == pytest.approx(1)


def test_the_jackknife_survives_a_vast_outlier():
    a, b = np.array([1, 2, 3, 4, 5, 1e11]), np.array([2, 2.5, 3, 5, 5, 2e11])
    left_out = [terms(agree(np.delete(a, k), np.delete(b, k)))["deming_slope"] for k in range(6)]
    expected = np.std([row["estimate"] for row in left_out]) * np.sqrt(5)
    assert terms(agree(a, b))["deming_slope"]["std_error"] == pytest.approx(expected)


def test_limits_are_on_ratios_when_the_spread_grows_with_size():
    rng = np.random.default_rng(3)
    true = np.exp(rng.uniform(1, 5, 300))
    a, b = true * np.exp(rng.normal(0, 0.07, (2, 300))) * [[1], [1.1]]
    found = agree(a, b)
    assert terms(found)["ratio"]["estimate"] == pytest.approx(np.exp(np.log(b / a).mean()))
    assert "times as high as a. For 95% of pairs, expect a ratio from 0.9" in found.finding
    assert agree(a, b / 1.1, scale="difference").finding.endswith("too narrow for large readings.")
    even = agree(true + 20 + rng.normal(size=300), true + 20 + rng.normal(size=300))
    assert even.to_dict()["scale"] == "difference"


@pytest.mark.parametrize(
    ("slope", "intercept", "verdict"),
    [
        (1, 0, "no clear evidence of proportional or constant bias"),
        (1, 5, "evidence of constant bias, but no clear evidence of proportional bias"),
        (1.2, 0, "evidence of proportional bias, but no clear evidence of constant bias"),
        (0.8, 5, "evidence of both proportional and constant bias"),
    ],
)
def test_both_lines_name_the_bias_that_is_there(slope, intercept, verdict):
    rng = np.random.default_rng(4)
    true = rng.uniform(10, 100, 80)
    found = agree(true + rng.normal(size=80), intercept + slope * true + rng.normal(size=80))
    assert " ".join(found.sections().results).count(f": {verdict}.") == 2


def test_a_slip_in_one_row_reaches_the_finding():
    a = np.arange(150.0, 190)
    b = a + np.tile([-1, 1], 20)
    b[11] = 57
    assert "Without row 12, the limits are −2" in agree(a, b).finding


def test_a_fixed_difference_is_said_to_be_one():
    a = np.array([1.1, 2.2, 3.3, 4.7, 9.1])
    found = agree(a, (a + 0.3).round(1))
    assert (
        found.finding == "On average, b minus a is 0.3. The difference is the same in every pair."
    )
    assert terms(found)["passing_bablok_slope"]["estimate"] == 1


def test_readings_that_fall_as_the_others_rise_get_no_passing_bablok_line():
    found = agree([1, 2, 3, 4, 5], [20, 16, 13, 9, 2])
    assert terms(found)["passing_bablok_slope"]["estimate"] is None
    assert "do not rise together" in found.finding
    assert "There is no Passing–Bablok line" in " ".join(found.sections().results)


@pytest.mark.parametrize(
    ("b", "options", "words"),
    [
        ([1, 2, 3, 4], {}, "the same in every row"),
        ([2, 2, 2, 2], {}, "b is the same in every row"),
        (["x", "y", "x", "y"], {}, "b is not a column of numbers"),
        ([1, 2, None, 5], {}, "3 pairs"),
        ([1, 0, 3, 5], {"scale": "ratio"}, "b is 0 in row 2"),
        ([1, 2, 3, 5], {"unit": {"a": "mg/dl", "b": "mmol/l"}}, "Convert one"),
        ([1, 2, 3, 5], {"bias_at": 9}, "runs from 1 to 4"),
    ],
)
def test_what_cannot_be_compared_is_refused(b, options, words):
    with pytest.raises(sw.SlopewiseError, match=words):
        agree([1, 2, 3, 4], b, **options)


@pytest.mark.parametrize("true", [np.linspace(-10, 10, 25), np.geomspace(0.5, 400, 25)])
def test_the_intercepts_interval_holds_for_readings_near_zero(true):
    rng, missed, as_published = np.random.default_rng(5), 0, 0
    for _ in range(250):
        line = passing_bablok(*(true + rng.normal(0, 0.1, (2, 25))).round(2), 0.95)
        missed += not line.intercept.conf_low <= 0 <= line.intercept.conf_high
        published = line.published or line.intercept
        as_published += not published.conf_low <= 0 <= published.conf_high
    assert 5 <= missed <= 21 < as_published / 2


def test_far_from_zero_the_intercepts_interval_is_the_published_one():
    found = sw.agree("example:peakflow", "wright + 2000", "mini + 2000")
    assert not found.notes
    assert "widened" not in " ".join(found.sections().methods)


def test_a_widened_interval_is_declared_beside_the_published_one():
    rng = np.random.default_rng(7)
    found = agree(*(np.linspace(-5, 5, 30) + rng.normal(0, 0.3, (2, 30))).round(2))
    assert [note.code for note in found.notes] == ["intercept_widened"]
    assert "interval was widened" in " ".join(found.sections().methods)


def test_the_bias_at_a_decision_level_is_that_of_mcr():
    found = sw.agree("example:peakflow", "wright", "mini", bias_at=[250, 500.5])
    # mcr 1.3.3: calcBias(mcreg(wright, mini, method.reg = "Deming", method.ci = "jackknife"), ...)
    in_mcr = {"bias_at_250": [7.951760, -67.160626], "bias_at_500.5": [0.6574058, -17.443174]}
    for term, expected in in_mcr.items():
        row = terms(found)[term]
        assert [row["estimate"], row["conf_low"]] == pytest.approx(expected, rel=1e-6)
    assert "By the Deming line, the bias was 8 " in " ".join(found.sections().results)


def test_a_difference_that_changes_with_size_reaches_the_finding():
    rng = np.random.default_rng(8)
    true, (one, other) = rng.uniform(-50, 50, 40), rng.normal(size=(2, 40))
    assert "But the difference falls with size" in agree(true + one, 0.9 * true + other).finding
    assert "But" not in agree(true + one, true + 5 + other).finding


@pytest.mark.parametrize("bias", [0, 0.2])
def test_tied_differences_do_not_pass_for_a_spread_that_grows(bias):
    rng, alarms = np.random.default_rng(6), 0
    for _ in range(500):
        a, b = (rng.uniform(30, 60, 40) + rng.normal([[0], [bias]], 0.15, (2, 40))).round()
        alarms += is_clear(growth_of_spread(a, b), 40)
    assert alarms <= 33


def test_rounding_is_not_reported_as_error():
    a = np.arange(1.0, 21)
    assert agree(a * 1000.3, a * 1000.3 + 0.1).finding.endswith("the same in every pair.")
    doubled = agree(a, 2 * a, scale="ratio")
    assert doubled.finding.startswith("On average, b reads 2 times as high as a.")
    assert terms(doubled)["deming_intercept"]["estimate"] == 0


def test_a_vertical_deming_line_is_no_line():
    found = agree([1, 2, 3, 1, 2, 3], [1, 5, 1, 3, 9, 3])
    assert terms(found)["deming_slope"]["estimate"] is None
    assert "There is no Deming line" in " ".join(found.sections().results)


def test_the_one_pair_that_differs_is_named():
    assert "Without row 20" in agree(np.arange(1, 21), np.r_[1:20, 35]).finding


def test_a_stray_row_of_a_weighted_file_goes_with_all_its_cases(tmp_path):
    a = np.arange(150.0, 190)
    b = np.r_[a[:-1] + np.resize([-1, 1], 39), 120]
    pyreadstat.write_sav(pl.DataFrame({"a": a, "b": b, "n": 2.0}), path := tmp_path / "both.sav")
    data = path.read_bytes()  # the header gives the weight's place among the variables
    path.write_bytes(data[:76] + struct.pack("<i", 3) + data[80:])
    found = sw.agree(path, "a", "b", scale="difference")
    assert found.n == 80
    assert "Without row 40, the limits are −2.0" in found.finding
