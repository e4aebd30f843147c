"""An absorbed fit is the fit with a dummy for each person."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import slopewise as sw
from slopewise.render import terminal


def slopes_of(dummies):
    return dummies.coefficients.filter(~pl.col("term").str.contains(r"^factor\(id\)|Intercept"))


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x + visit", {}),
        ("y ~ ns(x, 3) + factor(visit) + offset(w)", {"weights": "w"}),
        ("y ~ x + factor(dose) * visit", {"counts": "visit", "se": "HC1"}),
        ("y ~ x + factor(round(3 * w))", {"sampling_weights": "w", "where": "x > -1"}),
    ],
)
def test_it_is_the_model_with_dummies(visits, formula, options):
    fit = sw.lm(formula, visits, within="id", **options)
    dummies = sw.lm(formula.replace("~", "~ factor(id) +"), visits, **options)
    assert_frame_equal(fit.coefficients, slopes_of(dummies), rel_tol=1e-8)
    for key in ("sigma", "df_residual", "aic", "bic"):
        assert fit.model[key] == pytest.approx(dummies.model[key])
    assert_frame_equal(fit.anova(), dummies.anova()[1:], rel_tol=1e-8)
    rows = fit.rows()
    assert_frame_equal(rows, dummies.rows().select(rows.columns), rel_tol=1e-6, abs_tol=1e-8)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("classical", {}),
        ("HC1", {"se": "HC1"}),
        ("weighted_HC3", {"se": "HC3", "weights": "w"}),
        ("CR1_across", {"cluster": "dose", "se": "CR1"}),
        ("CR1_inside", {"cluster": "id"}),
        ("CR2", {"cluster": "site"}),
    ],
)
def test_its_errors_are_those_of_r(visits, in_r, name, options):
    table = sw.lm("y ~ x + visit", visits, within="id", **options).coefficients
    assert table["std_error"].to_list() == pytest.approx(in_r[name], rel=1e-8)
    if name == "CR2":
        assert table["p_value"].to_list() == pytest.approx(in_r["CR2_p"], rel=1e-6)


@pytest.mark.parametrize("options", [{}, {"weights": "w"}])
def test_means_and_slopes_average_over_the_people(visits, options):
    fit = sw.lm("y ~ factor(dose) + x * arm", visits, within="id", **options)
    dummies = sw.lm("y ~ factor(id) + factor(dose) + x + x:arm", visits, **options)
    assert_frame_equal(fit.means("dose"), dummies.means("dose"), rel_tol=1e-7)
    assert_frame_equal(fit.slopes("x", "arm"), dummies.slopes("x", "arm"), rel_tol=1e-7)
    assert fit.test("x = 1") == pytest.approx(dummies.test("x = 1"))


def test_clusters_leave_a_mean_its_error(visits):
    plain, clustered = (
        sw.lm("y ~ I(visit > 1)", visits, within="id", **more).means("visit")["std_error"][1]
        for more in ({}, {"cluster": "id"})
    )
    assert clustered == pytest.approx(plain, rel=0.2)


@pytest.mark.parametrize("formula", ["y ~ x + arm + height", "y ~ x + x:arm + height"])
def test_what_never_changes_is_absorbed_and_not_interpreted(visits, formula):
    frame = visits.with_columns(height=1e6 + pl.col("id").sqrt() / 7)
    fit = sw.lm(formula, frame, within="id")
    assert fit.coefficients.filter(term="height")["estimate"].to_list() == [None]
    assert [one["predictor"] for one in fit.to_dict()["effects"]] == ["x"]
    assert "never change" in next(note.text for note in fit.notes if note.code == "absorbed")
    assert fit.finding.startswith("Within each id, ")
    assert "height" not in fit.finding
    with pytest.raises(sw.SlopewiseError, match="asks about height, which never changes"):
        sw.lm(formula, frame, within="id", exposure="height")


def test_age_moves_in_step_with_time(visits):
    frame = visits.with_columns(age=1000 * pl.col("id").sin() + pl.col("visit") / 365.25)
    fit = sw.lm("y ~ visit + age + x", frame, within="id")
    assert fit.coefficients["estimate"].is_null().to_list() == [False, True, False]
    assert any("moves in step with visit" in note.text for note in fit.notes)


def test_huge_differences_between_people_cost_no_digits(visits):
    frame = visits.with_columns(far=pl.col("visit") + 1e9 * pl.col("id"))
    near, far = (sw.lm(f"y ~ x + {name}", frame, within="id") for name in ("visit", "far"))
    assert_frame_equal(far.coefficients.drop("term"), near.coefficients.drop("term"), rel_tol=1e-4)


def test_pieces_give_the_whole(streamed):
    path, frame = streamed
    for analyse in (
        lambda data: sw.lm("y ~ x * arm", data, within="id", cluster="site").coefficients,
        lambda data: sw.corr(data, "x", "y", "visit", within="id").pairs,
    ):
        assert_frame_equal(analyse(path), analyse(frame), rel_tol=1e-9)


def test_a_derived_column_and_gaps(visits):
    gappy = visits.with_columns(id=pl.when(pl.col("dose") != 1).then("id"))
    fit = sw.lm("y ~ x", gappy, within="who", derive="who = id / 7")
    same = sw.lm("y ~ x", visits.filter(pl.col("dose") != 1), within="id")
    assert_frame_equal(fit.coefficients, same.coefficients)
    assert fit.to_dict()["n_dropped"] == (visits["dose"] == 1).sum()


def test_the_correlation_has_the_slopes_test(visits, in_r):
    gappy = visits.with_columns(w=pl.when(pl.col("dose") != 1).then("w"))
    pairs = sw.corr(gappy, "x", "y", "w", within="id", adjust="visit + arm").pairs
    assert pairs["estimate"][0] == pytest.approx(in_r["adjusted_r"])
    for x, y, statistic, slope in pairs.select("x", "y", "statistic", "slope").rows():
        row = sw.lm(f"{y} ~ {x} + visit", gappy, within="id").coefficients.row(0, named=True)
        assert (statistic, slope) == pytest.approx((row["statistic"], row["estimate"]))


def people(change):
    rng, who = np.random.default_rng(5), np.arange(60).repeat(6)
    x, own, error = np.tile(np.arange(6.0), 60), rng.normal(size=60)[who], rng.normal(size=360)
    return {"id": who, "x": x, "y": change(x, own, error)}


@pytest.mark.parametrize(
    ("problems", "change"),
    [
        ([], lambda x, own, error: 5 * own + x + error),
        (["linearity"], lambda x, own, error: 5 * own + 0.2 * x**2 + error),
        (["independence"], lambda x, own, error: (0.1 + own) * (x - 2.5) + error),
        (["outliers"], lambda x, own, error: x + error + 7 * (np.arange(360) == 8)),
        (["equal_variance"], lambda x, own, error: 20 * own + x + error * np.exp(own / 3)),
    ],
)
def test_the_checks_find_each_fault_alone(problems, change):
    checked = sw.lm("y ~ x", people(change), within="id").check()
    assert [name for name, found in checked.verdicts.items() if found == "problem"] == problems
    assert len(checked.to_dict()["remedies"]) == len(problems)
    lines = terminal.render(checked.document()).split("\n\n")[0].splitlines()
    assert len(lines[1:]) <= 4


@pytest.mark.parametrize(
    ("formula", "options", "says"),
    [
        ("y ~ arm", {}, "No predictor changes within any id"),
        ("site ~ x", {}, "site never changes within any id"),
        ("y ~ 1", {}, "needs a predictor"),
        ("y ~ x", {"where": "visit == 1"}, "No value of id has two usable rows"),
        ("y ~ x * arm", {"anova": 3}, "need the effect of arm, which the intercepts absorb"),
        ("y ~ x", {"at": "x=1"}, "own intercept"),
        ("y ~ x", {"penalty": "lasso"}, "predicting new people"),
        ("y ~ x", {"each": "arm"}, "y ~ x . group"),
        ("y ~ x", {"order": "visit"}, "one series in time"),
    ],
)
def test_refusals_give_the_reason(visits, formula, options, says):
    with pytest.raises(sw.SlopewiseError, match=says):
        sw.lm(formula, visits, within="id", **options)


@pytest.mark.parametrize("right", ["x + (1|id)", "x + (1 + x | id)", "x | id", "x + (1|id/site)"])
def test_a_mixed_model_is_told_what_there_is(visits, right):
    with pytest.raises(sw.SlopewiseError, match=r"within='id'.*cluster='id'"):
        sw.lm(f"y ~ {right}", visits)
    assert sw.lm("y ~ (x > 0 | visit > 2)", visits).n == visits.height


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"counts": "times"}])
def test_large_datas_short_cut_gives_the_same_fit(options, monkeypatch):
    rng = np.random.default_rng(9)
    x, z, error = rng.normal(50, 1, (3, 600))
    data = {"y": x + error, "x": x, "z": z, "id": np.arange(600) // 6, "w": rng.uniform(1, 3, 600)}
    data["times"] = rng.integers(1, 4, 600)
    scanned = sw.lm("y ~ x + z", data, within="id", **options).coefficients
    monkeypatch.setattr("slopewise.analyses.within.fit._MANY_ROWS", 0)
    short = sw.lm("y ~ x + z", data, within="id", **options).coefficients
    for key in ("estimate", "std_error"):
        assert short[key].to_list() == pytest.approx(scanned[key].to_list(), rel=1e-11)


@pytest.mark.parametrize("people", [3, 400, 6_000])
@pytest.mark.parametrize("order", ["together", "two waves", "shuffled"])
def test_people_are_told_apart_however_they_are_named_and_ordered(people, order):
    rng = np.random.default_rng(people)
    person = np.arange(12_000) * people // 12_000
    if order != "together":
        person = rng.permutation(person) if order == "shuffled" else np.tile(person[::2], 2)
    x = rng.normal(size=12_000) + person % 5
    y = 2 * x + person % 7 + rng.normal(size=12_000)
    u, v = (one - (np.bincount(person, one) / np.bincount(person))[person] for one in (x, y))
    for ids in (person - 1, person * 2**40, pl.Series(person).cast(pl.String) + "a"):
        fit = sw.lm("y ~ x", pl.DataFrame({"x": x, "y": y, "id": ids}), within="id")
        assert fit.levels == people
        assert fit.coefficients["estimate"][0] == pytest.approx(u @ v / (u @ u), rel=1e-11)
