"""The answers to the questions that a request asks of its model."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from slopewise.errors import SlopewiseError
from slopewise.inference.anova import AnovaRow, anova
from slopewise.inference.effect_sizes import EffectSizes, effect_sizes
from slopewise.inference.effects import Association, Exposure, associations, exposure, require_known
from slopewise.inference.estimator import Estimator
from slopewise.inference.hypotheses import Hypothesis, hypothesis
from slopewise.inference.means import Means, Slopes, adjusted_means, simple_slopes
from slopewise.inference.prediction import LinearPredictor, Predicted, predicted
from slopewise.notes import Note
from slopewise.request.fit import FitRequest
from slopewise.request.predict import PredictRequest

if TYPE_CHECKING:
    from slopewise.inference.inverse import Inverse
    from slopewise.inference.validation import Validation


@dataclass(frozen=True, eq=False)
class Answers:
    """A field is `None` if its question was not asked. The properties need no asking."""

    estimator: Estimator
    asked_anova: list[AnovaRow] | None = None
    means: Means | None = None
    slopes: Slopes | None = None
    hypothesis: Hypothesis | None = None
    exposure: Exposure | None = None
    effect_sizes: EffectSizes | None = None
    prediction: Predicted | None = None
    inverse: "Inverse | None" = None
    validation: "Validation | None" = None

    @property
    def request(self) -> FitRequest:
        return self.estimator.request

    @cached_property
    def anova(self) -> list[AnovaRow]:
        return self.asked_anova or anova(self.estimator, 2)

    @cached_property
    def associations(self) -> list[Association]:
        return associations(self.estimator)

    @property
    def notes(self) -> tuple[Note, ...]:
        parts = (self.means, self.prediction, self.inverse, self.validation)
        further = (note for part in parts if part for note in part.notes)
        return (*self.estimator.notes, *further)


def answer(estimator: Estimator) -> Answers:
    request = estimator.request
    if request.by and not request.slopes:
        raise SlopewiseError("--by goes with --slopes COLUMN.", "slopes")
    if request.balanced and not (request.means or request.slopes):
        raise SlopewiseError("--balanced goes with --means or --slopes.", "means")
    if request.per or request.expect:
        require_known(estimator)
    at = request.at and PredictRequest(at=request.at)
    return Answers(
        estimator,
        anova(estimator, request.anova) if request.anova else None,
        adjusted_means(estimator, request.means, request.balanced) if request.means else None,
        simple_slopes(estimator, request.slopes, request.by, request.balanced)
        if request.slopes
        else None,
        hypothesis(estimator, request.test) if request.test else None,
        exposure(estimator, request.exposure) if request.exposure else None,
        effect_sizes(estimator) if request.effect_sizes else None,
        predicted(LinearPredictor.of(estimator), at) if at else None,
        _inverse(estimator) if request.inverse else None,
        _validation(estimator) if request.validate else None,
    )


def _inverse(estimator: Estimator) -> "Inverse":
    from slopewise.inference.inverse import invert

    return invert(LinearPredictor.of(estimator), estimator.request.inverse)


def _validation(estimator: Estimator) -> "Validation":
    from slopewise.inference.validation import validate

    return validate(estimator.fit)
