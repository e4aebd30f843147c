"""Verdicts that turn on whether the answer moves, and what the Finding and Results say of them."""

import re
import textwrap

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses.linear.checks import remedies
from slopewise.document.numbers import p_equals


def checked(*arguments, **options):
    found = sw.lm(*arguments, **options).check().to_dict()
    assert len(textwrap.wrap(f"Finding: {found['finding']}", 80)) <= 4
    return found


def results(*arguments, **options):
    return " ".join(sw.lm(*arguments, **options).check().sections().results)


def normal(n, seed=1):
    x, z, e, u = np.random.default_rng(seed).normal(size=(4, n))
    return pl.DataFrame({"x": x, "z": z, "e": e, "u": u, "t": np.arange(n)})


@pytest.fixture
def visits():
    """Forty patients, five times each, in the order of the visits."""
    data = normal(200).with_columns(patient=pl.col("t") % 40)
    own = pl.col("u").first().over("patient")
    arm = pl.col("patient") % 2
    return data.with_columns(arm=arm, y=0.4 * arm + 2 * own + pl.col("e"))


def test_repeated_subjects_are_found_and_the_finding_gives_the_clustered_result(visits, in_pieces):
    in_pieces(20)  # no subject repeats within a piece
    found = checked("y ~ arm", visits)
    p = p_equals(sw.lm("y ~ arm", visits, cluster="patient").coefficients["p_value"][1])
    assert found["verdicts"]["independence"] == "problem"
    assert found["remedies"][0]["command"].endswith("--cluster patient")
    assert re.search(f"same patient are alike. Clustered, .*{p}", found["finding"])
    assert re.search(f"clustered by patient, .*{p}", results("y ~ arm", visits))


def test_a_measurement_or_a_term_is_no_identifier(visits):
    heights = visits.with_columns(pl.col("patient") + 0.5).rename({"patient": "child"})
    assert checked("y ~ arm", heights)["verdicts"]["independence"] == "cannot tell"
    assert checked("y ~ x + factor(patient)", visits)["verdicts"]["independence"] == "cannot tell"
    assert checked("y ~ arm", visits, where="t < 40")["verdicts"]["independence"] == "cannot tell"


def test_a_slight_curve_is_a_problem_only_where_it_is_the_finding():
    data = normal(20_000).with_columns(y=0.05 * pl.col("x") ** 2 + pl.col("z") + pl.col("e"))
    flat = checked("y ~ x + z", data, exposure="x")
    assert flat["verdicts"]["linearity"] == "problem"
    assert flat["remedies"][0]["changes_conclusion"]
    assert "the trend with x is curved" in flat["finding"]
    assert checked("y ~ x + z", data, exposure="z")["verdicts"]["linearity"] == "minor"
    assert checked("I(y + x) ~ x + z", data, exposure="x")["verdicts"]["linearity"] == "minor"


def test_a_slight_curve_that_confounds_the_exposure_is_a_problem():
    data = normal(20_000).with_columns(y=0.06 * pl.col("x") ** 2 + pl.col("e"))
    found = checked("y ~ k + x", data, derive="k = x^2 + 2 * u", exposure="k")
    assert found["verdicts"]["linearity"] == "problem"
    assert "The conclusion changes" in found["remedies"][0]["message"]


def test_a_gross_residual_is_a_problem_without_influence():
    found = checked("I(x + e + 7 * (t == 6) - e * (t == 6)) ~ x", normal(400))
    assert found["verdicts"]["outliers"] == "problem"
    assert found["remedies"][0]["command"].endswith("--exclude 7")
    assert "The conclusion holds, though row 7 is an outlier" in found["finding"]


def test_the_end_of_a_long_tail_is_not_offered_for_deletion():
    found = checked("I(x + exp(e)) ~ x", normal(5_000))
    assert found["verdicts"]["outliers"] == "problem"
    assert [remedy["kind"] for remedy in found["remedies"]] == ["robust"]


@pytest.mark.parametrize(("n", "count"), [(40, 4), (100, 25), (30_000, 12)])
def test_rows_that_hide_one_another_are_all_named(n, count, in_pieces):
    in_pieces(n // 3)
    far = pl.when(pl.col("t") < count).then(n / 4 + pl.col("u") / 9).otherwise("x")
    data = normal(n).with_columns(y=3 * pl.col("x") + pl.col("e"), x=far)
    found = checked("y ~ x + z", data)
    rows = [str(row) for row in range(1, count + 1)]
    assert f"rows {', '.join(rows[:-1])} and {count} lie" in found["reasons"]["outliers"]
    assert found["remedies"][0]["command"].endswith(f"--exclude {','.join(rows)}")


def test_spread_can_differ_between_cells_alone():
    data = normal(240).with_columns(a=pl.col("t") % 2, b=pl.col("t") // 2 % 2)
    found = checked("I(a + b + e * (1 + 2 * (a == b))) ~ factor(a) + factor(b)", data)
    assert found["verdicts"]["equal_variance"] == "problem"
    assert "between combinations of a and b" in found["reasons"]["equal_variance"]


def test_a_constant_prediction_has_no_verdict_that_rests_on_it():
    found = checked("bwt ~ 1", "example:birthwt")
    assert found["verdicts"]["equal_variance"] == found["verdicts"]["linearity"] == "cannot tell"
    assert found["tests"]["reset"]["p_value"] is None
    level = {"x": [-1, 1] * 20, "y": np.repeat(normal(20)["e"].to_numpy(), 2)}
    assert checked("y ~ x", level)["verdicts"]["equal_variance"] == "none found"


def test_two_values_are_said_first_with_robust_errors_and_no_case_is_an_outlier():
    data = normal(400).with_columns(ill=(pl.col("e") + pl.col("x") / 2 > 2.3).cast(int))
    found = checked("ill ~ x", data)
    assert found["finding"].startswith("As ill has two values")
    assert "logistic regression" in found["finding"]
    assert found["finding"].endswith(sw.lm("ill ~ x", data, se="HC3").finding)
    assert found["se"] == "classical"
    assert found["verdicts"]["outliers"] == "cannot tell"
    assert "differences in proportion" in results("ill ~ x", data)


def test_a_count_with_many_zeros_names_its_usual_model():
    data = normal(400).with_columns(falls=pl.col("e").exp().floor())
    zeros = f"{(data['falls'] == 0).mean():.0%}"
    assert checked("falls ~ x", data)["finding"].startswith(
        f"As falls is a count with {zeros} zeros, negative binomial regression is usual."
    )


def test_a_remedy_keeps_the_exposure_and_is_judged_against_the_main_model():
    data = normal(100).with_columns(
        twin=pl.col("x") + pl.col("u") / 30, y=pl.col("x") + pl.col("z") ** 2 + pl.col("e")
    )
    curve, drop = checked("y ~ x + twin + z", data, exposure="x")["remedies"]
    assert (curve["kind"], drop["kind"]) == ("curve", "drop")
    assert "That fit has a problem of its own: overlap" in curve["message"]
    assert '"y ~ x + ns(z, 4)"' in drop["command"]
    was = float(re.search(r"of x was (\S+) and", drop["message"])[1].replace("−", "-"))
    assert was == pytest.approx(
        sw.lm("y ~ x + twin + z", data).coefficients["estimate"][1], abs=0.06
    )
    assert checked("y ~ x + twin + z", data, exposure="z")["verdicts"]["collinearity"] == "minor"


def test_an_outcome_is_logged_with_its_baseline():
    data = normal(200).with_columns(
        crp_pre=(pl.col("x") / 3).exp(), crp_post=(pl.col("x") / 3 + pl.col("e") * 0.8).exp()
    )
    remedy = checked("crp_post ~ z + crp_pre", data)["remedies"][0]
    assert "log(crp_post) ~ z + log(crp_pre)" in remedy["command"]
    assert "The conclusion holds" not in remedy["message"]


def test_large_data_chooses_its_logarithms_on_a_share_and_reports_them_on_all(monkeypatch):
    data = normal(3_000).select(k=pl.col("x").exp(), y=(pl.col("x") + pl.col("e")).exp())
    whole = checked("y ~ k", data)["remedies"]
    monkeypatch.setattr(remedies, "THINNED_ROWS", 500)
    assert checked("y ~ k", data)["remedies"] == whole
    assert "log(y) ~ log(k)" in whole[0]["command"]


def test_fragility_is_in_the_finding_and_results_with_no_offer_to_delete():
    found = checked("bwt ~ age * smoke", "example:birthwt")
    assert "fragile: without row 130 alone" in found["finding"]
    assert "exclude" not in str(found["notes"])
    told = results("bwt ~ age * smoke", "example:birthwt")
    assert "(p = 0.024 with it, and p = 0.080 without)" in told


def test_the_screen_says_no_problem_found():
    fit = sw.lm("bwt ~ lwt", "example:birthwt").check()
    assert fit.verdicts["linearity"] == "none found"
    assert re.search("Linearity +no problem found", repr(fit))


@pytest.mark.parametrize("weighted", [False, True])
def test_rows_that_pull_a_slope_are_named_though_they_pass_the_outlier_check(weighted):
    x, _, e, _ = np.random.default_rng(2).normal(size=(4, 40))
    y = 2 * x + e
    x[:2], y[:2] = (3, -3), (2, -2.5)
    data = pl.DataFrame({"x": x, "y": y, "w": 1 + weighted * np.arange(40) / 200})
    found = checked("y ~ x", data, weights="w")
    slopes = (
        sw.lm("y ~ x", rows, weights="w").coefficients["estimate"][1] for rows in (data[2:], data)
    )
    moved = "{:.2f} in place of {:.2f}".format(*slopes)
    assert found["verdicts"]["outliers"] == "none found"
    assert f"Without rows 1 and 2, the coefficient of x is {moved}." in str(found["notes"])
    assert f"influential: without them, the coefficient of x was {moved}." in results(
        "y ~ x", data, weights="w"
    )
    assert "influential_rows" not in str(checked("y ~ x", data[2:])["notes"])
