"""Rubin's rules on a file that is imputed already, against mice."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import slopewise as sw

HERE = Path(__file__).parent
STACKED = pl.read_csv(HERE / "stacked.csv")
R = json.loads((HERE / "answers.json").read_text())
FORMULA = "sbp ~ age + bmi + arm"


def pooled(formula=FORMULA, data=STACKED, **options):
    return sw.lm(formula, data, **{"imputations": ".imp"} | options)


def test_coefficients_and_their_missing_information_are_mices():
    fit = pooled()
    assert fit.n == 60
    for key, expected in R["coefficients"].items():
        assert fit.coefficients[key].to_list() == pytest.approx(expected, rel=1e-8), key
    assert fit.complete_rows["estimate"].to_list() == pytest.approx(R["complete_rows"])
    assert fit.model["r_squared"] == pytest.approx(R["r_squared"])
    assert np.diag(fit.covariance) ** 0.5 == pytest.approx(R["coefficients"]["std_error"])


def test_every_joint_test_is_d1():
    fit, formulas = pooled(), ["sbp ~ age + bmi", FORMULA]
    effect = sw.effect(
        STACKED, outcome="sbp", exposure="arm", adjust="age + bmi", imputations=".imp"
    )
    for found in (
        fit.anova().row(-1, named=True),
        fit.test("armb = 0", "armc - armb = 0"),
        sw.compare(formulas, STACKED, imputations=".imp").models.row(1, named=True),
        effect.tests.row(-1, named=True),
    ):
        assert {key: found[key] for key in R["arm"]} == pytest.approx(R["arm"])
    assert {key: fit.model[key] for key in R["overall"]} == pytest.approx(R["overall"])


def test_the_test_of_one_coefficient_is_its_t_test():
    assert pooled().test("bmi = 0")["p_value"] == pytest.approx(R["coefficients"]["p_value"][2])


def test_robust_errors_are_pooled():
    bmi = pooled(se="HC3").coefficients.row(2, named=True)
    assert [bmi["std_error"], bmi["conf_low"]] == pytest.approx(list(R["robust_bmi"].values())[1:])


def test_predictions_are_pooled_live_and_saved(tmp_path):
    fit, new = pooled(), {"age": 40, "bmi": 30, "arm": "c"}
    found = fit.predict(new)
    assert {key: found[key][0] for key in R["prediction"]} == pytest.approx(R["prediction"])
    assert found["pred_low"][0] < found["fit"][0] - 2 * fit.model["sigma"]
    fit.save(path := tmp_path / "model.json")
    assert sw.load(path).predict(new).equals(found)
    saved = json.loads(path.read_text())
    saved["model"]["pooling"]["between"].pop()
    path.write_text(json.dumps(saved))
    with pytest.raises(sw.SlopewiseError, match="damaged"):
        sw.load(path)


def test_contrasts_of_means_are_the_coefficients():
    first = pooled().contrasts("arm").row(0, named=True)
    for key in ("estimate", "std_error", "fraction_missing"):
        assert first[key] == pytest.approx(R["coefficients"][key][3])


def test_a_badly_conditioned_model_pools_as_its_centred_twin_does():
    far = STACKED.with_columns(pl.col("bmi") + 1e5)
    raw = pooled("sbp ~ bmi + I(bmi^2) + I(bmi^3)", far).coefficients.row(-1)
    assert raw[1:] == pytest.approx(
        pooled("sbp ~ bmi + I(bmi^2) + I(bmi^3)").coefficients.row(-1)[1:], rel=1e-5
    )


def mlong():
    """Stata's style that repeats only the rows with gaps."""
    gappy = STACKED.filter(pl.col(".imp") == 0, pl.any_horizontal(pl.all().is_null()))[".id"]
    has_gap = pl.col(".id").is_in(gappy.to_list())
    rows = STACKED.filter(has_gap | (pl.col(".imp") == 0))
    marked = rows.with_columns(_mi_miss=pl.when(pl.col(".imp") == 0).then(has_gap.cast(pl.Int8)))
    return marked.rename({".imp": "_mi_m", ".id": "_mi_id"})


def spss():
    labels = pl.col(".imp").cast(pl.String).replace("0", "Original data")
    return STACKED.with_columns(Imputation_=labels).drop(".imp", ".id")


@pytest.mark.parametrize(
    ("data", "column"),
    [
        (mlong(), "_mi_m"),
        (spss(), "Imputation_"),
        (STACKED.filter(pl.col(".imp") > 0).rename({".imp": "_Imputation_"}), "_Imputation_"),
        (STACKED.sample(fraction=1, shuffle=True, seed=1), ".imp"),
    ],
)
def test_each_programs_layout_is_pooled_and_never_taken_for_one_sample(data, column):
    fit = pooled("sbp ~ .", data, imputations=column)
    assert sorted(fit.coefficients["std_error"]) == pytest.approx(
        sorted(R["coefficients"]["std_error"])
    )
    with pytest.raises(sw.SlopewiseError, match=f"imputations='{column}'"):
        sw.lm(FORMULA, data)
    with pytest.raises(sw.SlopewiseError, match=r"stacks \d copies"):
        sw.describe(data, columns=["age"])


def test_one_copy_of_a_stacked_file_can_be_chosen():
    fit = sw.lm(FORMULA, STACKED, where=".imp == 0")
    assert fit.coefficients["estimate"].to_list() == pytest.approx(R["complete_rows"])


def test_a_stacked_trial_counts_each_person_once():
    data = STACKED.with_columns(odd=pl.col(".id") % 2 == 1)
    trial = sw.effect(data, outcome="sbp", exposure="odd", randomised=True, imputations=".imp")
    assert trial.arms["randomised"].to_list() == trial.arms["analysed"].to_list() == [30, 30]
    assert trial.arms["missing"].sum() == 11
    grouped = sw.effect(data, outcome="sbp", exposure="age", groups=2, imputations=".imp")
    assert grouped.groups["n"].sum() == 60


def test_clusters_are_honoured_in_a_file_that_is_imputed_already():
    data = STACKED.with_columns(ward=pl.col(".id") % 12)
    each = [sw.lm(FORMULA, data, where=f".imp == {k}", cluster="ward") for k in range(1, 7)]
    estimates, errors = np.array([fit.coefficients.row(2)[1:3] for fit in each]).T
    total = np.mean(errors**2) + 7 / 6 * estimates.var(ddof=1)
    assert pooled(data=data, cluster="ward").coefficients[2, "std_error"] == pytest.approx(
        total**0.5
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exclude": 70}, "must hold the same people"),
        ({"where": "bmi > 25"}, "same people in each"),
        ({"imputations": "age", "data": spss().drop("Imputation_")}, "same people"),
        ({"data": STACKED.filter(pl.col(".imp") < 2)}, "from 2 to"),
        ({"impute": 5}, "has them already"),
        ({"seed": 5}, "has them already"),
    ],
)
def test_what_cannot_be_pooled_is_refused(options, words):
    with pytest.raises(sw.SlopewiseError, match=words):
        pooled(**options)


def test_table_one_says_who_is_in_none_of_its_groups():
    rng = np.random.default_rng(0)
    data = pl.DataFrame({"y": rng.normal(size=60), "x": rng.normal(size=60)})
    data = data.with_columns(arm=pl.Series([None] * 4 + ["a", "b"] * 28))
    found = sw.effect(data, outcome="y", exposure="arm", adjust="x", impute=3)
    table = next(block for block in found.sections().body if hasattr(block, "footnote"))
    assert "All (n = 56)" in table.header
    assert "leaves out the 4 whose group was imputed" in table.footnote
