"""Verdicts, the remedies that lead, and cautions."""

import shlex

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.cli import slopewise


def checked(*arguments, **options):
    return sw.lm(*arguments, **options).check().to_dict()


def codes(found):
    return {note["code"] for note in found["notes"]}


@pytest.fixture
def clean():
    rng = np.random.default_rng(1)
    x, z, error = rng.normal(size=(3, 400))
    return pl.DataFrame({"x": x, "z": z, "e": error, "y": x + z + error, "t": np.arange(400)})


@pytest.mark.parametrize("name", ["estriol", "milk", "calories", "birthwt"])
def test_no_example_has_a_problem(name):
    assert "problem" not in checked(data=f"example:{name}")["verdicts"].values()


@pytest.mark.parametrize(
    ("file", "formula", "kind", "words"),
    [
        ("anscombe", "y2 ~ x2", "curve", "poly(x2, 2)"),
        ("anscombe", "y3 ~ x3", "exclude", "--exclude 3"),
        ("anscombe", "y4 ~ x4", "exclude", "--exclude 8"),
        ("davis", "weight ~ height", "exclude", "was 0.238 and is now 1.149"),
        ("mammals", "brain ~ body", "log", "log(brain) ~ log(body)"),
    ],
)
def test_the_leading_remedy_is_the_right_one(data, file, formula, kind, words):
    remedies = checked(formula, data / f"{file}.csv")["remedies"]
    assert remedies[0]["kind"] == kind
    assert words in remedies[0]["message"] + remedies[0]["command"]
    assert remedies[0]["changes_conclusion"]
    for remedy in remedies:
        assert CliRunner().invoke(slopewise, shlex.split(remedy["command"])[1:]).exit_code == 0


def test_anscombes_first_set_is_sound(data):
    assert checked("y1 ~ x1", data / "anscombe.csv")["remedies"] == []


@pytest.mark.parametrize(
    ("outcome", "options", "check", "kind"),
    [
        ("y + 0.5 * x^2", {}, "linearity", "curve"),
        ("y + 0.7 * x * z", {}, "linearity", "interaction"),
        ("x + z + e * exp(0.5 * x)", {}, "equal_variance", "robust"),
        ("x + z + exp(e / 2)", {}, "normality", "robust"),
        ("y + 30 * (t == 6)", {}, "outliers", "exclude"),
        ("y + 30 * (t == 6 | t == 9)", {}, "outliers", "exclude"),
        ("y + 1.5 * sin(t / 9)", {"order": "t"}, "independence", "serial"),
        ("exp(y)", {}, "normality", "log"),
    ],
)
def test_each_fault_is_found_and_answered(clean, outcome, options, check, kind):
    found = checked("u ~ x + z", clean, derive=f"u = {outcome}", **options)
    assert found["verdicts"][check] == "problem"
    assert found["remedies"][0]["kind"] == kind
    answered = {name for remedy in found["remedies"] for name in remedy["checks"]}
    assert answered == {name for name, verdict in found["verdicts"].items() if verdict == "problem"}


def test_errors_that_allow_for_a_fault_make_it_minor(clean):
    found = checked("I(x + e * exp(0.3 * x)) ~ x", clean, se="HC3")
    assert found["verdicts"]["equal_variance"] == "minor"
    assert "prediction interval" in found["reasons"]["equal_variance"]


def test_survey_weights_are_not_taken_for_unequal_variance(clean):
    found = checked("y ~ x + z", clean, sampling_weights="1000 * exp(x)")
    assert set(found["verdicts"].values()) <= {"none found", "cannot tell"}
    assert found["model"]["sigma"] == pytest.approx(1, abs=0.15)


def test_collinearity_ignores_what_centring_would_remove(clean):
    shifted = clean.with_columns(pl.col("x", "z") + 100)
    assert checked("y ~ x * z + I(x^2)", shifted)["verdicts"]["collinearity"] == "none found"
    assert checked("y ~ x + I(x + z / 10)", clean)["verdicts"]["collinearity"] == "problem"


def test_a_level_with_one_row_is_only_a_note(clean):
    found = checked("y ~ x + z + I(t == 4)", clean)
    assert found["verdicts"]["outliers"] == "none found"
    assert "level_with_one_row" in codes(found)


@pytest.mark.parametrize(
    ("formula", "change", "code"),
    [
        ("y ~ x + k", {"k": pl.col("t") % 4 + 1}, "codes_as_slope"),
        ("y ~ x * k", {"k": pl.col("z") + 50}, "read_at_zero"),
        ("I(y > 0) ~ x", {}, "binary_outcome"),
        ("y ~ x", {"patient_id": pl.col("t") // 4}, "repeated_identifier"),
        ("y ~ x + k", {"k": pl.when(pl.col("y") < 2).then("z")}, "dropped_rows_differ"),
    ],
)
def test_cautions_come_from_the_data(clean, formula, change, code):
    assert code in codes(checked(formula, clean.with_columns(**change)))
    assert not codes(checked("y ~ x * z", clean.with_columns(patient_id="t"))) - {"deciding_row"}


def test_a_deciding_row_is_named_with_its_true_p_value():
    notes = sw.lm("bwt ~ age * smoke", "example:birthwt").check().notes
    without = sw.lm("bwt ~ age * smoke", "example:birthwt", exclude=130).coefficients["p_value"][3]
    (message,) = (note.message for note in notes if note.code == "deciding_row")
    assert message.startswith("Row 130")
    assert f"age × smoking: yes (p = 0.024, or {without:.2g} without it)" in message


def test_an_outlier_is_described_with_its_offset(clean):
    found = checked("I(y + 1000 * (t == 6) + 500) ~ x + z + offset(500 + 0 * t)", clean)
    assert f"row 7 is {clean['y'][6] + 1500:.0f} where 50" in found["reasons"]["outliers"]


def test_a_bend_within_clusters_is_still_seen(clean):
    data = clean.with_columns(person=pl.col("t") // 10, u=pl.col("t") % 10 / 3)
    outcome = "I(0.6 * u^2 + e + 2 * sin(7 * person))"
    assert checked(f"{outcome} ~ u", data, cluster="person")["verdicts"]["linearity"] == "problem"
    absorbed = checked("y ~ x + factor(person)", data, cluster="person")
    assert absorbed["verdicts"]["independence"] == "cannot tell"


def test_a_curve_suits_the_values_there_are(clean):
    (remedy,) = checked("I(e + 2 * k^2) ~ k * z", clean, derive="k = round(t / 200)")["remedies"]
    assert "poly(k, 2)" in remedy["command"]
    assert "The coefficient of z" not in remedy["message"]


def test_with_an_exposure_the_refit_is_about_the_exposure(clean):
    (remedy,) = checked("I(y + 0.4 * x^2) ~ z + x", clean, exposure="z")["remedies"]
    assert "The conclusion holds. The coefficient of z was" in remedy["message"]
    assert not remedy["changes_conclusion"]
