"""A fitted curve with its parameters' intervals, and the answers to what its request asks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from slopewise.analyses.curve.fitting import FittedCurve, fit_from
from slopewise.analyses.curve.predictor import CurvePredictor
from slopewise.analyses.curve.profiles import BetterFitError, profile_limits
from slopewise.effects.calibration import Calibration, calibrate
from slopewise.effects.estimates import Estimates
from slopewise.effects.inverse import Inverse, invert
from slopewise.effects.prediction import Predicted, predicted
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, distinct, listing
from slopewise.request.predict import PredictRequest

_MOST_RESTARTS = 10


class Duration(NamedTuple):
    """A half-life or doubling time. Its limits are those of its rate, transformed."""

    name: str
    estimate: float
    conf_low: float
    conf_high: float


@dataclass(frozen=True, eq=False)
class CurveAnswers:
    """`prediction`, `inverse` and `calibration` are `None` unless the request asked for them."""

    fit: FittedCurve
    coefficients: Estimates
    predictor: CurvePredictor
    prediction: Predicted | None
    inverse: Inverse | None
    calibration: Calibration | None

    @property
    def duration(self) -> Duration | None:
        use = self.fit.model.whole
        if use is None or (period := use.curve.period) is None:
            return None
        for name, parameter in use.own.items():
            if parameter.name == period.parameter:
                row = self.coefficients[self.fit.model.parameters.index(name)]
                rates = period.rate(np.array([row.estimate, row.conf_high, row.conf_low]))
                times = math.log(2) / np.where(rates > 0, rates, np.nan)
                return Duration(period.name, *times.tolist()) if rates[0] > 0 else None
        return None

    @property
    def notes(self) -> tuple[Note, ...]:
        asked = (part.notes for part in (self.prediction, self.inverse, self.calibration) if part)
        return distinct(self.fit.notes, self._open_limits(), *asked)

    def _open_limits(self) -> Iterator[Note]:
        names, found = np.array(self.fit.model.parameters), self.coefficients
        for side, limits in (("lower", found.conf_low), ("upper", found.conf_high)):
            if len(unlimited := names[np.isnan(limits)]):
                yield Note(
                    "open_interval",
                    f"No {side} limit was found for {listing(unlimited)}: far different values fit "
                    "about as well, so the standard errors and bands understate the doubt. Data "
                    "over a wider range, or a simpler curve, would help.",
                )


def answer_curve(fit: FittedCurve) -> CurveAnswers:
    fit, coefficients = _estimated(fit)
    model, request = CurvePredictor.of(fit), fit.request
    return CurveAnswers(
        fit,
        coefficients,
        model,
        predicted(model, PredictRequest(at=request.at)) if request.at else None,
        invert(model.with_gaps, request.inverse) if request.inverse else None,
        _calibration(fit, model) if request.calibrate or request.unknown else None,
    )


def _calibration(fit: FittedCurve, model: CurvePredictor) -> Calibration:
    rank, unknowns = fit.n - fit.df_residual, fit.request.unknown
    return calibrate(model.with_gaps, fit.observations.sample, rank, unknowns, straight=False)


def _wald_estimates(fit: FittedCurve) -> Estimates:
    errors = fit.sigma * np.hypot.reduce(abs(fit.root), axis=1)
    found = Estimates.of(fit.point.values, errors, fit.df_residual, fit.request.level)
    return replace(
        found,
        statistic=np.where(fit.at_bound, np.nan, found.statistic),
        p_value=np.where(fit.at_bound, np.nan, found.p_value),
        conf_low=fit.bounds.clipped(found.conf_low),
        conf_high=fit.bounds.clipped(found.conf_high),
    )


def _estimated(fit: FittedCurve) -> tuple[FittedCurve, Estimates]:
    """The fit moves to any better one that its profiles come across."""
    for _ in range(_MOST_RESTARTS):
        # So near an exact fit, the two kinds of interval agree, and rounding would blur a profile.
        nearly_exact = fit.sigma < 1e5 * fit.surface.rounding
        if fit.request.intervals == "wald" or nearly_exact:
            return fit, _wald_estimates(fit)
        try:
            low, high = profile_limits(fit)
        except BetterFitError as better:
            fit = fit_from(fit.request, fit.model, fit.observations, fit.bounds, better.values)
        else:
            return fit, replace(_wald_estimates(fit), conf_low=low, conf_high=high)
    raise SlopewiseError(
        f"The fit did not converge: other values of {listing(fit.model.parameters)} keep fitting "
        f"better. Plot the data, and give {Mention('start')} values that draw a curve near them.",
        "start",
    )
