"""What users do with a penalised fit, and what they are refused."""

import json

import numpy as np
import polars as pl
import pytest

import slopewise as sw

FORMULA = "y ~ age + dose + arm + g1 + g2 + g3 + g4"


@pytest.mark.parametrize(
    "formula",
    [
        FORMULA,
        "y ~ g5 + arm * dose + arm:g1",
        "y ~ 0 + arm + g7 + factor(fold):age",
        "y ~ g9 * arm",
    ],
)
@pytest.mark.parametrize("strength", [0.05, 0.6, 50])
def test_predictions_have_the_error_that_the_fit_had(formula, strength, patients, tmp_path):
    """The predictor keeps only some terms, which must not change how any is coded."""
    formula += " + offset(base)"
    fit = sw.lm(formula, patients, penalty="lasso", lambda_=strength, validate=True, folds=2)
    fit.save(tmp_path / "model.json")
    predicted = sw.load(tmp_path / "model.json").predict(patients)
    assert predicted.equals(fit.predict(patients))
    rmse = np.sqrt(np.mean((predicted["fit"] - patients["y"]).to_numpy() ** 2))
    assert rmse == pytest.approx(fit.validation["apparent_rmse"][0])
    assert predicted["pred_low"].null_count() == patients.height


def test_a_saved_lasso_needs_only_what_it_kept(patients, tmp_path):
    fit = sw.lm("y ~ age + g9", patients, penalty="lasso", lambda_=0.8)
    intercept, slope, dropped = fit.coefficients["estimate"]
    assert slope != 0 == dropped
    fit.save(tmp_path / "model.json")
    saved = sw.load(tmp_path / "model.json")
    for given in ({"new": {"age": 50}}, {"at": "age=50,g9=1"}):
        assert saved.predict(**given)["fit"][0] == pytest.approx(intercept + 50 * slope)


def test_a_damaged_model_is_refused(patients, tmp_path):
    path = tmp_path / "model.json"
    sw.lm(FORMULA, patients, penalty="ridge", lambda_=1).save(path)
    saved = json.loads(path.read_text())
    saved["model"]["coefficients"].pop()
    path.write_text(json.dumps(saved))
    with pytest.raises(sw.SlopewiseError, match="damaged"):
        sw.load(path)


def test_the_screen_says_what_stayed_and_why_nothing_is_tested(patients):
    fit = sw.lm("y ~ age + g9 + arm", patients, penalty="lasso", lambda_=0.6, unpenalised="ARM")
    text = " ".join(repr(fit).split())
    assert "leaves arm unpenalised and keeps 1 of 2 other terms: age." in text
    assert "g9 dropped" in text
    assert "There are no p-values" in text
    assert fit.coefficients["p_value"].null_count() == 5


def test_a_report_has_both_figures_and_the_way_to_repeat_it(patients, tmp_path):
    gappy = patients.with_columns(pl.col("age").replace(patients["age"][0], None))
    fit = sw.lm(FORMULA, gappy, penalty="elastic-net", cluster="pair", folds=3, validate=True)
    fit.report(tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    assert text.count("![") == 2
    for words in (
        "Methods",
        "kept whole",
        "2 had missing values of age",
        "cv.glmnet(",
        "--folds 3",
    ):
        assert words in text


def test_typed_numbers_and_a_constant_column(patients):
    typed = sw.lm(x=[1, 2, 3, 4, 5], y=[1, 1, 2, 2, 4], penalty="lasso", lambda_=0.5)
    assert typed.coefficients["estimate"][1] == pytest.approx(0.7 - 0.5 / 2**0.5)
    fit = sw.lm("y ~ age + k", patients.with_columns(k=0.1), penalty="ridge")
    assert fit.coefficients["estimate"][2] == 0
    assert any("0 for k" in note.message for note in fit.notes)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"se": "HC3"}, "se= needs standard errors"),
        ({"level": 0.9}, "level= needs standard errors"),
        ({"test": "age = 0"}, "test= needs standard errors"),
        ({"means": "arm"}, "means= asks about an effect"),
        ({"exposure": "arm"}, "unpenalised="),
        ({"order": "age"}, "column of periods"),
        ({"mix": 0.5}, "elastic-net"),
        ({"lambda_": -1}, "0 or more"),
        ({"lambda_": 0, "formula": "y ~ ."}, "λ = 0"),
        ({"folds": 1}, "2 to 1,000"),
        ({"folds": 61}, "folds=60"),
        ({"folds": 2, "validate": True}, "three folds"),
        ({"folds": "fold", "cluster": "pair"}, "help to predict itself"),
        ({"folds": "fold", "where": "fold == 1"}, "one value"),
        ({"cluster": "fold", "where": "fold == 1"}, "one value"),
        ({"where": "age > 1000"}, "No rows"),
        ({"unpenalised": "agee"}, "Did you mean 'age'"),
        ({"unpenalised": "age", "formula": "y ~ ns(age, 3)"}, "no term left"),
        ({"formula": "y ~ 1"}, "no term left"),
    ],
    ids=str,
)
def test_refusals(options, says, patients):
    with pytest.raises(sw.SlopewiseError, match=says):
        sw.lm(**{"formula": FORMULA, "data": patients, "penalty": "lasso", **options})


def test_a_ridge_that_finds_nothing_ranks_nothing():
    rng = np.random.default_rng(0)
    data = dict(zip("yabcde", rng.normal(size=(6, 60)), strict=True))
    text = " ".join(repr(sw.lm("y ~ .", data, penalty="ridge")).split())
    assert "shrinks all 5 terms to nearly 0" in text
    assert "The best λ is the largest that was tried" in text


def test_a_logged_outcome_has_an_arithmetic_mean(patients, tmp_path):
    fit = sw.lm("log(age) ~ dose + arm + g1", patients, penalty="lasso", lambda_=0.01)
    found = fit.predict(patients)
    factor = (patients["age"] / found["geometric_mean"]).mean()
    assert np.allclose(found["arithmetic_mean"], factor * found["geometric_mean"])
    fit.save(tmp_path / "model.json")
    again = sw.load(tmp_path / "model.json").predict(patients)
    assert np.allclose(again["arithmetic_mean"], found["arithmetic_mean"])


def test_a_column_of_names_is_refused(patients):
    named = patients.select("y", "age", "dose", who=pl.format("p{}", pl.row_index()))
    with pytest.raises(sw.SlopewiseError, match=r"who has a different value in every row.*- who"):
        sw.lm("y ~ .", named, penalty="lasso")


def test_ridge_goes_on_to_the_weak_penalty_that_many_rows_need():
    rng = np.random.default_rng(0)
    a, apart, error = rng.normal(size=(3, 2_000))
    data = {"a": a, "b": a + apart / 5, "y": a - apart + error / 10}
    fit = sw.lm("y ~ a + b", data, penalty="ridge")
    assert fit.coefficients["estimate"][1:].to_list() == pytest.approx([6, -5], rel=0.01)


@pytest.mark.parametrize("validate", [False, True])
def test_results_are_in_the_past_and_give_the_error_once(validate, patients):
    fit = sw.lm("y ~ age + dose", patients, penalty="lasso", validate=validate)
    results = " ".join(fit.sections().results)
    assert "the lasso kept both terms. From the largest effect per SD down, they were" in results
    assert ("in the folds that chose λ" in results) != validate
    assert " is " not in results
