"""Large data is screened for curves and interactions. The verdicts are those of every row."""

import math

import numpy as np
import polars as pl
import pytest

import slopewise as sw
from slopewise.analyses.linear.checks import screening
from slopewise.analyses.linear.checks.assessment import assess
from slopewise.analyses.linear.checks.gathering import inspected

ROWS = 100_000
PLAIN = "y ~ a + b + c + d + skew + g"
ERROR = pl.col("y") - pl.col("b") + pl.col("a") / 2 - pl.col("c") + 50


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(5)
    a, b, c, d, e = rng.normal(size=(5, ROWS))
    groups = np.where(np.arange(ROWS) % 9_000 == 7, 2, rng.integers(2, size=ROWS))
    columns = {"a": a, "b": b + a / 2, "c": c + 50, "d": d, "skew": rng.lognormal(size=ROWS)}
    return pl.DataFrame(columns).with_columns(
        y=b + c + e,
        g=pl.Series(["common", "other", "rare"]).gather(groups),
        w=rng.integers(1, 4, ROWS),
        row=np.arange(1, ROWS + 1),
    )


@pytest.fixture(autouse=True)
def screened_sooner(monkeypatch):
    monkeypatch.setattr(screening, "_MOST_CELLS", 1_000_000)


def judged(frame, formula=PLAIN, **options):
    return assess(sw.lm(formula, frame, **options).estimator)


@pytest.mark.parametrize(
    ("flaw", "options", "verdict", "names"),
    [
        (0 * pl.col("a"), {}, "none found", None),
        (0.02 * pl.col("a") ** 2 + pl.col("a") / 2, {"exposure": "a"}, "problem", {"a"}),
        (0.02 * pl.col("c") * pl.col("b"), {"exposure": "b"}, "minor", {"b", "c"}),
        (3 * pl.col("d") * (pl.col("g") == "rare"), {"exposure": "b"}, "minor", {"d", "g"}),
        (0.3 * pl.col("d") ** 2, {"weights": "w"}, "problem", {"d"}),
    ],
)
def test_a_screen_finds_what_every_row_shows(frame, monkeypatch, flaw, options, verdict, names):
    frame = frame.with_columns(y=pl.col("y") + flaw)
    screened = judged(frame, **options)
    monkeypatch.setattr(screening, "_MOST_CELLS", math.inf)
    whole = judged(frame, **options)
    assert whole.inspection.screen is None
    assert screened.inspection.screen
    found, wanted = screened.judgements["linearity"], whole.judgements["linearity"]
    assert found.verdict == wanted.verdict == verdict
    if names:
        assert {axis.node.name for axis in found.detail.axes} == names
        assert found.detail[1:] == pytest.approx(wanted.detail[1:], rel=1e-7)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        (PLAIN, {"counts": "w"}),
        ("y ~ poly(a, 3) + ns(b, 4) + c + I(c^2) + d * g + skew", {"weights": "w"}),
    ],
)
def test_a_screens_estimates_are_close(frame, monkeypatch, formula, options):
    fit = sw.lm(formula, frame, **options).estimator.fit
    screened = [addition.gain for addition in inspected(fit).additions]
    monkeypatch.setattr(screening, "_MOST_CELLS", math.inf)
    whole = [addition.gain for addition in inspected(fit).additions]
    assert [gain.df for gain in screened] == [gain.df for gain in whole]
    assert [g.squares for g in screened] == pytest.approx([g.squares for g in whole], rel=0.12)


@pytest.mark.parametrize(
    ("scale", "options", "verdict"),
    [
        (1, {}, "none found"),
        ((0.06 * pl.col("d")).exp(), {"counts": "w"}, "minor"),
        ((0.25 * pl.col("d")).exp(), {"weights": "w"}, "problem"),
        (1 + 4 * (pl.col("g") == "rare"), {}, "problem"),
    ],
)
def test_a_screen_keeps_the_tests_and_the_spread(frame, monkeypatch, scale, options, verdict):
    frame = frame.with_columns(y=pl.col("y") + ERROR * (scale - 1))
    screened = judged(frame, **options)
    monkeypatch.setattr(screening, "_MOST_CELLS", math.inf)
    whole = judged(frame, **options)
    for name, test in whole.tests.items():
        assert screened.tests[name] == pytest.approx(test, rel=1e-9, nan_ok=True)
    extremes = [[row.row for row in one.inspection.evidence.extremes] for one in (screened, whole)]
    assert extremes[0] == extremes[1]
    found, wanted = screened.judgements["equal_variance"], whole.judgements["equal_variance"]
    assert found.verdict == wanted.verdict == verdict
    if wanted.detail:
        assert found.detail.ratio == pytest.approx(wanted.detail.ratio, rel=0.03)


def test_a_few_probes_are_exact_behind_a_screen(frame, monkeypatch):
    fit = sw.lm("y ~ a + b + g", frame).estimator.fit
    screened = inspected(fit)
    monkeypatch.setattr(screening, "_MOST_CELLS", math.inf)
    assert screened.screen
    gains = [[one.gain.squares for one in found.additions] for found in (screened, inspected(fit))]
    assert gains[0] == pytest.approx(gains[1], rel=1e-9)


def test_the_rows_screened_do_not_depend_on_the_cut(frame, in_pieces):
    def gains():
        return [addition.gain.squares for addition in judged(frame).inspection.additions]

    usual = gains()
    in_pieces(7_001)
    assert gains() == pytest.approx(usual, abs=1e-3)  # χ², from sums in single precision


def test_one_gross_outlier_is_named(frame):
    found = judged(frame.with_columns(y=pl.col("y") + 12 * (pl.col("row") == 77_777)))
    assert found.problems == ["outliers"]
    assert found.judgements["outliers"].detail.extreme.row == 77_777


def test_the_end_of_a_harmless_tail_is_no_problem_among_a_million_rows():
    rng = np.random.default_rng(8)
    x, errors = rng.normal(size=(2, 1_000_000))
    errors[:12] = np.linspace(6, 9, 12)
    assert judged({"x": x, "y": x + errors}, "y ~ x").judgements["outliers"].verdict == "minor"
    errors[1:12] = 0
    errors[0] = 9
    assert judged({"x": x, "y": x + errors}, "y ~ x").problems == ["outliers"]


def test_many_subjects_are_judged_alike_however_the_rows_are_cut(frame, in_pieces):
    subjects = np.arange(ROWS) // 2
    own = np.random.default_rng(6).normal(size=(2, ROWS))[:, subjects]
    frame = frame.with_columns(id=subjects, a=own[0], y=pl.col("y") + own[1] + own[0] ** 2 / 20)

    def found():
        fit = sw.lm(PLAIN, frame, cluster="id")
        judgements = assess(fit.estimator).judgements
        related, bend = judgements["independence"].detail, judgements["linearity"].detail
        return [related.correlation, math.log(bend.p_value), *fit.coefficients["std_error"]]

    usual = found()
    assert usual[0] == pytest.approx(1 / 2.2, abs=0.02)  # without a, b leaves a variance of 0.2
    in_pieces(7_001)
    assert found() == pytest.approx(usual, rel=1e-7)


@pytest.mark.parametrize(
    ("outcome", "kind"),
    [((pl.col("y") / 2).exp(), "log"), (99 + ERROR * (pl.col("d") / 3).exp(), "robust")],
)
def test_a_share_of_the_rows_tells_whether_a_logarithm_helps(frame, outcome, kind):
    checked = sw.lm("y ~ a + b + c + d", frame.with_columns(y=outcome)).check()
    assert checked.checks.sensitivities[0].remedy.kind == kind
    assert checked.refits[0].n == ROWS
