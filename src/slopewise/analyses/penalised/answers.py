"""A penalised fit with the answers to the questions that its request asks."""

from dataclasses import dataclass

from slopewise.analyses.linear.validation import Validation
from slopewise.analyses.penalised.fitting import PenalisedModel
from slopewise.analyses.penalised.predictor import PenalisedPredictor
from slopewise.analyses.penalised.validation import validate_penalised
from slopewise.effects.prediction import Predicted, predicted
from slopewise.notes import Note, distinct
from slopewise.request.predict import PredictRequest

_NO_P_VALUES = Note(
    "no_p_values",
    "There are no p-values or intervals. The coefficients are shrunk towards 0 on purpose, and the "
    "same data chose what to keep and how far to shrink it, so the usual formulas would overstate "
    "the evidence. So would refitting the kept terms by least squares.",
)


@dataclass(frozen=True, eq=False)
class PenalisedAnswers:
    """A field is `None` if its question was not asked."""

    model: PenalisedModel
    prediction: Predicted | None
    validation: Validation | None

    @staticmethod
    def of(model: PenalisedModel) -> "PenalisedAnswers":
        request, prediction = model.request, None
        if request.at:
            prediction = predicted(PenalisedPredictor.of(model), PredictRequest(at=request.at))
        validation = validate_penalised(model) if request.validate else None
        return PenalisedAnswers(model, prediction, validation)

    @property
    def notes(self) -> tuple[Note, ...]:
        further = (part.notes for part in (self.prediction, self.validation) if part)
        return distinct([_NO_P_VALUES], self.model.notes, *further)
