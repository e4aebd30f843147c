"""Bad input is refused with its cause, and never with a traceback."""

import numpy as np
import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import slopewise as sw


def refusal(*arguments, **options):
    with pytest.raises(sw.SlopewiseError) as caught:
        sw.lm(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("sbp ~ aeg", {}, "Did you mean 'age'?"),
        ("sbp ~ age + * bmi", {}, "sbp ~ age + * bmi\n              ^"),
        ("sbp ~ log(age", {}, "bracket is not closed"),
        ("sbp age", {}, "backticks"),
        ("sbp = age", {}, "then ~"),
        ("sbp ~ ln(age)", {}, "Did you mean 'log'?"),
        ("sbp ~ __import__('os')", {}, "no function"),
        ("sbp ~ ns(age, dff = 3)", {}, "Did you mean 'df'?"),
        ("sbp ~ age + age^2", {}, "I(age^2)"),
        ("sbp ~ age * age", {}, "I(age^2)"),
        ("sbp ~ age / 10", {}, "I(age/10)"),
        ("sbp ~ sbp + age", {}, "cannot also be a predictor"),
        ("sbp ~ 0", {}, "no terms"),
        ("arm ~ age", {}, "outcome arm is text"),
        ("sbp ~ log(arm)", {}, "arm is text"),
        ("I(0 * sbp) ~ age", {}, "no variation"),
        ("sbp ~ log(stage - 1)", {}, "where stage is 1"),
        ("sbp ~ sqrt(25 - age)", {}, "no finite value in row 1"),
        ("sbp ~ exp(10 * age)", {}, "row 1"),
        ("sbp ~ poly(stage, 4)", {}, "at most 3"),
        ("sbp ~ relevel(arm, 'Placebo')", {}, "Did you mean 'placebo'?"),
        ("sbp ~ age", {"weights": "w - 1"}, "0 or more"),
        ("sbp ~ age", {"counts": "w"}, "whole numbers"),
        ("sbp ~ age", {"weights": "w", "counts": "times"}, "Choose one"),
        ("sbp ~ age", {"where": "age > 200"}, "where= left out 140 rows"),
        ("sbp ~ age", {"where": "age = 30"}, "=="),
        ("sbp ~ age", {"where": "arm != 'plcebo'"}, "Did you mean 'placebo'?"),
        ("sbp ~ age", {"where": "sex != 1"}, "as_number='sex'"),
        ("sbp ~ age", {"where": "stage == 1 | 2"}, "whole condition"),
        ("sbp ~ age", {"where": "stage == c(1, 2)"}, "stage %in% c(1, 2)"),
        ("sbp ~ age", {"where": "bmi != NA"}, "is.na(bmi)"),
        ("sbp ~ age", {"where": "age > 30 and age < 50"}, "Write &"),
        ("sbp ~ age", {"label": "aeg=Age"}, "Did you mean 'age'?"),
        ("sbp ~ sex + sexM", {"derive": {"sexM": "age"}, "test": "sexM = 0"}, "2 coefficients"),
        ("sbp ~ age + I(AGE^2)", {}, "age and AGE are one column"),
        ("sbp ~ sex", {"where": "sex == 'M'"}, "'M' in every row"),
        ("sbp ~ sex + ifelse(sex == 'M', age, NA)", {}, "Missing values of ifelse"),
        ("sbp ~ age + bmi + dose", {"where": "day <= 3"}, "4 coefficients and there are 3 rows"),
        ("sbp ~ age", {"derive": "age = age / 10"}, "another name"),
        ("sbp ~ age", {"level": 95}, "such as 0.95"),
        ("sbp ~ age", {"weigths": "w"}, "Did you mean 'weights'?"),
        ("sbp ~ age", {"se": "CR1"}, "cluster="),
        ("sbp ~ age", {"se": "HAC"}, "order="),
        ("sbp ~ age", {"order": "arm"} | {"se": "HAC"}, "arm is text"),
        ("sbp ~ age", {"means": "age"}, "needs a factor"),
        ("sbp ~ age", {"per": "bmi=5"}, "no predictor 'bmi'"),
        ("sbp ~ age", {"test": "aeg = 0"}, "Did you mean 'age'?"),
        ("sbp ~ age + day", {"test": "age * day = 0"}, "only add"),
        ("sbp ~ age", {"test": ["age = 0", "age = 1"]}, "contradict"),
        ("sbp ~ age + I(2 * age)", {"test": "age = 0"}, "cannot be tested"),
        ("sbp ~ factor(stage) * arm", {"anova": 3}, "factor(stage)4:armlow"),
    ],
)
def test_names_the_cause(trial, formula, options, words):
    assert words in refusal(formula, trial, **options)


@pytest.mark.parametrize(
    ("sums", "words"),
    [
        ("n=5,x=15,y=10,xx=40,yy=26,xy=37", "xx is 40"),
        ("n=5,x=15,y=10,xx=55,yy=19,xy=37", "yy is 19"),
        ("n=5,x=15,y=10,xx=55,yy=26,xy=73", "xy is 73"),
        ("n=5.5,x=15,y=10,xx=55,yy=26,xy=37", "n is 5.5"),
        ("n=5,x=15,y=10,xx=55", "lack xy"),
        ("n=9,mean_x=1,mean_y=1,sd_x=1,sd_y=1,r=1.2", "r is 1.2"),
        ("n=5,x=1e999999999", "1e99"),
    ],
)
def test_impossible_sums_name_the_one_at_fault(sums, words):
    assert words in refusal(sums=sums)


def test_limits():
    wide = pl.DataFrame({f"x{k}": np.arange(50.0) ** (k / 40) for k in range(41)})
    assert "too many terms" in refusal("x1 ~ .^10", wide)
    assert "limit is 6,000" in refusal("x1 ~ .^3", wide)
    assert "nests more than" in refusal("x1 ~ " + "(" * 3000 + "x2" + ")" * 3000, wide)
    assert "limit is 100,000" in refusal("x1 ~ " + "x2 + " * 30_000 + "x3", wide)
    assert "learn from the data" in refusal("x1 ~ " + "scale(" * 50 + "x2" + ")" * 50, wide)
    doubling = ["a0 = ifelse(x2 > 1.1, x2, NA)", *(f"a{k + 1} = a{k} + a{k}" for k in range(400))]
    assert "nests over" in refusal("x1 ~ a400", wide, derive=doubling)
    assert sw.lm("x1 ~ a40", wide, derive=doubling[:41]).n == 43
    people = pl.DataFrame({"id": np.arange(20_000), "y": np.arange(20_000.0) % 7})
    assert "identifier" in refusal("y ~ factor(id)", people)


ATOMS = st.sampled_from(
    [
        "age",
        "bmi",
        "arm",
        "sex",
        "stage",
        ".",
        "0",
        "1",
        "2",
        "3",
        "0.5",
        "1e308",
        "'low'",
        "NA",
        "TRUE",
        "pi",
        "Inf",
    ]
)
FUNCTIONS = [
    "I",
    "factor",
    "relevel",
    "cut",
    "ifelse",
    "offset",
    "scale",
    "poly",
    "ns",
    "bs",
    "c",
    "log",
    "sqrt",
    "exp",
    "mean",
    "is.na",
    "round",
    "pmin",
]
KEYWORDS = st.sampled_from(
    ["", "", "", "df = ", "raw = ", "knots = ", "levels = ", "scale = ", "Boundary.knots = "]
)
OPERATORS = st.sampled_from(["+", "-", "*", ":", "/", "^", "%in%", "==", ">", "&", "|"])
EXPRESSIONS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.builds("{} {} {}".format, inner, OPERATORS, inner),
        st.builds("{}({})".format, st.sampled_from([*FUNCTIONS, "", "-", "!"]), inner),
        st.builds("{}({}, {}{})".format, st.sampled_from(FUNCTIONS), inner, KEYWORDS, inner),
        st.builds("ifelse({}, {}, {})".format, inner, inner, inner),
    ),
    max_leaves=6,
)
FORMULAS = st.one_of(
    st.builds("sbp ~ {}".format, EXPRESSIONS),
    st.builds("{} ~ {}".format, EXPRESSIONS, EXPRESSIONS),
    st.text("sbp age~+*()`'\\\",=^.0\n\x00é", max_size=20),
    st.text(max_size=20),
)


@settings(
    max_examples=400, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
@given(formula=FORMULAS)
def test_any_text_gives_a_fit_or_a_refusal(trial, formula):
    try:
        fit = sw.lm(formula, trial.select("sbp", "age", "bmi", "arm", "sex", "stage"))
    except sw.SlopewiseError:
        return
    assert "Linear regression" in str(fit.check())
    assert fit.check().to_dict()["n"] > 1
