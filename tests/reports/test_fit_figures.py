import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.document import plots as p
from slopewise.effects import scatters
from slopewise.effects.binning import Binned
from slopewise.prose.figures.layers import cloud


def layers(fit, name, kind, panel=0):
    found = fit.gallery.figure(name).plot.panels[panel].layers
    return [layer for layer in found if isinstance(layer, kind)]


def test_the_scatter_has_the_rows_and_the_bands_of_predict():
    fit = sw.lm(data="example:estriol")
    (line,), (rows,) = layers(fit, "fit", p.Line), layers(fit, "fit", p.Points)
    individual, mean = layers(fit, "fit", p.Band)
    expected = fit.predict({"estriol": line.x})
    assert list(rows.y) == [1, 1, 2, 2, 4]
    assert line.y == pytest.approx(0.7 * line.x - 0.1)
    assert mean.high == pytest.approx(expected["conf_high"].to_numpy())
    assert individual.low == pytest.approx(expected["pred_low"].to_numpy())


def test_with_clusters_the_bands_are_still_those_of_predict(study):
    fit = sw.lm("y ~ x", study, cluster="w", se="CR1")
    individual, _ = layers(fit, "scatter", p.Band)
    assert individual.high == pytest.approx(
        fit.predict({"x": individual.x})["pred_high"].to_numpy()
    )


def test_the_squares_add_up_to_the_residual_sum_of_squares():
    (squares,) = layers(sw.lm(data="example:estriol"), "squares", p.Squares)
    assert ((squares.y - squares.fitted) ** 2).sum() == pytest.approx(1.1)


def test_each_group_has_its_own_rows_and_curve_in_the_outcomes_units(study):
    fit = sw.lm("log(y) ~ ns(x, 3) * g", study)
    curves = [line for line in layers(fit, "scatter", p.Line) if not line.dashed]
    for level, rows, curve in zip("aBc", layers(fit, "scatter", p.Points), curves, strict=True):
        expected = fit.predict({"x": curve.x, "g": [level] * len(curve.x)})["geometric_mean"]
        assert rows.y == pytest.approx(study.filter(g=level)["y"].to_numpy())
        assert curve.y == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("formula", ["y ~ x + z + g", "y ~ poly(x, 2) + z * g + offset(t / 99)"])
def test_an_effect_is_the_mean_prediction_with_every_row_at_that_value(study, formula):
    fit = sw.lm(formula, study)
    (line,) = layers(fit, "effects", p.Line)
    for k in (0, 30, -1):
        assert line.y[k] == pytest.approx(
            fit.predict(study.with_columns(x=line.x[k]))["fit"].mean()
        )


def test_a_factors_effects_are_its_adjusted_means(study):
    fit = sw.lm("y ~ g + x", study, se="HC3")
    (marks,) = layers(fit, "effects", p.Intervals)
    assert marks.low == pytest.approx(fit.means("g")["conf_low"].to_numpy())


def test_the_checks_show_the_rows_own_measures_and_name_the_largest(study):
    fit = sw.lm("y ~ x + m + offset(z)", study, weights="w")
    rows = fit.rows()
    (residuals,), (leverage,) = (layers(fit, "checks", p.Points, panel) for panel in (0, 3))
    assert residuals.x == pytest.approx(rows["fitted"].to_numpy())
    assert leverage.x == pytest.approx(rows["leverage"].to_numpy())
    assert leverage.y == pytest.approx(rows["standardized"].to_numpy())
    worst = rows.sort("cooks_distance", descending=True)["row"][:3]
    assert layers(fit, "leverage", p.Labels)[0].texts == [str(row) for row in worst]


def test_a_contour_is_where_cooks_distance_has_its_value():
    (contours,) = layers(sw.lm(data="example:estriol"), "leverage", p.Line)
    distances = contours.y[:2] ** 2 * contours.x / (2 * (1 - contours.x))
    assert distances.mean(axis=1) == pytest.approx([0.5, 1])


def test_added_variables_are_the_residuals_of_two_smaller_fits(study):
    (rows,) = layers(sw.lm("y ~ x + z + g", study, weights="w"), "added-variable", p.Points)
    for values, column in ((rows.x, "x"), (rows.y, "y")):
        expected = sw.lm(f"{column} ~ z + g", study, weights="w").rows()["residual"]
        assert values == pytest.approx(expected.to_numpy())


def test_partial_residuals_are_the_centred_term_plus_the_residual(study):
    fit = sw.lm("y ~ log(x) + g", study)
    (rows,), logs = layers(fit, "partial-residual", p.Points), np.log(study["x"].to_numpy())
    term = fit.coefficients["estimate"][1] * (logs - logs.mean())
    assert rows.y == pytest.approx(term + fit.rows()["residual"].to_numpy())


def test_the_envelope_holds_each_point_of_normal_errors_95_times_in_100():
    rng = np.random.default_rng(0)
    fit = sw.lm("y ~ 1", {"y": rng.normal(size=60)})
    (band,), samples = layers(fit, "qq", p.Band), np.sort(rng.normal(size=(4000, 60)))
    scores = (samples - samples.mean(axis=1, keepdims=True)) / samples.std(axis=1, keepdims=True)
    inside = ((band.low < scores) & (scores < band.high)).mean(axis=0)
    assert inside == pytest.approx(0.95, abs=0.03)


def test_the_forest_shows_reference_levels_and_slopes_per_visible_step():
    fit = sw.lm(data="example:birthwt", per={"lwt": 10})
    panel = fit.gallery.figure().plot.panels[0]
    shown = dict(zip(panel.y.categories, panel.notes, strict=True))
    assert shown["Mother's age: per 10 years"] == "−19 (−213 to 174)"
    assert shown["Mother's weight: per 10 lb"] == "40 (6 to 74)"
    assert shown["Race: black"] == "reference"


def test_a_large_factors_forest_is_cut_short_and_says_so(study):
    figure = sw.lm("y ~ factor(floor(t / 3))", study).gallery.figure()
    assert len(figure.plot.panels[0].y.categories) == 60
    assert "first 60 of 99" in figure.caption


@pytest.mark.parametrize(
    ("formula", "options", "best"),
    [
        ("y ~ x + g", {"counts": "w"}, "scatter"),
        ("y ~ g", {}, "scatter"),
        ("y ~ g * h", {}, "effects"),
        ("y ~ x + z + g", {"exposure": "g"}, "effects"),
        ("y ~ x * z * g + m", {"cluster": "site"}, "forest"),
        ("y ~ ns(x / (t + 1), 2) + z + I(2 * z)", {}, "forest"),
        ("I(3 * x) ~ x + g", {}, "scatter"),
        ("y ~ 1", {}, "fit"),
    ],
)
def test_every_listed_figure_can_be_made(study, formula, options, best):
    gallery = sw.lm(formula, study, **options).gallery
    assert gallery.leads_with(best)
    assert all(gallery.figure(name).plot.panels for name in gallery.pictures)


def test_a_figure_that_does_not_apply_is_refused_with_those_that_do():
    fit = sw.lm(data="example:calories")
    with pytest.raises(sw.SlopewiseError, match=r"needs the rows.*: fit, scatter, forest\."):
        fit.plot("qq")
    with pytest.raises(sw.SlopewiseError, match="no figure 'pie'"):
        fit.plot("pie")
    assert fit.plot().axes[0].get_xlabel() == "Calorie intake (% of allowance)"


def test_many_rows_are_a_density_whatever_the_pieces(study, in_pieces, monkeypatch):
    monkeypatch.setattr(scatters, "MOST_DOTS", 100)

    def drawn():
        fit = sw.lm("y ~ x + g", study, counts="w")
        return layers(fit, "residuals", p.Density)[0], layers(fit, "residuals", p.Labels)[0]

    density, labels = drawn()
    in_pieces()
    merged, merged_labels = drawn()
    assert density.counts.sum() == study["w"].sum()
    assert np.array_equal(merged.counts, density.counts)
    assert merged_labels.texts == labels.texts != []


def test_grids_of_different_scales_add_up_to_the_histogram_of_all_the_rows():
    rng = np.random.default_rng(2)
    parts = [rng.normal(3, 1e-3, (2, 50)), np.full((2, 1), -7.0), rng.normal(0, 40, (2, 500))]
    first, second, third = (Binned.of(*part, None, (40, 30)) for part in parts)
    total = first + second + third
    expected = np.histogram2d(*np.hstack(parts), [total.across.edges, total.up.edges])[0]
    assert np.array_equal(total.counts, expected)


def test_the_trend_follows_a_curve():
    rng = np.random.default_rng(3)
    x = rng.uniform(0, 6, 100_000)
    at, trend = Binned.of(x, np.sin(x) + rng.normal(size=x.size), None, (160, 120)).smoothed()
    assert trend == pytest.approx(np.sin(at), abs=0.08)


def test_a_cloud_is_dots_until_they_would_hide_each_other():
    many = pl.Series([*range(6000), None])
    assert isinstance(cloud([1, 2], [3, 4]), p.Points)
    assert cloud(many, many).counts.sum() == 6000


def test_the_axes_hold_each_groups_prediction_band(study):
    fit = sw.lm("y ~ x + g", study)
    limits = np.hstack([line.y for line in layers(fit, "fit", p.Line) if line.dashed])
    low, high = fit.plot("fit").axes[0].get_ylim()
    assert low < limits.min() < limits.max() < high
