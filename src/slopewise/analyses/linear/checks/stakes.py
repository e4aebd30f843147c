"""What the reader asked about, and whether a departure would change the answer."""

from typing import NamedTuple

import numpy as np

from slopewise.analyses.linear.axes import axes_of
from slopewise.analyses.linear.checks.additions import Addition
from slopewise.analyses.linear.checks.gathering import Inspection
from slopewise.analyses.linear.covariance import Covariance
from slopewise.analyses.linear.fit import LinearFit
from slopewise.effects.associations import MOST_PREDICTORS
from slopewise.effects.covariates import Covariate, exposure_among, predictors_of
from slopewise.effects.sides import sided_column
from slopewise.numerics.distributions import f_upper, one_sided, t_two_sided
from slopewise.request.model import side_of


class Fragility(NamedTuple):
    """One row takes a coefficient's p-value across the threshold.

    It `is_claim` if that coefficient's test is the whole test of its term.
    """

    row: int
    column: int
    p_value: float
    p_without: float
    is_claim: bool


def of_interest(fit: LinearFit) -> list[Covariate]:
    """The exposure, or else every predictor that gets a sentence."""
    every, exposure = predictors_of(fit), fit.request.exposure
    return [exposure_among(fit, every, exposure)] if exposure else every[:MOST_PREDICTORS]


def readable_terms(fit: LinearFit) -> set[int]:
    """The terms of interest whose coefficients mean something alone.

    One column of a curve does not, nor a main effect that is read where its partner is zero.
    """
    layout = fit.design.layout
    curves = {
        term
        for predictor in predictors_of(fit)
        if sum(layout.variables[index].width for index in predictor.variables) > 1
        for term in predictor.terms
    }
    crossed = [set(term) for term in layout.terms.terms if len(term) > 1]
    return {
        term
        for predictor in of_interest(fit)
        for term in predictor.terms
        if term not in curves and not any(set(layout.terms.terms[term]) < one for one in crossed)
    }


def crosses(one: float, other: float, alpha: float) -> bool:
    """Whether two p-values lie on either side of the threshold, and not merely astride it."""
    low, high = sorted([one, other])
    return low < alpha and high >= max(1.4 * alpha, 2 * low)


def moves_answer(
    fit: LinearFit,
    covariance: Covariance,
    addition: Addition,
    members: list[Covariate],
    inflation: float,
) -> bool:
    """Whether adding columns in `members` would change a test of interest, or an estimate by much.

    The refit follows from the sums in hand. `inflation` is that of the added columns' variance.
    """
    alpha, gained = 1 - fit.request.level, addition.gain.squares / inflation
    for predictor in of_interest(fit):
        axes = axes_of(fit, predictor.reach(fit.design))
        effects = axes @ fit.least_squares.effects
        before = covariance.test(effects, axes)
        if not before.statistic > 0:
            continue
        own, df = before.statistic * before.df, before.df
        if predictor in members:
            after, df = own + gained, df + addition.gain.df
            moves = gained > 4 * own
        else:
            scale = np.sqrt(own / (effects @ effects))  # to standard errors of the kind in use
            overlap = axes @ addition.overlap
            shift = overlap @ addition.effects * np.sqrt(fit.mean_square) * scale
            moved = effects * scale - shift
            after = moved @ np.linalg.solve(np.eye(len(axes)) + overlap @ overlap.T, moved)
            moves = shift @ shift > max(df, 0.2**2 * own)
        if moves or crosses(before.p_value, f_upper(after / df, df, before.df_residual), alpha):
            return True
    return False


def fragilities(inspection: Inspection, covariance: Covariance) -> list[Fragility]:
    """What the most decisive row decides, claims first. Only classical tests have a formula."""
    fit, alpha = inspection.fit, 1 - inspection.fit.request.level
    if covariance.meat is not None or fit.df_residual < 10 or not inspection.evidence.tipping:
        return []
    layout, terms, least_squares = fit.design.layout, readable_terms(fit), fit.least_squares
    found: dict[tuple[int, int], Fragility] = {}
    for column, row, statistic in inspection.evidence.tipping:
        if (term := layout.columns[column].term) in terms:
            error = np.linalg.norm(least_squares.root[column]) * inspection.gauge.sigma
            p = float(t_two_sided(least_squares.coefficients[column] / error, fit.df_residual))
            without = float(t_two_sided(statistic, fit.df_residual - 1))
            if column == sided_column(fit, fit.request):
                side = side_of(fit.request.alternative)
                p = float(one_sided(p, side * least_squares.coefficients[column] > 0))
                without = float(one_sided(without, side * statistic > 0))
            if crosses(p, without, alpha):
                is_claim = len(layout.spans[term]) == 1 and fit.design.terms.intercept
                found[row, column] = Fragility(row, column, p, without, is_claim)
    ranked = sorted(found.values(), key=lambda one: (not one.is_claim, _closeness(one), one.row))
    return [one for one in ranked if one.row == ranked[0].row]


def _closeness(found: Fragility) -> float:
    return min(found.p_value, found.p_without) / max(found.p_value, found.p_without)
