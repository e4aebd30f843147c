"""A curve's checks: a test of its form, and the usual checks of its tangent linear model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from slopewise.analyses.curve.fitting import FittedCurve
from slopewise.analyses.curve.search import Search, is_singular
from slopewise.analyses.curve.tangent import Tangent
from slopewise.analyses.linear.checks.additions import Gain, Test
from slopewise.analyses.linear.checks.assessment import assess
from slopewise.analyses.linear.checks.departures import Judgement, Outlier, Verdict
from slopewise.analyses.linear.checks.remedies import stray_rows
from slopewise.analyses.linear.checks.verdicts import ENOUGH_ROWS
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.estimates import exists
from slopewise.numerics.arrays import Floats, Indexes

_OF_RESIDUALS = ("normality", "equal_variance", "outliers")
_MOST_GROUPS = 24
_MOST_PREDICTORS = 6


class LackOfFit(NamedTuple):
    """Groups of rows along `predictor` stray from the curve. `share` is their adjusted R²."""

    predictor: str
    share: float
    test: Test


class Omission(NamedTuple):
    """The estimates without some rows, or `None` if the curve cannot be fitted without them."""

    rows: tuple[int, ...]
    values: Floats | None


@dataclass(frozen=True, eq=False)
class CurveChecks:
    """`robust_ratios` are the HC3 errors over the classical ones, where the spread is a problem."""

    tangent: Estimator | None
    form: Verdict
    judgements: Mapping[str, Judgement]
    tests: Mapping[str, Test]
    lack_of_fit: LackOfFit | None = None
    omission: Omission | None = None
    robust_ratios: Mapping[str, float] | None = None

    @property
    def verdicts(self) -> dict[str, str]:
        others = {check: judgement.verdict for check, judgement in self.judgements.items()}
        return {"form": self.form, "independence": "cannot tell", **others}


def check_curve(fit: FittedCurve) -> CurveChecks:
    if not fit.rss or fit.at_bound.all():
        judgement = Judgement("cannot tell", None if fit.rss else "no_error")
        return CurveChecks(None, "cannot tell", dict.fromkeys(_OF_RESIDUALS, judgement), {})
    tangent = Tangent(fit)
    estimator = Estimator.of(linear := tangent.linear())
    assessment = assess(estimator)
    judgements = {check: assessment.judgements[check] for check in _OF_RESIDUALS}
    tests = {name: assessment.tests[name] for name in ("shapiro_wilk", "outlier")}
    if isinstance(outlier := judgements["outliers"].detail, Outlier):
        judgements["outliers"] = judgements["outliers"]._replace(detail=_on_the_curve(fit, outlier))
    lack = _lack_of_fit(tangent, linear)
    problems = {check for check, judgement in judgements.items() if judgement.verdict == "problem"}
    rows = tuple(stray_rows(assessment)) if "outliers" in problems else ()
    return CurveChecks(
        estimator,
        _form(fit, lack),
        judgements,
        tests | {"lack_of_fit": lack.test if lack else Test()},
        lack,
        _without(fit, rows) if rows else None,
        _robust_ratios(tangent, estimator) if "equal_variance" in problems else None,
    )


def _on_the_curve(fit: FittedCurve, outlier: Outlier) -> Outlier:
    """The tangent model's own values leave out its offset."""
    at = np.searchsorted(fit.observations.row_numbers, outlier.extreme.row)
    extreme = outlier.extreme._replace(observed=fit.surface.outcome[at], fitted=fit.fitted[at])
    return outlier._replace(extreme=extreme)


def _lack_of_fit(tangent: Tangent, linear: LinearFit) -> LackOfFit | None:
    """The F test of a shift for each group of rows, along the predictor where it is clearest.

    With replicates, the groups are the predictor's values, and this is the test against pure error.
    """
    found = []
    counts = tangent.fit.observations.weights if tangent.fit.request.counts else None
    for name, x in list(tangent.fit.observations.predictors.items())[:_MOST_PREDICTORS]:
        if (groups := _groups(x, counts, linear.n, linear.df_residual)) is None:
            continue
        wider = tangent.linear(groups)
        taken = max(linear.rss - wider.rss, 0) / linear.mean_square
        gain = Gain(taken, linear.df_residual - wider.df_residual, wider.df_residual)
        if exists((test := gain.test()).p_value):
            found.append(LackOfFit(name, 1 - wider.mean_square / linear.mean_square, test))
    if not found:
        return None
    worst = min(found, key=lambda one: one.test.p_value)
    return worst._replace(test=worst.test._replace(p_value=min(1, worst.test.p_value * len(found))))


def _groups(x: Floats, counts: Floats | None, n: int, df: int) -> Indexes | None:
    """Each row's value among a few repeated ones, or else its range among ranges of equal size."""
    ordered = np.sort(x)
    edges = ordered[1:][np.diff(ordered) > 0]
    if len(edges) >= min(_MOST_GROUPS, 2 * n / 3, df):
        count = min(_MOST_GROUPS // 2, df // 3)
        places = np.arange(1, count) * n // max(count, 1)
        if counts is not None:  # where those observations would be if the rows were repeated
            places = np.searchsorted(counts[np.argsort(x)].cumsum(), places, side="right")
        edges = np.unique(ordered[places])
        edges = edges[edges > ordered[0]]
    return np.searchsorted(edges, x, side="right") if len(edges) else None


def _form(fit: FittedCurve, lack: LackOfFit | None) -> Verdict:
    if lack and lack.test.p_value < 0.015:
        return "problem" if lack.share >= 0.02 else "minor"
    return "none found" if lack and fit.n >= ENOUGH_ROWS else "cannot tell"


def _without(fit: FittedCurve, rows: tuple[int, ...]) -> Omission:
    keep, counts = ~np.isin(fit.observations.row_numbers, rows), fit.observations.weights
    lost = int(counts[~keep].sum()) if fit.request.counts and counts is not None else len(rows)
    surface = fit.surface.only(np.flatnonzero(keep), fit.n - lost)
    point, converged = Search(surface, fit.bounds).least(surface.at(fit.point.values), near=True)
    return Omission(rows, point.values if converged and not is_singular(point) else None)


def _robust_ratios(tangent: Tangent, estimator: Estimator) -> dict[str, float]:
    robust = Estimator.of(replace(estimator.fit, request=replace(estimator.request, se="HC3")))
    ratios = robust.coefficients.std_error / estimator.coefficients.std_error
    return dict(zip(tangent.names, ratios.tolist(), strict=True))
