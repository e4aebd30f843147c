"""Predictions, with intervals for the mean and for an individual."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import polars as pl

from slopewise.design.design import Design, offset_of
from slopewise.design.new_rows import Flagged, NewBlock, open_new, typed_row
from slopewise.design.rows import Rows
from slopewise.errors import SlopewiseError
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import spell
from slopewise.inference.covariance import Covariance
from slopewise.inference.estimator import Estimator
from slopewise.models.residuals import Projection
from slopewise.notes import Note, listing
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_critical
from slopewise.numerics.solve import Solution
from slopewise.request.predict import PredictRequest
from slopewise.tables.scan import each_block
from slopewise.tables.source import Block

COLUMNS = ("fit", "std_error", "conf_low", "conf_high", "pred_low", "pred_high")


class Predictor(Protocol):
    """A model of any kind, live or saved, as far as prediction needs it. It holds no rows."""

    @property
    def design(self) -> Design: ...

    @property
    def level(self) -> float: ...

    @property
    def smearing(self) -> float | None:
        """For a logged outcome, the ratio of its arithmetic mean to its geometric mean."""

    @property
    def notes(self) -> tuple[Note, ...]:
        """What holds for each of its predictions."""

    def predict(self, rows: NewBlock, level: float) -> Mapping[str, Floats]:
        """`COLUMNS` for the complete rows, with NaN for what the model cannot give."""


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    design: Design
    solution: Solution
    covariance: Covariance
    sigma: float
    df_residual: float
    level: float
    smearing: float | None

    @staticmethod
    def of(estimator: Estimator) -> "LinearPredictor":
        fit, covariance = estimator.fit, estimator.covariance
        if covariance.satterthwaite is not None:
            # Each row's own degrees of freedom would need every cluster's sums in the saved file.
            known = estimator.coefficients.df[np.isfinite(estimator.coefficients.std_error)]
            covariance = replace(
                covariance, satterthwaite=None, df=known.min(initial=covariance.df)
            )
        level = fit.request.level
        return LinearPredictor(
            fit.design,
            fit.solution,
            covariance,
            fit.sigma,
            fit.df_residual,
            level,
            _smearing(estimator),
        )

    @property
    def notes(self) -> tuple[Note, ...]:
        if self.covariance.kind == "classical":
            return ()
        message = (
            f"{self.covariance.kind} errors protect the interval for the mean. An individual's "
            "interval still assumes normal errors of equal variance."
        )
        return (Note("individual_interval", message),)

    def predict(self, rows: NewBlock, level: float) -> Mapping[str, Floats]:
        solution, scope = self.solution, rows.scope
        fit, errors = np.zeros((2, scope.height))
        for part, matrix in self.design.layout.matrices(scope, None, solution.delicate):
            matrix = matrix.shifted(solution.origin)
            if not (estimable := solution.estimable(matrix)).all():
                raise self._not_estimable(rows.row_number(part.start + int(estimable.argmin())))
            fit[part] = solution.values(matrix)
            errors[part] = self.covariance.std_errors(solution.roots(matrix))
        fit += offset_of(self.design.terms, scope)
        # σ has the residuals' degrees of freedom, however few the clusters leave to the mean.
        df = self.covariance.df
        sigma = self.sigma * float(t_critical(level, self.df_residual) / t_critical(level, df))
        return intervals(fit, errors, individual_sd(self.design, rows, sigma), df, level)

    def _not_estimable(self, row: int) -> SlopewiseError:
        names = listing(self.design.layout.names[column] for column in self.solution.aliased)
        return SlopewiseError(
            f"The model cannot estimate row {row}: it needs the coefficient of {names}, which the "
            "fitted data could not give. Leave the row out, or fit a simpler model."
        )


def individual_sd(design: Design, rows: NewBlock, sigma: float) -> Floats | float:
    """With precision weights it depends on the new row's weight, and is unknown without one."""
    if design.mask.weighting is None or design.mask.weighting.kind != "weights":
        return sigma
    if rows.weights is None:
        return math.nan
    return sigma / np.sqrt(np.where(rows.weights > 0, rows.weights, np.nan))


def intervals(
    fit: Floats, errors: Floats, sigma: Floats | float, df: float, level: float
) -> dict[str, Floats]:
    critical = t_critical(level, df)
    mean, one = critical * errors, critical * np.hypot(errors, sigma)
    return dict(
        zip(COLUMNS, (fit, errors, fit - mean, fit + mean, fit - one, fit + one), strict=True)
    )


class Predictions:
    """Iterate for the predictions a block at a time. `notes` is complete after the last."""

    def __init__(self, model: Predictor, request: PredictRequest) -> None:
        if (request.data is None) == (not request.at):
            raise SlopewiseError("Give either a table of new rows, or --at age=30,smoke=yes.", "at")
        if request.at:
            request = replace(request, data=typed_row(model.design, request.at))
        self.model, self.level = model, request.level or model.level
        self._source, self._rows = open_new(model.design, request)
        self._flagged = Flagged()

    def __iter__(self) -> Iterator[pl.DataFrame]:
        model, level, screen = self.model, self.level, self._rows.screen

        def predict(block: Block) -> tuple[pl.DataFrame, Flagged]:
            rows = screen(block)
            results = dict(model.predict(rows, level))
            if log := logarithm(model.design.terms.outcome):
                with np.errstate(over="ignore"):
                    results["geometric_mean"] = log.base ** results["fit"]
                results["arithmetic_mean"] = results["geometric_mean"] * (
                    model.smearing or math.nan
                )
            return rows.table(results), rows.flagged

        self._flagged = Flagged()
        for table, flagged in each_block(self._source, predict):
            self._flagged += flagged
            yield table

    @property
    def notes(self) -> tuple[Note, ...]:
        design = self.model.design
        notes = [*self._source.notes, *self._flagged.notes(design), *self.model.notes]
        weighting = design.mask.weighting
        if weighting and weighting.kind == "weights" and not self._rows.weighted:
            message = (
                f"An individual's interval needs the new row's weight, {spell(weighting.node)}."
            )
            notes.append(Note("no_weight", message))
        return tuple(notes)


@dataclass(frozen=True, eq=False)
class Predicted:
    """`table` has the first of `count` rows, or all of them."""

    design: Design
    level: float
    table: pl.DataFrame
    count: int
    notes: tuple[Note, ...]


def predicted(model: Predictor, request: PredictRequest) -> Predicted:
    predictions = Predictions(model, request)
    table = pl.concat(predictions, how="vertical_relaxed")
    return Predicted(model.design, predictions.level, table, table.height, predictions.notes)


def _smearing(estimator: Estimator) -> float | None:
    """Duan's (1983) factor: the mean of the back-transformed residuals.

    It assumes errors of equal variance, so a fit with precision weights has none.
    """
    fit = estimator.fit
    log = logarithm(fit.design.terms.outcome)
    if log is None or fit.sample is None or fit.request.weights:
        return None
    projection = Projection(fit.design.layout, fit.solution)

    def total(rows: Rows) -> float:
        blocks = projection.residuals(rows)
        return sum(
            float(np.sum(log.base**b.residual * (1 if b.weights is None else b.weights)))
            for b in blocks
        )

    return fit.sample.scan(total) / fit.summary.weight
