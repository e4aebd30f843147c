"""The imputations themselves: compatible, possible, repeatable, and well reported."""

import datetime
import pickle
import re
import tracemalloc

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses.imputation.drawing import chain
from slopewise.analyses.imputation.drawing.regressions import Logit
from slopewise.document.blocks import Action
from slopewise.prose.finding import fits
from slopewise.tables import limits


def with_gaps(frame, rng, **shares):
    return frame.with_columns(
        pl.when(pl.Series(rng.random(frame.height) > share)).then(name).alias(name)
        for name, share in shares.items()
    )


def people(n=200):
    rng = np.random.default_rng(5)
    x, z, pre = rng.normal(size=n), rng.normal(size=n), rng.normal(100, 10, n)
    y = x + z + rng.normal(size=n)
    frame = pl.DataFrame(
        {
            "y": y,
            "x": x,
            "z": z,
            "g": rng.choice(["a", "b", "c"], n),
            "arm": rng.choice(["drug", "placebo"], n),
            "cost": np.exp(y),
            "packs": np.maximum(x, 0) * 10,
            "visits": rng.poisson(np.exp(x / 2)),
            "ill": y > 0,
            "age": rng.normal(50, 10, n).round().astype(int),
            "day": np.datetime64("2020-01-01") + rng.integers(0, 900, n),
            "pre": pre,
            "post": pre + 5 * z + rng.normal(0, 4, n),
        }
    )
    gappy = ("x", "g", "cost", "packs", "visits", "ill", "age", "day", "pre", "post")
    return with_gaps(frame, rng, **dict.fromkeys(gappy, 0.2))


PEOPLE = people()


def imputed(formula, data=PEOPLE, **options):
    return sw.lm(formula, data, **{"impute": 3} | options)


def copies(fit):
    return fit.rows().filter(pl.col(".imp") > 0)


@pytest.mark.parametrize(
    ("formula", "mean", "truth"),
    [
        ("y ~ x + z", lambda x, z: x + z, [0, 1, 1]),
        ("y ~ x * z", lambda x, z: x + x * z, [0, 1, 0, 1]),
        ("y ~ x + I(x^2)", lambda x, z: x**2, [0, 0, 1]),
        ("y ~ I(x > 0) * z", lambda x, z: 2 * (x > 0) * z, [0, 0, 0, 2]),
    ],
)
def test_gaps_that_depend_on_the_outcome_leave_no_bias(formula, mean, truth):
    rng = np.random.default_rng(1)
    x, z, noise = rng.normal(size=(3, 6_000))
    y = mean(x, z) + noise
    lost = np.where(y > np.median(y), 0.55, 0.05)
    data = with_gaps(pl.DataFrame({"y": y, "x": x, "z": z}), rng, x=lost)
    fit = imputed(formula, data, impute=5)
    found, complete = (
        abs(table["estimate"].to_numpy() - truth) / table["std_error"].to_numpy()
        for table in (fit.coefficients, fit.complete_rows)
    )
    assert found.max() < 3 < complete.max()


@pytest.mark.parametrize(("recorded", "seen"), [(np.array, 12), (np.floor, 8)])
def test_a_long_tail_that_is_all_missing_leaves_no_bias(recorded, seen):
    """Its few rows hold most of the information on the slope, so the chain needs many sweeps."""
    rng = np.random.default_rng(7)
    z, own, noise = rng.normal(size=(3, 1_000))
    x = recorded(np.exp(0.7 * z + 1.2 * own))
    y = x + z + noise
    data = with_gaps(pl.DataFrame({"y": y, "x": x, "z": z}), rng, x=np.where(y > seen, 1, 0.1))
    fit = imputed("y ~ x + z", data)
    assert [fit.params["x"], fit.params["z"]] == pytest.approx([1, 1], abs=0.08)
    assert copies(fit)["x"].max() == pytest.approx(x.max(), rel=0.1)
    assert fit.estimator.copies.drawn.spacing > 20


@pytest.mark.parametrize(("skewed", "lost"), [(False, (0.1, 0.6)), (True, (0.3, 0.3))])
def test_a_score_keeps_to_its_scale_though_few_reach_the_top(skewed, lost):
    rng = np.random.default_rng(9)
    score, noise = (
        np.digitize(rng.normal(size=2_000), [-0.5, 0.5, 1.4, 2.2]),
        rng.normal(size=2_000),
    )
    y = score + (np.exp(noise) if skewed else noise)
    data = with_gaps(pl.DataFrame({"y": y, "x": score}), rng, x=np.where(y > 2, *lost[::-1]))
    assert set(copies(imputed("y ~ x", data))["x"]) == {0, 1, 2, 3, 4}


@pytest.mark.parametrize("outcome", ["y", "sqrt(square)"])
def test_a_positive_outcome_keeps_the_models_line_and_stays_positive(outcome):
    rng = np.random.default_rng(8)
    x = rng.exponential(size=4_000)
    y, lost = (1 + 2 * x) * rng.gamma(2, 1 / 2, 4_000), np.where(x > 1.5, 0.8, 0.1)
    data = with_gaps(pl.DataFrame({"y": y, "square": y**2, "x": x}), rng, y=lost, square=lost)
    fit = imputed(f"{outcome} ~ x", data, impute=5)
    assert fit.params["x"] == pytest.approx(fit.complete_rows[1, "estimate"], abs=0.15)
    assert copies(fit).min().min_horizontal().item() >= 0


def test_an_auxiliary_variable_mends_gaps_that_depend_on_it():
    rng = np.random.default_rng(2)
    early, noise = rng.normal(size=(2, 2_000))
    data = with_gaps(
        pl.DataFrame({"y": early + noise / 2, "early": early}), rng, y=0.7 * (early > 0)
    )
    assert imputed("y ~ 1", data).params["(Intercept)"] < -0.3
    assert abs(imputed("y ~ 1", data, auxiliary="early").params["(Intercept)"]) < 0.08


def test_a_trial_is_imputed_within_its_arms():
    """The baseline matters in one arm alone, which a model of both would not know."""
    rng = np.random.default_rng(3)
    base, noise, drug = *rng.normal(size=(2, 2_000)), np.arange(2_000) % 2 == 0
    frame = pl.DataFrame({"y": 3 * base * drug + noise, "base": base, "drug": drug})
    data = with_gaps(frame, rng, y=0.8 * (base > 0))
    trial = imputed("y ~ drug + base", data, exposure="drug", randomised=True)
    assert (
        abs(trial.params["drugTRUE"]) < 0.25 < -imputed("y ~ drug + base", data).params["drugTRUE"]
    )
    assert "within each randomised group" in " ".join(trial.sections().methods)


def test_imputed_values_are_possible_and_observed_ones_stay():
    fit = imputed("cost ~ packs + visits + ill + g + log(age) + day")
    filled = copies(fit).drop(".imp", ".id")
    assert filled.null_count().sum_horizontal().item() == 0
    filled = filled.cast({"g": pl.String})
    assert filled.schema == PEOPLE.select(filled.columns).schema
    for name in ("visits", "g"):
        assert set(filled[name]) <= set(PEOPLE[name])
    assert min(filled["cost"].min(), filled["packs"].min()) >= 0
    assert (filled["packs"] == 0).mean() == pytest.approx((PEOPLE["packs"] == 0).mean(), abs=0.05)
    assert filled["age"].min() > 0
    assert filled["day"].max() < datetime.date(2024, 1, 1)
    for column in filled.head(PEOPLE.height):
        seen = PEOPLE[column.name].is_not_null()
        assert column.filter(seen).equals(PEOPLE[column.name].filter(seen))


@pytest.mark.parametrize(
    "formula", ["change ~ z", "log(post / pre) ~ z", "I(100 * change / pre) ~ pre + z"]
)
def test_derived_columns_follow_their_inputs(formula):
    fit = imputed(formula, derive="change = post - pre")
    again = sw.lm(formula, fit.rows(), derive="change = post - pre", imputations=".imp")
    assert again.params == pytest.approx(fit.params)
    filled = copies(fit)
    assert np.std((filled["post"] - filled["pre"] - 5 * filled["z"]).to_numpy()) < 4.5


def test_the_same_command_gives_the_same_numbers_wherever_the_copies_are_kept(monkeypatch):
    first = imputed("y ~ x * g").to_dict()
    monkeypatch.setattr(chain, "_BYTES_IN_MEMORY", 1)
    assert imputed("y ~ x * g").to_dict() == first != imputed("y ~ x * g", seed=2).to_dict()


def test_a_pooled_fit_pickles_with_its_copies():
    fit = imputed("y ~ x + g")
    assert pickle.loads(pickle.dumps(fit)).rows().equals(fit.rows())


def test_memory_does_not_grow_with_the_number_of_copies(monkeypatch):
    monkeypatch.setattr(chain, "_BYTES_IN_MEMORY", 1)
    rng, peaks = np.random.default_rng(4), []
    data = with_gaps(pl.DataFrame(rng.normal(size=(20_000, 2)), ["y", "x"]), rng, y=0.5)
    for count in (8, 48):
        tracemalloc.start()
        imputed("y ~ x", data, impute=count)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 40 * 80_000 / 2


def test_with_no_gaps_it_is_the_usual_fit():
    fit, usual = imputed("y ~ z + arm"), sw.lm("y ~ z + arm", PEOPLE).coefficients
    for key in usual.columns[1:]:
        assert fit.coefficients[key].to_list() == pytest.approx(usual[key].to_list())
    assert fit.coefficients["fraction_missing"].to_list() == [0, 0, 0]


def test_perfect_prediction_keeps_a_rare_category_rare():
    kind = ["rare"] * 6 + ["usual"] * 194
    data = PEOPLE.with_columns(kind=pl.Series(kind).scatter(range(100, 160), None))
    data = data.with_columns(flag=pl.Series([True] * 6 + [False] * 194))
    filled = copies(imputed("y ~ kind + z + x + g", data, auxiliary="flag", impute=10))
    assert (filled["kind"] == "rare").sum() / 10 < 8


def test_the_ordered_model_recovers_a_poisson_regression():
    rng = np.random.default_rng(6)
    z = rng.normal(size=(1, 20_000))
    counts = rng.poisson(np.exp(0.4 * z[0])).clip(max=8)
    logit = Logit(np.arange(9.0)[None], np.bincount(counts) * 1.0, 1, 25)
    logit.draw(z, counts, rng)
    assert logit.parameters[-1] == pytest.approx(0.4, abs=0.03)


ODD = PEOPLE.with_columns(
    empty=pl.lit(None, pl.Float64),
    total=pl.col("x") + pl.col("z"),
    id=pl.int_range(pl.len()).cast(pl.String) + "p",
    early=pl.when(pl.col("z") > 0).then("y"),
    late=pl.when(pl.col("z") <= 0).then("y"),
    on_drug=pl.when(pl.col("arm") == "drug").then("y"),
    w=pl.lit(2),
    dose=pl.when(pl.col("arm") == "drug").then("z"),
)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ empty + z", {}, "empty has no values"),
        ("y ~ x", {"auxiliary": "empty"}, "empty has no values"),
        ("y ~ x + id", {}, "Too few rows to impute from"),
        ("on_drug ~ arm", {}, "no values in the rows where arm is 'placebo'"),
        ("x ~ early + late", {}, "No row has both early and late"),
        ("y ~ x + z + total", {}, "x, z and total determine one another"),
        ("y ~ dose * arm", {}, "rows that have dose hold under 1% of the information"),
        ("y ~ x + is.na(x)", {}, "is.na"),
        ("y ~ log(packs)", {}, r"no finite value in row \d+, where packs is 0"),
        ("y ~ g", {"exposure": "g", "randomised": True}, "what was randomised cannot be imputed"),
        ("y ~ x", {"cluster": "arm"}, "takes rows as independent"),
        ("y ~ x", {"sampling_weights": "w"}, "ignore a survey's weights"),
        ("y ~ x", {"counts": "w"}, "same imputed value"),
        ("y ~ x + z", {"penalty": "lasso"}, "no standard errors for Rubin's rules"),
        ("y ~ x", {"within": "arm"}, "own intercept"),
        ("y ~ x", {"validate": True}, "held-out rows"),
        ("y ~ x", {"impute": 1}, "from 2 to 1,000"),
        ("y ~ x", {"impute": None, "auxiliary": "z"}, "goes with impute="),
    ],
)
def test_what_cannot_be_imputed_is_refused_with_the_reason(formula, options, words):
    with pytest.raises(sw.SlopewiseError, match=words):
        imputed(formula, ODD, **options)


def test_the_limit_on_rows_counts_those_chosen(monkeypatch):
    monkeypatch.setattr(limits, "IMPUTED_ROWS", 150)
    with pytest.raises(sw.SlopewiseError, match="up to 150 rows"):
        imputed("y ~ x")
    assert imputed("y ~ x", where="z > 0").n == (PEOPLE["z"] > 0).sum()


def test_the_output_accounts_for_every_gap():
    fit = imputed("y ~ x + g", auxiliary="visits")
    account, text = fit.to_dict()["imputation"], " ".join(fit.sections().methods)
    counts = {name: PEOPLE[name].null_count() for name in ("x", "g", "visits")}
    assert {one["column"]: one["n_missing"] for one in account["columns"]} == counts
    assert sum(one["n"] for one in account["patterns"] if "g" in one["missing"]) == counts["g"]
    assert fit.to_dict()["complete_rows"]["n"] == sw.lm("y ~ x + g", PEOPLE).n < fit.n == 200
    for words in ("missing at random", "imputed 3 times", "variable was visits", "seed was 1"):
        assert words in text
    assert "left out" not in text
    assert "no missing values" not in str(fit.sections().results)
    assert len(fit.gallery.figure("imputed").plot.panels) == 3


def test_more_copies_are_suggested_only_where_they_could_change_a_conclusion():
    clear = imputed("y ~ x", impute=5)
    assert clear.to_dict()["imputation"]["suggested_m"] is None
    edge = clear.coefficients[1, "conf_low"]
    close = imputed("y ~ x", impute=5, test=f"x = {edge}")
    assert "more imputations could change a conclusion" in close.finding
    (action,) = (block for block in close.document().blocks if isinstance(block, Action))
    assert action.request.impute == close.to_dict()["imputation"]["suggested_m"] > 5


def test_the_finding_offers_imputation_under_nine_tenths_complete(monkeypatch):
    data = PEOPLE.with_columns(
        nine=pl.when(pl.int_range(pl.len()) >= 20).then("z"),
        fewer=pl.when(pl.int_range(pl.len()) >= 21).then("z"),
    )
    assert "complete" not in sw.lm("y ~ nine", data).finding
    assert re.search(
        "89% .* complete.* impute=20",
        sw.lm("y ~ fewer", data).to_dict()["finding"].replace("--impute ", "impute="),
    )
    with monkeypatch.context() as lowered:
        lowered.setattr(limits, "IMPUTED_ROWS", 150)
        assert sw.lm("y ~ fewer", data).finding.endswith("of the rows are complete.")
    clustered = sw.lm("y ~ fewer", data, cluster="age").to_dict()["finding"]
    assert "complete" in clustered
    assert "impute" not in clustered + repr(sw.lm("y ~ x", data, each="arm", at={"x": 0}))
    for result in (
        sw.compare(["y ~ z", "y ~ z + x"], data),
        sw.lm("cost ~ x * g + packs + visits", data, exposure="g").check(),
        sw.effect(data, outcome="cost", exposure="x", adjust="g + z", curve=True).check(),
    ):
        assert "--impute" in result.to_dict()["finding"]
        assert "impute=" in result.finding
        assert fits(result.to_dict()["finding"], "")


def test_effect_and_compare_agree_with_fit():
    fit = imputed("y ~ x + g").coefficients.row(1, named=True)
    table = sw.effect(PEOPLE, outcome="y", exposure="x", adjust="g", impute=3).estimates
    assert table["n"].to_list() == [200, 200]
    compared = sw.compare(["y ~ x", "y ~ x + g"], PEOPLE, impute=3).to_dict()["models"]
    for found in (table.row(1, named=True), compared[1]["coefficients"][1]):
        for key in ("estimate", "std_error", "fraction_missing"):
            assert found[key] == pytest.approx(fit[key])


def test_a_paper_says_what_was_compared_and_what_the_complete_rows_gave():
    formulas = ["y ~ z", "y ~ z + x + g", "y ~ offset(x) + g"]
    compared, complete = (sw.compare(formulas, PEOPLE, **how) for how in ({"impute": 3}, {}))
    small, large, other = compared.to_dict()["models"]
    change = large["r_squared"] - small["r_squared"]
    assert (large["r_squared_change"], other["r_squared_change"]) == (change, None)
    assert f" {change:.3f} " in repr(compared)
    paper, n = compared.sections(), complete.to_dict()["n"]
    for said in ("Model 1 had z.", "Model 2 added x and g.", "Model 3 had g and x as an offset."):
        assert said in paper.methods
        assert said in complete.sections().methods
    assert "x by linear regression; g by multinomial logistic regression; and" in str(paper.methods)
    assert f"{n} complete observations alone, the same tests gave p < 0.001" in str(paper.results)
    assert "impute" not in " ".join(complete.sections().results)

    slope = sw.lm("y ~ x + g", PEOPLE).params["x"]
    for result in (
        imputed("y ~ x + g", exposure="x"),
        sw.effect(PEOPLE, outcome="y", exposure="x", adjust="g", impute=3),
    ):
        (said,) = (one for one in result.sections().results if "alone" in str(one))
        assert re.match(rf"In the {n} complete observations alone, .* was {slope:.2f} ", said)


def test_pooled_fits_are_compared_by_their_formulas():
    with pytest.raises(sw.SlopewiseError, match="must share their imputations"):
        sw.compare(imputed("y ~ z"), imputed("y ~ z + arm"))


def test_a_study_file_imputes(tmp_path):
    PEOPLE.write_csv(tmp_path / "people.csv")
    (study := tmp_path / "study.toml").write_text(
        'version = 1\n[data]\nfile = "people.csv"\n[[analysis]]\ncommand = "fit"\n'
        'formula = "y ~ x + g"\nimpute = 3\nauxiliary = ["z"]\n'
    )
    result = sw.run(study)
    assert result.analyses[0].params == pytest.approx(imputed("y ~ x + g", auxiliary="z").params)
    result.report(tmp_path / "paper.md")
    assert "missing at random" in (tmp_path / "paper.md").read_text("utf-8")
