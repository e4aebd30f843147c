import json
import shlex

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from scipy import stats

import slopewise as sw
from slopewise.cli import slopewise

LINE = {"model": "sbp = 60 + 0.8 * age", "sd": 5, "x": "age = 1:10", "n": 30, "seed": 3}


def slope(**options):
    return sw.simulate(**(LINE | {"repeats": 20_000} | options)).performance.row(1, named=True)


def test_repeats_match_the_theory():
    found, error = slope(), 5 / np.sqrt(3 * 82.5)
    critical, shift = stats.t.ppf(0.975, 28), 0.8 / error
    assert found["true_value"] == pytest.approx(0.8, rel=1e-12)
    assert found["mean_estimate"] == pytest.approx(0.8, abs=0.01)
    assert found["sd_of_estimates"] == pytest.approx(error, rel=0.02)
    assert found["coverage"] == pytest.approx(0.95, abs=0.006)
    assert found["rejection_rate"] == pytest.approx(stats.nct.sf(critical, 28, shift), abs=0.012)


def test_intervals_for_a_mean_and_an_individual_hold_their_level():
    fits = sw.simulate(**LINE, repeats=20_000, level=0.8).result.fits
    assert [fits.held_mean.mean(), fits.held_individual.mean()] == pytest.approx(
        [0.8] * 2, abs=0.01
    )


def test_a_slope_of_zero_gives_the_type_one_error():
    result = sw.simulate(**(LINE | {"model": "sbp = 80"}), repeats=20_000)
    assert result.performance["true_value"][1] == 0
    assert result.performance["rejection_rate"][1] == pytest.approx(0.05, abs=0.006)
    assert "Type I error" in repr(result)


@pytest.mark.parametrize("se", ["classical", "HC3"])
@pytest.mark.parametrize("terms", [None, "0 + age", "poly(age, 2) + factor(sex)"])
def test_the_vectorised_fit_is_the_ordinary_one(se, terms):
    x = ["age = normal(50, 10)", "sex = binary(0.4)"]
    result = sw.simulate("y = log(age) + sex", sd=2, x=x, terms=terms, se=se, repeats=5, seed=1)
    columns = ["estimate", "std_error", "conf_low", "conf_high"]
    fit = sw.lm(f"y ~ {terms or 'age + sex'}", result.data, se=se)
    first = result.estimates.filter(sample=1)
    np.testing.assert_allclose(first[columns], fit.coefficients[columns], rtol=1e-8)
    assert "cannot follow" in repr(result)


def test_broken_assumptions_do_the_harm_that_they_should():
    assert slope(violate="independence")["coverage"] < 0.75
    assert slope(violate="equal-variance")["coverage"] < 0.91
    assert slope(violate="equal-variance", se="HC3")["coverage"] > 0.93
    assert slope(violate="normality")["coverage"] == pytest.approx(0.95, abs=0.01)
    assert slope(violate="outliers")["rejection_rate"] < slope()["rejection_rate"] - 0.15
    bent = sw.simulate(**LINE, violate="linearity", repeats=2000)
    assert bent.performance["true_value"].to_list() == pytest.approx([60, 0.8])
    assert bent.result.fits.held_mean.mean() < 0.5


def test_related_errors_have_the_stated_sd_and_correlation():
    data = sw.simulate(
        "y = 0 * x", sd=2, x="x = 1:9999", n=9999, violate="independence", seed=1
    ).data
    y = data["y"].to_numpy()
    assert [y.std(), np.corrcoef(y[1:], y[:-1])[0, 1]] == pytest.approx([2, 0.6], rel=0.04)


def test_no_error_gives_an_exact_fit():
    result = sw.simulate("sbp = 6 * age", sd=0, x="age = c(1, 2, 5)", n=4)
    assert result.data.to_dict(as_series=False) == {"age": [1, 2, 5, 1], "sbp": [6, 12, 30, 6]}
    assert "deterministic" in repr(result)


def test_the_printed_command_writes_the_same_sample(tmp_path):
    result = sw.simulate("sbp = 6 * age", sd=5, x="age = uniform(1, 10)", repeats=3)
    words = shlex.split(result.request.as_command())[1:]
    run = CliRunner().invoke(slopewise, [*words, "--rows", str(tmp_path / "s.csv"), "--json"])
    assert json.loads(run.stdout) == result.to_dict()
    assert pl.read_csv(tmp_path / "s.csv").equals(result.data)


def test_figures():
    result = sw.simulate(**LINE, repeats=200)
    assert result.plot("distribution").axes[0].get_xlabel() == "Estimate for age"
    with pytest.raises(sw.SlopewiseError, match="lines, distribution, intervals"):
        result.plot("zzz")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"sd": None}, "Give the SD"),
        ({"sd": -1}, "sd= takes"),
        ({"sd": 0, "repeats": 2}, "no error to repeat"),
        ({"model": "sbp ~ age"}, "needs one = sign"),
        ({"model": "log(sbp) = age"}, "a name alone"),
        ({"model": "sbp = age + error"}, "sd= adds the error"),
        ({"model": "sbp = 6 * Age"}, "the model needs Age"),
        ({"model": "sbp = log(age - 1)"}, "where age is 1"),
        ({"model": "sbp = scale(age)"}, "depends on a sample"),
        ({"model": "age = age"}, "cannot also be a predictor"),
        ({"model": "sbp = 4", "x": ()}, "1 to 20 predictors"),
        ({"x": "age = gamma(1, 2)"}, "not values"),
        ({"x": "age = uniform(5, 1)"}, "low under high"),
        ({"x": "age = normal(a, 1)"}, "Numbers are needed"),
        ({"x": "age = c(2, 2)"}, "same in every row"),
        ({"x": "age = 1:40"}, "Use n=40"),
        ({"x": ["age = 1:10", "days = 11:20"]}, "determine days"),
        ({"x": "age = 0:1", "violate": "linearity"}, "3 different values"),
        ({"terms": "age + offset(age)"}, "offset"),
        ({"n": 10**7}, "1,000,000"),
        ({"n": 10**6, "repeats": 1000}, "the limit is 200"),
        ({"where": "age > 1"}, "no where="),
    ],
)
def test_refusals(change, expected):
    with pytest.raises(sw.SlopewiseError, match=expected):
        sw.simulate(**(LINE | change))


def test_a_value_that_looks_like_a_code_for_a_gap_is_real():
    assert sw.simulate("y = a", sd=0, x="a = c(1, 2, 3, 4, 5, 999)", seed=1).fit.n == 20
