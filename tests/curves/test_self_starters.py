import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import slopewise as sw
from slopewise.analyses.curve.catalogue import NAMED_CURVES

TIMES = np.linspace(0, 10, 21)
DOSES = np.append(0, np.geomspace(0.01, 100, 20))


def logistic(z):
    return 1 / (1 + np.exp(-z))


def drawn(name, ux, uy, sign, a, b):
    """The predictor, the curve and its parameters, in units of ux and uy. a and b are 0 to 1."""
    t, rate, middle, width = TIMES, 0.1 + a, 3 + 4 * a, 0.5 + b
    first, last = 2 + b, 2 + b + sign
    settling = last + (first - last) * np.exp(-rate * t)
    match name:
        case "michaelis_menten" | "SSmicmen":
            x, y, values = t, sign * t / (rate + t), [sign * uy, rate * ux]
        case "dose_response":
            ec50, hill = 10 ** (2 * a - 1), 0.6 + 2 * b
            share = DOSES**hill / (ec50**hill + DOSES**hill)
            x, y = DOSES, 1 + 2 * (share if sign > 0 else 1 - share)
            values = [uy, 3 * uy, ec50 * ux, sign * hill]
        case "exponential_growth":
            x, y, values = t, first * np.exp(sign * rate * t), [first * uy, sign * rate / ux]
        case "exponential_decay":
            x, y, values = t, first * np.exp(sign * rate * t), [first * uy, -sign * rate / ux]
        case "exponential_plateau":
            x, y, values = t, settling, [first * uy, last * uy, rate / ux]
        case "SSasymp":
            x, y, values = t, settling, [last * uy, first * uy, np.log(rate / ux)]
        case "SSlogis":
            x, y = t, logistic(sign * (t - middle) / width)
            values = [uy, middle * ux, sign * width * ux]
        case "SSfpl":
            x, y = t, first + sign * logistic((t - middle) / width)
            values = [first * uy, last * uy, middle * ux, width * ux]
    return x * ux, y * uy, values


units = st.floats(-9, 6).map(lambda power: 10**power)
shapes = st.tuples(units, units, st.sampled_from([1, -1]), st.floats(0, 1), st.floats(0, 1))


@pytest.mark.parametrize("name", NAMED_CURVES)
@settings(derandomize=True, deadline=None, max_examples=25)
@given(shape=shapes)
def test_recovers_an_exact_curve_in_any_units(name, shape):
    x, y, values = drawn(name, *shape)
    fit = sw.curve(f"y ~ {name}(x)", {"x": x, "y": y})
    zero = 1e-8 if name == "SSasymp" else 0  # lrc may be 0
    assert fit.coefficients["estimate"].to_list() == pytest.approx(values, rel=1e-7, abs=zero)


@pytest.mark.parametrize("name", NAMED_CURVES)
@settings(derandomize=True, deadline=None, max_examples=12)
@given(shape=shapes, seed=st.integers(0, 100))
def test_with_noise_it_finds_what_a_start_at_the_truth_finds(name, shape, seed):
    x, y, values = drawn(name, *shape)
    data = {"x": x, "y": y + np.random.default_rng(seed).normal(0, 0.02 * np.ptp(y), len(y))}
    names = [parameter.name for parameter in NAMED_CURVES[name].parameters]
    own, told = (
        sw.curve(f"y ~ {name}(x)", data, start=start, intervals="wald").coefficients
        for start in (None, dict(zip(names, values, strict=True)))
    )
    assert ((own["estimate"] - told["estimate"]).abs() / told["std_error"]).max() < 1e-5


def test_growth_by_calendar_year_has_the_rate_and_limits_of_growth_by_elapsed_years():
    years = np.arange(20.0)
    cases = 50 * np.exp(0.1 * years) + np.random.default_rng(1).normal(0, 3, 20)
    elapsed, calendar = (
        sw.curve("y ~ exponential_growth(x)", {"x": x, "y": cases}).coefficients.row(1)[1:]
        for x in (years, years + 2000)
    )
    assert calendar == pytest.approx(elapsed, rel=1e-5)


def test_two_named_curves_in_one_formula():
    t = np.geomspace(0.05, 24, 30)
    data = {"t": t, "c": 8 * np.exp(-2 * t) + 3 * np.exp(-0.1 * t)}
    fit = sw.curve("c ~ exponential_decay(t, A, a) + exponential_decay(t, B, b)", data)
    pairs = sorted(fit.coefficients["estimate"].to_numpy().reshape(2, 2).tolist())
    assert np.array(pairs) == pytest.approx(np.array([[3, 0.1], [8, 2]]))


def test_a_control_of_zero_is_the_limit_of_a_logged_dose():
    y = 1 + 2 * DOSES / (3 + DOSES) + np.random.default_rng(2).normal(0, 0.05, len(DOSES))
    logged, plain = (
        sw.curve(f"y ~ {curve}", {"x": DOSES, "y": y}).coefficients
        for curve in ("SSfpl(log(x))", "dose_response(x)")
    )
    columns = ["estimate", "conf_low", "conf_high"]
    assert np.exp(logged[columns].row(2)) == pytest.approx(plain[columns].row(2), rel=1e-5)
