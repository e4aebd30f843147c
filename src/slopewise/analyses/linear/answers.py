"""A least-squares fit's answers: those of any model of a mean, and its own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from slopewise.analyses.linear.anova import AnovaRow, anova
from slopewise.analyses.linear.effect_sizes import EffectSizes, effect_sizes
from slopewise.analyses.linear.estimator import Estimator
from slopewise.analyses.linear.lack_of_fit import LackOfFit, lack_of_fit
from slopewise.caching import cached_property
from slopewise.effects.answers import Answers, answer
from slopewise.notes import Note, distinct

if TYPE_CHECKING:
    from slopewise.analyses.linear.validation import Validation


@dataclass(frozen=True, eq=False)
class FitAnswers:
    """A field is `None` if its question was not asked."""

    general: Answers[Estimator]
    asked_anova: list[AnovaRow] | None = None
    effect_sizes: EffectSizes | None = None
    validation: "Validation | None" = None
    lack_of_fit: LackOfFit | None = None

    @staticmethod
    def of(estimator: Estimator) -> "FitAnswers":
        request = estimator.request
        return FitAnswers(
            answer(estimator),
            anova(estimator, request.anova) if request.anova else None,
            effect_sizes(estimator) if request.effect_sizes else None,
            _validation(estimator) if request.validate else None,
            lack_of_fit(estimator) if request.lack_of_fit else None,
        )

    @property
    def estimator(self) -> Estimator:
        return self.general.model

    @cached_property
    def anova(self) -> list[AnovaRow]:
        return self.asked_anova or anova(self.estimator, 2)

    @property
    def notes(self) -> tuple[Note, ...]:
        return distinct(self.general.notes, self.validation.notes if self.validation else ())


def _validation(estimator: Estimator) -> "Validation":
    from slopewise.analyses.linear.validation import validate

    return validate(estimator.fit)
