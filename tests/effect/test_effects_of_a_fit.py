"""Means and effects of one model, in numbers and in words."""

import re

import polars as pl
import pytest

import slopewise as sw
from slopewise.document.blocks import Paragraph
from slopewise.prose.intervals import rounded_sizes


@pytest.mark.parametrize(
    ("column", "from_emmeans"),
    [
        ("ptl", [2687.35019883, 2786.21504669, 3076.80338013]),
        ("ht", [2566.19248851, 2629.56065476, 2923.95541892]),
    ],
)
def test_balanced_means_hold_a_number_at_its_mean_unless_it_has_two_values(column, from_emmeans):
    """ptl is 0 in most rows, so its quartiles are equal. It still has four values."""
    means = sw.lm(f"bwt ~ race + log1p({column})", "example:birthwt").means("race", balanced=True)
    assert means["estimate"].to_list() == pytest.approx(from_emmeans, rel=1e-10)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ((0.08, -3.176, 3.336), ["0.1", "3.2", "3.3"]),
        ((0.012, -3.244, 3.268), ["0.01", "3.2", "3.3"]),
        ((3.26, 0.004, 6.516), ["3.3", "0.004", "6.5"]),
        ((1e-9, -3.2, 3.2), ["0.0", "3.2", "3.2"]),
    ],
)
def test_only_a_value_that_would_read_as_zero_gets_more_decimals(values, shown):
    assert rounded_sizes(*values) == shown


def test_a_difference_between_percentages_is_in_points(trial):
    options = {"unit": "after=%", "exposure": "sex"}
    for found in (
        sw.effect(trial, outcome="after", **options),
        sw.lm("after ~ sex", trial, **options),
    ):
        assert "percentage points" in found.finding


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("age >= 18", "mother's age ≥ 18 years"),
        ("race == 'white' | ht != 1 & ui < 1", "race = “white” or (hypertension ≠ 1 and uterine"),
        ("(ht > 0 | ui > 0) & !is.na(age)", "irritability > 0) and !is.na(age)."),
    ],
)
def test_methods_give_a_restriction_in_words(where, words):
    methods = sw.lm("bwt ~ lwt", "example:birthwt", where=where).sections().methods
    assert words in " ".join(methods)


@pytest.mark.parametrize("codes", [(1, 2), (10, 20)])
def test_two_numbered_arms_are_compared_and_not_read_per_unit(trial, codes):
    data = trial.with_columns(
        g=pl.col("sex").replace_strict(["female", "male"], codes, default=None)
    )
    numbered = sw.lm("after ~ g", data, exposure="g", randomised=True)
    assert "per extra" not in str(numbered)
    assert f"g = {codes[1]}" in numbered.finding


def test_a_name_that_ends_in_a_dot_ends_its_sentence(trial, tmp_path):
    data = trial.rename({name: f"{name}." for name in trial.columns})
    found = sw.effect(data, outcome="after.", exposure="age.", adjust="sex.")
    for result in (found, sw.lm("after. ~ age.", data)):
        result.report(tmp_path / "paper.md", checks=False)
        text = (tmp_path / "paper.md").read_text("utf-8") + str(result) + found.finding
        assert not re.search(r"\w\.\.", text)
    kept = "Height..in.. was read from ../a.csv... Really."
    assert Paragraph(kept).text == kept
