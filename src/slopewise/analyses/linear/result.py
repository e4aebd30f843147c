"""`lm`, and the results that it gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack, overload

import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.linear import records
from slopewise.analyses.linear.anova import anova
from slopewise.analyses.linear.answers import FitAnswers
from slopewise.analyses.linear.checks.checking import Checks, check
from slopewise.analyses.linear.checks.influence import row_tables
from slopewise.analyses.linear.estimator import Estimator, estimate
from slopewise.analyses.linear.lack_of_fit import lack_of_fit
from slopewise.analyses.linear.predictor import LinearPredictor, linear_to_json
from slopewise.analyses.linear.request import FitRequest
from slopewise.analyses.linear.wording.checks import checked_finding
from slopewise.analyses.linear.wording.screen import fit_document
from slopewise.analyses.predict import unsaved
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.effects.answers import Answers, answer
from slopewise.effects.calibration import Calibration
from slopewise.effects.prediction import Predicted
from slopewise.errors import SlopewiseError
from slopewise.mentions import Mention, for_python
from slopewise.notes import Note, distinct
from slopewise.prose.finding import finding_text
from slopewise.request.model import TWO_SIDED_BOUND
from slopewise.results import asking, saving
from slopewise.results.labelled import by_row, by_term, by_terms
from slopewise.results.output import Page, Presented
from slopewise.results.plain import estimate_frame, plain
from slopewise.results.report import Report
from slopewise.results.result import SavedParts
from slopewise.tables.source import Table

if TYPE_CHECKING:
    from slopewise.analyses.keywords import FitKeywords
    from slopewise.analyses.penalised.result import PenalisedFit
    from slopewise.prose.game import Game


@overload
def lm(
    formula: str, data: Any, *, penalty: str, **options: "Unpack[FitKeywords]"
) -> "PenalisedFit": ...
@overload
def lm(
    formula: str | None = None,
    data: Any = None,
    *,
    penalty: None = None,
    **options: "Unpack[FitKeywords]",
) -> "Fit": ...
def lm(formula: str | None = None, data: Any = None, **options: Any) -> Any:
    """Fit a linear model, such as `lm("bwt ~ age + race", "example:birthwt")`.

    `data` is a path, a polars, pandas or Arrow table, or a dict of sequences. Keywords take the
    names of the options of `slopewise fit`: `weights`, `se`, `where`, `penalty`, `sums` and so on.
    """
    return registry.call("fit", formula=formula, data=data, **options)


def run(request: FitRequest, table: Table | None = None) -> "Fit":
    if request.folds is not None and not request.validate:
        raise SlopewiseError(
            f"{Mention('folds')} goes with {Mention('validate')} or {Mention('penalty')}.", "folds"
        )
    return Fit.of(estimate(request, table))


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Presented):
    """A fitted linear model. Tables are polars frames, with null where a value does not exist."""

    answers: FitAnswers

    predict = saving.predict
    save = saving.save
    score = unsaved.score
    means = asking.means
    contrasts = asking.contrasts
    slopes = asking.slopes
    inverse = asking.inverse
    test = asking.test
    has_steps = True

    @staticmethod
    def of(estimator: Estimator) -> "Fit":
        return Fit(FitAnswers.of(estimator))

    @property
    def estimator(self) -> Estimator:
        return self.answers.estimator

    @property
    def request(self) -> FitRequest:
        return self.estimator.request

    @property
    def n(self) -> int:
        return self.estimator.fit.n

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.answers.notes

    @property
    def finding(self) -> str:
        return for_python(finding_text(self.answers.general))

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        return estimate_frame("term", self.estimator.terms, self.estimator.coefficients)

    @property
    def model(self) -> dict[str, Any]:
        """sigma, r_squared, the F test, aic and so on."""
        return records.model(self.estimator)

    @property
    def validation(self) -> pl.DataFrame | None:
        """Cross-validated RMSE, R² and calibration slope, if `validate=True` was given."""
        return self.answers.validation.table if self.answers.validation else None

    @property
    def calibration(self) -> Calibration | None:
        """Its `standards`, `unknowns` and `limits`, if `calibrate=True` or `unknown` was given."""
        return self.answers.general.calibration

    def anova(self, kind: int | None = None) -> pl.DataFrame:
        asked = self.request.with_questions(anova=kind).anova if kind else None
        rows = anova(self.estimator, asked) if asked else self.answers.anova
        return pl.DataFrame(plain(rows), infer_schema_length=None)

    @property
    def params(self) -> Any:
        """The estimates by term: a dict or, for pandas data, a Series."""
        return by_term(self.estimator.fit.table, self.coefficients)

    @property
    def covariance(self) -> Any:
        """Of the estimates, of the same kind as their standard errors."""
        return by_terms(self.estimator.fit.table, self.estimator.terms, self.estimator.variances)

    @property
    def fitted(self) -> Any:
        """One for every row of the data, missing where the row was not used."""
        return by_row(self.estimator.fit.table, row_tables(self.estimator.fit, 0), "fitted")

    @property
    def residuals(self) -> Any:
        """One for every row of the data, missing where the row was not used."""
        return by_row(self.estimator.fit.table, row_tables(self.estimator.fit, 0), "residual")

    def lack_of_fit(self) -> dict[str, Any]:
        """The F test of the model's form, against the pure error among replicates."""
        return dict(plain(self.answers.lack_of_fit or lack_of_fit(self.estimator)))

    def rows(self) -> pl.DataFrame:
        """Each used row's fitted value, residual and influence."""
        return pl.concat(self.row_tables())

    def check(self) -> "CheckedFit":
        """Check the assumptions, and refit to see whether each problem matters."""
        return self._checked

    def steps(self, *, derivation: bool = False) -> Page:
        """The worked solution. `derivation` adds that of the normal equations."""
        from slopewise.analyses.linear.steps.regression import steps_document

        return Page(steps_document(self.answers, derivation))

    def summary(self, style: str = "r", *, explain: bool = False) -> Page:
        """In the layout of "r", "sas" or "spss". `explain` says what each number is."""
        from slopewise.analyses.linear.styles.page import styled_document

        if self.request.alternative:
            raise SlopewiseError(
                f"{Mention('style')} copies layouts whose tests are two-sided, so leave out "
                f"{Mention('alternative')}. {TWO_SIDED_BOUND}",
                "alternative",
            )
        return Page(styled_document(self.estimator, style, explain))

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise fit --json --no-checks` prints."""
        return records.fit(self.answers) | {"finding": plain(finding_text(self.answers.general))}

    def document(self) -> Document:
        return fit_document(self.answers)

    def sections(self, checks: Checks | None = None) -> Report:
        from slopewise.analyses.linear.report.sections import fit_report

        return fit_report(self.answers, checks)

    @cached_property
    def gallery(self) -> Gallery:
        from slopewise.analyses.linear.figures.catalogue import fit_gallery

        return fit_gallery(self.answers.general)

    @property
    def predictor(self) -> LinearPredictor:
        return self.estimator.predictor

    @property
    def prediction(self) -> Predicted | None:
        return self.answers.general.prediction

    def saved_parts(self) -> SavedParts:
        return SavedParts("linear", linear_to_json(self.predictor))

    def row_tables(self) -> Iterator[pl.DataFrame]:
        return row_tables(self.estimator.fit)

    def asking(self, **questions: Any) -> Answers[Estimator]:
        return answer(self.estimator.asking(self.request.with_questions(**questions)))

    def game(self) -> "Game | None":
        from slopewise.analyses.linear.lesson import can_play, game_of

        return game_of(self.estimator) if can_play(self.estimator.fit) else None

    @cached_property
    def _checked(self) -> "CheckedFit":
        return CheckedFit(self, check(self.estimator))


@dataclass(frozen=True, eq=False, repr=False)
class CheckedFit(Presented):
    """A fit with its checks. It prints as `slopewise fit` does."""

    unchecked: Fit
    checks: Checks

    @property
    def request(self) -> FitRequest:
        return self.unchecked.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return distinct(self.unchecked.notes, self.checks.notes)

    @property
    def finding(self) -> str:
        return for_python(self._finding)

    @property
    def _finding(self) -> str:
        return " ".join(checked_finding(self.unchecked.answers.general, self.checks)).strip()

    @property
    def verdicts(self) -> dict[str, str]:
        return {name: found.verdict for name, found in self.checks.assessment.judgements.items()}

    @property
    def tests(self) -> dict[str, Any]:
        """Each classical test's statistic and p-value."""
        return dict(plain(self.checks.assessment.tests))

    @property
    def vif(self) -> pl.DataFrame:
        return records.vif(self.checks.estimator.fit)

    @property
    def refits(self) -> list[Fit]:
        """The fit with each problem's remedy, the leading one first."""
        refits = (found.remedy.refit for found in self.checks.sensitivities)
        return [Fit.of(refit) for refit in refits if refit is not None]

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise fit --json` prints."""
        told = plain({"finding": self._finding, "notes": self.notes})
        return self.unchecked.to_dict() | records.checks(self.checks) | dict(told)

    def document(self) -> Document:
        return fit_document(self.unchecked.answers, self.checks)

    def sections(self) -> Report:
        return self.unchecked.sections(self.checks)

    @property
    def gallery(self) -> Gallery:
        return self.unchecked.gallery
