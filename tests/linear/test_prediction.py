"""Predictions, live and from a saved model."""

import json
from datetime import date

import numpy as np
import polars as pl
import pytest

import slopewise as sw

FORMULA = (
    "log(sbp) ~ I(scale(age)^2) + ns(load, 3) + cut(bmi, c(-Inf, 25, Inf)) + arm * sex"
    " + offset(day / 900)"
)
OPTIONS = {"derive": "load = dose / mean(bmi)", "where": "site != 'o'"}


@pytest.mark.parametrize("options", [{}, {"se": "HC3"}, {"cluster": "site"}, {"weights": "w"}])
def test_a_saved_model_predicts_as_the_live_one(trial, tmp_path, options):
    fit = sw.lm(FORMULA, trial, **OPTIONS, **options)
    fit.save(tmp_path / "model.json")
    live = fit.predict(trial)
    assert sw.load(tmp_path / "model.json").predict(trial).equals(live)
    used = fit.rows()
    assert live["fit"].gather(used["row"] - 1).to_list() == pytest.approx(used["fitted"].to_list())
    alone = fit.predict(trial[20]).drop("row")
    assert alone.row(0) == pytest.approx(live.drop("row").row(20))


def test_a_model_saved_in_the_first_format_still_opens(data):
    row = sw.load(data / "model-version-1.json").predict({"estriol": 4}).row(0, named=True)
    # By hand: −0.1 + 0.7 × 4, ± 3.1824 × 0.60553 × √(0.3) and √(1.3).
    limits = [row[name] for name in ("fit", "conf_low", "pred_high")]
    assert limits == pytest.approx([2.7, 1.644502, 4.897196], abs=1e-5)


def test_the_saved_file_names_nobody(trial, tmp_path):
    people = trial.with_columns(name=pl.format("person{}", "day"))
    sw.lm("sbp ~ age", people, where="name != 'person7'", cluster="name").save(tmp_path / "m.json")
    text = (tmp_path / "m.json").read_text()
    assert "person" not in text
    assert len(text) < 2000


def test_rows_outside_the_data_are_flagged_and_gaps_kept(trial):
    table = sw.lm("sbp ~ age + sex", trial).predict({"age": [50, 95, None], "sex": ["F"] * 3})
    assert table["extrapolated"].to_list() == [False, True, False]
    assert table["fit"].is_null().to_list() == [False, False, True]


def test_a_derived_column_can_be_given_or_derived(trial):
    fit = sw.lm("sbp ~ load", trial, derive="load = dose / bmi")
    assert fit.predict(at="load=0.125")["fit"][0] == fit.predict(at="dose=3,bmi=24")["fit"][0]


def test_an_individuals_interval_needs_its_weight(trial):
    fit = sw.lm("sbp ~ age", trial, weights="w")
    assert fit.predict({"age": 50})["pred_low"][0] is None
    table = fit.predict({"age": [50, 50], "w": [1, 4]})
    spread = (
        (table["pred_high"] - table["fit"]) ** 2 - (table["conf_high"] - table["fit"]) ** 2
    ).to_numpy()
    assert spread[0] / spread[1] == pytest.approx(4)


def test_smearing_gives_the_arithmetic_mean(trial):
    row = sw.lm("log10(dose) ~ 1", trial).predict({"any": 1}).row(0, named=True)
    assert row["arithmetic_mean"] == pytest.approx(trial["dose"].mean())
    assert row["geometric_mean"] == pytest.approx(np.exp(trial["dose"].log().mean()))


def test_dates_and_truth_values_are_typed_as_in_the_fit():
    days = [date(2024, 1, day) for day in range(1, 9)]
    fit = sw.lm(
        "y ~ day + ill", {"day": days, "ill": [True, False] * 4, "y": [11, 2, 13, 4, 15, 6, 17, 8]}
    )
    assert fit.predict(at="day=2024-01-04,ill=true")["fit"][0] == pytest.approx(14)


@pytest.mark.parametrize(
    ("new", "words"),
    [
        ({"stage": [1, 5], "arm": ["low"] * 2}, "'5' in row 2"),
        ({"stage": 1, "arm": "Placebo"}, "Did you mean 'placebo'"),
        ({"stage": [1, 4], "arm": ["low"] * 2}, "cannot estimate row 2"),
        ({"stage": 1}, "needs arm"),
        ({"stage": "early", "arm": "low"}, "held numbers"),
    ],
)
def test_what_the_fit_never_saw_is_refused(trial, new, words):
    with pytest.raises(sw.SlopewiseError, match=words):
        sw.lm("sbp ~ factor(stage) * arm", trial).predict(new)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda saved: saved.update(version=2), "later slopewise"),
        (lambda saved: saved["model"]["solution"]["origin"].pop(), "damaged"),
        (lambda saved: saved["design"].update(variables=["open('x')"]), "damaged"),
        (lambda saved: saved.clear(), "not a whole saved model"),
    ],
)
def test_a_damaged_model_is_refused(data, tmp_path, change, words):
    saved = json.loads((data / "model-version-1.json").read_text())
    change(saved)
    (tmp_path / "m.json").write_text(json.dumps(saved))
    with pytest.raises(sw.SlopewiseError, match=words):
        sw.load(tmp_path / "m.json")


def test_a_saved_model_remembers_what_means_missing(trial, tmp_path):
    sw.lm("sbp ~ age", trial, na=["999"]).save(tmp_path / "m.json")
    assert sw.load(tmp_path / "m.json").predict({"age": [999, 50]})["fit"].null_count() == 1


def test_a_date_is_compared_only_with_a_date():
    data = {"day": [date(2024, 1, day) for day in range(1, 9)], "y": [3, 1, 4, 1, 5, 9, 2, 6]}
    assert sw.lm("y ~ day", data, where="day > '2024-01-03'").n == 5
    with pytest.raises(sw.SlopewiseError, match="in quotes"):
        sw.lm("y ~ day", data, where="day > 2024-01-03")
