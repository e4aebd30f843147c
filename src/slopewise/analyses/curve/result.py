"""`curve`, and the results that it gives."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import polars as pl

from slopewise.analyses import registry
from slopewise.analyses.curve.answers import CurveAnswers, answer_curve
from slopewise.analyses.curve.check_wording import check_headline, reasons
from slopewise.analyses.curve.checks import CurveChecks, check_curve
from slopewise.analyses.curve.fitting import fit_curve
from slopewise.analyses.curve.predictor import CurvePredictor, curve_to_json
from slopewise.analyses.curve.request import CurveRequest
from slopewise.analyses.curve.screen import curve_document, finding
from slopewise.analyses.curve.tangent import Tangent
from slopewise.analyses.linear.checks.influence import row_tables
from slopewise.analyses.predict import unsaved
from slopewise.caching import cached_property
from slopewise.document.blocks import Document
from slopewise.document.gallery import Gallery
from slopewise.effects.calibration import Calibration
from slopewise.effects.inverse import invert
from slopewise.effects.prediction import Predicted
from slopewise.errors import SlopewiseError
from slopewise.notes import Note
from slopewise.results import saving
from slopewise.results.asking import outcomes_in
from slopewise.results.labelled import by_row, by_term, by_terms
from slopewise.results.noted import NotedFrame, noted
from slopewise.results.output import Presented
from slopewise.results.plain import estimate_frame, plain
from slopewise.results.report import Report
from slopewise.results.result import SavedParts
from slopewise.tables.source import Table

if TYPE_CHECKING:
    from slopewise.analyses.keywords import CurveKeywords


def curve(formula: str, data: Any, **options: "Unpack[CurveKeywords]") -> "CurveFit":
    """Fit a curve by least squares, such as `curve("rate ~ michaelis_menten(conc)", data)`.

    A formula of your own, such as "y ~ a * x^b", needs starting values: `start={"a": 1, "b": 1}`.
    Keywords take the names of the options of `slopewise curve`.
    """
    result: CurveFit = registry.call("curve", formula=formula, data=data, **options)
    return result


def run(request: CurveRequest, table: Table | None = None) -> "CurveFit":
    return CurveFit(answer_curve(fit_curve(request, table)))


@dataclass(frozen=True, eq=False, repr=False)
class CurveFit(Presented):
    """A fitted curve. Tables are polars frames, with null where a value does not exist."""

    answers: CurveAnswers

    predict = saving.predict
    save = saving.save
    score = unsaved.score

    @property
    def request(self) -> CurveRequest:
        return self.answers.fit.request

    @property
    def n(self) -> int:
        return self.answers.fit.n

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.answers.notes

    @property
    def predictor(self) -> CurvePredictor:
        return self.answers.predictor

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        return estimate_frame("term", self.answers.fit.model.parameters, self.answers.coefficients)

    @property
    def model(self) -> dict[str, Any]:
        """sigma, df_residual, rss, log_likelihood, aic and bic."""
        names = ("sigma", "df_residual", "rss", "log_likelihood", "aic", "bic")
        return {name: plain(getattr(self.answers.fit, name)) for name in names}

    def inverse(self, *given: Any, outcomes: Any = ()) -> NotedFrame:
        """The predictor at which the curve reaches each outcome, with both intervals."""
        found = invert(self.predictor.with_gaps, outcomes_in([*given, outcomes]))
        return noted(found.table, found.notes)

    @property
    def params(self) -> Any:
        return by_term(self.answers.fit.observations.table, self.coefficients)

    @property
    def covariance(self) -> Any:
        roots = self.answers.fit.sigma * self.answers.fit.root
        return by_terms(
            self.answers.fit.observations.table, self.answers.fit.model.parameters, roots @ roots.T
        )

    @property
    def fitted(self) -> Any:
        return by_row(self.answers.fit.observations.table, self.row_tables(), "fitted")

    @property
    def residuals(self) -> Any:
        return by_row(self.answers.fit.observations.table, self.row_tables(), "residual")

    @property
    def calibration(self) -> Calibration | None:
        """Its `standards` and `unknowns`, if `calibrate=True` or `unknown` was given."""
        return self.answers.calibration

    def rows(self) -> pl.DataFrame:
        """Each used row's fitted value, residual and influence."""
        return pl.concat(self.row_tables())

    def row_tables(self) -> Iterator[pl.DataFrame]:
        if self.answers.fit.at_bound.all():
            raise SlopewiseError("Every parameter is at a bound, so no row has any influence.")
        return row_tables(Tangent(self.answers.fit).linear())

    def check(self) -> "CheckedCurve":
        """Check the curve's form and its residuals."""
        return self._checked

    @property
    def finding(self) -> str:
        return finding(self.answers)

    @property
    def gallery(self) -> Gallery:
        from slopewise.analyses.curve.figures import curve_gallery

        return curve_gallery(self.answers)

    @property
    def prediction(self) -> Predicted | None:
        return self.answers.prediction

    def saved_parts(self) -> SavedParts:
        return SavedParts("curve", curve_to_json(self.predictor))

    def sections(self, checks: CurveChecks | None = None) -> Report:
        from slopewise.analyses.curve.report import curve_report

        return curve_report(self.answers, checks)

    def document(self) -> Document:
        return curve_document(self.answers)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise curve --json --no-checks` prints."""
        answers, request = self.answers, self.request
        record: dict[str, Any] = {
            "formula": request.formula,
            "n": self.n,
            "n_dropped": answers.fit.tally.dropped,
            "level": request.level,
            "intervals": request.intervals,
            "coefficients": self.coefficients,
            "model": self.model,
        }
        asked = {
            "duration": answers.duration,
            "predictions": answers.prediction and answers.prediction.table,
            "inverse": answers.inverse and answers.inverse.table,
            "calibration": answers.calibration and answers.calibration.record,
        }
        record |= {key: value for key, value in asked.items() if value is not None}
        return dict(plain(record | {"finding": self.finding, "notes": self.notes}))

    @cached_property
    def _checked(self) -> "CheckedCurve":
        return CheckedCurve(self, check_curve(self.answers.fit))


@dataclass(frozen=True, eq=False, repr=False)
class CheckedCurve(Presented):
    """A curve with its checks. It prints as `slopewise curve` does."""

    unchecked: CurveFit
    checks: CurveChecks

    @property
    def request(self) -> CurveRequest:
        return self.unchecked.request

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.unchecked.notes

    @property
    def finding(self) -> str:
        return f"{self.unchecked.finding} {check_headline(self.checks)}".strip()

    @property
    def gallery(self) -> Gallery:
        return self.unchecked.gallery

    def sections(self) -> Report:
        return self.unchecked.sections(self.checks)

    @property
    def verdicts(self) -> dict[str, str]:
        return self.checks.verdicts

    @property
    def tests(self) -> dict[str, Any]:
        """Each classical test's statistic and p-value."""
        return dict(plain(self.checks.tests))

    def document(self) -> Document:
        return curve_document(self.unchecked.answers, self.checks)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise curve --json` prints."""
        why = {
            check: text or None
            for check, text in reasons(self.unchecked.answers, self.checks).items()
        }
        found: dict[str, Any] = {"verdicts": self.verdicts, "reasons": why, "tests": self.tests}
        return self.unchecked.to_dict() | dict(plain(found | {"finding": self.finding}))
