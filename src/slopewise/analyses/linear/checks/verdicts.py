"""Verdicts on the assumptions. A problem needs both evidence and a size that matters.

The thresholds are calibrated by benchmarks/verdicts.py.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from slopewise.analyses.linear.checks.classical import Gain, Test, outlier_test, residuals
from slopewise.analyses.linear.checks.collinearity import predictor_inflations
from slopewise.analyses.linear.checks.evidence import RESET, Extreme, Survey
from slopewise.analyses.linear.checks.independence import cluster_test
from slopewise.analyses.linear.checks.probes import Direction, own_squares
from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.covariates import Covariate
from slopewise.formula.syntax import Node
from slopewise.numerics.distributions import chi_squared_upper, t_two_sided
from slopewise.numerics.shapiro import shapiro_wilk

Verdict: TypeAlias = Literal["problem", "minor", "none found", "cannot tell"]
CHECKS = ("linearity", "independence", "normality", "equal_variance", "outliers", "collinearity")

ENOUGH_ROWS = 30
_FEWEST_DF = 8
_MOST_PINNED = 20


class Misfit(NamedTuple):
    """A bend in one axis, or an interaction of two. `share` is its partial R²."""

    axes: tuple[Direction, ...]
    share: float
    p_value: float


class Dependence(NamedTuple):
    clustered: bool
    correlation: float
    p_value: float
    allowed_for: bool


class Shape(NamedTuple):
    skewness: float
    excess_kurtosis: float
    p_value: float


class Fan(NamedTuple):
    """The SD changes by `ratio` along a predictor or, if `along` is None, the fitted values."""

    along: Node | None
    ratio: float
    p_value: float
    allowed_for: bool


class Miscalibrated(NamedTuple):
    """A coefficient's HC3 error is `ratio` times its classical one."""

    column: int
    ratio: float
    p_value: float
    allowed_for: bool


class Outlier(NamedTuple):
    extreme: Extreme
    p_value: float


class Pinned(NamedTuple):
    """A row of leverage 1, and the slopes that rest on it alone."""

    row: int
    columns: tuple[int, ...]


class Overlap(NamedTuple):
    predictor: Covariate
    inflation: float


Detail: TypeAlias = Misfit | Dependence | Shape | Fan | Miscalibrated | Outlier | Pinned | Overlap
# Why nothing can be said.
Obstacle: TypeAlias = Literal["few_rows", "no_order", "no_rows", "no_error", "no_cluster_test"]


class Judgement(NamedTuple):
    verdict: Verdict
    detail: Detail | Obstacle | None = None


def judge(
    survey: Survey, gains: Sequence[Gain], serial: Test | None, covariance: Covariance
) -> dict[str, Judgement]:
    """`gains` are the probes'. `serial` is the Durbin–Watson test, if there is an order."""
    fit = survey.fit
    dependence = list(_dependence(survey, serial, covariance))
    spread = list(_spread(survey, covariance)) if fit.df_residual >= _FEWEST_DF else []
    linearity = _misfits(survey, gains, bool(spread), [detail for _, detail in dependence])
    pinned = [(True, row) for row in pinned_rows(survey) if row.columns]
    independence = _worst(fit, dependence)
    if not fit.request.order and survey.clusters is None:
        independence = Judgement("cannot tell", "no_order")
    elif not fit.request.order and survey.clusters:
        untestable = math.isnan(cluster_test(fit, survey.clusters)[1])
        independence = Judgement("cannot tell", "no_cluster_test") if untestable else independence
    return {
        "linearity": _worst(fit, list(linearity)),
        "independence": independence,
        "normality": _worst(fit, list(_shape(survey)) if fit.df_residual >= _FEWEST_DF else []),
        "equal_variance": _worst(fit, spread),
        "outliers": _worst(fit, [*pinned, *outliers(survey)]),
        "collinearity": collinearity(fit),
    }


def collinearity(fit: LinearFit) -> Judgement:
    inflation, predictor = max(
        predictor_inflations(fit), key=lambda pair: pair[0], default=(1, None)
    )
    if predictor is None or inflation < 5:
        return Judgement("none found")
    return Judgement("problem" if inflation >= 10 else "minor", Overlap(predictor, inflation))


def _worst(fit: LinearFit, found: Sequence[tuple[bool, Detail]]) -> Judgement:
    """`found` has each departure with evidence, the clearest first, and whether it is large."""
    if found:
        matters, detail = max(found, key=lambda pair: pair[0])
        return Judgement("problem" if matters else "minor", detail)
    enough = fit.n >= ENOUGH_ROWS and fit.df_residual >= _FEWEST_DF
    return Judgement("none found") if enough else Judgement("cannot tell", "few_rows")


def _misfits(
    survey: Survey, gains: Sequence[Gain], uneven: bool, dependence: Sequence[Dependence]
) -> Iterator[tuple[bool, Detail]]:
    """Unequal variance and dependence inflate these F tests, so each is allowed for."""
    fit, evidence, probes = survey.fit, survey.evidence, survey.probes
    pairs = [
        (p, gain)
        for p, gain in zip(probes.probes, gains, strict=True)
        if gain.df and gain.df_residual > 1
    ]
    tried = {size: sum(len(probe.axes) == size for probe, _ in pairs) for size in (1, 2)}
    starts = np.cumsum([RESET.stop**2] + [(p.at.stop - p.at.start) ** 2 for p in probes.probes])
    start_of = {probe.at.start: start for probe, start in zip(probes.probes, starts, strict=False)}
    for probe, gain in sorted(pairs, key=lambda pair: -pair[1].squares / math.sqrt(pair[1].df)):
        noise = (
            evidence.added_noise[RESET.stop + probe.at.start]
            / evidence.added_own[start_of[probe.at.start]]
        )
        design_effect = max([1, *(_design_effect(survey, probe.axes, one) for one in dependence)])
        inflation = design_effect * (max(noise, 1) if uneven or fit.request.sampling_weights else 1)
        p = gain.test(inflation).p_value * tried[len(probe.axes)]
        if p < (0.015 if len(probe.axes) == 1 else 0.01):
            axes = tuple(probes.axes[k] for k in probe.axes)
            own = max(own_squares(fit, axis.predictor) for axis in axes) / fit.mean_square
            matters = gain.share >= 0.02 or (gain.share >= 0.01 and gain.squares >= 0.1 * own)
            yield matters, Misfit(axes, gain.share, p)


def _design_effect(survey: Survey, axes: Sequence[int], found: Dependence) -> float:
    """Clustering costs only as much as the columns tried vary between clusters, not within them."""
    if not found.clustered or survey.clusters is None:
        return (1 + found.correlation) / max(1 - found.correlation, 0.05)
    weights, _, *sums = survey.clusters.totals.T
    between = min(np.sum(sums[2 * k] ** 2 / weights) / np.sum(sums[2 * k + 1]) for k in axes)
    return float(1 + (survey.fit.n / len(weights) * between - 1) * found.correlation)


def _dependence(
    survey: Survey, serial: Test | None, covariance: Covariance
) -> Iterator[tuple[bool, Dependence]]:
    if survey.clusters is not None:
        test, correlation = cluster_test(survey.fit, survey.clusters)
        if test.p_value < 0.02:
            yield False, Dependence(True, correlation, test.p_value, allowed_for=True)
    if serial is not None and serial.p_value < 0.02:
        correlation, allowed = 1 - serial.statistic / 2, covariance.kind in ("HAC", "CR1", "CR2")
        yield (
            abs(correlation) > 0.2 and not allowed,
            Dependence(False, correlation, serial.p_value, allowed),
        )


def _shape(survey: Survey) -> Iterator[tuple[bool, Detail]]:
    n, *sums = survey.evidence.powers
    mean, second, third, fourth = np.array(sums) / n
    variance = second - mean**2
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2 - 3
    if len(judged := residuals(survey)[1]):
        p = shapiro_wilk(judged[~np.isnan(judged)])[1]
    else:  # Jarque and Bera's test
        p = chi_squared_upper(n * (skewness**2 / 6 + kurtosis**2 / 24), 2)
    if p < 0.02:
        yield (
            bool(abs(skewness) > 0.75 or kurtosis >= 2),
            Shape(float(skewness), float(kurtosis), p),
        )


def _spread(survey: Survey, covariance: Covariance) -> Iterator[tuple[bool, Detail]]:
    """The residuals' size against the fitted values, each number and each coefficient's pulls."""
    evidence, fit, allowed = survey.evidence, survey.fit, covariance.meat is not None
    n, mean_size = evidence.powers[0], evidence.size / evidence.powers[0]
    means, second, cross = evidence.spread / n
    variances = np.where(second - means**2 > 1e-9 * second + 1e-300, second - means**2, np.nan)
    slopes = (cross - means * mean_size) / variances
    explained = slopes**2 * variances / max(evidence.powers[2] / n - mean_size**2, 1e-12)
    # Residuals that share a fitted parameter are not independent, so count degrees of freedom.
    df = fit.df_residual - 1
    p_values = t_two_sided(np.sqrt(df * explained / (1 - explained).clip(1e-16)), df)
    along = [None, *(axis.node for axis in survey.probes.axes if not axis.levels)]
    for index in np.argsort(p_values[: len(along)]):
        p = float(p_values[index]) * (1 if index == 0 else len(along) - 1)
        if p < (0.012 if index == 0 else 0.005):
            # From the 10th percentile to the 90th, if the axis is about normal.
            half = 1.28 * slopes[index] * math.sqrt(variances[index]) / mean_size
            ratio = float(max(1 + half, 0.02) / max(1 - half, 0.02))
            yield not allowed and not 1 / 1.5 < ratio < 1.5, Fan(along[index], ratio, p, allowed)
    for index in np.argsort(pulls := p_values[len(along) :]):
        if (p := float(pulls[index]) * len(pulls)) < 0.008:
            ratio, column = math.sqrt(evidence.hc3[index]), int(survey.gauge.columns[index])
            yield (
                not allowed and not 1 / 1.15 < ratio < 1.15,
                Miscalibrated(column, ratio, p, allowed),
            )


def outliers(survey: Survey) -> Iterator[tuple[bool, Outlier]]:
    """Each row that is too far out for chance, and whether it is far enough out to matter."""
    for extreme in survey.evidence.extremes if survey.fit.df_residual > 2 else ():
        if (p := outlier_test(survey, extreme.judged).p_value) < 0.02:
            yield extreme.cooks_distance >= 0.5 or extreme.judged >= 8, Outlier(extreme, p)


def pinned_rows(survey: Survey) -> Iterator[Pinned]:
    """A dummy is no slope: its coefficient is plainly about the rows at its level."""
    fit, layout = survey.fit, survey.fit.design.layout

    def is_slope(column: int) -> bool:
        variables = layout.variables_of(layout.columns[column].term) if column else []
        dummies = [v.role == "factor" or fit.tally.extents[v.node] == (0, 1) for v in variables]
        return bool(dummies) and not any(dummies)

    for row, direction in survey.evidence.pinned[:_MOST_PINNED]:
        root = fit.least_squares.root
        scale = np.linalg.norm(root, axis=1) * np.linalg.norm(direction)
        resting = np.flatnonzero(abs(root @ direction) > 1e-6 * scale).tolist()
        yield Pinned(row, tuple(filter(is_slope, resting)))
