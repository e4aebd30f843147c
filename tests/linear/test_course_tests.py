"""The lack-of-fit test and one-sided tests. course_tests.R made R's answers."""

import json
import math
from pathlib import Path

import polars as pl
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.cli import slopewise
from slopewise.document.blocks import Action

R = json.loads(Path(__file__).with_name("course_tests.json").read_text())
BIRTHS = "example:birthwt"


def said(result):
    return " ".join(repr(result).split())


@pytest.mark.parametrize("piece", [None, 17])
@pytest.mark.parametrize(
    ("case", "formula", "options"),
    [
        ("plain", "sbp ~ age", {}),
        ("several", "sbp ~ stage + arm + sex", {}),
        ("weights", "sbp ~ log(age)", {"weights": "w"}),
        ("counts", "sbp ~ stage", {"counts": "times"}),
    ],
)
def test_lack_of_fit_is_rs(case, formula, options, piece, trial, in_pieces, assert_holds):
    if piece:
        in_pieces(piece)
    fit = sw.lm(formula, trial, lack_of_fit=True, **options)
    assert_holds(fit.to_dict()["lack_of_fit"], R[case], 1e-9)
    assert_holds(sw.lm(formula, trial, **options).lack_of_fit(), R[case], 1e-9)


def test_lack_of_fit_is_tabled_and_reported():
    fit = sw.lm(x=[1, 1, 2, 2, 3, 3], y=[0, 2, 10, 12, 0, 2], lack_of_fit=True)
    assert "Lack of fit 1 133.3 133.3 66.67 0.004 Pure error 3 6.000 2.000" in said(fit)
    assert "Replicates have an SD of 1.41, and the model leaves 5.9" in said(fit)
    report = fit.sections()
    assert "There was evidence of lack of fit: F(1, 3) = 66.67, p = 0.004." in report.results
    assert any("pure error" in sentence for sentence in report.methods)


@pytest.mark.parametrize(
    ("x", "y", "options", "reason"),
    [
        ([1, 2, 3, 4], [1, 3, 2, 5], {}, "no two rows have the same x"),
        ([1, 1, 2, 2], [1, 3, 2, 5], {}, "already has a mean for each of the 2"),
        ([1, 1, 2, 2, 3, 3], [0.1, 0.1, 0.7, 0.7, 0.3, 0.3], {}, "no pure error"),
        ([1, 1, 2, 2, 3, 3], [1, 2, 5, 4, 3, 7], {"se": "HC3"}, "HC3 errors do not"),
    ],
)
def test_lack_of_fit_says_why_it_has_no_test(x, y, options, reason):
    with pytest.raises(sw.SlopewiseError, match=reason):
        sw.lm(x=x, y=y, lack_of_fit=True, **options)


def test_one_sided_correlations_are_rs(trial):
    for case in R["correlations"]:
        rows = trial[[row - 1 for row in case["rows"]]]
        options = {name: case[name] for name in ("method", "alternative")}
        (pair,) = sw.corr(rows, case["x"], "sbp", **options).pairs.to_dicts()
        assert pair["p_value"] == pytest.approx(case["p_value"], rel=1e-7), case
        if case["limits"]:
            assert [pair["conf_low"], pair["conf_high"]] == pytest.approx(case["limits"])


@pytest.mark.parametrize("options", [{"adjust": "age"}, {"rho": 0.3}, {"cluster": "site"}])
def test_a_correlations_two_sides_make_its_two_sided_test(trial, options):
    def pair(**more):
        return sw.corr(trial, "dose", "sbp", **options, **more).pairs.to_dicts()[0]

    less, greater, both = pair(alternative="less"), pair(alternative="greater"), pair(level=0.9)
    assert less["p_value"] + greater["p_value"] == pytest.approx(1)
    assert 2 * min(less["p_value"], greater["p_value"]) == pytest.approx(both["p_value"])
    assert (less["conf_low"], greater["conf_high"]) == (-1, 1)
    assert less["conf_high"] == pytest.approx(both["conf_high"])
    assert greater["conf_low"] == pytest.approx(both["conf_low"])


def test_a_correlation_against_the_stated_direction_is_no_evidence():
    result = sw.corr("example:milk", alternative="less")
    assert result.finding.startswith("There is no clear evidence that the correlation")
    assert "is below 0: r = 0.96 (one-sided 95% CI" in result.finding
    assert "Two-sided" not in " ".join(result.sections().methods)


def test_a_one_sided_difference_is_the_t_tests(trial, assert_holds):
    fit = sw.lm("sbp ~ sex", trial, alternative="less", level=0.9)
    record, want = fit.to_dict(), R["two_groups"] | {"conf_low": None}
    assert_holds(record["coefficients"][1], want, 1e-9)
    assert_holds(record["effects"][0]["differences"][0], want, 1e-9)
    assert record["effects"][0]["p_value"] == pytest.approx(want["p_value"])
    assert fit.coefficients["conf_low"][1] == -math.inf
    assert fit.coefficients[0].equals(sw.lm("sbp ~ sex", trial, level=0.9).coefficients[0])


@pytest.mark.parametrize(
    ("alternative", "phrases"),
    [
        ("less", ["(one-sided 95% CI at least 107 lower; p = 0.004)"]),
        (
            "greater",
            ["at most 461 lower; p = 0.996)", "no clear evidence of a positive association"],
        ),
    ],
)
def test_the_finding_follows_the_side(alternative, phrases):
    finding = sw.lm("bwt ~ smoke", BIRTHS, alternative=alternative).finding
    assert all(phrase in finding for phrase in phrases), finding


def test_only_the_exposure_is_one_sided():
    options = {"formula": "log(bwt) ~ age + smoke + lwt", "data": BIRTHS, "exposure": "smoke"}
    fit, both = sw.lm(**options, alternative="less"), sw.lm(**options)
    shares = fit.coefficients["p_value"] / both.coefficients["p_value"]
    assert shares.to_list() == pytest.approx([1, 1, 0.5, 1], nan_ok=True)
    crude, usual = (one.to_dict()["exposure"]["crude"]["p_value"] for one in (fit, both))
    assert crude == pytest.approx(usual / 2)
    report = fit.sections()
    assert "is below 0 was one-sided, as was its interval" in report.methods[-1]
    assert " ".join(report.results).count("one-sided 95% CI") == 2


def test_a_hypothesis_takes_the_side_and_leaves_the_coefficients_alone():
    fit = sw.lm("bwt ~ age + lwt", BIRTHS, test="lwt = 8", alternative="less")
    both = sw.lm("bwt ~ age + lwt", BIRTHS)
    assert fit.coefficients.equals(both.coefficients)
    half = both.test("lwt = 8")["p_value"] / 2
    assert fit.to_dict()["hypothesis"]["p_value"] == pytest.approx(half)
    assert "There is evidence that the left side of lwt = 8 is less than the right" in said(fit)


@pytest.mark.parametrize(
    ("formula", "options", "reason"),
    [
        ("sbp ~ age + bmi", {}, "has 2 predictors"),
        ("sbp ~ arm", {}, "no one slope"),
        ("sbp ~ ns(age, 3)", {}, "no one slope"),
        ("sbp ~ I(-age)", {}, "no one slope"),
        ("sbp ~ age * sex", {"exposure": "age"}, "no one slope"),
        ("sbp ~ age + bmi", {"test": ["age = 0", "bmi = 0"]}, "joint test"),
        ("sbp ~ age", {"within": "site"}, "all two-sided"),
        ("sbp ~ age", {"each": "sex"}, "in any direction"),
        ("sbp ~ age", {"impute": 2}, "all two-sided"),
        ("sbp ~ age", {"penalty": "ridge"}, "needs standard errors"),
    ],
)
def test_a_side_is_refused_where_it_would_not_hold(trial, formula, options, reason):
    with pytest.raises(sw.SlopewiseError, match=reason):
        sw.lm(formula, trial, alternative="less", **options)


@pytest.mark.parametrize("option", ["by", "each", "within"])
def test_grouped_correlations_refuse_a_side(trial, option):
    with pytest.raises(sw.SlopewiseError, match="alternative"):
        sw.corr(trial, "age", "sbp", alternative="less", **{option: "site"})


def test_a_remedy_that_bends_the_line_still_runs(tmp_path):
    x = [k // 3 for k in range(60)]
    y = [(one - 5) ** 2 + k % 3 for k, one in enumerate(x)]
    pl.DataFrame({"x": x, "y": y}).write_csv(path := tmp_path / "bent.csv")
    checked = sw.lm("y ~ x", path, alternative="greater", lack_of_fit=True).check()
    actions = [block for block in checked.document().blocks if type(block) is Action]
    assert actions
    for action in actions:
        assert CliRunner().invoke(slopewise, action.request.as_words()[1:]).exit_code == 0
