"""Sample sizes against published and R's values, against simulation, and against each other."""

import numpy as np
import pytest

import slopewise as sw

TWO_ARMS = {"difference": 5, "sd": 15}
PLANS = [
    TWO_ARMS,
    {**TWO_ARMS, "baseline_r": 0.6, "ratio": 1.5, "dropout": 0.15},
    {"r": 0.3},
    {"slope": 2e-9, "sd": 3e-6, "sd_x": 400},
    {"slope": 1, "sd": 10, "x": [0, 5, 20], "alpha": 5e-8},
    {"r2_change": 0.05, "r2": 0.25, "tested": 2, "predictors": 6},
]


def test_two_arms_have_the_power_of_rs_power_t_test():
    # power.t.test(n = 143, delta = 5, sd = 15, strict = TRUE)
    found = sw.power(**TWO_ARMS)
    assert (found.n, found.power) == (286, pytest.approx(0.80208297407945))


@pytest.mark.parametrize(("r", "n"), [(0.1, 782), (0.3, 84), (0.5, 29)])
def test_a_correlation_needs_the_n_of_the_exact_distribution(r, n):
    assert sw.power(r=r).n == sw.power(r=-r).n == n


@pytest.mark.parametrize("given", PLANS)
def test_n_power_and_effect_each_give_the_others_back(given):
    sized = sw.power(**given)
    assert sw.power(**given, n=sized.n).power == pytest.approx(sized.power, abs=2e-3)
    assert sw.power(**given, n=sized.n - 4).power < 0.8 <= sized.power
    effect, *others = given
    smallest = sw.power(**{name: given[name] for name in others}, n=sized.n).effect
    assert sw.power(**given | {effect: smallest}, n=sized.n).power == pytest.approx(0.8)


def test_dropout_leaves_whole_people_in_each_arm():
    assert sw.power(**TWO_ARMS, dropout=0.1).to_dict()["recruited"] == [159, 159]
    assert sw.power(**TWO_ARMS, dropout=0.1, n=200).to_dict()["analysed"] == [90, 90]


@pytest.mark.parametrize("given", [{"difference": 1e6, "sd": 1}, {"r": 0.999999}])
def test_a_vast_effect_needs_only_a_testable_sample(given):
    found = sw.power(**given)
    assert found.n <= 4
    assert 0.8 <= found.power <= 1


def rejection_rate(model, x, n, repeats, seed=1):
    drawn = sw.simulate(model, sd=10, x=f"x = {x}", n=n, repeats=repeats, seed=seed)
    return drawn.to_dict()["performance"][1]["rejection_rate"]


def test_simulation_rejects_as_often_as_the_power_says():
    arms = sw.power(difference=6, sd=10, n=60).power
    doses = sw.power(slope=0.5, sd=10, x=[0, 5, 20], n=30).power
    assert rejection_rate("y = 6 * x", "c(0, 1)", 60, 10_000) == pytest.approx(arms, abs=0.015)
    assert rejection_rate("y = 0.5 * x", "c(0, 5, 20)", 30, 10_000) == pytest.approx(
        doses, abs=0.015
    )


def test_an_observed_slopes_power_is_the_average_over_samples_of_x():
    rates = [rejection_rate("y = 0.7 * x", "normal(50, 8)", 30, 200, seed) for seed in range(60)]
    assert np.mean(rates) == pytest.approx(
        sw.power(slope=0.7, sd=10, sd_x=8, n=30).power, abs=0.035
    )


def test_the_paragraph_states_every_assumption():
    assert sw.power(**TWO_ARMS, baseline_r=0.6, power=0.9, dropout=0.1).paragraph.startswith(
        "A sample of 246 people (123 in each arm) gives 90% power to detect a difference in means "
        "of 5, by a two-sided test in an analysis of covariance at the 5% significance level. This "
        "assumes a standard deviation of 15 in each arm and a correlation of 0.6 between the "
        "outcome and its baseline value. To allow for 10% dropout, we will recruit 274 people (137 "
        "in each arm)."
    )


def test_rounding_never_flatters_a_plan():
    assert sw.power(**TWO_ARMS, n=284).finding.endswith("is 79.9%.")
    assert sw.power(n=60).finding.endswith("for a correlation of 0.353 or more.")


def test_a_finished_study_gets_the_reason_and_no_power():
    with pytest.raises(sw.SlopewiseError, match="only restates its p-value"):
        sw.power(sw.lm("bwt ~ age", "example:birthwt"))
    with pytest.raises(sw.SlopewiseError, match="only restates its p-value"):
        sw.lm("bwt ~ age", "example:birthwt", power=True)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"difference": 5}, "give sd= too"),
        ({"r": 0.3, "sd": 2}, "do not make one test"),
        ({"r": 0.3, "n": 50, "power": 0.9}, "decide the third"),
        ({"r": 0.3, "power": 80}, "such as 0.8"),
        ({"r": 1e-6}, "over 1,000,000,000 people"),
        ({"r": 0.3, "n": 2}, "too few to analyse"),
        ({"r2": 0.1, "tested": 2, "predictors": 3, "n": 10}, "no possible gain"),
        ({"r2_change": 0.2, "r2": 0.1, "tested": 1, "predictors": 3}, "cannot be more than"),
    ],
)
def test_an_impossible_plan_is_refused_with_the_way_out(given, words):
    with pytest.raises(sw.SlopewiseError, match=words):
        sw.power(**given)


def test_with_every_predictor_tested_the_gain_is_the_whole_of_r_squared():
    everything = {"tested": 3, "predictors": 3}
    found = sw.power(r2_change=0.1, **everything)
    # 1 - pf(qf(0.95, 3, n - 4), 3, n - 4, n / 9) first passes 0.8 at n = 103.
    assert found.n == sw.power(r2_change=0.1, r2=0.1, **everything).n == 103
    assert sw.power(n=103, power=found.power, **everything).effect == pytest.approx(0.1)
    with pytest.raises(sw.SlopewiseError, match="the whole of it"):
        sw.power(r2_change=0.1, r2=0.5, **everything)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"slope": 1, "sd": 5, "x": [0, 0, 10]}, "12 people (4 for each time an x is listed)"),
        ({"r": 0.3, "alpha": 5e-8}, "at the 5e−08 level"),
        ({"r": 0.1, "n": 10, "alpha": 1e-6}, "is under 0.1%"),
    ],
)
def test_unusual_plans_are_worded_truly(given, words):
    assert words in sw.power(**given).finding


def test_the_paragraph_names_one_distribution_for_its_test():
    paragraph = sw.power(r2_change=0.05, r2=0.3, tested=1, predictors=3).paragraph
    assert "the F test of 1 term" in paragraph
    assert "noncentral F" in paragraph
