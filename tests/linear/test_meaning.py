"""The words match the numbers."""

import numpy as np
import pytest

import slopewise as sw


def said(formula, data="example:birthwt", **options):
    return " ".join(str(sw.lm(formula, data, **options)).split())


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        (
            "bwt ~ lwt",
            {},
            "Mean birth weight is 4.4 g higher per extra lb of mother's weight (95% CI 1.0 to 7.8;",
        ),
        ("bwt ~ lwt", {"per": {"lwt": 10}}, "44 g higher per extra 10 lb"),
        ("bwt ~ I(lwt / 10 - 12)", {}, "4.4 g higher per extra lb"),
        ("bwt ~ scale(lwt)", {}, "135 g higher per extra SD (30.58 lb)"),
        ("bwt ~ age", {}, "That is no clear evidence of an association."),
        ("bwt ~ smoke", {}, "284 g lower for smoking = yes than for no"),
        ("bwt ~ smoke", {}, "gives mean birth weight where smoking is no: 3056 g"),
        ("bwt ~ race", {}, "race: white vs black"),
        ("bwt ~ ht", {}, "for hypertension = 1 than for 0"),
        ("bwt ~ ht2", {"derive": "ht2 = ht + 1"}, "435 g lower for ht2 = 2 than for 1"),
        ("bwt ~ ht2", {"derive": "ht2 = ht + 1", "per": "ht2=1"}, "per extra unit of ht2"),
        ("bwt ~ log2(lwt)", {}, "477 g higher per doubling"),
        ("bwt ~ age * smoke", {}, "28 g higher where smoking is no"),
        ("bwt ~ ns(age, 3)", {}, "that it is not straight (p = 0.027)"),
        (
            "bwt ~ smoke + race",
            {"exposure": "smoke"},
            "Crude, with no adjustment: Mean birth weight is 284 g lower",
        ),
        ("bwt ~ lwt", {"expect": "lwt=-"}, "the opposite of what you expected"),
        (
            "bwt ~ lwt",
            {"label": "lwt=size", "unit": {"BWT": "oz"}},
            "oz higher per extra lb of size",
        ),
        ("I(low == 1) ~ smoke", {}, "15 percentage points higher"),
    ],
)
def test_says(formula, options, words):
    assert words in said(formula, **options)


@pytest.mark.parametrize("log", ["log", "log2", "log10"])
def test_a_logged_outcome_gives_the_ratio_of_geometric_means_in_any_base(log):
    data = {"y": [1, 4, 2, 3, 12, 6], "g": list("aaabbb")}
    assert "Geometric mean y is 200% higher for g = b than for a" in said(f"{log}(y) ~ g", data)


def test_a_negative_weight_is_called_meaningless():
    assert "The intercept, −0.1 kg, has no meaning" in said(None, "example:estriol")


def test_a_curves_effects_are_differences_of_predictions(trial):
    fit = sw.lm("sbp ~ age + I(age^2) + sex", trial)
    for effect in fit.to_dict()["effects"][0]["differences"]:
        ends = fit.predict({"age": [effect["from"], effect["to"]], "sex": ["F", "F"]})["fit"]
        assert effect["estimate"] == pytest.approx(np.diff(ends)[0])


def test_the_crude_effect_uses_the_adjusted_models_rows(trial):
    crude = sw.lm("sbp ~ age + bmi", trial, exposure="age").to_dict()["exposure"]["crude"]
    alone = sw.lm("sbp ~ age", trial.drop_nulls("bmi")).coefficients
    assert crude["differences"][0]["estimate"] == pytest.approx(alone["estimate"][1])


@pytest.mark.parametrize(
    "others", ["load", "I(dose / age)", "band", "offset(age)", "I(age * day)", "load * sex"]
)
def test_a_slope_holds_fixed_whatever_else_reads_its_column(trial, others):
    fit = sw.lm(f"sbp ~ age + {others}", trial, derive=["load = dose / age", "band = cut(age, 3)"])
    (effect,) = fit.to_dict()["effects"][0]["differences"]
    row = fit.coefficients.row(1, named=True)
    assert (effect["estimate"], effect["p_value"]) == pytest.approx(
        (row["estimate"], row["p_value"])
    )


def test_an_outcome_of_0_or_1_is_a_probability(in_pieces):
    in_pieces(7)
    data = {"ill": [1] * 2 + [0] * 8 + [1] * 5 + [0] * 5, "arm": ["a"] * 10 + ["b"] * 10}
    text = said("ill ~ arm", data, means="arm")
    assert "probability of ill = 1 is 30 percentage points higher for arm = b than for a" in text
    assert "probability of ill = 1 where arm is a: 0.2." in text
    assert "Adjusted probability of ill = 1 by arm" in text
    assert "mean ill" not in text.casefold()
    assert "95% of values" not in text


@pytest.mark.parametrize("y", [[0, 1, 0.5] * 4, [0, 10, 10] * 4, [0, 1, 1, 0]])
def test_a_share_another_coding_or_a_few_typed_numbers_have_a_mean(y):
    assert "Mean y is" in said("y ~ x", {"y": y, "x": np.arange(len(y)) ** 2})


def test_one_step_of_a_rate_is_singular():
    assert "per extra hour a week of" in said("bwt ~ lwt", unit={"lwt": "hours a week"})


def test_sums_cannot_show_that_the_intercept_lies_within_the_data():
    sums = "n=21,x=302,y=1967,xx=5606,yy=188155,xy=26864"
    assert "109.9. Sums cannot show whether the data reaches 0." in said(None, None, sums=sums)
