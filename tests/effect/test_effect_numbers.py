"""The estimates and tests, against R's stored answers and against one another."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import slopewise as sw
from slopewise.analyses.effect.multiplicity import dunnett, false_discovery, holm
from slopewise.numerics.distributions import t_two_sided

R = json.loads(Path(__file__).with_name("answers.json").read_text())
SHAPE = {"outcome": "after", "exposure": "age", "adjust": "before", "groups": 3, "curve": True}


def line(found, level=None, **keys):
    lines = found.estimates.filter(pl.col("level").eq_missing(level), **keys)
    return pytest.approx(lines.select("estimate", "std_error", "p_value").row(0), rel=1e-9)


def f_test(found, kind):
    last = found.tests.filter(kind=kind).select("statistic", "p_value").row(-1)
    return pytest.approx(last, rel=1e-8)


def test_a_trial_has_rs_numbers(trial):
    found = sw.effect(
        trial, outcome="after", exposure="arm", baseline="before", adjust="ns(age, 2)",
        subgroup="sex", reference="arm=placebo", randomised=True,
    )  # fmt: skip
    theirs = R["trial"]
    assert theirs["first"] == line(found, model=0, contrast="low")
    assert theirs["last"] == line(found, model=1, contrast="low")
    assert theirs["male"] == line(found, "male", contrast="low")
    for kind in ("overall", "interaction", "baseline_slopes"):
        assert theirs[kind] == f_test(found, kind)
    ours = found.estimates["p_dunnett"].drop_nulls().to_list()
    assert ours == pytest.approx(theirs["dunnett"], rel=2e-3, abs=1e-8)
    for key in ("randomised", "analysed", "mean", "sd"):
        assert found.arms[key].to_list() == pytest.approx(theirs[key])


def test_groups_and_the_curve_have_rs_numbers(trial):
    found, theirs = sw.effect(trial, weights="w", **SHAPE), R["shape"]
    assert theirs["top"] == line(found, model=1, contrast="Q3")
    for kind in ("trend", "curve", "nonlinearity"):
        assert theirs[kind] == f_test(found, kind)
    assert found.groups["n"].to_list() == theirs["sizes"]
    at_knots = found.study.pairs[0].curve.at_knots
    assert [at_knots.estimate[0]] == pytest.approx(theirs["at_first_knot"])
    robust = sw.effect(trial, weights="w", se="HC3", **SHAPE)
    assert theirs["robust"] == line(robust, model=1, contrast="Q3")


def test_holm_and_the_false_discovery_rate_are_rs():
    p, *theirs = (np.array(R["adjusted"][key], float) for key in ("p", "holm", "fdr"))
    np.testing.assert_allclose([holm(p), false_discovery(p)], theirs)


@pytest.mark.parametrize("t", [0.5, 2.5, 7])
def test_dunnetts_test_is_sidaks_for_independent_arms_and_t_for_identical_ones(t):
    alone = float(t_two_sided(t, 1e7))
    assert dunnett(t, np.eye(3), 1e7) == pytest.approx(-np.expm1(3 * np.log1p(-alone)), rel=2e-3)
    assert dunnett(t, np.ones((3, 3)), 1e7) == pytest.approx(alone, rel=2e-3)


def test_clustered_errors_are_those_of_the_one_model(trial):
    ours = sw.effect(trial, outcome="after", exposure="age", adjust="sex", cluster="site")
    theirs = sw.lm("after ~ age + sex", trial, cluster="site").coefficients.filter(term="age")
    assert theirs.select("estimate", "std_error", "p_value").row(0) == line(ours, model=1)


def test_counts_repeat_rows_in_groups_and_curves(trial):
    counted = trial.with_columns(copies=pl.int_range(pl.len()) % 3)
    repeated = counted[np.repeat(np.arange(len(counted)), counted["copies"])]
    one, other = sw.effect(counted, counts="copies", **SHAPE), sw.effect(repeated, **SHAPE)
    for table in ("estimates", "tests", "groups"):
        assert_frame_equal(getattr(one, table), getattr(other, table), rel_tol=1e-9)


def test_sampling_weights_leave_the_groups_as_they_are(trial):
    weighted = sw.effect(trial, sampling_weights="w", **SHAPE)
    assert_frame_equal(weighted.groups, sw.effect(trial, **SHAPE).groups)


def test_a_step_multiplies_the_slope_and_an_sd_is_the_analysed_rows(trial):
    def slope(exposure, **more):
        return sw.effect(trial, outcome="after", exposure=exposure, **more).estimates["estimate"][0]

    assert slope("age", per={"age": 10}) == pytest.approx(10 * slope("age"))
    sd = trial.drop_nulls(["after", "age"])["age"].std()
    assert slope("scale(age)") == pytest.approx(sd * slope("age"))


def test_a_date_has_the_groups_and_curve_of_its_days(trial):
    dated = trial.with_columns(pl.col("age").cast(pl.Date))
    assert_frame_equal(sw.effect(dated, **SHAPE).tests, sw.effect(trial, **SHAPE).tests)


def test_an_exposure_is_not_its_own_adjuster(trial):
    both = sw.effect(trial, outcome="after", exposure=["age", "before"], adjust="age + before")
    theirs = sw.lm("after ~ age + before", trial).coefficients["estimate"][1:]
    assert both.estimates.filter(model=1)["estimate"].to_list() == pytest.approx(list(theirs))


def test_an_exposure_that_the_adjusters_determine_has_no_adjusted_estimate(trial):
    twice = trial.with_columns(months=pl.col("age") * 12)
    found = sw.effect(twice, outcome="after", exposure="age", adjust="months")
    assert found.estimates["estimate"].is_null().to_list() == [False, True]
    assert "cannot tell age from" in found.finding


def test_a_subgroup_without_an_arm_loses_only_that_estimate(trial):
    found = sw.effect(
        trial, outcome="after", exposure="arm", subgroup="sex", where="arm != 'low' | sex == 'male'"
    )
    lacking = found.estimates.filter(pl.col("estimate").is_null())
    assert lacking.select("level", "contrast").rows() == [("female", "low")]
    assert found.tests.filter(kind="interaction")["df"].to_list() == [1]
    assert "subgroup_empty" in [note.code for note in found.notes]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exposure": None}, "Name the exposure"),
        ({"exposure": "agee"}, "Did you mean 'age'"),
        ({"exposure": "arm", "groups": 3}, "needs an exposure that is a number"),
        ({"exposure": "ns(age, 3)"}, "several columns"),
        ({"exposure": "as.numeric(age > 70)", "groups": 4}, "too many equal values"),
        ({"exposure": "as.numeric(age > 70)", "curve": True}, "too many equal values"),
        ({"exposure": "0 * age"}, "the same in every row"),
        ({"adjust": "age:sex"}, "no single effect"),
        ({"adjust": "I(age^2)"}, "no single effect"),
        ({"adjust": "after"}, "cannot also be a predictor"),
        ({"adjust": "."}, "takes terms to add"),
        ({"baseline": ["before", "crp"]}, "one .* for each outcome"),
        ({"subgroup": "before"}, "too many for subgroups"),
        ({"subgroup": "age"}, "is the exposure"),
        ({"per": "before=2"}, "before is not"),
        ({"outcomes": "z*"}, "No column has a name like"),
        ({"outcome": ["after", "after"]}, "twice"),
        ({"outcome": "sex"}, "is text"),
    ],
)
def test_what_cannot_be_done_is_refused(trial, options, words):
    with pytest.raises(sw.SlopewiseError, match=words):
        sw.effect(trial, **{"outcome": "after", "exposure": "age"} | options)
