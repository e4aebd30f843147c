import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses.curve.function import function_of
from slopewise.formula.parser import parse_expression
from slopewise.formula.scope import Scope

MM = "rate ~ michaelis_menten(conc)"


def numbers(fit):
    return fit.coefficients.drop("term").to_numpy()


def codes(fit):
    return [note.code for note in fit.notes]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{f}(a * x + b)" for f in ("exp", "log", "log2", "log10", "log1p", "sqrt", "I")),
        *(f"{f}(a - b * x)" for f in ("sin", "cos", "tan", "atan", "abs", "-", "+")),
        *("a^x / b - x", "(a + x)^(b / x)", "log(a * x, base = 3) - b", "b - a * a * a"),
        *("pmin(a * x, b)", "pmax(y = a * x, x = b)", "ifelse(x > a & !(x > 2), b * x, a)"),
        "ifelse(x > 1, a * log(x - 1), b)",
    ],
)
def test_derivatives_match_differences(text):
    function, values = function_of(parse_expression(text), ("a", "b")), np.array([0.7, 1.3])
    inputs = function.inputs_in(Scope(pl.DataFrame({"x": [0.3, 1.1, 2.5]}), {"x": "number"}, {}))

    def at(values):
        return function.table(values, inputs, 3)

    differences = [(at(values + h)[0] - at(values - h)[0]) / 2e-6 for h in 1e-6 * np.eye(2)]
    assert at(values)[1:] == pytest.approx(np.array(differences), rel=1e-7, abs=1e-9)


def test_a_formula_that_is_linear_gives_the_linear_fit(puromycin):
    curve = sw.curve("rate ~ a + b * log(conc)", puromycin, start="a=0,b=0", weights="conc")
    line = sw.lm("rate ~ log(conc)", puromycin, weights="conc")
    assert numbers(curve) == pytest.approx(numbers(line), rel=1e-8)
    assert curve.model["aic"] == pytest.approx(line.model["aic"])
    assert curve.rows().to_numpy() == pytest.approx(line.rows().to_numpy())


def test_counts_repeat_rows(dnase):
    counted = dnase.with_columns(times=pl.int_range(pl.len()) % 4)
    repeated = counted.select(pl.all().repeat_by("times").explode()).drop_nulls()
    one = sw.curve("density ~ dose_response(conc)", counted, counts="times")
    other = sw.curve("density ~ dose_response(conc)", repeated)
    assert numbers(one) == pytest.approx(numbers(other), rel=1e-5)
    assert one.check().tests["lack_of_fit"] == pytest.approx(other.check().tests["lack_of_fit"])


def test_lost_rows_are_noted_and_keep_their_numbers(puromycin):
    gappy = puromycin.with_columns(puromycin["conc"].scatter(2, None))
    fit = sw.curve(MM, gappy, where="state == 'treated'", exclude=[1])
    assert numbers(fit) == pytest.approx(numbers(sw.curve(MM, puromycin[[1, *range(3, 12)]])))
    assert {"rows_missing", "rows_filtered"} <= set(codes(fit))
    assert fit.rows()["row"].to_list() == [2, *range(4, 13)]


def test_many_rows_in_many_pieces_give_the_fit_of_their_counts():
    rng = np.random.default_rng(0)
    few = pl.DataFrame({"conc": rng.uniform(0, 5, 100)})
    few = few.with_columns(rate=pl.col("conc") / (1 + pl.col("conc")) + rng.normal(0, 0.1, 100))
    many = pl.concat([few] * 400).sort("conc")
    counted = sw.curve(MM, few.with_columns(k=400), counts="k")
    assert numbers(sw.curve(MM, many)) == pytest.approx(numbers(counted), rel=1e-7)


def test_a_binding_bound_is_the_fit_with_that_value(dnase):
    bounded = sw.curve("density ~ dose_response(conc)", dnase, lower={"bottom": 0})
    fixed = sw.curve("density ~ dose_response(conc, 0)", dnase)
    assert numbers(bounded)[1:, 0] == pytest.approx(numbers(fixed)[:, 0], rel=1e-7)
    first = bounded.coefficients.row(0, named=True)
    assert (first["estimate"], first["conf_low"], first["p_value"]) == (0, 0, None)
    assert "at_bound" in codes(bounded)
    assert bounded.rows()["residual"].to_numpy() == pytest.approx(fixed.rows()["residual"], 1e-5)


def test_a_bound_is_reached_from_afar_and_cuts_an_interval(puromycin):
    formula, start = "rate ~ V * conc / (K + conc)", "V=10,K=5"
    assert numbers(sw.curve(formula, puromycin, start=start, upper="V=150"))[0, 0] == 150
    cut = sw.curve(formula, puromycin, start=start, upper="V=195").coefficients.row(0, named=True)
    assert (cut["estimate"], cut["conf_high"]) == (pytest.approx(190.806, abs=1e-3), 195)


def test_two_lines_may_meet_exactly_at_a_row():
    x = np.arange(11.0)
    y = np.minimum(x, 5) + np.where(x == 5, 0.6, 0) + 0.02 * (-1) ** x
    fit = sw.curve("y ~ a + b * pmin(x, k)", {"x": x, "y": y}, start="a=0,b=1,k=3.5")
    best = min(
        np.linalg.lstsq(np.c_[x * 0 + 1, np.minimum(x, k)], y)[1][0] for k in np.arange(4, 6, 0.01)
    )
    assert fit.model["rss"] == pytest.approx(best, rel=1e-4)


def test_a_plateau_that_the_data_barely_show_has_no_upper_limit():
    x = np.arange(1.0, 9)
    fit = sw.curve("y ~ michaelis_menten(x)", {"x": x, "y": x / (30 + x) + 0.012 * (-1) ** x})
    assert fit.coefficients["conf_high"].to_list() == [None, None]
    assert (fit.coefficients["conf_low"] > 0).all(ignore_nulls=False)
    assert "open_interval" in codes(fit)


def test_an_exact_fit_is_called_exact():
    x = np.arange(6.0)
    fit = sw.curve("y ~ exponential_decay(x)", {"x": x, "y": 8 * 0.5**x}, inverse=3)
    assert fit.coefficients["std_error"].to_list() == [0, 0]
    assert fit.to_dict()["duration"]["estimate"] == pytest.approx(1)
    assert codes(fit) == ["exact_fit"]
    assert set(fit.check().verdicts.values()) == {"cannot tell"}


@pytest.mark.parametrize(
    ("formula", "options", "says"),
    [
        ("rate ~ a * b * conc + d", {"start": "a=1,b=2,d=0"}, "cannot tell a and b apart.*start="),
        ("rate ~ a + b * (conc > 9)", {"start": "a=1,b=2"}, "cannot estimate b"),
        ("rate ~ a * log(conc - b)", {"start": "a=1,b=1"}, "no finite value in row 1, where conc"),
        ("rate ~ a * conc^b", {}, "starting value for a and b.*start='a=1,b=1'"),
        ("rate ~ michaelis_menten(cnoc)", {}, "Did you mean 'conc'"),
        ("rate ~ michaelis_mentem(conc)", {}, "Did you mean 'michaelis_menten'"),
        ("rate ~ michaelis_menten(conc, a, b, d)", {}, "takes the predictor"),
        ("rate ~ michaelis_menten(state)", {}, "state is text"),
        ("rate ~ michaelis_menten(conc, conc)", {}, "as a column and as a parameter"),
        ("rate ~ log(michaelis_menten(conc))", {}, "start='Vmax="),
        ("rate ~ a * floor(conc * b)", {"start": "a=1,b=2"}, "b cannot go inside floor"),
        ("rate ~ a * (state == 'treatd')", {"start": "a=1"}, "Did you mean 'treated'"),
        ("rate ~ conc", {}, "no parameters"),
        ("rate ~ a", {"start": "a=1"}, "needs a predictor"),
        (MM, {"start": "km=1"}, "Did you mean 'Km'"),
        (MM, {"lower": "Km=2", "upper": "Km=1"}, "must be below"),
        (MM, {"lower": "Km=2", "start": "Km=1"}, "outside its bounds"),
        (MM, {"where": "conc == 0.02"}, "two values or more"),
        (MM, {"where": "rate > 200"}, "Too few rows"),
    ],
)
def test_refusals(puromycin, formula, options, says):
    with pytest.raises(sw.SlopewiseError, match=says):
        sw.curve(formula, puromycin, **options)


def test_a_curve_that_runs_off_to_infinity_is_refused():
    x = np.arange(1.0, 12)
    with pytest.raises(sw.SlopewiseError, match=r"Asym.*start="):
        sw.curve("y ~ SSasymp(x)", {"x": x, "y": x + 0.02 * x**2})


def test_too_many_rows_for_memory_are_refused(puromycin, monkeypatch):
    monkeypatch.setattr("slopewise.tables.limits.HELD_SHARE", 1e-8)
    with pytest.raises(sw.SlopewiseError, match="in memory"):
        sw.curve(MM, puromycin)


@pytest.mark.parametrize("fault", [None, "form", "equal_variance", "normality", "outliers"])
def test_each_check_finds_its_own_fault(fault):
    rng = np.random.default_rng(4)
    x = rng.uniform(0, 5, 200)
    mean, error = 10 * np.exp(-0.6 * x), rng.normal(0, 0.3, 200)
    error = {
        "form": error + 0.3 * np.sin(3 * x),
        "equal_variance": error * mean / 4,
        "normality": rng.exponential(0.3, 200) - 0.3,
        "outliers": error + 5 * (np.arange(200) == 6),
    }.get(fault, error)
    checked = sw.curve("y ~ exponential_decay(x)", {"x": x, "y": mean + error}).check()
    problems = [check for check, verdict in checked.verdicts.items() if verdict == "problem"]
    assert fault in problems if fault else not problems
    assert ("Without row 7" in str(checked)) == (fault == "outliers")
