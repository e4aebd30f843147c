"""`curve`, and the results that it gives."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import polars as pl

from slopewise.api import saving
from slopewise.api.output import PathLike, as_html, as_text, estimate_frame, plain, write_report
from slopewise.diagnostics.curve import CurveChecks, check_curve
from slopewise.diagnostics.influence import row_tables
from slopewise.document.blocks import Document
from slopewise.errors import SlopewiseError
from slopewise.explain.curve.checks import reasons
from slopewise.explain.curve.screen import curve_document
from slopewise.inference.curve.answers import CurveAnswers, answer_curve
from slopewise.inference.curve.predictor import CurvePredictor, curve_to_json
from slopewise.inference.inverse import invert
from slopewise.models.curve.catalogue import NAMED_CURVES as NAMED_CURVES
from slopewise.models.curve.fitting import fit_curve
from slopewise.models.curve.tangent import Tangent
from slopewise.notes import Note
from slopewise.render.formats import check_format
from slopewise.request.curve import CurveRequest

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def curve(formula: str, data: Any, **options: Any) -> "CurveFit":
    """Fit a curve by least squares, such as `curve("rate ~ michaelis_menten(conc)", data)`.

    A formula of your own, such as "y ~ a * x^b", needs starting values: `start={"a": 1, "b": 1}`.
    Keywords take the names of the options of `slopewise curve`.
    """
    return run_curve(CurveRequest.make(formula=formula, data=data, **options))


def run_curve(request: CurveRequest) -> "CurveFit":
    return CurveFit(answer_curve(fit_curve(request)))


@dataclass(frozen=True, eq=False, repr=False)
class CurveFit:
    """A fitted curve. Tables are polars frames, with null where a value does not exist."""

    answers: CurveAnswers

    __repr__ = as_text
    _repr_html_ = as_html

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

    def predict(self, new: Any = None, **options: Any) -> pl.DataFrame:
        """Predictions with both intervals, for a table or for one row such as {"dose": 5}."""
        return saving.predict(self.predictor, new, options)

    def inverse(self, outcomes: Any) -> pl.DataFrame:
        """The predictor at which the curve reaches each outcome, with both intervals."""
        return invert(self.predictor.with_gaps, CurveRequest.make(inverse=outcomes).inverse).table

    def rows(self) -> pl.DataFrame:
        """Each used row's fitted value, residual and influence."""
        if self.answers.fit.at_bound.all():
            raise SlopewiseError("Every parameter is at a bound, so no row has any influence.")
        return pl.concat(row_tables(Tangent(self.answers.fit).linear()))

    def check(self) -> "CheckedCurve":
        """Check the curve's form and its residuals."""
        return self._checked

    @property
    def figures(self) -> list[str]:
        """The names that `plot` takes."""
        from slopewise.explain.curve.figures import figure_names

        return figure_names(self.answers.fit)

    def plot(self, name: str = "fit") -> "Figure":
        """A matplotlib figure."""
        from slopewise.explain.curve.figures import curve_figure
        from slopewise.render.figures import draw

        return draw(curve_figure(self.answers, name).plot)

    def report(self, path: PathLike, *, checks: bool = True) -> None:
        """Write .html, .docx, .pdf, .md or .tex."""
        from slopewise.explain.curve.report import curve_report

        check_format(Path(path))
        document = curve_report(self.answers, self._checked.checks if checks else None)
        write_report(document, path, [self.request.data])

    def save(self, path: PathLike) -> None:
        """Write the model as JSON, for `load` and `slopewise predict`."""
        model = self.predictor
        saving.save(path, "curve", model.design, curve_to_json(model), [self.request.data])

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
        }
        record |= {key: value for key, value in asked.items() if value is not None}
        return dict(plain(record | {"notes": self.notes}))

    @cached_property
    def _checked(self) -> "CheckedCurve":
        return CheckedCurve(self.answers, check_curve(self.answers.fit))


@dataclass(frozen=True, eq=False, repr=False)
class CheckedCurve:
    """A curve with its checks. It prints as `slopewise curve` does."""

    answers: CurveAnswers
    checks: CurveChecks

    __repr__ = as_text
    _repr_html_ = as_html

    @property
    def verdicts(self) -> dict[str, str]:
        return self.checks.verdicts

    @property
    def tests(self) -> dict[str, Any]:
        """Each classical test's statistic and p-value."""
        return dict(plain(self.checks.tests))

    def document(self) -> Document:
        return curve_document(self.answers, self.checks)

    def to_dict(self) -> dict[str, Any]:
        """What `slopewise curve --json` prints."""
        why = {check: text or None for check, text in reasons(self.answers, self.checks).items()}
        found = {"verdicts": self.verdicts, "reasons": why, "tests": self.tests}
        return CurveFit(self.answers).to_dict() | found
