"""Trials as their spreadsheets come: numbered arms, outcomes with no baseline, exclusions."""

import polars as pl
import pytest

import slopewise as sw
from slopewise.document.blocks import Table
from slopewise.results.passages import paragraphs

TRIAL = {"outcome": "after", "baseline": "before", "randomised": True}


@pytest.fixture(scope="module")
def coded(trial):
    return trial.with_columns(
        code=pl.col("arm").replace_strict({"placebo": 1, "high": 2, "low": 10}, default=None)
    )


def results(found):
    return " ".join(paragraphs(found.sections().results, {}))


def tables(found):
    return [block for block in found.sections().body if isinstance(block, Table)]


def test_numbered_arms_are_compared_as_named_ones_are(coded):
    named = sw.effect(coded, exposure="arm", reference="arm=placebo", **TRIAL).estimates
    found = sw.effect(coded, exposure="code", **TRIAL)
    assert found.estimates.select("exposure", "contrast").rows() == [("code", "2"), ("code", "10")]
    for key in ("estimate", "std_error", "p_dunnett"):
        assert found.estimates[key].to_list() == pytest.approx(named[key].to_list())
    assert "for code 10, each compared with code 1." in results(found)


def test_a_dose_has_its_slope_when_asked_and_outside_a_trial(coded):
    slope = sw.lm("after ~ code + before", coded).params["code"]
    for options in ({"per": {"code": 1}}, {"randomised": False}):
        found = sw.effect(coded, exposure="code", **TRIAL | options)
        assert found.estimates["estimate"].to_list() == pytest.approx([slope])


def test_either_of_two_numbered_arms_can_be_the_control(coded):
    asked = TRIAL | {"exposure": "code", "where": "code < 10"}
    usual, turned = sw.effect(coded, **asked), sw.effect(coded, reference="code=2", **asked)
    assert turned.estimates["estimate"][0] == pytest.approx(-usual.estimates["estimate"][0])
    assert turned.finding.startswith("Compared with code 2, code 1 raises after")


def test_two_logged_doses_are_not_named_by_their_logarithms(coded):
    found = sw.effect(coded, outcome="after", exposure="log(code)", where="code != 2")
    assert "per doubling" in found.finding
    assert "2.30" not in str(found)


def test_a_factors_product_with_an_adjuster_is_refused(coded):
    """Its coefficient would be the effect at age 0."""
    with pytest.raises(sw.SlopewiseError, match="has no single effect"):
        sw.effect(coded, outcome="after", exposure="factor(code)", adjust="age + code:age")


def test_outcomes_with_and_without_a_baseline_are_one_family(trial):
    asked = {"exposure": "arm", "randomised": True, "adjust": "age"}
    both = sw.effect(trial, outcome=["crp", "after"], baseline=["NA", "before"], **asked)
    apart = [sw.effect(trial, outcome="crp", **asked), sw.effect(trial, **TRIAL | asked)]
    expected = pl.concat(one.estimates for one in apart)
    assert both.estimates.drop("p_holm", "p_fdr").equals(expected)
    assert "age and the outcome at baseline (after only)." in tables(both)[1].footnote


def test_those_left_after_exclusions_are_not_called_the_number_randomised(trial):
    found = sw.effect(trial, exposure="arm", where="crp < 3", **TRIAL)
    assert tables(found)[1].rows[1][0] == "  Not excluded, n"
    assert "randomised" not in results(found)
    assert "trial_exclusions" in [note.code for note in found.notes]


def test_clustered_rows_are_not_called_participants(trial):
    found = sw.effect(trial, exposure="arm", cluster="site", **TRIAL)
    assert "observations, assigned" in results(found)


def test_a_subgroup_by_a_threshold_reads_as_its_two_sides(trial):
    found = sw.effect(trial, exposure="arm", subgroup="before < 140", unit="before=mmHg", **TRIAL)
    first, _, subgroups = tables(found)
    assert [row[0] for row in subgroups.rows[1:]] == ["before", "  ≥ 140 mmHg", "  < 140 mmHg"]
    assert int(subgroups.rows[3][1]) == trial.filter(pl.col("before") < 140)["after"].count()
    assert first.rows[0][0] == "before (mmHg), mean (SD)"


def test_unequal_slopes_are_not_given_again_as_a_sensitivity_analysis(trial):
    steeper = pl.col("after") + (pl.col("before") - 140) * (pl.col("arm") == "high")
    found = sw.effect(trial.with_columns(steeper), exposure="arm", se="HC3", **TRIAL).check()
    assert "interaction" in [remedy["kind"] for remedy in found.to_dict()["remedies"]]
    assert "At its lower quartile" in results(found)
    assert "sensitivity analysis" not in results(found)


def test_a_missing_value_code_is_not_taken_for_an_arm(coded):
    data = coded.with_columns(pl.col("code").replace(10, 99))
    with pytest.raises(sw.SlopewiseError, match="'code' has 99"):
        sw.effect(data, exposure="code", **TRIAL)


@pytest.mark.parametrize("option", [{"adjust": "after"}, {"subgroup": "after > 130"}])
def test_an_outcome_is_not_held_fixed_in_another_form(trial, option):
    with pytest.raises(sw.SlopewiseError, match="is made from an outcome"):
        sw.effect(trial, outcome="log(after)", exposure="arm", **option)
