"""What a curve advises, notes and refuses."""

import ast
import re

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import slopewise as sw
from slopewise.cli import slopewise
from slopewise.mentions import as_flag, worded

TIME = np.linspace(0.5, 8, 120)
DECAY = pl.DataFrame(
    {"t": TIME, "y": 10 * np.exp(-0.5 * TIME + np.random.default_rng(1).normal(0, 0.3, 120))}
)


def prose(page):
    return " ".join(repr(page).split())


def test_a_fan_is_answered_first_and_by_logarithms():
    text = prose(sw.curve("y ~ exponential_decay(t)", DECAY).check())
    assert "As the SD grows with the fitted value, take the logarithm of both sides." in text
    assert text.index("Unequal variance.") < text.index("Without row")
    assert "Non-normal errors. The band for one individual is unreliable. " in text
    formula, start = re.search(r"sw.curve\('(log.*?)', data, start=(\{.*?\})", text).groups()
    advised = sw.curve(formula, DECAY, start=ast.literal_eval(start))
    assert advised.check().verdicts["equal_variance"] == "none found"


def test_a_rate_of_the_wrong_sign_is_noted():
    assert "rate is negative: the curve decays" in prose(
        sw.curve("y ~ exponential_growth(t)", DECAY)
    )
    assert not sw.curve("y ~ exponential_decay(t)", DECAY).notes


@pytest.mark.parametrize("option", ["--cluster", "--se", "--order", "--sampling-weights"])
def test_a_linear_fits_options_are_refused_with_a_reason(data, option):
    command = ["curve", str(data / "puromycin.csv"), "rate ~ michaelis_menten(conc)"]
    result = CliRunner().invoke(slopewise, [*command, option, "state"])
    assert f"{option} does not apply to a curve." in worded(result.exception.text, as_flag)


@pytest.mark.parametrize("formula", ["y ~ a * t + b * T^2", "Y ~ a * t + b * y"])
def test_one_column_has_one_spelling(formula):
    with pytest.raises(sw.SlopewiseError, match="are one column"):
        sw.curve(formula, DECAY, start="a=1,b=1")


def test_counts_give_the_lack_of_fit_of_repeated_rows():
    counted = DECAY.with_columns(k=pl.int_range(120) // 30 + 1).reverse()
    repeated = counted[np.repeat(np.arange(120), counted["k"])]
    one, other = (
        sw.curve("y ~ exponential_decay(t)", rows, counts=counts).check().tests["lack_of_fit"]
        for rows, counts in ((counted, "k"), (repeated, None))
    )
    assert one == pytest.approx(other, rel=1e-5)


def test_a_new_row_where_the_curve_is_undefined_is_refused():
    fit = sw.curve("y ~ a + b * log(t)", DECAY, start="a=1,b=1")
    with pytest.raises(sw.SlopewiseError, match="no finite value in row 2"):
        fit.predict({"t": [1, -1]})
    assert fit.inverse([3])["estimate"][0] > 0


def test_methods_say_how_the_rows_and_columns_were_made(tmp_path):
    rows = DECAY.with_columns(k=2)
    fit = sw.curve("y ~ exponential_decay(days)", rows, derive="days = t / 24", counts="k")
    fit.report(tmp_path / "report.md", checks=False)
    text = (tmp_path / "report.md").read_text("utf-8")
    assert "The variable days was computed as t/24." in text
    assert "stood for the number of observations in k." in text


def test_a_curve_is_refitted_without_all_its_stray_rows():
    x = np.linspace(0.2, 10, 60)
    y = 10 * x / (2 + x) + np.random.default_rng(1).normal(0, 0.2, 60) - 4 * (x > 9.6)
    page = repr(sw.curve("y ~ a * x / (b + x)", {"x": x, "y": y}, start="a=9,b=1").check())
    assert "Without rows 58, 59 and 60." in page


DOSES = np.repeat([1.0, 2, 4, 8, 16, 32], 3)
WOBBLE = np.resize([-0.1, 0, 0.1], len(DOSES))
RISE = 1 / (1 + (4 / DOSES) ** 2)


@pytest.mark.parametrize(
    ("curve", "means", "said"),
    [
        ("dose_response(x, top = 10)", 10 + 90 * RISE, "bottom is the upper and top the lower"),
        ("dose_response(x, 0, depth)", -90 * RISE, "bottom is the upper and depth the lower"),
        ("michaelis_menten(x)", 10 * DOSES / (DOSES - 0.3), "Km is negative: the curve has a pole"),
        ("exponential_plateau(x)", 5 + np.exp(DOSES / 9), "approaches no plateau"),
    ],
)
def test_a_parameter_is_not_given_a_meaning_that_it_lacks(curve, means, said):
    text = prose(sw.curve(f"y ~ {curve}", {"x": DOSES, "y": means + WOBBLE}))
    assert said in text
    assert "plateau of y" not in text
    assert "the limit that y approaches" not in text


def test_a_papers_paragraphs_name_the_curve_and_what_was_read_off_it():
    data = {"dose (mg)": DOSES, "y": 100 * RISE + WOBBLE}
    fit = sw.curve("y ~ dose_response(`dose (mg)`)", data, inverse=[50, 500])
    methods, results = (" ".join(part) for part in (fit.sections().methods, fit.sections().results))
    assert "as a log-logistic function of dose (mg), bottom +" in methods
    assert "`" not in methods
    assert "EC50 was 4.000" in results
    assert "The fitted y reached 50 where dose (mg) was 4.000" in results
    assert "500" not in results.partition("residual SD")[2]


def test_a_lines_results_give_what_was_read_off_it_too():
    fit = sw.lm("y ~ x", {"x": [1, 2, 3, 4, 5], "y": [2.1, 3.9, 6.0, 7.9, 10.1]}, inverse=7)
    assert "The fitted y reached 7 where x was 3.500" in " ".join(fit.sections().results)


@pytest.mark.parametrize(
    ("curve", "means", "written"),
    [
        ("dose_response(x, bottom = 0)", 9 * RISE, "x, top/(1 + (EC50/x)^hill), by"),
        (
            "exponential_plateau(x, plateau = 0)",
            np.exp(2 - DOSES / 9),
            "x, initial * exp(-rate * x),",
        ),
        ("exponential_plateau(x, 0)", 9 - 9 * np.exp(-DOSES / 9), "plateau + (0 - plateau) * exp("),
    ],
)
def test_a_parameter_fixed_at_0_is_not_added_or_taken_away(curve, means, written):
    fit = sw.curve(f"y ~ {curve}", {"x": DOSES, "y": means + WOBBLE})
    assert list(fit.fitted) == pytest.approx(means)
    assert written in " ".join(fit.sections().methods)
