"""Each level's fit is what its rows give by themselves."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import slopewise as sw
from slopewise.document.blocks import Action
from slopewise.render import terminal


@pytest.mark.parametrize(
    ("formula", "column", "options"),
    [
        ("y ~ x + visit", "site", {}),
        ("y ~ x", "id", {"where": "id < 10"}),
        ("y ~ 1", "arm", {"se": "HC0"}),
        ("y ~ x * I(visit > 2)", "arm", {"weights": "w", "se": "HC3"}),
        ("y ~ x + factor(dose)", "site", {"counts": "visit", "se": "HC2"}),
        ("y ~ x + offset(visit)", "dose", {"sampling_weights": "w"}),
        ("y ~ ns(x, 2)", "arm", {"cluster": "id"}),
    ],
)
def test_each_level_gets_its_own_rows_fit(visits, formula, column, options):
    fits = sw.lm(formula, visits, each=column, **options)
    assert fits.levels
    for level in fits.levels:
        own = visits.filter(pl.col(column) == (level if column == "arm" else float(level)))
        alone = sw.lm(formula, own, **options)
        found = fits.coefficients.filter(level=level).drop("level")
        assert_frame_equal(found, alone.coefficients, rel_tol=1e-8)
        model = fits.model.filter(level=level).drop("level", "n").row(0, named=True)
        assert model == pytest.approx(alone.model)


def test_a_selection_learns_from_all_the_rows(visits):
    fits = sw.lm("y ~ z", visits, each="arm", derive="z = scale(x)", where="w > mean(w)")
    frame = visits.with_columns(z=(pl.col("x") - pl.col("x").mean()) / pl.col("x").std())
    alone = sw.lm("y ~ z", frame.filter(pl.col("w") > pl.col("w").mean(), arm="b"))
    assert_frame_equal(fits["b"].coefficients, alone.coefficients)
    assert_frame_equal(fits.coefficients.filter(level="b").drop("level"), alone.coefficients)


def test_a_levels_request_gives_its_result(visits):
    frame = visits.select("y", "x", late=pl.col("visit") > 2)
    own = sw.lm("y ~ .", frame, each="late", exclude="2-9")[True]
    again = eval(own.request.as_python(), {"sw": sw, "data": frame})
    assert_frame_equal(again.rows(), own.rows())


def test_a_level_that_fails_is_reported_and_the_rest_go_on(visits):
    fits = sw.lm("y ~ x", visits, each="id")
    assert list(fits.failures) == [str(one) for one in range(1, 61, 4)]
    assert "15 levels could not be fitted" in fits.finding
    first, second, *_ = fits.to_dict()["each"]
    assert "Too few rows" in first["error"]
    assert (second["level"], second["n"], len(second["coefficients"])) == ("2", 2, 2)


def test_the_test_of_a_shared_slope_is_the_interactions(visits):
    same = sw.lm("y ~ x + visit", visits, each="arm", weights="w").same
    joint = sw.lm("y ~ (x + visit) * arm", visits, weights="w").anova()[3:5]
    assert_frame_equal(same["statistic", "p_value"], joint["statistic", "p_value"])


def test_robust_errors_point_to_one_model(visits):
    fits = sw.lm("y ~ x", visits, each="arm", cluster="id")
    (action,) = (block for block in fits.document().blocks if isinstance(block, Action))
    assert fits.same.is_empty()
    assert (action.request.formula, action.request.cluster) == ("y ~ (x) * factor(arm)", "id")


def test_curves_share_a_parameter_as_in_nls(visits, in_r):
    fits = sw.curve("response ~ dose_response(dose)", visits, each="arm", intervals="wald")
    assert fits.same["statistic"].to_list() == pytest.approx(in_r["same"], rel=1e-5)
    assert fits.finding.startswith("By arm, EC50 is ")
    assert fits.finding.endswith("There is evidence that EC50 differs by arm (p < 0.001).")
    assert fits.inverse(50)["level"].to_list() == ["a", "b", "c"]


@pytest.mark.parametrize(
    "options", [{}, {"rho": 0.3}, {"method": "kendall"}, {"adjust": "dose"}, {"counts": "visit"}]
)
def test_correlations_are_those_by_group(visits, options):
    gappy = visits.with_columns(w=pl.when(pl.col("dose") != 1).then("w"))
    each, by = (sw.corr(gappy, "x", "y", "w", **{k: "arm"}, **options) for k in ("each", "by"))
    assert_frame_equal(each.pairs, by.pairs.rename({"group": "level"}).select(each.pairs.columns))
    assert each.same["p_value"].to_list() == pytest.approx(by.differences["p_value"].to_list())


def test_in_a_survey_each_level_is_a_domain(visits):
    design = {"sampling_weights": "w", "cluster": "site"}
    each = sw.corr(visits, "x", "y", each="arm", **design)
    alone = sw.corr(visits, "x", "y", where='arm == "b"', **design)
    assert each.pairs["conf_low"][1] == pytest.approx(alone.pairs["conf_low"][0])
    assert each.same.is_empty()
    fits = sw.lm("y ~ x", visits, each="dose", strata="arm", **design)
    domain = sw.lm("y ~ x", visits, where="dose == 1", strata="arm", **design)
    assert_frame_equal(fits.coefficients.filter(level="1").drop("level"), domain.coefficients)


def test_pieces_give_the_whole(streamed):
    path, frame = streamed
    for analyse in (
        lambda data: sw.lm("y ~ x", data, each="id", se="HC1").coefficients,
        lambda data: sw.lm("y ~ ns(x, 2)", data, each="arm").coefficients,
        lambda data: sw.corr(data, "x", "y", each="site").pairs,
    ):
        assert_frame_equal(analyse(path), analyse(frame), rel_tol=1e-8)


def test_the_usual_tables_gain_a_level(visits):
    fits = sw.lm("y ~ x + I(visit > 2)", visits, each="arm")
    for table, own in [
        (fits.anova(), fits["b"].anova()),
        (fits.contrasts("visit"), fits["b"].contrasts("visit")),
        (fits.predict({"x": [1], "visit": [1]}), fits["b"].predict({"x": [1], "visit": [1]})),
    ]:
        assert_frame_equal(table.filter(level="b").drop("level"), pl.DataFrame(own))
    assert sorted(fits.rows()["row"]) == list(range(1, visits.height + 1))


@pytest.mark.parametrize("count", [2, 4, 50])
def test_a_finding_has_at_most_four_lines(count):
    rng, names = np.random.default_rng(0), [f"a long name of a hospital {k}" for k in range(count)]
    data = {"g": names * 40, "x": rng.normal(size=40 * count), "y": rng.lognormal(size=40 * count)}
    fits = sw.lm("y ~ x", data, each="g", label={"x": "systolic blood pressure at entry"})
    title, *finding = terminal.render(fits.check().document()).split("\n\n")[0].splitlines()
    assert title.startswith("Regression for each g")
    assert 0 < len(finding) <= 4


@pytest.mark.parametrize(
    ("formula", "options", "says"),
    [
        ("y ~ x + arm", {}, "arm is the same throughout each"),
        ("y ~ x", {"penalty": "ridge"}, "could not be compared"),
        ("y ~ x", {"means": "x"}, "No level of arm could be fitted.*needs a factor"),
    ],
)
def test_refusals_give_the_reason(visits, formula, options, says):
    with pytest.raises(sw.SlopewiseError, match=says):
        sw.lm(formula, visits, each="arm", **options)


def test_curves_over_dates_are_drawn_in_days(visits):
    frame = visits.with_columns(day=pl.date(2020, 1, 1) + pl.duration(days="visit"))
    figure = sw.curve("w ~ exponential_decay(day)", frame, each="arm").gallery.figure("overlay")
    assert figure.plot.panels[0].x.label == "day (days since 2020-01-02)"


@pytest.fixture
def three():
    x, noise = np.random.default_rng(1).normal([[5], [0]], 2, (2, 36)).round(1)
    columns = {"g": np.repeat(list("abc"), 12), "f": list("uvw") * 12, "x": x, "y": x + noise}
    return pl.DataFrame(columns)


def in_c(column, value):
    return pl.when(g="c").then(value).otherwise(column).alias(column)


@pytest.mark.parametrize("seed", range(4))
def test_a_column_of_zeros_in_one_level_has_no_estimate_there(three, seed):
    frame = three.with_columns(x=np.random.default_rng(seed).normal(size=36) + 0.7)
    frame = frame.with_columns(in_c("x", 0))
    slopes = sw.lm("y ~ x", frame, each="g").coefficients.filter(term="x")
    assert slopes["estimate"].is_null().to_list() == [False, False, True]
    assert "c" not in sw.corr(frame, "x", "y", each="g").pairs.drop_nulls("estimate")["level"]


@pytest.mark.parametrize(("right", "joint"), [("x", "x * g"), ("0 + x", "0 + x + x:g")])
@pytest.mark.parametrize("rows", [26, 36])
def test_a_level_that_fits_exactly_is_still_compared(three, rows, right, joint):
    frame = three.with_columns(in_c("y", 10 * pl.col("x"))).head(rows)
    (found,) = sw.lm(f"y ~ {right}", frame, each="g").same.to_dicts()
    expected = sw.lm(f"y ~ {joint}", frame).anova(2).filter(term="x:g")
    assert found["statistic"] == pytest.approx(expected["statistic"].item())


@pytest.mark.parametrize("formula", ["y ~ x * f", "y ~ f"])
def test_a_level_with_another_reference_category_is_not_compared(three, formula):
    fits = sw.lm(formula, three.remove(g="a", f="u"), each="g")
    assert set(fits.same["df"]) == {1}
    assert "not_comparable" in [note.code for note in fits.notes]
    assert "f: w vs u" in fits.apart.tests
    assert fits.apart.p_same("f: w vs v") is None


def test_a_slope_that_takes_up_an_aliased_columns_effect_is_not_compared(three):
    frame = three.with_columns(z=pl.col("x").sin()).with_columns(in_c("z", pl.col("x")))
    assert sw.lm("y ~ x + z", frame, each="g").same["df"].to_list() == [1, 1]


def test_levels_that_differ_only_by_rounding_are_refused(three):
    with pytest.raises(sw.SlopewiseError, match="Round them first"):
        sw.lm("y ~ x", three.with_columns(g=np.repeat([0.3, 0.1 + 0.2, 1], 12)), each="g")


def test_a_level_is_found_by_its_value(three):
    assert sw.lm("y ~ x", three.with_columns(g=np.repeat([1.0, 2], 18)), each="g")[1.0].n == 18
    assert sw.lm("y ~ x", three.with_columns(g=pl.col("g") == "a"), each="g")[np.True_].n == 12


@pytest.mark.parametrize(("name", "shown"), [("place", "place"), ("level", "own_level")])
def test_a_factor_may_have_any_name(three, name, shown):
    means = sw.lm(f"y ~ {name}", three.rename({"f": name}), each="g").means(name)
    assert means.select("level", shown).row(1) == ("a", "v")


STANDARDS = {
    "run": ["A"] * 8 + ["B"] * 8,
    "dose": [1, 1, 2, 2, 4, 4, 8, 8] * 2,
    "signal": [1.1, 0.9, 2.1, 1.8, 3.4, 3.3, 5.2, 5.0, 1.2, 1.3, 2.2, 2.4, 3.9, 3.7, 5.5, 5.8],
}


def test_the_paper_covers_lack_of_fit_and_calibration():
    report = sw.lm("signal ~ dose", STANDARDS, each="run", lack_of_fit=True, unknown=3).sections()
    methods, results = " ".join(report.methods), " ".join(report.results)
    assert methods.count("pure error") == methods.count("Each unknown was read off") == 1
    assert "For run B: There was evidence of lack of fit" in results
    assert results.count("In unknown 1, dose was") == 2
    curves = sw.curve("signal ~ michaelis_menten(dose)", STANDARDS, each="run", calibrate=True)
    assert "its recovery was" in " ".join(curves.sections().methods)


@pytest.mark.parametrize("grouping", [{"each": "arm"}, {"within": "id"}])
def test_a_correlations_methods_say_how_the_data_was_changed(visits, grouping):
    found = sw.corr(visits, "x", "root", derive="root = y / 2", exclude=[3], **grouping)
    methods = " ".join(found.sections().methods)
    assert "root was computed as" in methods
    assert "Row 3 of the data was excluded" in methods
