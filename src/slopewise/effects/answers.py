"""The answers to the questions that a request asks of a model of a mean."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from slopewise.caching import cached_property
from slopewise.effects.associations import (
    Association,
    Exposure,
    association,
    associations,
    exposure,
    require_known,
)
from slopewise.effects.calibration import Calibration, calibrate, is_line
from slopewise.effects.covariates import predictors_of
from slopewise.effects.hypotheses import Hypothesis, hypothesis
from slopewise.effects.inverse import Inverse, invert
from slopewise.effects.means import Means, Slopes, adjusted_means, simple_slopes
from slopewise.effects.model import MeanModel
from slopewise.effects.prediction import Predicted, predicted
from slopewise.effects.sides import sided_place, sided_predictor
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention
from slopewise.notes import Note, distinct
from slopewise.request.model import MeanRequest
from slopewise.request.predict import PredictRequest

Model = TypeVar("Model", bound=MeanModel, covariant=True)
Asked = TypeVar("Asked", bound=MeanModel)


@dataclass(frozen=True, eq=False)
class Answers(Generic[Model]):
    """A field is `None` if its question was not asked. The properties need no asking."""

    model: Model
    means: Means | None = None
    slopes: Slopes | None = None
    hypothesis: Hypothesis | None = None
    exposure: Exposure | None = None
    prediction: Predicted | None = None
    inverse: Inverse | None = None
    calibration: Calibration | None = None

    @property
    def request(self) -> MeanRequest:
        return self.model.request

    @cached_property
    def associations(self) -> list[Association]:
        return associations(self.model)

    @property
    def predictor_count(self) -> int:
        """Of which the first few have `associations`."""
        return len(predictors_of(self.model.fit))

    @property
    def own_notes(self) -> tuple[Note, ...]:
        """On the answers, and not on the model."""
        parts = (self.means, self.slopes, self.prediction, self.inverse, self.calibration)
        return distinct(*(part.notes for part in parts if part))

    @property
    def notes(self) -> tuple[Note, ...]:
        return distinct(self.model.notes, self.own_notes)


def answer(model: Asked) -> Answers[Asked]:
    request = model.request
    if request.by and not request.slopes:
        raise SlopewiseError(f"{Mention('by')} goes with {Mention('slopes', 'COLUMN')}.", "slopes")
    if request.balanced and not (request.means or request.slopes):
        message = f"{Mention('balanced')} goes with {Mention('means')} or {Mention('slopes')}."
        raise SlopewiseError(message, "means")
    if request.randomised and not request.exposure:
        message = (
            f"{Mention('randomised')} needs {Mention('exposure', 'TERM')}: what was randomised."
        )
        raise SlopewiseError(message, "exposure")
    if request.per or request.expect:
        require_known(model)
    if request.alternative:
        _require_one_direction(model)
    means, slopes, balanced = request.means, request.slopes, request.balanced
    return Answers(
        model,
        means=adjusted_means(model, means, balanced) if means else None,
        slopes=simple_slopes(model, slopes, request.by, balanced) if slopes else None,
        hypothesis=hypothesis(model, request.test) if request.test else None,
        exposure=exposure(model, request.exposure) if request.exposure else None,
        prediction=predicted(model.predictor, PredictRequest(at=request.at))
        if request.at
        else None,
        inverse=invert(model.predictor, request.inverse) if request.inverse else None,
        calibration=_calibration(model) if request.calibrate or request.unknown else None,
    )


def _calibration(model: MeanModel) -> Calibration:
    fit, unknowns = model.fit, model.request.unknown
    sample = fit.rows_for("A calibration")
    return calibrate(model.predictor, sample, fit.rank, unknowns, is_line(fit.design))


def _require_one_direction(model: MeanModel) -> None:
    """A one-sided test needs one estimate, whose sign says which way the mean goes."""
    fit, request = model.fit, model.request
    every, hypothesis = predictors_of(fit), Mention("test", "HYPOTHESIS")
    predictor, place = sided_predictor(fit, request), sided_place(fit, request)
    if len(request.test) == 1:
        return
    if predictor and place is not None:
        found, row = association(model, predictor, every), model.coefficients[place]
        if found.side and not found.effects[0].estimate.estimate * row.estimate < 0:
            return
    if request.test:
        reason = "a joint test of several hypotheses has none. Test one at a time."
    elif len(every) != 1 and not request.exposure:
        reason = (
            f"this model has {len(every):,} predictors. Name the one with "
            f"{Mention('exposure', 'TERM')}, or state a hypothesis with {hypothesis}."
        )
    else:
        reason = (
            "a curve, an interaction, a reversed scale or a factor of several levels has no one "
            f"slope. Name the coefficient or difference with {hypothesis}."
        )
    message = f"{Mention('alternative')} gives the direction of one estimate, and {reason}"
    raise SlopewiseError(message, "alternative")
