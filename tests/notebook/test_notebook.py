"""What a user of pandas, matplotlib and scikit-learn expects of a fit."""

import inspect
import pickle

import matplotlib as mpl
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.figure import Figure
from sklearn.model_selection import cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

import slopewise as sw
from slopewise.sklearn import Regressor


@pytest.fixture
def people():
    rng = np.random.default_rng(5)
    x, sex = rng.uniform(20, 70, 60).round(), rng.choice(["f", "m"], 60)
    columns = {"y": 2 * x + 5 * (sex == "m") + rng.normal(size=60), "x": x, "sex": sex}
    frame = pd.DataFrame(columns, index=rng.permutation(60) * 7).assign(site=np.arange(60) % 6)
    frame.iloc[[3, 59], 1] = np.nan
    return frame


FITS = {
    "line": lambda data, **more: sw.lm("y ~ x + sex", data, se="HC3", **more),
    "within": lambda data, **more: sw.lm("y ~ x + sex", data, within="site", **more),
    "curve": lambda data, **more: sw.curve("y ~ a * x^b", data, start="a=1,b=1", **more),
}


@pytest.mark.parametrize("kind", FITS)
def test_residuals_go_back_on_their_own_rows(people, kind):
    fit, original = FITS[kind](people, exclude=[1], where="y > 50"), people.copy()
    people.index = people.index[::-1]
    used = original["x"].notna() & (original["y"] > 50) & (np.arange(60) > 0)
    pd.testing.assert_series_equal(
        fit.fitted + fit.residuals, original["y"].where(used), check_names=False
    )


def test_other_data_gets_a_polars_series_as_long_as_itself(people, tmp_path):
    people.to_csv(tmp_path / "people.csv", index=False)
    for data in (tmp_path / "people.csv", pl.read_csv(tmp_path / "people.csv")):
        assert sw.lm("y ~ x", data).residuals.is_null().arg_true().to_list() == [3, 59]


@pytest.mark.parametrize("kind", FITS)
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_params_and_covariance_are_the_tables(people, kind, convert):
    fit = FITS[kind](convert(people))
    terms, estimates, errors = fit.coefficients["term", "estimate", "std_error"]
    assert [fit.params[term] for term in terms] == estimates.to_list()
    assert np.sqrt(np.asarray(fit.covariance).diagonal()) == pytest.approx(errors.to_numpy())


def test_covariance_gives_the_error_of_a_prediction(people):
    fit, row = FITS["line"](people), np.array([1, 50, 1])
    error = fit.predict({"x": 50, "sex": "m"})["std_error"][0]
    assert row @ np.asarray(fit.covariance) @ row == pytest.approx(error**2)


@pytest.mark.parametrize("kind", [*FITS, "lasso"])
@pytest.mark.parametrize("form", ["pandas", "polars", "arrow", "dict", "csv", "xlsx", "parquet"])
def test_a_used_fit_pickles(people, kind, form, tmp_path):
    people, path = people.reset_index(drop=True), tmp_path / f"people.{form}"
    data = {"pandas": people, "polars": pl.from_pandas(people), "arrow": pa.table(people)}
    data["dict"] = people.to_dict("list")
    if form not in data:
        getattr(people, f"to_{form.replace('xlsx', 'excel')}")(path, index=False)
    make = FITS.get(kind, lambda data: sw.lm("y ~ x + sex", data, penalty="lasso"))
    fit = make(data.get(form, path))
    assert fit.figures
    for result in (fit, *([fit.check()] if hasattr(fit, "check") else [])):
        shown = repr(result)
        again = pickle.loads(pickle.dumps(result))
        assert (repr(again), again.to_dict()) == (shown, result.to_dict())


def test_a_pickled_fit_does_not_mix_its_rows_with_a_changed_file(people, tmp_path):
    people.to_csv(path := tmp_path / "people.csv")
    again = pickle.loads(pickle.dumps(sw.lm("y ~ x", path)))
    people.head(30).to_csv(path)
    assert again.predict({"x": 30}).height == 1
    with pytest.raises(sw.SlopewiseError, match="moved or changed"):
        len(again.residuals)


def test_weights_may_be_values_and_a_series_is_paired_by_index(people):
    weights = 1 / people["x"]
    expected = sw.lm("y ~ x + sex + site", people.assign(w=weights), weights="w").params
    for given in (weights, weights.sort_index(), weights.to_numpy(), weights.to_list()):
        assert sw.lm("y ~ .", people, weights=given).params.equals(expected)
    with pytest.raises(sw.SlopewiseError, match="index of weights= does not match"):
        sw.lm("y ~ x", people, weights=weights.reset_index(drop=True))
    with pytest.raises(sw.SlopewiseError, match="has 2 values, and the data 60 rows"):
        sw.lm("y ~ x", people, weights=[1, 2])


def test_compare_takes_fits(people):
    small, large = (sw.lm(formula, people, se="HC3") for formula in ("y ~ sex", "y ~ sex + x"))
    expected = sw.compare(["y ~ sex", "y ~ sex + x"], people, se="HC3").to_dict()
    assert sw.compare(small, large).to_dict() == sw.compare([small, large]).to_dict() == expected
    with pytest.raises(sw.SlopewiseError, match="differ in se="):
        sw.compare(sw.lm("y ~ 1", people), large)
    with pytest.raises(sw.SlopewiseError, match="different data"):
        sw.compare(sw.lm("y ~ 1", people.head(30), se="HC3"), large)


def test_plot_draws_on_the_users_axes_and_leaves_them_in_place(people):
    left, right = (figure := Figure()).subplots(1, 2)
    place = right.get_position().bounds
    assert sw.lm("y ~ x", people).plot(ax=right) is figure
    assert (right.get_xlabel(), right.get_position().bounds, left.has_data()) == ("x", place, False)
    with pytest.raises(sw.SlopewiseError, match="has 1 panel"):
        sw.lm("y ~ x", people).plot(ax=[left, right])


def test_the_users_matplotlib_settings_do_not_reach_a_report(people, tmp_path):
    fit = sw.corr(people, "x", "y")
    fit.report(tmp_path / "plain.html")
    with mpl.rc_context({"text.usetex": True, "font.size": 30, "savefig.bbox": "tight"}):
        fit.report(tmp_path / "styled.html")
        assert mpl.rcParams["text.usetex"]
    assert (tmp_path / "plain.html").read_bytes() == (tmp_path / "styled.html").read_bytes()


def test_help_lists_the_keywords():
    assert {"weights", "penalty", "lambda_", "within"} < set(inspect.signature(sw.lm).parameters)
    assert "method: pearson (the default)" in sw.corr.__doc__


@pytest.mark.parametrize(
    "shares", ["", ", 0:4/4", ", seq(0, 1, 0.25)", ", probs = c(0,.25,.5,.75,1)"]
)
def test_cut_takes_quantiles(people, shares):
    breaks = ", ".join(map(str, people["x"].quantile([0, 0.25, 0.5, 0.75, 1])))
    found = sw.lm(f"y ~ cut(x, quantile(x{shares}), include.lowest = TRUE)", people)
    expected = sw.lm(f"y ~ cut(x, c({breaks}), include.lowest = TRUE)", people)
    assert found.residuals.equals(expected.residuals)
    assert found.predict({"x": 30})["fit"][0] == expected.predict({"x": 30})["fit"][0]


def test_one_quantile_is_a_number(people):
    expected = (people["x"] > people["x"].quantile(0.6)).sum()
    assert sw.lm("y ~ x", people, where="x > quantile(x, 0.6)").n == expected


def test_the_regressor_learns_its_knots_inside_each_fold(people):
    people = people.dropna()
    found = cross_val_predict(Regressor("ns(x, 3) + sex"), people[["x", "sex"]], people["y"], cv=2)
    expected = sw.lm("y ~ ns(x, 3) + sex", people.iloc[29:]).predict(people.iloc[:29])["fit"]
    assert found[:29] == pytest.approx(expected.to_numpy())


# It fits more columns than rows, which least squares refuses.
WIDE = {"check_sample_weight_equivalence_on_dense_data": "too few rows"}


@parametrize_with_checks([Regressor()], expected_failed_checks=lambda _: WIDE)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_weights_may_come_from_another_library_or_mix_whole_numbers_with_others(people):
    weights = [1, 2.5] * 30
    expected = sw.lm("y ~ x", people, weights=weights).params["x"]
    named = pl.Series("site", weights, pl.Float64)
    assert sw.lm("y ~ x", people, weights=named).params["x"] == expected
    found = sw.lm("y ~ x", pl.from_pandas(people), weights=weights)
    assert found.params["x"] == pytest.approx(expected)
    with pytest.raises(sw.SlopewiseError):
        sw.lm("y ~ x", people, weights=[[1], 2])
