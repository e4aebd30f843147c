"""Surveys and weights, against R's survey package and by identities."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.tables import limits

PEOPLE = Path(__file__).with_name("people.csv")
ANSWERS = json.loads(PEOPLE.with_name("answers.json").read_text())
FULL = {"sampling_weights": "w", "strata": "stratum", "cluster": "unit"}
DESIGNS = {
    "full": FULL,
    "domain": {**FULL, "where": "age >= 60"},
    "unclustered": {"sampling_weights": "w", "strata": "stratum"},
}


@pytest.fixture(params=["held", "streamed"])
def reading(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
        monkeypatch.setattr(limits, "PIECE_BYTES", 3_000)


@pytest.mark.parametrize("name", DESIGNS)
def test_a_fit_is_svyglms(name, reading):
    found = sw.lm("sbp ~ bmi + age + sex", PEOPLE, **DESIGNS[name]).coefficients
    for key, expected in ANSWERS[name]["fit"].items():
        assert found[key].to_list() == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("name", DESIGNS)
def test_a_correlation_has_the_delta_methods_interval(name, reading):
    (found,) = sw.corr(PEOPLE, "sbp", "bmi", **DESIGNS[name]).pairs.to_dicts()
    assert {key: found[key] for key in ANSWERS[name]["corr"]} == pytest.approx(
        ANSWERS[name]["corr"]
    )


def test_table_one_is_weighted_but_for_its_numbers_of_people(reading):
    sbp, sex = sw.describe(PEOPLE, ["sbp", "sex"], sampling_weights="w").to_dict()["columns"]
    assert (sbp["n"], sbp["mean"], sbp["sd"]) == pytest.approx(
        (600, ANSWERS["mean"], ANSWERS["sd"])
    )
    assert (sum(sex["counts"]), sex["shares"][1]) == pytest.approx((600, ANSWERS["men"]))


def test_a_correlations_n_counts_people_not_their_weights():
    assert sw.corr(PEOPLE, "sbp", "bmi", "age", **FULL).pairs["n"].to_list() == [550, 600, 550]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"by": "sex"},
        {"adjust": "age + sex"},
        {"method": "kendall"},
        {"method": "spearman", "adjust": "age"},
    ],
)
def test_counts_are_rows_repeated(options):
    counted = pl.read_csv(PEOPLE).with_columns(times=pl.col("w") % 4)
    repeated = counted[[row for row, times in enumerate(counted["times"]) for _ in range(times)]]
    found = sw.corr(counted, "sbp", "bmi", "stratum", counts="times", **options).pairs
    expected = sw.corr(repeated, "sbp", "bmi", "stratum", **options).pairs
    for key in ("n", "estimate", "p_value", "conf_low"):
        assert found[key].to_list() == pytest.approx(expected[key].to_list(), rel=1e-9)


def test_vast_counts_need_no_more_memory():
    table = {"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "people": [3e11, 1e11, 1e11, 3e11]}
    assert sw.corr(table, "x", "y", counts="people").pairs["estimate"][0] == pytest.approx(0.5)
    with pytest.raises(sw.SlopewiseError, match="Pearson's r alone"):
        sw.corr(table, "x", "y", counts="people", method="spearman")


def test_a_stratum_with_one_unit_is_named():
    people = pl.read_csv(PEOPLE).filter((pl.col("stratum") != 5) | (pl.col("unit") == 1))
    with pytest.raises(sw.SlopewiseError, match="Where stratum is 5, there is only one"):
        sw.lm("sbp ~ age", people, **FULL)


def test_units_numbered_within_strata_are_not_taken_for_three_clusters():
    with pytest.raises(sw.SlopewiseError, match="strata="):
        sw.corr(PEOPLE, "sbp", "age", sampling_weights="w", cluster="unit")


def test_methods_give_the_design():
    methods = " ".join(sw.corr(PEOPLE, "sbp", "age", **FULL).sections().methods)
    assert "18 primary sampling units (unit) in 8 strata (stratum), on 10 degrees" in methods


def test_weights_alone_are_told_of_the_design_that_the_file_has():
    people = pl.read_csv(PEOPLE).rename({"stratum": "SDMVSTRA", "unit": "SDMVPSU"})
    (note,) = (
        n for n in sw.lm("sbp ~ age", people, sampling_weights="w").notes if "seems" in n.message
    )
    assert note.message.endswith("add strata='SDMVSTRA' and cluster='SDMVPSU'.")


def test_a_domain_inside_one_unit_has_no_errors():
    with pytest.raises(sw.SlopewiseError, match="all lie in one unit"):
        sw.lm("sbp ~ age", pl.read_csv(PEOPLE), where="stratum == 4 & unit == 1", **FULL)


def test_a_domain_of_whole_strata_has_their_errors_and_the_designs_degrees_of_freedom():
    domain = sw.lm("sbp ~ age", PEOPLE, where="stratum < 3", **FULL)
    alone = sw.lm("sbp ~ age", pl.read_csv(PEOPLE).filter(pl.col("stratum") < 3), **FULL)
    errors = [fit.coefficients["std_error"].to_list() for fit in (domain, alone)]
    assert errors[0] == pytest.approx(errors[1])
    assert "on 10 degrees of freedom" in " ".join(domain.sections().methods)


def test_a_weighted_descriptions_methods_say_so():
    described = sw.describe(PEOPLE, "sbp", **FULL)
    assert "weighted by the sampling weights" in " ".join(described.sections().methods)


def test_results_for_a_paper_are_in_the_past_and_have_a_table_to_cite():
    report = sw.corr(PEOPLE, "sbp", "age", "log(age)", **FULL).sections()
    assert "There was evidence" in (results := " ".join(report.results))
    assert "The strongest were" in results
    assert any("95% CI" in getattr(one, "header", ()) and one.caption for one in report.body)


def units_of_noise(rng, rows=640):
    unit = np.arange(rows) % 32
    noise = {name: rng.normal(size=rows) for name in "xy"}
    return {"psu": unit % 2, "stratum": unit // 2, "unit": unit, "w": 1.0 + unit % 3, **noise}


@pytest.mark.parametrize("weights", [None, "w"])
def test_a_category_inside_one_unit_has_no_error(weights):
    data = units_of_noise(np.random.default_rng(0))
    design = {"strata": "stratum", "cluster": "psu", "sampling_weights": weights}
    fit = sw.lm("y ~ x + I(unit == 3)", data, **design)
    assert fit.coefficients["std_error"].is_null().to_list() == [False, False, True]
    assert "one_cluster" in [note.code for note in fit.notes]
    assert not sw.lm("y ~ x + I(unit < 5)", data, **design).coefficients["std_error"].has_nulls()


@pytest.mark.parametrize("design", [{"strata": "stratum", "cluster": "psu"}, {"cluster": "unit"}])
def test_a_wide_interaction_does_not_make_a_main_effect_of_noise(design):
    rng, alarms = np.random.default_rng(1), 0
    for _ in range(15):
        data = units_of_noise(rng) | {"g": rng.integers(13, size=640)}
        alarms += sw.lm("y ~ x * factor(g)", data, **design).anova()["p_value"][0] < 0.05
    assert alarms <= 3


def test_a_joint_test_that_is_wide_for_its_design_keeps_its_level():
    rng, alarms = np.random.default_rng(2), 0
    for _ in range(100):
        data = units_of_noise(rng) | {"g": rng.integers(8, size=640)}
        fit = sw.lm("y ~ factor(g)", data, strata="stratum", cluster="psu")
        alarms += fit.model["p_value"] < 0.05
    assert alarms <= 10  # unadjusted, about a quarter are
    slopes, covariance = fit.coefficients["estimate"][1:], fit.estimator.variances[1:, 1:]
    wald = slopes.to_numpy() @ np.linalg.solve(covariance, slopes.to_numpy())
    assert fit.model["statistic"] == pytest.approx(wald / 7 * 10 / 16)
    assert fit.estimator.overall.df_residual == 10


def test_a_correlation_with_weights_alone_is_told_of_the_rest_of_the_design():
    found = sw.corr(units_of_noise(np.random.default_rng(3)), "x", "y", sampling_weights="w")
    assert "add strata='stratum' and cluster='psu'" in " ".join(repr(found).split())
