"""Different routes to one analysis give one answer."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import slopewise as sw
from slopewise.numerics import digest
from slopewise.numerics.shapiro import shapiro_wilk
from slopewise.numerics.tukey import range_quantile, range_upper

FORMULA = "sbp ~ ns(age, 3) + scale(bmi) + poly(dose, 2) + arm * sex"
NUMBERS = ("n", "n_dropped", "coefficients", "model", "anova", "tests", "vif", "verdicts")


def numbers(fit, keys=NUMBERS):
    found = fit.check().to_dict()
    return {key: found[key] for key in (*keys, "means", "contrasts") if key in found}


@pytest.mark.parametrize(
    "options", [{}, {"se": "HC3"}, {"cluster": "site"}, {"cluster": "site", "se": "CR1"}]
)
def test_counts_are_repeated_rows(trial, assert_holds, options):
    repeated = trial[np.repeat(np.arange(trial.height), trial["times"])]
    counted = sw.lm(FORMULA, trial, counts="times", means="arm", **options)
    assert_holds(numbers(counted), numbers(sw.lm(FORMULA, repeated, means="arm", **options)), 1e-8)


def test_zero_weight_where_and_exclude_are_deleted_rows(trial, assert_holds):
    kept = sw.lm(FORMULA, trial.filter(pl.col("day") > 6), weights="w")
    gone = (trial["day"] <= 6).arg_true() + 1
    for options in (
        {"weights": "w * (day > 6)"},
        {"weights": "w", "where": "day > 6"},
        {"weights": "w", "exclude": gone.to_list()},
    ):
        assert_holds(numbers(sw.lm(FORMULA, trial, **options)), numbers(kept), 1e-9)


@pytest.mark.parametrize("rows", [1, 7, 50])
def test_pieces_sorted_by_level_add_up_to_the_whole(trial, in_pieces, assert_holds, rows):
    data = trial.sort("site", descending=True)
    options = {"se": "HC2", "means": "arm", "order": "day", "weights": "w"}
    whole = numbers(sw.lm(f"{FORMULA} + site", data, **options))
    in_pieces(rows)
    assert_holds(numbers(sw.lm(f"{FORMULA} + site", data, **options)), whole, 1e-9)


def test_order_units_and_origin_change_no_test(trial, assert_holds):
    moved = trial.sample(fraction=1, shuffle=True, seed=1).with_columns(
        age=pl.col("age") * 2.0**40, bmi=pl.col("bmi") + 2.0**20, sbp=pl.col("sbp") * 1e-9
    )
    one, other = (sw.lm(FORMULA, data).check() for data in (trial, moved))
    assert_holds(other.tests, one.tests, 1e-7)
    assert other.verdicts == one.verdicts


def test_rows_typed_numbers_and_sums_agree(assert_holds):
    rows = sw.lm("birthweight ~ estriol", "example:estriol").to_dict()
    assert rows["coefficients"][1]["std_error"] == pytest.approx(0.19149, abs=5e-6)
    for row, name in zip(rows["coefficients"], ("(Intercept)", "x"), strict=True):
        row["term"] = name
    for options in (
        {"x": [1, 2, 3, 4, 5], "y": "1 1 2 2 4"},
        {"sums": "n=5,x=15,y=10,xx=55,yy=26,xy=37"},
        {
            "sums": {
                "n": 5,
                "mean_x": 3,
                "mean_y": 2,
                "sd_x": 2.5**0.5,
                "sd_y": 1.5**0.5,
                "r": 7 / 60**0.5,
            }
        },
    ):
        assert_holds(
            sw.lm(**options).to_dict(),
            {key: rows[key] for key in ("n", "coefficients", "model")},
            1e-12,
        )


def test_the_course_examples():
    milk, calories = sw.lm(data="example:milk"), sw.lm(data="example:calories")
    assert milk.coefficients["estimate"].to_list() == pytest.approx([0.8, 0.65])
    assert calories.coefficients["estimate"].to_list() == pytest.approx(
        [17.805028, 0.439254], abs=1e-6
    )
    assert calories.model["r_squared"] == pytest.approx(0.201739, abs=1e-6)


def test_without_yy_there_is_still_a_line():
    table = sw.lm(sums="n=5,x=15,y=10,xx=55,xy=37").coefficients
    assert table["estimate"].to_list() == pytest.approx([-0.1, 0.7])
    assert table["std_error"].null_count() == 2


def test_every_kind_of_table_fits_alike(trial, tmp_path):
    trial.write_parquet(tmp_path / "trial.parquet")
    whole = sw.lm(FORMULA, trial).coefficients
    as_dict = trial.to_dict(as_series=False)
    for data in (
        tmp_path / "trial.parquet",
        pd.DataFrame(as_dict),
        trial.to_arrow(),
        trial.lazy(),
        as_dict,
    ):
        assert sw.lm(FORMULA, data).coefficients.equals(whole)


def test_a_derived_column_is_its_expression(trial):
    derived = sw.lm("sbp ~ load + old", trial, derive=["load = dose / bmi", "old = age > 60"])
    direct = sw.lm("sbp ~ I(dose / bmi) + I(age > 60)", trial)
    assert derived.coefficients.drop("term").equals(direct.coefficients.drop("term"))


def test_a_hidden_intercept_keeps_r_squared_and_f(trial, assert_holds):
    for options in ({}, {"se": "HC1"}):
        hidden, plain = (sw.lm(f"sbp ~ {k} + arm + age", trial, **options).model for k in (0, 1))
        assert_holds(hidden, plain, 1e-10)


@pytest.mark.parametrize(
    "formula", ["sbp ~ arm * age * sex", "sbp ~ arm / bmi + offset(age)", "sbp ~ arm * log(dose)"]
)
def test_adjusted_means_average_the_predictions(trial, formula):
    complete = trial.drop_nulls()
    fit = sw.lm(formula, complete)
    wanted = [
        fit.predict(complete.with_columns(arm=pl.lit(arm)))["fit"].mean()
        for arm in ("high", "low", "placebo")
    ]
    assert fit.means("arm")["estimate"].to_list() == pytest.approx(wanted, rel=1e-12)


@pytest.mark.parametrize("options", [{}, {"se": "HC3"}, {"weights": "w"}])
def test_comparing_models_is_testing_a_hypothesis(trial, options):
    large = "sbp ~ age + I(age^2) + arm + sex"
    tested = sw.lm(large, trial, **options).test("I(age^2) = 0", "sexM = 4")
    small = "sbp ~ arm + age + offset(4 * (sex == 'M'))"
    compared = sw.compare([small, "sbp ~ poly(age, 2) + arm + sex"], trial, **options).models
    assert compared["statistic"][1] == pytest.approx(tested["statistic"], rel=1e-9)


def test_models_that_are_not_nested_get_no_f_test(trial):
    result = sw.compare(["sbp ~ age", "sbp ~ bmi + sex"], trial)
    assert result.models["statistic"].null_count() == 2
    assert result.to_dict()["n"] == 137
    assert "not_nested" in [note.code for note in result.notes]


def test_press_is_leaving_each_row_out(trial):
    few = trial.head(20)
    errors = [
        few["sbp"][k] - sw.lm("sbp ~ age + sex", few, exclude=k + 1).predict(few[k])["fit"][0]
        for k in range(20)
    ]
    sizes = sw.lm("sbp ~ age + sex", few, effect_sizes=True).to_dict()["effect_sizes"]
    assert sizes["press"] == pytest.approx(np.sum(np.square(errors)))
    scaled = sw.lm("scale(sbp) ~ scale(age) + sex", few).coefficients["estimate"][1]
    assert sizes["standardised"][1]["estimate"] == pytest.approx(scaled)


@pytest.mark.parametrize("se", ["CR1", "CR2"])
def test_a_term_that_rests_on_one_cluster_has_no_error(trial, se):
    fit = sw.lm("sbp ~ age + lone", trial, derive="lone = 1 * (site == 'c')", cluster="site", se=se)
    assert fit.coefficients.filter(pl.col("std_error").is_null())["term"].to_list() == ["lone"]
    assert fit.model["p_value"] is None


@pytest.mark.parametrize("n", [3, 4, 5, 6, 11, 12, 50, 5000])
def test_shapiro_wilk_is_scipys(n):
    values = np.random.default_rng(n).standard_t(20, n)
    assert shapiro_wilk(values) == pytest.approx(tuple(stats.shapiro(values)), rel=2e-4)


@pytest.mark.parametrize(("groups", "df"), [(3, 1), (4, 2.5), (5, 30), (40, 400), (3, 50_000)])
def test_the_studentised_range_is_scipys(groups, df):
    q = range_quantile(0.95, groups, df)
    assert stats.studentized_range.sf(q, groups, df) == pytest.approx(0.05, rel=1e-6)
    assert range_upper(q / 3, groups, df) == pytest.approx(
        stats.studentized_range.sf(q / 3, groups, df), rel=1e-6
    )


@pytest.mark.parametrize("counts", [None, "times"])
def test_long_columns_teach_transforms_exactly(monkeypatch, in_pieces, assert_holds, counts):
    rng = np.random.default_rng(6)
    x = np.sort(np.where(rng.random(9_000) < 0.3, 1.0, rng.lognormal(size=9_000)))
    z, u, y = 2000 + rng.exponential(size=(3, 9_000))
    data = {"x": x, "z": z, "u": u, "y": y, "times": rng.integers(0, 4, 9_000)}
    formula = "y ~ bs(x, 9) + poly(z, 4) + scale(u) + I(u > median(u))"
    monkeypatch.setattr(digest, "MOST_VALUES", 10_000)
    whole = sw.lm(formula, data, counts=counts).to_dict()["coefficients"]
    monkeypatch.setattr(digest, "MOST_VALUES", 64)
    in_pieces(1_000)
    assert_holds(sw.lm(formula, data, counts=counts).to_dict()["coefficients"], whole, 1e-9)


def test_type_3_does_not_depend_on_the_intercept(trial):
    hidden, plain = (sw.lm(f"sbp ~ {k} + arm * age", trial).anova(3) for k in (0, 1))
    assert hidden["sum_sq"].to_list() == pytest.approx(plain["sum_sq"].to_list())
