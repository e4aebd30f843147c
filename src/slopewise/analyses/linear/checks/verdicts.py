"""Verdicts on the assumptions. A problem needs both evidence and a size that matters.

The thresholds are calibrated by benchmarks/verdicts.py.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from slopewise.analyses.linear.checks.additions import Addition, Test
from slopewise.analyses.linear.checks.classical import outlier_test, residuals
from slopewise.analyses.linear.checks.collinearity import predictor_inflations
from slopewise.analyses.linear.checks.departures import (
    Dependence,
    Detail,
    Fan,
    Judgement,
    Limited,
    Miscalibrated,
    Misfit,
    Outlier,
    Overlap,
    Patchy,
    Pinned,
    Shape,
)
from slopewise.analyses.linear.checks.gathering import Inspection
from slopewise.analyses.linear.checks.independence import cluster_test
from slopewise.analyses.linear.checks.masking import masked_rows
from slopewise.analyses.linear.checks.probes import Direction, Probe, own_squares
from slopewise.analyses.linear.checks.screening import on_every_row
from slopewise.analyses.linear.checks.stakes import moves_answer, of_interest
from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit
from slopewise.design.sample import FEWEST_TO_BE_CODES
from slopewise.effects.grids import has_two_values, moments_of
from slopewise.numerics.distributions import chi_squared_upper
from slopewise.numerics.shapiro import shapiro_wilk

CHECKS = ("linearity", "independence", "normality", "equal_variance", "outliers", "collinearity")

ENOUGH_ROWS = 30
_FEWEST_DF = 8
_MOST_PINNED = 20
_MOST_NOISE = 5
_MOST_MISFITS_FOLLOWED = 5
_WORTH_A_SCAN = 0.04


def judge(
    inspection: Inspection,
    serial: Test | None,
    covariance: Covariance,
    grouped: Inspection | None,
) -> dict[str, Judgement]:
    """`serial` is the Durbin–Watson test, if there is an order.

    `grouped` is an inspection by clusters, whether those were asked for or found.
    """
    fit, limit = inspection.fit, limited(inspection)
    dependence = list(_dependence(grouped, serial, covariance))
    spread = list(_spread(inspection, covariance)) if fit.df_residual >= _FEWEST_DF else []
    related = [detail for _, detail in dependence]
    misfits = _misfits(inspection, grouped, covariance, bool(spread or limit), related)
    judgements = {
        "linearity": _worst(fit, list(misfits)),
        "independence": _worst(fit, dependence),
        "normality": _worst(fit, list(_shape(inspection)) if fit.df_residual >= _FEWEST_DF else []),
        "equal_variance": _worst(fit, spread),
        "outliers": _stray_rows(inspection, limit, related),
        "collinearity": collinearity(fit),
    }
    if not fit.request.order:
        if not (grouped and grouped.clusters):
            judgements["independence"] = Judgement("cannot tell", "no_order")
        elif math.isnan(cluster_test(grouped.fit, grouped.clusters)[1]):
            judgements["independence"] = Judgement("cannot tell", "no_cluster_test")
    if limit:
        judgements["normality"] = Judgement(
            "problem" if covariance.meat is None else "minor", limit
        )
    if not fit.df_model:
        nothing = Judgement("cannot tell", "no_predictors")
        judgements |= {"linearity": nothing, "equal_variance": nothing}
    return judgements


def limited(inspection: Inspection) -> Limited | None:
    fit, outcome = inspection.fit, inspection.fit.design.terms.outcome
    zeros, (_, high) = inspection.profile.zeros / fit.n, fit.tally.extents[outcome]
    if has_two_values(fit, outcome) and fit.n >= FEWEST_TO_BE_CODES:
        return Limited("two values", zeros)
    mean, _ = moments_of(fit, outcome) or (high, 0)
    if zeros >= 0.2 and inspection.profile.zeros >= 8 and mean < high / 3:
        return Limited("zeros" if inspection.profile.fractions else "count", zeros)
    return None


def collinearity(fit: LinearFit) -> Judgement:
    """Overlap among adjustments does the exposure no harm."""
    found = [Overlap(one, size) for size, one in predictor_inflations(fit) if size >= 5]
    if found and fit.request.exposure:
        (exposure,) = of_interest(fit)
        found = [one._replace(beside_the_point=one.predictor != exposure) for one in found]
    if not found:
        return Judgement("none found")
    worst = max(found, key=lambda one: (not one.beside_the_point, one.inflation))
    matters = worst.inflation >= 10 and not worst.beside_the_point
    return Judgement("problem" if matters else "minor", worst)


def _stray_rows(
    inspection: Inspection, limit: Limited | None, related: Sequence[Dependence]
) -> Judgement:
    """The rarer of two values always has large residuals, and related rows stray together."""
    fit = inspection.fit
    found: list[tuple[bool, Detail]] = [
        (True, row) for row in pinned_rows(inspection) if row.columns
    ]
    if limit and limit.kind == "two values":
        return _worst(fit, found) if found else Judgement("cannot tell", "two_values")
    singly = list(outliers(inspection))
    if not limit and all(one.correlation < 0.3 for one in related):
        plain = [one.extreme.row for _, one in singly if not one.in_tail]
        masked = masked_rows(fit, inspection.evidence.held, inspection.gauge.columns, plain)
        found += [(True, masked)] if masked else []
    return _worst(fit, [*found, *sorted(singly, key=lambda pair: pair[1].in_tail)])


def _worst(fit: LinearFit, found: Sequence[tuple[bool, Detail]]) -> Judgement:
    """`found` has each departure with evidence, the clearest first, and whether it is large."""
    if found:
        matters, detail = max(found, key=lambda pair: pair[0])
        return Judgement("problem" if matters else "minor", detail)
    enough = fit.n >= ENOUGH_ROWS and fit.df_residual >= _FEWEST_DF
    return Judgement("none found") if enough else Judgement("cannot tell", "few_rows")


def _misfits(
    inspection: Inspection,
    grouped: Inspection | None,
    covariance: Covariance,
    uneven: bool,
    dependence: Sequence[Dependence],
) -> Iterator[tuple[bool, Detail]]:
    """Unequal variance and dependence inflate these F tests, so each is allowed for."""
    fit, probes = inspection.fit, inspection.probes

    def ranked(found: Iterable[tuple[Probe, Addition]]) -> list[tuple[Probe, Addition]]:
        testable = (pair for pair in found if pair[1].gain.df and pair[1].gain.df_residual > 1)
        return sorted(testable, key=lambda pair: -pair[1].gain.squares / pair[1].gain.df ** 0.5)

    def tested(probe: Probe, addition: Addition) -> tuple[float, float]:
        """Its p-value, allowing for the others tried, and the inflation that it allows for."""
        axes = [probes.axes[k] for k in probe.axes]
        design_effect = max(
            [1, *(_design_effect(grouped or inspection, axes, one) for one in dependence)]
        )
        # A strong bend swells the residuals at the ends, and would pass itself off as their spread.
        most = math.inf if fit.request.sampling_weights else _MOST_NOISE if uneven else 1
        inflation = design_effect * min(max(addition.noise, 1), most)
        return addition.gain.test(inflation).p_value * tried[len(axes)], inflation

    pairs = ranked(zip(probes.probes, inspection.additions, strict=True))
    tried = Counter(len(probe.axes) for probe, _ in pairs)
    if inspection.screen and inspection.screen.estimates_probes:
        pairs = [pair for pair in pairs if tested(*pair)[0] < _WORTH_A_SCAN]
        if first := [probe for probe, _ in pairs[:_MOST_MISFITS_FOLLOWED]]:
            exact = on_every_row(fit, inspection.gauge, probes, first)
            pairs[: len(first)] = ranked(zip(first, exact, strict=True))
    for place, (probe, addition) in enumerate(pairs):
        gain, axes = addition.gain, tuple(probes.axes[k] for k in probe.axes)
        p, inflation = tested(probe, addition)
        if p < (0.015 if len(probe.axes) == 1 else 0.01):
            own = max(own_squares(fit, axis.predictor) for axis in axes) / fit.mean_square
            matters = gain.share >= 0.02 or (gain.share >= 0.01 and gain.squares >= 0.1 * own)
            if not matters and p < 0.001 and place < _MOST_MISFITS_FOLLOWED:
                members = [axis.predictor for axis in axes]
                matters = moves_answer(fit, covariance, addition, members, inflation)
            yield matters, Misfit(axes, gain.share, p)


def _design_effect(inspection: Inspection, axes: Sequence[Direction], found: Dependence) -> float:
    """Clustering costs only as much as the columns tried vary between clusters, not within them."""
    if not found.cluster or inspection.clusters is None or inspection.cluster_axes is None:
        return (1 + found.correlation) / max(1 - found.correlation, 0.05)
    weights, *sums = inspection.cluster_axes.totals.T
    nodes = {axis.node for axis in axes}
    tried = [k for k, axis in enumerate(inspection.probes.axes) if axis.node in nodes]
    shares = (np.sum(sums[2 * k] ** 2 / weights) / np.sum(sums[2 * k + 1]) for k in tried)
    between = min(shares, default=1)
    return float(
        1 + (inspection.fit.n / len(inspection.clusters.keys) * between - 1) * found.correlation
    )


def _dependence(
    grouped: Inspection | None, serial: Test | None, covariance: Covariance
) -> Iterator[tuple[bool, Dependence]]:
    if grouped and grouped.clusters:
        test, correlation = cluster_test(grouped.fit, grouped.clusters)
        if test.p_value < 0.01:
            allowed = covariance.clusters is not None
            others = grouped.fit.n / len(grouped.clusters.keys) - 1
            yield (
                not allowed and max(correlation, others * correlation / 2) >= 0.1,
                Dependence(grouped.fit.request.cluster, correlation, test.p_value, allowed),
            )
    if serial is not None and serial.p_value < 0.02:
        correlation, allowed = 1 - serial.statistic / 2, covariance.kind in ("HAC", "CR1", "CR2")
        yield (
            abs(correlation) > 0.2 and not allowed,
            Dependence(None, correlation, serial.p_value, allowed),
        )


def _shape(inspection: Inspection) -> Iterator[tuple[bool, Detail]]:
    n, *sums = inspection.totals.powers
    mean, second, third, fourth = np.array(sums) / n
    variance = second - mean**2
    skewness = (third - 3 * mean * second + 2 * mean**3) / variance**1.5
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2 - 3
    if len(judged := residuals(inspection)[1]):
        p = shapiro_wilk(judged[~np.isnan(judged)])[1]
    else:  # Jarque and Bera's test
        p = chi_squared_upper(n * (skewness**2 / 6 + kurtosis**2 / 24), 2)
    if p < 0.02:
        yield (
            bool(abs(skewness) > 0.75 or kurtosis >= 2),
            Shape(float(skewness), float(kurtosis), p),
        )


def _spread(inspection: Inspection, covariance: Covariance) -> Iterator[tuple[bool, Detail]]:
    """The residuals' size against the fitted values, each number and each coefficient's pulls."""
    evidence, fit, allowed = inspection.evidence, inspection.fit, covariance.meat is not None
    changes, p_values = evidence.spread.trends(fit.df_residual)
    along = [None, *(axis.node for axis in inspection.probes.axes if not axis.levels)]
    for index in np.argsort(p_values[: len(along)]):
        p = float(p_values[index]) * (1 if index == 0 else len(along) - 1)
        if p < (0.012 if index == 0 else 0.005):
            # From the 10th percentile to the 90th, if the axis is about normal.
            half = 1.28 * changes[index]
            ratio = float(max(1 + half, 0.02) / max(1 - half, 0.02))
            yield not allowed and not 1 / 1.5 < ratio < 1.5, Fan(along[index], ratio, p, allowed)
    for cells in sorted(
        inspection.cells.compared(inspection.totals.cells), key=lambda one: one.p_value
    ):
        if cells.p_value < 0.004:
            yield (
                not allowed and cells.ratio >= 2 and cells.excess >= 0.1,
                Patchy(cells.factors, cells.ratio, cells.p_value, allowed),
            )
    for index in np.argsort(pulls := p_values[len(along) :]):
        if (p := float(pulls[index]) * len(pulls)) < 0.008:
            ratio, column = math.sqrt(evidence.hc3[index]), int(inspection.gauge.columns[index])
            yield (
                not allowed and not 0.8 < ratio < 1.15 and _is_asked_about(fit, column),
                Miscalibrated(column, ratio, p, allowed),
            )


def _is_asked_about(fit: LinearFit, column: int) -> bool:
    term = fit.design.layout.columns[column].term
    return any(term in predictor.terms for predictor in of_interest(fit))


def outliers(inspection: Inspection) -> Iterator[tuple[bool, Outlier]]:
    """Each row that is too far out for chance, and whether it is far enough out to matter."""
    extremes = inspection.evidence.extremes if inspection.fit.df_residual > 2 else []
    sizes = [extreme.judged for extreme in extremes]
    before_gap = max(
        (k for k in range(1, len(sizes)) if sizes[k - 1] > 1.5 * sizes[k] and sizes[k - 1] >= 5),
        default=0,
    )
    # Among millions of rows, even a harmless tail reaches 8.
    beyond_tails = 8 * max(inspection.fit.n / 100_000, 1) ** (1 / 8)
    for place, extreme in enumerate(extremes):
        if (p := outlier_test(inspection, extreme.judged).p_value) < 0.02:
            alone = extreme.cooks_distance >= 0.5 or (place < before_gap and p < 1e-4)
            yield alone or extreme.judged >= beyond_tails, Outlier(extreme, p, in_tail=not alone)


def pinned_rows(inspection: Inspection) -> Iterator[Pinned]:
    """A dummy is no slope: its coefficient is plainly about the rows at its level."""
    fit, layout = inspection.fit, inspection.fit.design.layout

    def is_slope(column: int) -> bool:
        variables = layout.variables_of(layout.columns[column].term) if column else []
        dummies = [v.role == "factor" or fit.tally.extents[v.node] == (0, 1) for v in variables]
        return bool(dummies) and not any(dummies)

    for row, direction in inspection.evidence.pinned[:_MOST_PINNED]:
        root = fit.least_squares.root
        scale = np.linalg.norm(root, axis=1) * np.linalg.norm(direction)
        resting = np.flatnonzero(abs(root @ direction) > 1e-6 * scale).tolist()
        yield Pinned(row, tuple(filter(is_slope, resting)))
