"""`lm`, `compare`, and the results that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import polars as pl

from slopewise.api import records, saving
from slopewise.api.output import (
    Page,
    PathLike,
    as_html,
    as_text,
    estimate_frame,
    plain,
    write_report,
)
from slopewise.diagnostics.checks import Checks, check
from slopewise.diagnostics.influence import row_tables
from slopewise.document.blocks import Document
from slopewise.errors import SlopewiseError
from slopewise.explain.linear import fit_document
from slopewise.explain.questions import comparison_document
from slopewise.inference import comparison
from slopewise.inference.answers import Answers, answer
from slopewise.inference.estimator import Estimator, estimate
from slopewise.inference.prediction import LinearPredictor
from slopewise.inference.saved import linear_to_json
from slopewise.notes import Note
from slopewise.render.formats import check_format
from slopewise.request.base import flag
from slopewise.request.compare import CompareRequest
from slopewise.request.fit import FitRequest
from slopewise.request.options import items

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from slopewise.api.penalised import PenalisedFit


@overload
def lm(formula: str, data: Any, *, penalty: str, **options: Any) -> "PenalisedFit": ...
@overload
def lm(
    formula: str | None = None, data: Any = None, *, penalty: None = None, **options: Any
) -> "Fit": ...
def lm(formula: str | None = None, data: Any = None, **options: Any) -> "Fit | PenalisedFit":
    """Fit a linear model, such as `lm("bwt ~ age + race", "example:birthwt")`.

    `data` is a path, a polars, pandas or Arrow table, or a dict of sequences. Keywords take the
    names of the options of `slopewise fit`: `weights`, `se`, `where`, `penalty`, `sums` and so on.
    """
    return run(FitRequest.make(formula=formula, data=data, **options))


def run(request: FitRequest) -> "Fit | PenalisedFit":
    if request.penalty:
        from slopewise.api.penalised import run_penalised

        return run_penalised(request)
    for name in ("lambda_", "mix", "unpenalised", *(() if request.validate else ("folds",))):
        if getattr(request, name) not in (None, ()):
            raise SlopewiseError(f"{flag(name)} goes with --penalty.", "penalty")
    return Fit(answer(estimate(request)))


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted linear model. Tables are polars frames, with null where a value does not exist."""

    answers: Answers

    __repr__ = as_text
    _repr_html_ = as_html

    @property
    def request(self) -> FitRequest:
        return self.answers.request

    @property
    def n(self) -> int:
        return self.answers.estimator.fit.n

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.answers.notes

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        estimator = self.answers.estimator
        return estimate_frame("term", estimator.terms, estimator.coefficients)

    @property
    def model(self) -> dict[str, Any]:
        """sigma, r_squared, the F test, aic and so on."""
        return records.model(self.answers.estimator)

    @property
    def validation(self) -> pl.DataFrame | None:
        """Cross-validated RMSE, R² and calibration slope, if `validate=True` was given."""
        return self.answers.validation.table if self.answers.validation else None

    def inverse(self, *outcomes: float) -> pl.DataFrame:
        """Read the one predictor off the line at these outcomes, with intervals."""
        return records.frames(self._asking(inverse=outcomes))["inverse"]

    def anova(self, kind: int | None = None) -> pl.DataFrame:
        answers = self._asking(anova=kind) if kind else self.answers
        return pl.DataFrame(plain(answers.anova), infer_schema_length=None)

    def means(self, factor: str, *, balanced: bool = False) -> pl.DataFrame:
        """Adjusted means."""
        return records.frames(self._asking(means=factor, balanced=balanced))["means"]

    def contrasts(self, factor: str, *, balanced: bool = False) -> pl.DataFrame:
        """The differences between adjusted means, with Tukey's adjustment."""
        return records.frames(self._asking(means=factor, balanced=balanced))["contrasts"]

    def slopes(self, of: str, by: str, *, balanced: bool = False) -> pl.DataFrame:
        """Simple slopes. `by` is a factor, or a number with optional values: "age=20,30"."""
        return records.frames(self._asking(slopes=of, by=by, balanced=balanced))["slopes"]

    def test(self, *hypotheses: str | Sequence[str]) -> dict[str, Any]:
        """The F test that all the hypotheses hold, such as "age - 2 * lwt = 0"."""
        return records.hypothesis(
            self._asking(test=[one for given in hypotheses for one in items(given)])
        )

    def rows(self) -> pl.DataFrame:
        """Each used row's fitted value, residual and influence."""
        return pl.concat(row_tables(self.answers.estimator.fit))

    def check(self) -> "CheckedFit":
        """Check the assumptions, and refit to see whether each problem matters."""
        return self._checked

    def predict(self, new: Any = None, **options: Any) -> pl.DataFrame:
        """Predictions with both intervals, for a table or for one row such as {"age": 30}."""
        return saving.predict(self.predictor, new, options)

    def steps(self, *, derivation: bool = False) -> Page:
        """The worked solution. `derivation` adds that of the normal equations."""
        from slopewise.explain.steps import steps_document

        return Page(steps_document(self.answers, derivation))

    def summary(self, style: str = "r", *, explain: bool = False) -> Page:
        """In the layout of R's summary(lm()), or of "sas". `explain` says what each number is."""
        from slopewise.explain.styles import styled_document

        return Page(styled_document(self.answers.estimator, style, explain))

    def plot(self, name: str = "fit") -> "Figure":
        """A matplotlib figure. An unknown name is answered with the list of them."""
        from slopewise.explain.figures import fit_figure
        from slopewise.render.figures import draw

        return draw(fit_figure(self.answers, name).plot)

    def report(
        self, path: PathLike, *, checks: bool = True, appendices: Sequence[Page] = ()
    ) -> None:
        """Write .html, .docx, .pdf, .md or .tex. `appendices` may be `[fit.steps()]`."""
        from slopewise.explain.report import fit_report

        check_format(Path(path))
        found = self._checked.checks if checks else None
        document = fit_report(self.answers, found, [page.document() for page in appendices])
        write_report(document, path, [self.request.data])

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `load` and `slopewise predict`."""
        model = self.predictor
        saving.save(path, "linear", model.design, linear_to_json(model), [self.request.data])

    def document(self) -> Document:
        return fit_document(self.answers)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise fit --json --no-checks` prints."""
        return records.fit(self.answers)

    @cached_property
    def predictor(self) -> LinearPredictor:
        return LinearPredictor.of(self.answers.estimator)

    @cached_property
    def _checked(self) -> "CheckedFit":
        return CheckedFit(self.answers, check(self.answers.estimator))

    def _asking(self, **questions: Any) -> Answers:
        """The same fit, with these questions in place of its own."""
        estimator, asked = self.answers.estimator, FitRequest.make(**questions)
        request = self.request.with_questions(asked)
        return answer(Estimator(replace(estimator.fit, request=request), estimator.covariance))


@dataclass(frozen=True, eq=False, repr=False)
class CheckedFit:
    """A fit with its checks. It prints as `slopewise fit` does."""

    answers: Answers
    checks: Checks

    __repr__ = as_text
    _repr_html_ = as_html

    @property
    def verdicts(self) -> dict[str, str]:
        return {name: found.verdict for name, found in self.checks.assessment.findings.items()}

    @property
    def tests(self) -> dict[str, Any]:
        """Each classical test's statistic and p-value."""
        return dict(plain(self.checks.assessment.tests))

    @property
    def vif(self) -> pl.DataFrame:
        return records.vif(self.answers.estimator.fit)

    @property
    def refits(self) -> list[Fit]:
        """The fit with each problem's remedy, the leading one first."""
        refits = (found.remedy.refit for found in self.checks.sensitivities)
        return [Fit(answer(refit)) for refit in refits if refit is not None]

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.answers.notes + self.checks.notes

    def document(self) -> Document:
        return fit_document(self.answers, self.checks)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise fit --json` prints."""
        return (
            records.fit(self.answers) | records.checks(self.checks) | {"notes": plain(self.notes)}
        )


def compare(formulas: Sequence[str], data: Any, **options: Any) -> "Comparison":
    """Compare models of one outcome, on the rows that they can all use."""
    formulas = (formulas,) if isinstance(formulas, str) else tuple(formulas)
    return Comparison(
        comparison.compare(CompareRequest.make(formulas=formulas, data=data, **options))
    )


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    result: comparison.Comparison

    __repr__ = as_text
    _repr_html_ = as_html

    @property
    def models(self) -> pl.DataFrame:
        return pl.DataFrame(self.to_dict()["models"], infer_schema_length=None)

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.result.notes

    def document(self) -> Document:
        return comparison_document(self.result)

    def report(self, path: PathLike) -> None:
        from slopewise.explain.report import comparison_report

        write_report(comparison_report(self.result), path, [self.result.request.data])

    def to_dict(self) -> dict[str, Any]:
        return records.comparison(self.result)
