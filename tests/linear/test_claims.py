"""A sentence is about the model's predictions, never about how its formula was spelt."""

import textwrap
from collections import Counter

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.document.blocks import Equation, Table
from slopewise.render import terminal
from slopewise.results.output import report_document

BIRTHS = "example:birthwt"
SAME_MODELS = [
    ["y ~ g * h", "y ~ g / h", "y ~ h / g", "y ~ 0 + g:h", "y ~ g:h", "y ~ 0 + h * g"],
    ["y ~ g * x", "y ~ g / x", "y ~ 0 + g + g:x", "y ~ relevel(g, 'c') * I(x - 2000)"],
    ["y ~ g + x", "y ~ 0 + g + x", "y ~ scale(x) + relevel(g, 'b')", "y ~ poly(x, 1) + g"],
    ["y ~ x + g:x", "y ~ g:x"],
    ["y ~ x * z", "y ~ x + z + I(x * z)", "y ~ I(x - 1990) * scale(z)"],
    ["y ~ poly(x, 3) + z", "y ~ x + I(x^2) + I(x^3) + z", "y ~ poly(x - 2000, 3, raw = TRUE) + z"],
    ["y ~ poly(x, 2) * h", "y ~ h / (x + I(x^2))", "y ~ 0 + h + h:poly(x, 2)"],
    ["y ~ g * h * z", "y ~ (g:h) / z", "y ~ g / (h * z)"],
]


def sample(seed, n=120, signal=1):
    rng = np.random.default_rng(seed)
    g, h = rng.choice(list("abc"), n), rng.choice(["no", "yes"], n)
    x, z = rng.uniform(1990, 2010, n), rng.normal(5, 1, n)
    mean = 0.4 * (g == "b") + 0.3 * (h == "yes") * z + 0.005 * (x - 2000) ** 2
    return pl.DataFrame(
        {"y": 50 + signal * mean + rng.normal(size=n), "g": g, "h": h, "x": x, "z": z}
    )


def claims(formula, data, **options):
    """Each test's p-value, by the column that it is about."""
    return {
        (next(c for c in "ghxz" if c in one["predictor"].replace("relevel", "")), key): one[key]
        for one in sw.lm(formula, data, **options).to_dict()["effects"]
        for key in ("p_value", "p_interaction", "p_nonlinearity")
        if one[key] is not None
    }


def said(formula, data=BIRTHS, **options):
    return " ".join(str(sw.lm(formula, data, **options)).split())


@pytest.mark.parametrize("se", ["classical", "HC3"])
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spellings", SAME_MODELS, ids=lambda spellings: spellings[0])
def test_respelling_a_model_changes_no_claim(spellings, seed, se):
    first, *others = (claims(formula, sample(seed), se=se) for formula in spellings)
    assert all(other == pytest.approx(first, rel=1e-5) for other in others)


@pytest.mark.parametrize("formula", SAME_MODELS[0])
def test_with_an_empty_cell_each_claim_is_the_nested_f_test(formula):
    data = sample(1).filter((pl.col("g") != "a") | (pl.col("h") != "no"))
    found = claims(formula, data)
    for key, smaller in {("h", "p_value"): "y ~ g", ("g", "p_interaction"): "y ~ g + h"}.items():
        nested = sw.compare([smaller, "y ~ g * h"], data).models["p_value"][1]
        assert found[key] == pytest.approx(nested)


@pytest.mark.parametrize(
    "curve", ["ns(x, 4)", "bs(x, 5)", "x + pmax(x - 2003, 0)", "x + cut(x, 3)"]
)
def test_non_linearity_is_the_f_test_against_a_line(curve):
    nested = sw.compare(["y ~ x + g", f"y ~ {curve} + g"], sample(2)).models["p_value"][1]
    assert claims(f"y ~ {curve} + g", sample(2))["x", "p_nonlinearity"] == pytest.approx(nested)


def test_on_pure_noise_each_kind_of_claim_is_made_one_time_in_twenty():
    made, runs = Counter(), 400
    for seed in range(runs):
        effects = sw.lm("y ~ 0 + g / z + ns(x, 4)", sample(seed, 80, 0)).to_dict()["effects"]
        g, _, x = sorted(effects, key=lambda one: "gzx".index(one["predictor"]))
        made["association"] += g["p_value"] < 0.05
        made["interaction"] += g["p_interaction"] < 0.05
        made["curve"] += x["p_nonlinearity"] < 0.05
        made["turn"] += bool(x["turning_points"])
    assert all(0.02 < made[kind] / runs < 0.085 for kind in ("association", "interaction", "curve"))
    assert made["turn"] <= made["curve"]


def ages(mean):
    age = np.tile(np.arange(10.0, 91), 4)
    return {"age": age, "y": mean(age) + np.random.default_rng(0).normal(0, 0.5, len(age))}


def test_a_step_is_not_called_a_line_or_the_same():
    text = said("y ~ floor(age / 10)", ages(lambda age: age // 10))
    assert "only in steps" in text
    assert "6.93 higher at age = 88 than at 12" in text
    assert "the same" not in text


def test_a_hinge_is_described_where_it_changes():
    text = said("y ~ pmax(age - 80, 0)", ages(lambda age: np.maximum(age - 80, 0)))
    assert "no change with age up to 80" in text
    assert "higher at age = 90 than at 80" in text


def test_a_spline_has_its_turn_its_test_and_its_knots_and_no_equation():
    fit = sw.lm("y ~ ns(age, 5)", ages(lambda age: np.minimum(age, 140 - age) / 5))
    (effect,) = fit.to_dict()["effects"]
    (turn,) = effect["turning_points"]
    assert turn["is_peak"]
    assert 66 <= turn["at"] <= 74
    assert [one["estimate"] > 0 for one in effect["differences"]] == [True, False]
    assert "peak near age" in fit.finding
    assert "knots at 26, 42, 58 and 74; boundary knots at 10 and 90" in " ".join(str(fit).split())
    assert Equation not in map(type, fit.document().blocks)


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("bwt ~ age + offset(lwt)", "With the offset mother's weight held fixed"),
        ("bwt ~ age + I(lwt / age)", "With lwt/age held fixed"),
    ],
)
def test_it_says_what_is_held_fixed(formula, words):
    assert words.replace(" ", "") in said(formula).replace(" ", "")


def test_groups_are_compared_only_where_both_have_rows():
    x = np.r_[np.linspace(0, 10, 30), np.linspace(8, 40, 30), np.linspace(50, 60, 30)]
    data = {"x": x, "g": np.repeat(list("abc"), 30), "y": x + np.sin(x * 7)}
    fit = sw.lm("y ~ g * x", data)
    differences = fit.to_dict()["effects"][0]["differences"]
    assert {one["to"] for one in differences} == {"b"}
    assert all(8 <= one["given"] <= 10 for one in differences)
    assert "share no values of x with c, so they are not compared" in said("y ~ g * x", data)
    lines = [one.x for one in fit.gallery.figure().plot.panels[0].layers if hasattr(one, "weight")]
    assert {(min(x), max(x)) for x in lines} == {(0, 10), (8, 40), (50, 60)}


def test_slopes_without_the_interaction_are_said_to_be_forced():
    (note,) = sw.lm("bwt ~ age + smoke", BIRTHS).slopes("age", "smoke").notes
    assert "forces one slope" in note.message
    assert not sw.lm("bwt ~ smoke / age", BIRTHS).slopes("age", "smoke").notes


def test_the_forest_plot_has_the_exposure_within_the_other_factor():
    fit = sw.lm("bwt ~ race * smoke + age", BIRTHS, exposure="smoke")
    assert fit.gallery.figure("forest").plot.panels[0].y.categories == [
        "Smoking: no",
        *(f"Smoking: yes (race: {race})" for race in ("black", "other", "white")),
    ]


def test_few_clusters_give_no_absurd_test():
    data = sample(4).with_columns(site=pl.int_range(120) % 5)
    tested = sw.lm("y ~ z * g * h", data, cluster="site").anova(2)["statistic"].drop_nulls()
    assert (tested < 1e4).all()
    with pytest.raises(sw.SlopewiseError, match=r"fewer than 4 clusters.*strata="):
        sw.lm("y ~ z", data, cluster="g")


def test_an_intercept_of_exactly_zero_is_zero():
    fit = sw.lm(x=[1, 2, 3, 4, 5], y=[2, 1, 3, 3, 6])
    assert fit.coefficients["estimate"][0] == 0
    assert "negative" not in str(fit)


def test_only_a_randomised_exposure_has_an_effect():
    fit = sw.lm("bwt ~ smoke + age", BIRTHS, exposure="smoke", randomised=True)
    assert "the effect on mean birth weight is −278 g for smoking = yes versus no" in fit.finding
    assert ["effect" in one["message"] for one in fit.to_dict()["effects"]] == [True, False]
    with pytest.raises(sw.SlopewiseError, match="needs exposure="):
        sw.lm("bwt ~ smoke", BIRTHS, randomised=True)


@pytest.mark.parametrize("exposure", [None, "race", "age"])
@pytest.mark.parametrize(
    "terms", ["race * ns(age, 3)", "race * age + lwt + smoke * ht + ui + ptl + ftv", "race + age"]
)
def test_a_finding_is_at_most_four_lines(terms, exposure):
    document = sw.lm(f"bwt ~ {terms}", BIRTHS, exposure=exposure).check().document()
    finding = terminal.render(document).partition("Finding:")[2].partition("\n\n")[0]
    assert len(finding.splitlines()) <= 4
    assert textwrap.dedent(finding).rstrip().endswith(".")


def test_a_paper_has_signed_intervals_and_says_what_is_adjusted():
    report = sw.lm("bwt ~ age + race", BIRTHS, means="race").sections()
    assert "was 6 g per extra year of mother's age (95% CI −14 to 26;" in " ".join(report.results)
    assert "Other p-values were not adjusted for multiple comparisons." in report.methods


def test_table_one_counts_few_values_keeps_names_and_leaves_out_the_outcome():
    data = sample(0).select("y", pH="z", bmi="x", stage=pl.int_range(120) % 3 + 1)
    document = report_document(sw.lm("y ~ pH + bmi + stage", data))
    table = next(block for block in document.blocks if isinstance(block, Table))
    assert [row[0].split(",")[0] for row in table.rows] == [
        "pH",
        "bmi",
        "stage",
        "  1",
        "  2",
        "  3",
    ]
    assert table.rows[-1][1] == "40 (33%)"


def test_many_levels_with_few_clusters_and_a_vast_hypothesis_give_no_traceback():
    data = sample(0, 606).with_columns(k=(pl.int_range(606) % 101).cast(pl.String) + "k")
    data = data.with_columns(site=pl.int_range(606) % 6)
    assert sw.lm("y ~ k", data, cluster="site").means("k").height == 101
    with pytest.raises(sw.SlopewiseError, match="too large"):
        sw.lm("y ~ x", data, test="x = 1e999")


def test_a_prediction_that_the_sums_rule_out_is_flagged(tmp_path):
    sw.lm(data="example:calories").save(tmp_path / "model.json")
    for model in (sw.lm(data="example:calories"), sw.load(tmp_path / "model.json")):
        found = model.predict({"x": [74, 124, 125, 22]})
        assert found["extrapolated"].to_list() == [False, False, True, True]
        assert "the sums allow only 23.0" in found.notes[0].message


@pytest.mark.parametrize(
    "analyse",
    [
        lambda **more: sw.lm("bwt ~ age", BIRTHS, **more),
        lambda **more: sw.lm("bwt ~ age + lwt", BIRTHS, penalty="ridge", **more),
        lambda **more: sw.compare(["bwt ~ age", "bwt ~ lwt"], BIRTHS, **more),
        lambda **more: sw.corr(BIRTHS, "age", "bwt", **more),
        lambda **more: sw.curve("bwt ~ a * lwt^b", BIRTHS, start="a=1000,b=0.2", **more),
        lambda **more: sw.describe(BIRTHS, **more),
    ],
)
def test_every_output_names_the_excluded_rows(analyse):
    assert "left out rows 3 and 17." in " ".join(str(analyse(exclude=[17, 3])).split())


def test_a_predictor_that_moderates_another_is_not_said_to_lack_evidence():
    x, error = np.random.default_rng(5).normal(size=(2, 200))
    h = np.tile(["no", "yes"], 100)
    fits = (
        sw.lm("y ~ x * h", {"y": x * (1 + gap * (h == "yes")) + error, "x": x, "h": h})
        for gap in np.linspace(-0.6, 0.8, 57)
    )
    tests = ((fit, fit.to_dict()["effects"][1]) for fit in fits)
    fit = next(fit for fit, h in tests if h["p_interaction"] < 0.05 < h["p_value"])
    assert "differs by h" in fit.finding
    assert "no clear evidence" not in fit.finding


def test_a_bend_is_not_blamed_on_the_skew_that_it_makes():
    days = np.arange(0.0, 250, 4)
    weight = 80 + 100 * 2 ** (-days / 140) + np.random.default_rng(0).normal(0, 0.5, len(days))
    checked = sw.lm("weight ~ days", {"weight": weight, "days": days}).check()
    assert "But the trend with days is curved" in checked.finding


def test_a_two_valued_outcome_with_a_bend_gets_both_remedies():
    rng = np.random.default_rng(1)
    for x in rng.lognormal(0.6, 1, (6, 200)):
        y = (rng.random(200) < x / (x + 2.5)).astype(int)
        remedies = sw.lm("y ~ x", {"x": x, "y": y}).check().to_dict()["remedies"]
        assert remedies[0]["kind"] == "robust"
        assert len({one["kind"] for one in remedies}) == len(remedies)


def test_a_correlations_finding_keeps_its_warning_within_four_lines():
    x, error, other = np.random.default_rng(2).normal(size=(3, 300))
    data = {"abdominal_girth": x, "fasting_glucose": x + x * x + error, "other": other}
    finding = sw.corr(data).finding
    assert finding.endswith("But the relation is curved, which r misses.")
    assert len(textwrap.wrap(f"Finding: {finding}", 80)) <= 4
