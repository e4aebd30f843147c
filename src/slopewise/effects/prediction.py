"""Predictions, with intervals for the mean and for an individual."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import polars as pl

from slopewise.design.design import Design
from slopewise.design.new_rows import Flagged, NewBlock, new_table, open_new, typed_row
from slopewise.errors import SlopewiseError
from slopewise.formula.logarithms import logarithm
from slopewise.formula.syntax import spell
from slopewise.mentions import Mention
from slopewise.notes import Note
from slopewise.numerics.arrays import Floats
from slopewise.numerics.distributions import t_critical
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


def individual_sd(design: Design, rows: NewBlock, sigma: float) -> Floats | float:
    """With precision weights it depends on the new row's weight, and is unknown without one."""
    if not design.has_precision_weights:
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
            raise SlopewiseError(
                f"Give either a table of new rows, or {Mention('at', 'age=30,smoke=yes')}.", "at"
            )
        if request.at:
            request = replace(request, data=typed_row(model.design, request.at))
        self.model, self.level = model, request.level or model.level
        self.table = new_table(model.design, request)
        self._source, self._rows = open_new(model.design, request, self.table)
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
